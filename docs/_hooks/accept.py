"""Implements `make accept`: applies each failure's fix, and lists the paragraphs that changed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from textwrap import shorten

from docs._hooks.checks.snapshots import FIGURES_DIRECTORY
from docs._hooks.failures import Edit, Failure, apply_edits
from docs._hooks.parser import INLINE_VALUE_PATTERN, mask_non_prose, parse_page
from docs._hooks.paths import is_page_path, read_text_or_empty
from docs._hooks.settings import Settings
from docs._hooks.site import SiteChecker, SiteReport

# One fix can cause another failure: updating the logits in a code block changes the values that
# the block computes. So checking and fixing are repeated, up to this many times.
MAX_FIX_ITERATIONS = 5
EXCERPT_WIDTH = 60
# Consecutive non-blank lines of prose. NUL characters are masked code or front matter.
PARAGRAPH_PATTERN = re.compile(r"[^\s\0](?:[^\n\0]|\n(?=[ \t]*[^\s\0]))*")
# The start of a table or of a figure's alt text. These only list values, so they need no review.
TABLE_OR_ALT_TEXT_PATTERN = re.compile(r"\||Alt:")


def accept_changes(
    checker: SiteChecker, settings: Settings, paths: Collection[str] | None = None
) -> SiteReport:
    """Apply the available fixes, print a summary, and return a report of the other failures."""
    original_texts: dict[str, str] = {}
    fix_counts: Counter[str] = Counter()
    changed_figure_locations: set[str] = set()
    report = checker.check_site(settings, paths)
    for _ in range(MAX_FIX_ITERATIONS):
        edits_by_path = _group_fixes_by_path(report.failures)
        if not edits_by_path:
            break
        for path, edits in edits_by_path.items():
            text = read_text_or_empty(checker.root / path)
            original_texts.setdefault(path, text)
            fix_counts[path] += len(edits)
            _write_file(checker.root / path, apply_edits(text, edits))
        changed_figure_locations.update(
            f"{failure.path}:{failure.line}"
            for failure in report.failures
            if failure.fix and failure.fix.path.startswith(FIGURES_DIRECTORY)
        )
        report = checker.check_site(settings, paths)

    if original_texts:
        page_fix_counts = {path: count for path, count in fix_counts.items() if is_page_path(path)}
        value_count = sum(page_fix_counts.values())
        print(
            f"Updated {value_count} values in {len(page_fix_counts)} pages, and the "
            f"snapshots of {len(changed_figure_locations)} figures. `git diff` shows the changes."
        )
    paragraphs = [
        paragraph
        for path, original_text in original_texts.items()
        if is_page_path(path)
        for paragraph in _find_changed_paragraphs(path, original_text, checker.root)
    ]
    if paragraphs:
        print("\nReread these paragraphs, whose conclusions may depend on the changed values:")
        print("\n".join(paragraphs))
    if report.failures:
        print("\nFailures with no automatic fix:")
    return report


def _group_fixes_by_path(failures: list[Failure]) -> dict[str, set[Edit]]:
    edits_by_path: dict[str, set[Edit]] = {}
    for failure in failures:
        if failure.fix:
            edits_by_path.setdefault(failure.fix.path or failure.path, set()).add(failure.fix)
    return edits_by_path


def _write_file(file: Path, text: str) -> None:
    """Write `text` with the file's existing line endings. If `text` is empty, delete the file."""
    if not text:
        file.unlink()
        return
    newline = "\r\n" if file.exists() and b"\r\n" in file.read_bytes() else "\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", newline=newline)


def _find_changed_paragraphs(path: str, original_text: str, root: Path) -> Iterator[str]:
    """Yield "path:line: excerpt" for each paragraph that is not in `original_text`."""
    original_paragraphs = set(
        PARAGRAPH_PATTERN.findall(mask_non_prose(parse_page(path, original_text)))
    )
    page = parse_page(path, read_text_or_empty(root / path))
    for paragraph in PARAGRAPH_PATTERN.finditer(mask_non_prose(page)):
        if paragraph[0] not in original_paragraphs and not TABLE_OR_ALT_TEXT_PATTERN.match(
            paragraph[0]
        ):
            text = INLINE_VALUE_PATTERN.sub(r"\g<expected>", paragraph[0])
            excerpt = shorten(text, EXCERPT_WIDTH, placeholder="…")
            yield f"{path}:{page.get_line(paragraph.start())}: {excerpt}"
