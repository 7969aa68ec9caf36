"""The in-memory state of one `mkdocs build` or `mkdocs serve` (the preview).

The claims index is the page that lists every claim: a value or assertion in prose, verified
against a Python expression.
"""

from dataclasses import replace
from pathlib import Path

from docs._hooks import dependencies
from docs._hooks.artifacts.publisher import ArtifactPublisher
from docs._hooks.checks import link_targets
from docs._hooks.failures import Failure
from docs._hooks.rendering.banner import render_banner
from docs._hooks.rendering.claims_index import CLAIMS_INDEX_COMMENT, render_index
from docs._hooks.settings import Settings
from docs._hooks.site import SiteChecker, SiteReport
from docs._hooks.worker import WorkerPool
from docs._hooks.worker_messages import PageResult


class SiteBuilder:
    report: SiteReport  # the result of the last call to `check_site_and_start_jobs`

    def __init__(self, root: Path, is_preview: bool) -> None:
        self.root = root
        self.is_preview = is_preview
        self._file_stats = dependencies.stat_dependencies(root)
        self._start_workers()

    def check_site_and_start_jobs(self, settings: Settings) -> SiteReport:
        """Check the pages that changed, or all pages if a file that their code loads changed.

        Then start the background jobs that generate artifacts, such as the font and the downloads.
        """
        file_stats = dependencies.stat_dependencies(self.root)
        if changed_paths := dependencies.find_changed_dependencies(self._file_stats, file_stats):
            self.close()
            dependencies.delete_bytecode(changed_paths, self.root)
            self._start_workers()
        self._file_stats = file_stats

        self.report = self._checker.check_site(settings)
        if self.is_preview or not self.report.failures:
            self._publisher.start_jobs(self.report)
        return self.report

    def assemble_page(self, path: str, lang: str) -> PageResult:
        """Return the page's result, with its failure banner and any claims index inserted."""
        page = self.report.pages.get(path) or PageResult(path, [])
        banner = render_banner(self.report.get_failures(path), lang)
        # If a translation is missing, the i18n plugin falls back to the other language's page.
        if page.lang != lang:
            return PageResult(path, [], page.front_matter, page.title, html=banner)
        if CLAIMS_INDEX_COMMENT in page.html:
            page = _insert_claims_index(page, self.report)
        return replace(page, html=banner + page.html)

    def write_artifacts(self, site_directory: Path) -> list[Failure]:
        """Write every file that is not a page or a static asset, and check the links to them."""
        failures = self._publisher.write_artifacts(self.report, site_directory)
        reported_lines = {(failure.path, failure.line) for failure in self.report.failures}
        for page in self.report.pages.values():
            failures += link_targets.check_published_targets(page.path, page.links, site_directory)
        return [
            failure for failure in failures if (failure.path, failure.line) not in reported_lines
        ]

    def close(self) -> None:
        self._workers.close()
        self._publisher.close()

    def _start_workers(self) -> None:
        self._workers = WorkerPool()
        self._checker = SiteChecker(self.root, self._workers.process_pages)
        self._publisher = ArtifactPublisher(self.root, self._workers, self.is_preview)


def _insert_claims_index(page: PageResult, report: SiteReport) -> PageResult:
    index_sections = report.get_claims_index_sections(page.lang)
    html = page.html.replace(CLAIMS_INDEX_COMMENT, render_index(index_sections, page.lang))
    headings = [
        {"level": 2, "id": index_section.page_name, "name": index_section.title, "children": []}
        for index_section in index_sections
    ]
    toc_tokens = [
        title_token | {"children": title_token["children"] + headings}
        for title_token in page.toc_tokens
    ]
    return replace(page, html=html, toc_tokens=toc_tokens)
