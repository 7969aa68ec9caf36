"""Writes a model's recorded outputs as JSON files, which the site's build reads."""

import json
from collections.abc import Mapping
from typing import Any

from docs._analysis.recording import DATA_DIRECTORY


def save_recording(
    stem: str, metadata: Mapping[str, Any], content: Mapping[str, Any], *, is_compact: bool = False
) -> None:
    """Write `stem`.json with one value per line, or with no whitespace if `is_compact`."""
    document = {**metadata, "command": "make record", **content}
    indent, separators = (None, (",", ":")) if is_compact else (0, None)
    text = json.dumps(document, ensure_ascii=False, indent=indent, separators=separators)
    (DATA_DIRECTORY / f"{stem}.json").write_text(text + "\n", encoding="utf-8")
