"""Expands `@VERSION@` in a page to the project's version, which is defined in pyproject.toml."""

import re
import tomllib

from docs._hooks.paths import ROOT


def expand_version(markdown: str) -> str:
    """Replace each `@VERSION@` in `markdown` with the project's version."""
    return re.sub("@VERSION@", lambda _: _read_version(), markdown)


def _read_version() -> str:
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return str(pyproject["project"]["version"])
