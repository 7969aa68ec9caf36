"""A pytest plugin that checks each collected Markdown page. pyproject.toml loads it.

Each page has one test for its tables, figures and claims (values and assertions in prose, with
Python expressions). pytest-markdown-docs adds a test for each Python fence, which `PageFenceRunner`
runs.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pytest
from pytest_markdown_docs._runners import DefaultRunner, register_runner
from pytest_markdown_docs.definitions import FenceTestDefinition

from docs._hooks.failures import Failure
from docs._hooks.paths import ROOT, is_page_path
from docs._hooks.settings import Settings
lazy from docs._hooks.pipeline import PagePipeline
lazy from docs._hooks.site import SiteChecker


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> PageFile | None:
    return PageFile.from_parent(parent, path=file_path) if _get_page_path(file_path) else None


class PageFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield PageItem.from_parent(self, name="claims")


class PageItem(pytest.Item):
    def runtest(self) -> None:
        _assert_no_failures(_check_page(_get_page_path(self.path)))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claims of {_get_page_path(self.path)}"


@register_runner(default=True)
class PageFenceRunner(DefaultRunner):
    """Runs a page's fences once, in order. `DefaultRunner` reruns earlier fences for each test."""

    def runtest(self, test: FenceTestDefinition, args: dict[str, Any], **kwargs: Any) -> None:
        if not (page_path := _get_page_path(test.source_path)):
            super().runtest(test, args, **kwargs)
            return
        # `test.source` is padded at the start, so its line numbers are the page's.
        fence_lines = range(test.start_line, test.source.count("\n") + 1)
        failures = _check_page(page_path)
        _assert_no_failures(
            [
                failure
                for failure in failures
                if failure.path == page_path and failure.line in fence_lines
            ]
        )

    def repr_failure(self, test: FenceTestDefinition, excinfo: Any, style: Any = None) -> str:
        if _get_page_path(test.source_path):
            return str(excinfo.value)
        return str(super().repr_failure(test, excinfo, style))


def _get_page_path(file: Path) -> str:
    """Return the path of `file` relative to the project's root, or "" if it is not a page."""
    file = file.resolve()
    path = file.relative_to(ROOT).as_posix() if file.is_relative_to(ROOT) else ""
    return path if is_page_path(path) else ""


@cache
def _get_checker() -> tuple[SiteChecker, Settings]:
    """Return a checker that runs pages in pytest's process, so that a debugger can attach."""
    pipeline = PagePipeline()
    checker = SiteChecker(ROOT, lambda requests: list(map(pipeline.process_page, requests)))
    return checker, Settings.load(ROOT)


@cache
def _check_page(page_path: str) -> list[Failure]:
    checker, settings = _get_checker()
    return checker.check_site(settings, [page_path]).failures


def _assert_no_failures(failures: list[Failure]) -> None:
    if failures:
        # Not an `assert`, which PYTHONOPTIMIZE would remove.
        pytest.fail("\n".join(map(str, failures)), pytrace=False)
