"""Reading commands from the documentation, and running them outside the project's environment."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

from bs4 import BeautifulSoup

from tests.browser.harness import serve_directory
from tests.support.checkout import REPRODUCIBLE_BUILD_ENV, ROOT
from tests.support.serving import fetch_url

# A command starts a line or a code span, as in "make site  # builds" or `uv run pytest`.
COMMAND_PATTERN = re.compile(
    r"(?:^|`)((?:make|uv run|pip install|python3 -m) [^`#\n]+)", re.MULTILINE
)

# Removed so that a command inherits nothing from the make, virtualenv or CI job that runs pytest.
EXCLUDED_VARIABLE_NAMES = {
    "MAKEFLAGS",
    "MAKELEVEL",
    "PYTHONPATH",
    "VIRTUAL_ENV",
    "GITHUB_STEP_SUMMARY",
}

# The `python3` on this PATH is the project's Python version, without the project's packages.
USER_ENV = {
    **{name: value for name, value in os.environ.items() if name not in EXCLUDED_VARIABLE_NAMES},
    **REPRODUCIBLE_BUILD_ENV,
    "PATH": os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.environ["PATH"]]),
    "PIP_COMPILE": "false",  # Most of the installed modules are never imported.
}


def make_env_with_path_prefix(directory):
    """Return USER_ENV with `directory` first on PATH."""
    return USER_ENV | {"PATH": os.pathsep.join([str(directory), USER_ENV["PATH"]])}


def run_command(command, cwd, env=USER_ENV, expected_status=0):
    """Run an argument list, or a string as a shell script. Return stdout and stderr, merged."""
    args = ["sh", "-ec", command] if isinstance(command, str) else command
    result = subprocess.run(
        args, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )
    assert result.returncode == expected_status, f"{command}\n{result.stdout}"
    return result.stdout


def create_virtualenv(parent_directory):
    """Create a virtual environment, and return the environment variables that activate it."""
    run_command("python3 -m venv env", parent_directory)
    return make_env_with_path_prefix(parent_directory / "env/bin")


def read_commands(path, anchor=None):
    """Return the commands in the Markdown file `path`, or in its section `anchor`."""
    text = (ROOT / path).read_text(encoding="utf-8")
    if anchor:
        (text,) = (section for section in text.split("\n## ") if f"{{#{anchor}}}" in section)
    return [command.strip() for command in COMMAND_PATTERN.findall(text)]


def find_documented_commands(*programs):
    """Return the README's and the rebuild page's commands that start with one of `programs`."""
    commands = read_commands("README.md") + read_commands("docs/en/rebuild.md", "build")
    matching_commands = [
        command for command in dict.fromkeys(commands) if command.startswith(programs)
    ]
    assert matching_commands, f"the documentation has no command for {programs}"
    return matching_commands


def download_linked_files(site, path, output_directory):
    """Save the target of every download link in the built page at the URL path `path`."""
    with serve_directory(site, "/some/project/") as base_url:
        page = BeautifulSoup(fetch_url(base_url + path), "html.parser")
        for link in page.select("a[download]"):
            content = fetch_url(urljoin(base_url + path, link["href"]))
            (output_directory / Path(link["href"]).name).write_bytes(content)


def read_code_blocks(site, path):
    page = BeautifulSoup((site / path / "index.html").read_bytes(), "html.parser")
    return [block.text for block in page.select("article pre > code")]
