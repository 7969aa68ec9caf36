"""Loads docs/_sources.yml: the publications and benchmarks that pages cite, with their values.

An entry's `figures` key maps names to the numbers that are cited from it.
"""

import json
from dataclasses import dataclass
from keyword import iskeyword
from pathlib import Path
from typing import Any

import yaml

from docs._hooks.failures import Failure
from docs._hooks.paths import LANGUAGES

CITATIONS_PATH = "docs/_sources.yml"
CITATION_KEYS = {*LANGUAGES, "url", "command", "results", "figures"}


@dataclass(frozen=True)
class Citation:
    key: str
    titles: dict[str, str]  # by language
    url: str | None  # of a publication
    command: str | None  # the command that runs a benchmark
    results_path: str | None  # the JSON file that `command` writes
    values: dict[str, Any]  # the entry's `figures`, or the contents of `results_path`


def load_citations(root: Path) -> tuple[dict[str, Citation], list[Failure]]:
    """Return the valid citations by key, and a failure for each invalid one."""
    text = (root / CITATIONS_PATH).read_text(encoding="utf-8-sig")
    try:
        entries = dict(yaml.load(text, yaml.CSafeLoader) or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        return {}, [Failure(CITATIONS_PATH, 1, f"the file is not a YAML mapping: {error}")]
    citations, failures = {}, []
    for key, entry in entries.items():
        try:
            citations[key] = _parse_citation(key, entry, root)
        except ValueError as error:
            text_before_key = f"\n{text}".partition(f"\n{key}:")[0]
            line = text_before_key.count("\n") + 1
            failures.append(Failure(CITATIONS_PATH, line, f"{key!r} {error}"))
    return citations, failures


def _parse_citation(key: str, entry: Any, root: Path) -> Citation:
    has_titles = isinstance(entry, dict) and all(entry.get(lang) for lang in LANGUAGES)
    if not has_titles or not (entry.get("url") or entry.get("command")):
        raise ValueError("needs `es`, `en`, and a `url` or a `command`")
    if unknown_keys := entry.keys() - CITATION_KEYS:
        raise ValueError(f"has the key {unknown_keys.pop()!r}, not one of {sorted(CITATION_KEYS)}")
    if {"results", "figures"} <= entry.keys():
        raise ValueError("has both `results` and `figures`; split it into two sources")
    return Citation(
        key,
        titles={lang: str(entry[lang]) for lang in LANGUAGES},
        url=entry.get("url"),
        command=entry.get("command"),
        results_path=entry.get("results"),
        values=_load_results(entry, root) if "results" in entry else _parse_cited_values(entry),
    )


def _load_results(entry: dict[str, Any], root: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((root / entry["results"]).read_bytes()))
    except (OSError, TypeError, ValueError) as error:
        hint = f"run `{entry.get('command')}`"
        raise ValueError(f"cannot read {entry['results']} ({error}); {hint}") from error


def _parse_cited_values(entry: dict[str, Any]) -> dict[str, Any]:
    values = entry.get("figures", {})
    if not isinstance(values, dict):
        raise ValueError("must have a mapping of names to values, as in `figures: {top_k: 40}`")
    for name in map(str, values):
        if not name.isidentifier() or iskeyword(name):
            raise ValueError(
                f"has the `figures` key {name!r}; use a Python identifier, such as top_k"
            )
    return values
