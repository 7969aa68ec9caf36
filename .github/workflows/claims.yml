# Verifies every claim (a value or statement in a page, checked against a Python expression), with
# the README's uv commands. All failures are listed in the job's summary.
name: Claims

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

env:
  UV_LOCKED: 1

jobs:
  claims:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v10.4.2
        with:
          enable-cache: true
      - run: uv run python -m docs._hooks
      - run: uv run mkdocs build --strict
      # The tests are slow and the Site workflow runs them on Linux, so here they need a manual trigger.
      - if: github.event_name == 'workflow_dispatch'
        run: uv run pytest
