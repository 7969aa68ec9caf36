"""Generates the site-wide files in the background, caches them between rebuilds, and writes them.

`is_preview` is true under `mkdocs serve`. claims.json has a record for each claim: a value or
assertion in prose, verified against a Python expression. Each page's proofs.json has that page's
records, for the popover that shows a claim's details.
"""

import json
import pkgutil
import shutil
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from docs._hooks.artifacts import downloads, font, minify, pyodide_runtime, search, share_image
from docs._hooks.checks.link_targets import find_linked_files
from docs._hooks.failures import Failure
from docs._hooks.paths import LANGUAGES, URL_PREFIXES, get_url
from docs._hooks.site import SiteReport
from docs._hooks.worker import WorkerPool

type Artifacts = dict[str, bytes]  # file contents by site-relative URL


class _Job(NamedTuple):
    args: tuple[Any, ...]
    future: Future[Artifacts]


class ArtifactPublisher:
    def __init__(self, root: Path, workers: WorkerPool, is_preview: bool) -> None:
        self._root = root
        self._workers = workers
        self._is_preview = is_preview
        self._jobs: dict[str, _Job] = {}  # by name
        # Indexing takes longer than a rebuild, so `mkdocs serve` does not wait for it.
        self._search_executor = ThreadPoolExecutor(1)
        self._search_job: Future[Artifacts] | None = None
        self._previous_search_index: Artifacts = {}
        self._search_input: tuple[Any, ...] = ()

    def start_jobs(self, report: SiteReport) -> None:
        """Start each slow job whose input has changed, so that it runs concurrently with MkDocs."""
        pages = report.pages.values()
        characters = frozenset[str]().union(*(page.formula_characters for page in pages))
        self._submit_job("font", font.build_style_sheet, characters)
        self._submit_job("downloads", build_downloads, self._root, pyodide_runtime.is_downloaded())
        self._submit_job("assets", generate_assets, report.settings.asset_generators)
        if not self._is_preview:
            self._start_search_job(report)

    def write_artifacts(self, report: SiteReport, site_directory: Path) -> list[Failure]:
        self._submit_job(
            "share images", share_image.render_images, share_image.read_site_names(site_directory)
        )
        failures = list(search.check_search_config(_get_sections(report), self._root))
        for name, job in self._jobs.items():
            if error := job.future.exception():
                failures.append(Failure("mkdocs.yml", 1, f"cannot generate the {name}: {error!r}"))
            else:
                _write_files(job.future.result(), site_directory)
        for lang in LANGUAGES:
            _write_files(export_page_data(report, lang), site_directory)
        for page in report.pages.values():
            for url, source_file in find_linked_files(page.path, page.links, self._root).items():
                if not (site_directory / url).exists():
                    (site_directory / url).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source_file, site_directory / url)
        minify.minify_assets(site_directory)
        self._write_search_index(report, site_directory)
        return failures

    def close(self) -> None:
        self._search_executor.shutdown(cancel_futures=True)

    def _submit_job(self, name: str, function: Callable[..., Artifacts], *args: Any) -> None:
        """Run `function(*args)` in a worker, unless job `name` last ran with equal `args`."""
        if name not in self._jobs or self._jobs[name].args != args:
            self._jobs[name] = _Job(args, self._workers.submit(function, *args))

    def _start_search_job(self, report: SiteReport) -> Future[Artifacts]:
        search_input = _get_sections(report), search.load_search_config(self._root)
        if self._search_job is None or search_input != self._search_input:
            if self._search_job:
                self._search_job.cancel()
            self._search_input = search_input
            self._search_job = self._search_executor.submit(search.build_index, *search_input)
        return self._search_job

    def _write_search_index(self, report: SiteReport, site_directory: Path) -> None:
        def write_index(job: Future[Artifacts]) -> None:
            if not job.cancelled():
                self._previous_search_index = job.result()
                _write_files(job.result(), site_directory)

        job = self._start_search_job(report)
        if self._is_preview and self._previous_search_index:
            _write_files(self._previous_search_index, site_directory)
            job.add_done_callback(write_index)
        else:
            write_index(job)


def build_downloads(root: Path, include_runtime: bool) -> Artifacts:
    """Return the wheel and source archive, and the Pyodide runtime if `include_runtime`."""
    archives = downloads.build_archives(root)
    wheels = {Path(url).name: content for url, content in archives.items() if url.endswith(".whl")}
    return archives | (pyodide_runtime.package_runtime(wheels) if include_runtime else {})


def generate_assets(generator_names: list[str]) -> Artifacts:
    generators = map(pkgutil.resolve_name, generator_names)
    return {url: text.encode() for generate in generators for url, text in generate().items()}


def export_page_data(report: SiteReport, lang: str) -> Artifacts:
    """Return claims.json, and each page's proofs.json and notebook, for one language."""
    pages = sorted(report.get_pages(lang), key=lambda page: page.path)
    # The API reference's anchors are the qualified names of the functions that it documents.
    documented_names = set[str]().union(
        *(page.anchors or () for page in pages if page.name == "reference")
    )
    files = {}
    all_records = []
    for page in pages:
        records = [
            record
            | {"functions": [name for name in record["functions"] if name in documented_names]}
            for record in page.claim_records
        ]
        all_records += records
        if records:
            files[f"{get_url(page.path)}proofs.json"] = json.dumps(records, ensure_ascii=False)
        if page.notebook:
            files[f"{get_url(page.path)}{page.name}.ipynb"] = page.notebook
    files[f"{URL_PREFIXES[lang]}claims.json"] = json.dumps(
        all_records, ensure_ascii=False, indent=1
    )
    return {url: text.encode() for url, text in files.items()}


def _get_sections(report: SiteReport) -> list[search.SearchSection]:
    return [section for page in report.pages.values() for section in page.search_sections]


def _write_files(files: Artifacts, site_directory: Path) -> None:
    for url, content in files.items():
        (site_directory / url).parent.mkdir(parents=True, exist_ok=True)
        (site_directory / url).write_bytes(content)
