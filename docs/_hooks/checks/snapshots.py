"""Compares figures and recorded model outputs with the snapshots that `make accept` last wrote.

A recording is a file of model output in docs/assets/data. Its snapshot is a digest.
"""

import hashlib
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from docs._hooks.failures import Edit, Failure
from docs._hooks.paths import read_text_or_empty

DIGESTS_PATH = "docs/_digests.txt"
FIGURES_DIRECTORY = "docs/_figures"
RECORDINGS_DIRECTORY = "docs/assets/data"
MAX_REPORTED_CHANGES = 2


class FigureSnapshot(NamedTuple):
    line: int  # the source line of the figure's code block
    snapshot_lines: list[str]  # empty if the block failed


def check_figures(page_path: str, figures: list[FigureSnapshot], root: Path) -> Iterator[Failure]:
    """Compare `figures` with the page's snapshot file, which has one paragraph for each figure."""
    if not all(figure.snapshot_lines for figure in figures):
        return  # A figure's code block failed, which is reported separately.
    relative_path = page_path.removeprefix("docs/").removesuffix(".md")
    snapshot_path = f"{FIGURES_DIRECTORY}/{relative_path}.txt"
    snapshot_text = read_text_or_empty(root / snapshot_path)
    updated_text = "\n".join("\n".join(figure.snapshot_lines) + "\n" for figure in figures)
    fix = Edit(0, len(snapshot_text), updated_text, snapshot_path)

    accepted_snapshots = [
        paragraph.splitlines() for paragraph in snapshot_text.split("\n\n") if paragraph
    ]
    if len(accepted_snapshots) < len(figures):
        new_figures = [
            figure for figure in figures if figure.snapshot_lines not in accepted_snapshots
        ]
        for figure in new_figures or figures[-1:]:
            message = "a new figure: review it in the preview, and run `make accept`"
            yield Failure(page_path, figure.line, message, fix, is_warning_in_preview=True)
    elif len(accepted_snapshots) > len(figures):
        message = (
            f"expected {len(accepted_snapshots)} figures ({snapshot_path}), actual {len(figures)}"
        )
        yield Failure(page_path, 1, message, fix)
    else:
        for figure, expected_lines in zip(figures, accepted_snapshots, strict=True):
            if expected_lines != figure.snapshot_lines:
                changes = _describe_changes(expected_lines, figure.snapshot_lines)
                message = f"the figure changed: {changes}"
                yield Failure(page_path, figure.line, message, fix)


def check_recording_digests(root: Path) -> Iterator[Failure]:
    """Compare each recording with its stored digest.

    The interactive charts load some recordings directly, so no other check would detect a change.
    """
    digests_text = read_text_or_empty(root / DIGESTS_PATH)
    expected_digests = {}
    for line in digests_text.splitlines():
        digest, _, filename = line.partition("  ")
        expected_digests[filename] = digest
    files = sorted(root.glob(f"{RECORDINGS_DIRECTORY}/[!.]*.*"), key=lambda file: file.name)
    actual_digests = {file.name: _compute_digest(file) for file in files}
    updated_text = "".join(f"{digest}  {filename}\n" for filename, digest in actual_digests.items())
    fix = Edit(0, len(digests_text), updated_text, DIGESTS_PATH)

    for filename in sorted(expected_digests.keys() | actual_digests.keys()):
        path = f"{RECORDINGS_DIRECTORY}/{filename}"
        if filename not in expected_digests:
            yield Failure(
                path, 1, "a new recording: run `make accept`", fix, is_warning_in_preview=True
            )
        elif filename not in actual_digests:
            yield Failure(path, 1, f"this recording is in {DIGESTS_PATH}, and is missing", fix)
        elif expected_digests[filename] != actual_digests[filename]:
            expected, actual = expected_digests[filename], actual_digests[filename]
            message = f"this recording changed: expected {expected}, actual {actual}"
            yield Failure(path, 1, message, fix)


def _compute_digest(file: Path) -> str:
    content = file.read_bytes().replace(b"\r\n", b"\n")  # Git may check out either line ending.
    return hashlib.sha256(content).hexdigest()[:16]


def _describe_changes(expected: list[str], actual: list[str]) -> str:
    diff = list(unified_diff(expected, actual, n=0))[2:]  # The first two lines are file headers.
    removed_lines = [line[1:] for line in diff if line.startswith("-")]
    added_lines = [line[1:] for line in diff if line.startswith("+")]
    expected_text = "; ".join(removed_lines[:MAX_REPORTED_CHANGES]) or "nothing"
    actual_text = "; ".join(added_lines[:MAX_REPORTED_CHANGES]) or "nothing"
    omitted_count = max(len(removed_lines), len(added_lines)) - MAX_REPORTED_CHANGES
    suffix = f" (and {omitted_count} more)" if omitted_count > 0 else ""
    return f"expected {expected_text}, actual {actual_text}{suffix}"
