"""Tests for `mkdocs build` and `make site`: options, output files, failures and interrupts."""

import os
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from mkdocs.exceptions import PluginError

from docs._hooks import plugin
from docs._hooks.artifacts import pyodide_runtime
from tests.support.checkout import MKDOCS_EXECUTABLE, ROOT
from tests.support.serving import wait_until

# Files under docs/ that no page links to, and that a build must not publish.
UNLINKED_FILES = [
    "en/index.md.orig",
    "en/index.md.bak",
    "en/index.md~",
    "en/notes",
    "en/.#index.md",
    "notes.txt",
    "assets/site/site.js.orig",
    "assets/site/.draft.js",
    "assets/key.pem",
]
# Files under docs/ that LINKS_MARKDOWN refers to, and that a build must publish.
LINKED_FILES = ["en/img/a dial.png", "es/img/shared.png", "assets/paper.pdf", "en/img/raw.gif"]
LINKS_MARKDOWN = (
    "![A dial](<img/a dial.png>) ![Shared](../es/img/shared.png) [Paper](../assets/paper.pdf)\n"
    '<img src="img/raw.gif" alt="Raw">'
)
# Appended to plugin.py, it blocks a build after MkDocs has written the Spanish pages.
BLOCKING_HOOK = "\ndef on_post_build(config):\n    __import__('time').sleep(120)\n"
PREVIOUS_OUTPUT = b"previous build"

requires_make = pytest.mark.skipif(sys.platform == "win32", reason="needs make and process groups")


def start_make_site(root, module_runner=f"{sys.executable} -m"):
    """Write a previous output in `root`, and start `make site` there in a new process group."""
    shutil.copy(ROOT / "Makefile", root)
    (root / "site").mkdir()
    (root / "site/index.html").write_bytes(PREVIOUS_OUTPUT)
    skip_install_options = ["--old-file=.venv/.ready", "--old-file=node_modules/.runtime"]
    command = ["make", "site", *skip_install_options, f"RUN={module_runner}"]
    return subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True, process_group=0)


def read_files(directory):
    return {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()}


def test_build_runs_from_another_directory_and_publishes_only_linked_files(
    single_page_project, tmp_path
):
    for name in UNLINKED_FILES:
        (single_page_project.root / "docs" / name).write_text("It gets 99%, unchecked.")
    single_page_project.replace_text("docs/en/index.md", "index.", "index.\n\n" + LINKS_MARKDOWN)
    for name in LINKED_FILES:
        (single_page_project.root / "docs" / name).parent.mkdir(exist_ok=True)
        (single_page_project.root / "docs" / name).write_bytes(name.encode())
    # The build must not import the unrelated `docs` package in its working directory.
    working_directory = tmp_path / "other_project"
    (working_directory / "docs").mkdir(parents=True)
    (working_directory / "docs/__init__.py").write_text(
        "raise SystemExit('imported the wrong package')"
    )

    build = subprocess.run(
        [MKDOCS_EXECUTABLE, "build", "--strict", "-f", single_page_project.root / "mkdocs.yml"],
        cwd=working_directory,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )

    assert build.returncode == 0, build.stderr
    # The copy of the project has no Pyodide runtime.
    assert build.stderr.count(pyodide_runtime.NOT_DOWNLOADED_MESSAGE) == 1
    assert "runner" not in (single_page_project.root / "site/en/index.html").read_text("utf-8")

    published_files = read_files(single_page_project.root / "site")
    assert single_page_project.root / "site/en/index.html" in published_files
    # Spanish files are published at the site's root, without the es/ prefix.
    for name in LINKED_FILES:
        assert (
            published_files[single_page_project.root / "site" / name.removeprefix("es/")]
            == name.encode()
        )
    assert [file for file, content in published_files.items() if b"99%, unchecked" in content] == []


def test_build_rejects_no_directory_urls():
    with pytest.raises(PluginError, match="need directory URLs"):
        plugin.on_pre_build(SimpleNamespace(use_directory_urls=False))


@requires_make
def test_make_site_replaces_previous_output_after_success(tmp_path):
    # The trailing `true` ignores the `mkdocs build` arguments that the Makefile appends.
    stub_runner = "mkdir .site-next && touch .site-next/new.html && true"
    with start_make_site(tmp_path, stub_runner) as make_process:
        assert make_process.wait() == 0
    assert read_files(tmp_path / "site") == {tmp_path / "site/new.html": b""}


@requires_make
def test_make_site_keeps_previous_output_after_interrupt(single_page_project):
    root = single_page_project.root
    with (root / "docs/_hooks/plugin.py").open("a", encoding="utf-8") as plugin_file:
        plugin_file.write(BLOCKING_HOOK)
    with start_make_site(root) as make_process:
        try:
            wait_until((root / ".site-next/index.html").exists, "the build's first page")
        finally:
            os.killpg(make_process.pid, signal.SIGINT)
    assert make_process.returncode != 0
    assert list(read_files(root / "site").values()) == [PREVIOUS_OUTPUT]


@requires_make
def test_make_site_keeps_previous_output_if_raw_html_links_an_unpublished_file(single_page_project):
    line_number = single_page_project.replace_text(
        "docs/en/index.md", "Some", '<img src="missing.png"> Some'
    )
    with start_make_site(single_page_project.root) as make_process:
        stderr = make_process.stderr.read()
    assert make_process.returncode != 0
    assert f"docs/en/index.md:{line_number}: the link's target, /en/missing.png, is not" in stderr
    assert list(read_files(single_page_project.root / "site").values()) == [PREVIOUS_OUTPUT]
