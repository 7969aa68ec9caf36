"""Runs the page pipeline on a project's pages, and adds the checks that involve several files.

A claim is a value or assertion in a page's prose, verified against a Python expression.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from docs._hooks.artifacts import pyodide_runtime
from docs._hooks.checks import link_targets, snapshots, translation_parity
from docs._hooks.checks.example import read_example_logits
from docs._hooks.citations import load_citations
from docs._hooks.failures import Failure
from docs._hooks.parser import parse_page
from docs._hooks.paths import (
    LANGUAGES,
    README_PATH,
    get_translation_path,
    is_page_path,
    is_private_path,
)
from docs._hooks.rendering.claims_index import CLAIMS_INDEX_COMMENT, PageClaimsIndex
from docs._hooks.settings import Settings
from docs._hooks.worker_messages import PageRequest, PageResult

# MkDocs would publish a file with one of these extensions as a page.
PAGE_EXTENSIONS = {".md", ".markdown", ".mdown", ".mkdn", ".mkd", ".html", ".ipynb"}


@dataclass
class SiteReport:
    settings: Settings
    pages: dict[str, PageResult]  # by path, in `nav` order; the README is not included
    failures: list[Failure]

    def get_pages(self, lang: str) -> list[PageResult]:
        return [page for page in self.pages.values() if page.lang == lang]

    def get_claims_index_sections(self, lang: str) -> list[PageClaimsIndex]:
        return [page.claims_index for page in self.get_pages(lang) if page.claims_index]

    def get_failures(self, path: str) -> list[Failure]:
        """Return the failures that concern `path`, and those in shared files that are not pages."""
        return [
            failure
            for failure in self.failures
            if path in (failure.path, failure.related_path) or not is_page_path(failure.path)
        ]

    def format_summary(self) -> str:
        claim_count = sum(len(page.claim_records) for page in self.pages.values())
        return (
            f"{claim_count} claims hold on {len(self.pages)} pages, {len(self.failures)} failures"
        )

    def format_report(self) -> str:
        lines = [*map(str, self.failures), self.format_summary()]
        if fixable_count := sum(failure.fix is not None for failure in self.failures):
            lines.append(
                f"If the change was deliberate, `make accept` fixes {fixable_count} of them."
            )
        return "\n".join(lines)


class SiteChecker:
    """Caches each page's last result, and reuses it for an identical request."""

    def __init__(
        self, root: Path, process_pages: Callable[[list[PageRequest]], list[PageResult]]
    ) -> None:
        self.root = root
        self._process_pages = process_pages
        self._requests: dict[str, PageRequest] = {}
        self._results: dict[str, PageResult] = {}

    def check_site(self, settings: Settings, paths: Collection[str] | None = None) -> SiteReport:
        """Check the pages at `paths`, or all of them. Paths are relative to the project's root."""
        page_sources, failures = self._read_pages()
        selected_paths = page_sources.keys() if paths is None else paths
        # Selecting by name includes each page's translation, which `check_parity` needs.
        page_names = {PurePosixPath(path).stem for path in selected_paths}
        results = self._update_results(page_sources, page_names, settings, failures)

        pages = {path: result for path, result in results.items() if path != README_PATH}
        report = SiteReport(settings, pages, failures)
        failures += snapshots.check_recording_digests(self.root)
        failures += self._check_links(
            report, has_all_pages=page_sources.keys() - {README_PATH} <= pages.keys()
        )
        for result in results.values():
            failures += result.failures
        for page in pages.values():
            failures += self._check_translation(page, pages)
            if settings.page_order and page.name not in settings.page_order:
                message = f"unlisted page: add {page.name}.md to `nav` in mkdocs.yml"
                failures.append(Failure(page.path, 1, message, is_warning_in_preview=True))
            if page.figures is not None:
                failures += snapshots.check_figures(page.path, page.figures, self.root)

        if paths is not None:
            failures = [failure for path in paths for failure in report.get_failures(path)]
        report.failures = sorted(
            set(failures), key=lambda failure: _get_sort_key(failure, settings)
        )
        return report

    def _read_pages(self) -> tuple[dict[str, str], list[Failure]]:
        page_sources, failures = {}, []
        for file in [*sorted((self.root / "docs").rglob("*")), *self.root.glob(README_PATH)]:
            if file.suffix not in PAGE_EXTENSIONS:
                continue
            path = file.relative_to(self.root).as_posix()
            if is_page_path(path):
                try:
                    page_sources[path] = file.read_text(encoding="utf-8-sig")
                except UnicodeDecodeError:
                    failures.append(Failure(path, 1, "save this page as UTF-8"))
            elif not is_private_path(path):
                message = (
                    "this file would be published unchecked; "
                    "a page must be a .md file in docs/es or docs/en"
                )
                failures.append(Failure(path, 1, message))
        return page_sources, failures

    def _update_results(
        self,
        page_sources: dict[str, str],
        page_names: set[str],
        settings: Settings,
        failures: list[Failure],
    ) -> dict[str, PageResult]:
        """Return the results for `page_names`, by path, processing only changed requests.

        Errors in docs/_sources.yml are appended to `failures`.
        """
        citations, citation_failures = load_citations(self.root)
        failures += citation_failures
        example_logits = {}
        for lang in LANGUAGES:
            path = f"docs/{lang}/{settings.example_page}.md"
            example_logits[lang] = read_example_logits(parse_page(path, page_sources.get(path, "")))

        has_run_buttons = pyodide_runtime.is_downloaded()
        requests = {}
        for path in sorted(page_sources, key=lambda path: settings.get_nav_index(Path(path).stem)):
            if PurePosixPath(path).stem in page_names:
                logits = example_logits["es" if path.startswith("docs/es/") else "en"]
                page_source = page_sources[path]
                requests[path] = PageRequest(
                    path, page_source, settings, citations, logits, has_run_buttons
                )

        changed_requests = [
            request for path, request in requests.items() if request != self._requests.get(path)
        ]
        self._results |= {result.path: result for result in self._process_pages(changed_requests)}
        self._requests |= requests
        return {path: self._results[path] for path in requests}

    def _check_links(self, report: SiteReport, has_all_pages: bool) -> Iterator[Failure]:
        anchors_by_page = {}
        for path, page in report.pages.items():
            if page.anchors is not None and CLAIMS_INDEX_COMMENT not in page.html:
                anchors_by_page[path] = page.anchors
            # The claims index gets its anchors from the other pages, if those were processed.
            elif page.anchors is not None and has_all_pages:
                index_sections = report.get_claims_index_sections(page.lang)
                anchors = {index_section.page_name for index_section in index_sections}
                anchors.update(
                    *(
                        re.findall(r' id="([^"]*)"', index_section.html)
                        for index_section in index_sections
                    )
                )
                anchors_by_page[path] = page.anchors | anchors
        for path, page in report.pages.items():
            yield from link_targets.check_markdown_link_targets(
                path, page.links, anchors_by_page, self.root
            )

    def _check_translation(
        self, page: PageResult, pages: dict[str, PageResult]
    ) -> Iterator[Failure]:
        translation_path = get_translation_path(page.path)
        translation = pages.get(translation_path)
        if not (self.root / translation_path).exists():
            message = f"this page has no translation: add {translation_path}"
            yield Failure(page.path, 1, message, is_warning_in_preview=True)
        elif page.lang == "es" and page.structure and translation and translation.structure:
            yield from translation_parity.check_parity(page.structure, translation.structure)


def _get_sort_key(failure: Failure, settings: Settings) -> tuple[bool, int, str, int, str]:
    """Return a key that sorts `settings.example_page` first, and the other pages in `nav` order.

    GitHub Actions annotates only the first ten failures.
    """
    page_name = PurePosixPath(failure.path).stem
    is_example_page = page_name == settings.example_page
    nav_index = settings.get_nav_index(page_name)
    return not is_example_page, nav_index, failure.path, failure.line, failure.message
