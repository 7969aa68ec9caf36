# Runs tests/live weekly, against real inference engines, servers and models.
name: Real engines and model

on:
  # GitHub disables a schedule in a fork, and after 60 days without activity.
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

permissions:
  contents: read

jobs:
  live:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: mamba-org/setup-micromamba@v3
      # A standard runner has 14 GB of disk: enough for one copy of PyTorch and the small models.
      - run: make test-live
        env:
          UV_NO_CACHE: 1
          PYTEST_ADDOPTS: -m "not large_model"
