"""A failed check, and the text edit that would fix it."""

from collections.abc import Iterable
from typing import NamedTuple

type Span = tuple[int, int]  # start and end offsets in a text


class Edit(NamedTuple):
    """Replaces `text[start:end]` with `replacement`."""

    start: int
    end: int
    replacement: str
    path: str = ""  # the file to edit, if it is not the file of the failure


class Failure(NamedTuple):
    path: str
    line: int
    message: str
    fix: Edit | None = None  # the edit that `make accept` applies
    is_warning_in_preview: bool = False  # `mkdocs serve` shows it as a warning, not an error
    related_path: str = ""  # a second file that the failure concerns

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


def apply_edits(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """Return `text[start:end]` with `edits` applied. An edit nested in another is skipped."""
    end = len(text) if end is None else end
    parts = []
    # At one offset, an insertion precedes a replacement, and a longer replacement a shorter one.
    unique_edits = list(dict.fromkeys(edits))
    unique_edits.sort(key=lambda edit: (edit.start, edit.start < edit.end, -edit.end))
    for edit in unique_edits:
        if start <= edit.start and edit.end <= end:
            parts += [text[start : edit.start], edit.replacement]
            start = edit.end
    return "".join(parts) + text[start:end]


def mask_spans(text: str, spans: Iterable[Span]) -> str:
    """Overwrite `spans` with NUL characters, so that a search skips them and offsets stay valid."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "\0" * (end - start)
    return "".join(characters)
