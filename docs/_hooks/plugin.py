"""The MkDocs hooks, in the order in which they are called.

pipeline.py renders the pages. MkDocs receives empty Markdown, and only inserts the rendered HTML
into the theme. The i18n plugin builds Spanish first, and then builds English inside the Spanish
build's `on_post_build` event.
"""

import logging
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority
from mkdocs.structure.files import Files, InclusionLevel
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import get_toc

# MkDocs loads this file by its path, from any directory, and then restores sys.path.
sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from docs._hooks.artifacts import pyodide_runtime
from docs._hooks.builder import SiteBuilder
from docs._hooks.paths import ROOT
from docs._hooks.rendering import jupyter
from docs._hooks.settings import Settings
from docs._hooks.worker_messages import PageResult

log = logging.getLogger("mkdocs.hooks.claims")

builder: SiteBuilder
temporary_directory = tempfile.TemporaryDirectory()
jupyter_outputs: dict[str, str] = {}  # by page path


def on_startup(command: str, dirty: bool) -> None:
    global builder
    if dirty:
        raise SystemExit("--dirty would keep pages whose numbers have changed; build without it")
    sys.path.insert(0, str(ROOT))  # Worker processes inherit sys.path.
    os.environ.update(jupyter.KERNEL_ENVIRONMENT)
    builder = SiteBuilder(ROOT, is_preview=command == "serve")
    if not pyodide_runtime.is_downloaded():
        log.info(pyodide_runtime.NOT_DOWNLOADED_MESSAGE)


def on_pre_build(config: MkDocsConfig) -> None:
    """Check both languages before MkDocs empties the output directory."""
    if not config.use_directory_urls:
        raise PluginError("the site's links need directory URLs; build without --no-directory-urls")
    if _is_nested_i18n_build(config):
        return
    report = builder.check_site_and_start_jobs(Settings.from_mkdocs_config(config))
    if not report.failures:
        log.info(report.format_summary())
    elif builder.is_preview:
        log.warning(report.format_report())
    else:
        raise PluginError(report.format_report())


def on_files(files: Files, **_: Any) -> Files:
    """Drop excluded files now, so that the i18n plugin does not process them at every rebuild."""
    return Files([file for file in files if file.inclusion != InclusionLevel.EXCLUDED])


@event_priority(50)
def on_pre_page(page: Page, **_: Any) -> None:
    """Replace the page's source. This runs before mkdocs-jupyter, which executes notebooks."""
    if page_result := _get_notebook_result(page):
        script_file = Path(
            temporary_directory.name, f"{page_result.lang}-{page_result.name}.notebook.py"
        )
        jupyter.write_notebook_script(page_result.python_blocks, script_file)
        page.file.abs_src_path = str(script_file)
    else:
        page.file.content_string = ""


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    if result := _get_notebook_result(page):
        jupyter_outputs[result.path] = markdown
    return ""


@event_priority(-50)
def on_page_content(html: str, page: Page, config: MkDocsConfig, **_: Any) -> str:
    path = _get_page_path(page)
    page_result = builder.assemble_page(path, lang=config.theme["language"])
    page.meta = page_result.front_matter
    page.title = page.meta.get("title") or page_result.title or page.title
    page.toc = get_toc(page_result.toc_tokens)  # type: ignore[arg-type]
    if path not in jupyter_outputs:
        return page_result.html
    try:
        return jupyter.insert_outputs(page_result.html, jupyter_outputs[path])
    except ValueError as error:
        raise PluginError(f"{path}:1: {error}") from error


def on_env(env: Environment, **_: Any) -> None:
    """Cache compiled templates, which MkDocs would recompile for each language and rebuild."""
    env.bytecode_cache = FileSystemBytecodeCache(temporary_directory.name)


@event_priority(-200)
def on_post_build(config: MkDocsConfig) -> None:
    """Write the generated files. This runs after the i18n plugin has built both languages."""
    if _is_nested_i18n_build(config):
        return
    if failures := builder.write_artifacts(Path(config.site_dir)):
        message = "\n".join(map(str, failures))
        if not builder.is_preview:
            raise PluginError(message)
        log.warning(message)


def on_shutdown() -> None:
    builder.close()
    temporary_directory.cleanup()


def _get_page_path(page: Page) -> str:
    return f"docs/{page.file.src_uri}"


def _get_notebook_result(page: Page) -> PageResult | None:
    """Return the result of `page` if it is a notebook that Jupyter must run, or else None.

    `mkdocs serve` skips Jupyter, because each rebuild would have to start two kernels.
    """
    result = builder.report.pages.get(_get_page_path(page))
    return result if result and result.notebook and not builder.is_preview else None


def _is_nested_i18n_build(config: MkDocsConfig) -> bool:
    """Return whether the i18n plugin started this build, for English, from the Spanish one."""
    return bool(vars(config.plugins["i18n"])["building"])
