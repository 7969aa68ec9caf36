"""A git repository and a clone, made from the working tree. These tests need the network."""

import os
import sys

import pytest

from tests.install.commands import run_command
from tests.support.checkout import ROOT


def pytest_runtest_setup():
    if sys.platform == "win32":
        pytest.skip("the documented commands are for a Unix shell")


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A bare repository whose only commit is the working tree, without its ignored files.

    The project's own repository is not usable: an unpacked source archive has no .git directory,
    and with a shallow clone, as in CI, uv fails and pip spawns git processes without limit.
    """
    directory = tmp_path_factory.mktemp("repository")
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}  # No user hooks or signing.
    git = ["git", "--git-dir", directory, "--work-tree", ROOT]
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.invalid"]
    run_command(["git", "init", "--bare"], directory, env)
    run_command([*git, "add", "--all"], ROOT, env)
    run_command([*git, *identity, "commit", "--message", "Add the working tree"], ROOT, env)
    return directory


@pytest.fixture
def clone(repository, tmp_path):
    """A fresh clone, in a path that has a space and a non-ASCII character."""
    directory = tmp_path / "un clon con eñe"
    run_command(["git", "clone", repository, directory], tmp_path)
    return directory
