"""The command-line entry point of `make check` and `make accept`.

Verifies the pages' claims (values and assertions in prose, with Python expressions) without
building the site.
"""

import argparse
import os
import sys
from contextlib import closing
from html import escape
from pathlib import Path

from docs._hooks.paths import ROOT, is_page_path
from docs._hooks.settings import Settings
from docs._hooks.worker import WorkerPool
lazy from docs._hooks.accept import accept_changes
lazy from docs._hooks.site import SiteChecker, SiteReport

MAX_ANNOTATIONS = 10  # GitHub Actions' limit on error annotations per step


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m docs._hooks", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="pages or directories (default: all)")
    parser.add_argument("--accept", action="store_true", help="rewrite the values that changed")
    args = parser.parse_args()
    try:
        page_paths = [page for path in args.paths for page in find_page_paths(path)] or None
    except ValueError as error:
        parser.error(str(error))

    settings = Settings.load(ROOT)
    with closing(WorkerPool()) as workers:
        checker = SiteChecker(ROOT, workers.process_pages)
        if args.accept:
            report = accept_changes(checker, settings, page_paths)
        else:
            report = checker.check_site(settings, page_paths)
    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        report_to_github(report, Path(summary_file))
    print(report.format_report())
    return 1 if report.failures else 0


def find_page_paths(path: Path) -> list[str]:
    """Return the pages at or under `path`, relative to the project's root."""
    files = path.resolve().rglob("*.md") if path.is_dir() else [path.resolve()]
    project_files = [file for file in files if file.is_relative_to(ROOT) and file.is_file()]
    relative_paths = [file.relative_to(ROOT).as_posix() for file in project_files]
    if page_paths := list(filter(is_page_path, relative_paths)):
        return page_paths
    raise ValueError(f"no page at {path}: expected README.md, or a .md in docs/es or docs/en")


def report_to_github(report: SiteReport, summary_file: Path) -> None:
    """Print GitHub Actions annotations, and append the full report to `summary_file`."""
    for failure in report.failures[:MAX_ANNOTATIONS]:
        message = failure.message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
        print(f"::error file={failure.path},line={failure.line}::{message}")
    with summary_file.open("a", encoding="utf-8") as summary:
        summary.write(f"### {report.format_summary()}\n\n")
        if report.failures:
            summary.write(f"<pre>{escape(report.format_report(), quote=False)}</pre>\n")


if __name__ == "__main__":
    sys.exit(main())
