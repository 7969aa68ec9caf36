"""The site build that all test suites share."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.checkout import MKDOCS_EXECUTABLE, REPRODUCIBLE_BUILD_ENV, ROOT


def pytest_configure():
    """Restore SIGINT: a shell's background job ignores it, and subprocesses inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The output directory of one site build, shared by all xdist workers.

    If TEST_SITE names the directory of an existing build, that is used and nothing is built.
    """
    if existing_site := os.environ.get("TEST_SITE"):
        return Path(existing_site).resolve()
    shared_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared_directory = shared_directory.parent
    site_directory = shared_directory / "site"
    success_marker = shared_directory / "site.built"
    with FileLock(shared_directory / "site.lock"):
        if not success_marker.exists():
            result = subprocess.run(
                [MKDOCS_EXECUTABLE, "build", "--strict", "--site-dir", site_directory],
                cwd=ROOT,
                env=os.environ | REPRODUCIBLE_BUILD_ENV,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            assert result.returncode == 0, result.stderr
            success_marker.touch()
    return site_directory
