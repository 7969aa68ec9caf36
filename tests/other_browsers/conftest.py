"""The `browser` fixture, which runs each test in Firefox and in WebKit against the built site."""

import sys

import pytest

from tests.browser.harness import serve_directory
from tests.other_browsers.drivers import launch_firefox, launch_webkit
from tests.other_browsers.session import BrowserSession

LAUNCHERS = {"firefox": launch_firefox, "webkit": launch_webkit}


def pytest_runtest_setup():
    if sys.platform == "win32":
        pytest.skip("the browser drivers need Unix process groups")


# One xdist group for each browser, so that each is launched once.
@pytest.fixture(
    scope="session",
    params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in LAUNCHERS],
)
def browser(request, site, tmp_path_factory):
    launch_browser = LAUNCHERS[request.param]
    with (
        serve_directory(site, "/some/project/") as base_url,
        launch_browser(tmp_path_factory.mktemp(request.param)) as driver,
    ):
        yield BrowserSession(driver, base_url)
