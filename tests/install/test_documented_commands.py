"""Runs the build commands of the README and the rebuild page, as they are written there.

The make commands run in the published source archive, and the uv commands in a clone. Each of the
two builds must reproduce the `site` fixture.
"""

import contextlib
import os
import re
import signal
import socket
import subprocess
from functools import partial

import pytest
from bs4 import BeautifulSoup
from filelock import FileLock

from tests.install.commands import (
    USER_ENV,
    download_linked_files,
    find_documented_commands,
    make_env_with_path_prefix,
    read_code_blocks,
    read_commands,
    run_command,
)
from tests.support.checkout import ROOT
from tests.support.serving import wait_for_response

UV_EXECUTABLE = ROOT / ".uv/bin/uv"
SERVER_PORT = 8000  # The default of both `mkdocs serve` and `http.server`.
ARTICLE_PATH = "en/temperature-and-truth/"

# `make test` runs the tests. Here it is enough that each test command collects them.
COLLECT_ONLY_ENV = {"PYTEST_ADDOPTS": "--collect-only --quiet"}
NON_DEFAULT_ENV = {"LC_ALL": "C", "TZ": "Pacific/Kiritimati", "PYTHONHASHSEED": "1"}


def read_files(directory):
    paths = [path for path in directory.rglob("*") if path.is_file()]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def find_different_files(first_directory, second_directory):
    first, second = read_files(first_directory), read_files(second_directory)
    return sorted(name for name in first | second if first.get(name) != second.get(name))


def extract_claims(html):
    """Return the texts of the claims: the inline values that the build verifies."""
    return [link.text for link in BeautifulSoup(html, "html.parser").select("a.claim")]


def fetch_served_article(command, cwd, env):
    """Start the server `command`, fetch the first article, and stop the server."""
    socket.create_server(("127.0.0.1", SERVER_PORT)).close()  # Fails if the port is in use.
    # In a shell's background job SIGINT is ignored, and the server would inherit that.
    restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, shell=True, cwd=cwd, env=env, process_group=0, preexec_fn=restore_sigint
    ) as server:
        try:
            url = f"http://127.0.0.1:{SERVER_PORT}/{ARTICLE_PATH}"
            return wait_for_response(server, url, "</html>", timeout_seconds=600)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGINT)


@pytest.fixture
def verify_command(site, tmp_path_factory):
    """A function that runs a preview, check or test command, and verifies its result."""
    expected_claims = extract_claims((site / ARTICLE_PATH / "index.html").read_bytes())
    assert expected_claims
    port_lock = FileLock(tmp_path_factory.getbasetemp().parent / "port.lock")

    def verify_command(command, cwd, env, *, has_runtime):
        if "serve" in command:
            with port_lock:
                html = fetch_served_article(command, cwd, env)
            assert extract_claims(html) == expected_claims, command
            assert ('class="runnable' in html) == has_runtime, command
        else:
            output = run_command(command, cwd, env | COLLECT_ONLY_ENV)
            assert re.search(r"\d+ (claims hold|tests collected)", output), command

    return verify_command


def test_make_commands_reproduce_site_from_source_archive(site, tmp_path, verify_command):
    download_linked_files(site, "en/rebuild/", tmp_path)
    unpack_script = read_code_blocks(site, "en/rebuild/")[0]
    run_command(unpack_script, tmp_path)
    (source_directory,) = tmp_path.glob("*/")
    commands = find_documented_commands("make", "python3")

    for command in ("make site", "make runtime"):
        commands.remove(command)
        run_command(command, source_directory)
        assert find_different_files(site, source_directory / "site") == []

    for command in commands:
        verify_command(command, source_directory, USER_ENV, has_runtime=True)


def test_rebuild_page_gives_same_commands_in_both_languages(site, tmp_path):
    download_linked_files(site, "rebuild/", tmp_path)  # Fails if a download link is broken.
    assert read_code_blocks(site, "rebuild/")[:2] == read_code_blocks(site, "en/rebuild/")[:2]
    spanish_commands = read_commands("docs/es/rebuild.md", "build")
    assert spanish_commands == read_commands("docs/en/rebuild.md", "build")


def test_make_reports_missing_python_in_one_line(clone):
    (clone / ".python-version").write_text("3.99\n", encoding="utf-8")
    env = USER_ENV | {"UV_PYTHON_DOWNLOADS": "never"}
    output = run_command(["make", "site", f"UV={UV_EXECUTABLE}"], clone, env, expected_status=2)
    messages = [line for line in output.splitlines() if not line.startswith("make")]
    assert messages == ["Python 3.99 is missing, and uv could not download it: install it."]


def test_uv_commands_reproduce_site_despite_crlf_bom_and_locale(
    site, clone, tmp_path, verify_command
):
    for page in clone.glob("docs/e[ns]/*.md"):
        text = page.read_text(encoding="utf-8")
        # The build must normalise a no-break space before the % of an inline value. authoring.md
        # is skipped, because its inline values are code examples, which are published verbatim.
        if page.stem != "authoring":
            text = text.replace(" %]", "\u00a0%]")
        page.write_text(text, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/uv").symlink_to(UV_EXECUTABLE)
    env = make_env_with_path_prefix(tmp_path / "bin") | NON_DEFAULT_ENV
    commands = find_documented_commands("uv")

    # The uv commands do not download the browser runtime, which the `site` fixture includes.
    (clone / "node_modules").symlink_to(ROOT / "node_modules")
    (build_command,) = [command for command in commands if "mkdocs build" in command]
    run_command(build_command, clone, env)
    (source_archive,) = site.glob("downloads/*.tar.gz")  # It contains the modified pages.
    assert find_different_files(site, clone / "site") == [f"downloads/{source_archive.name}"]
    (clone / "node_modules").unlink()

    commands.remove(build_command)
    for command in commands:
        verify_command(command, clone, env, has_runtime=False)
