"""Fixtures that launch Chromium, serve the built site, and open its pages."""

import os
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.harness import (
    CHROMIUM_INSTALL_HINT,
    TIMEOUT_MS,
    find_chromium,
    launch_chromium,
    serve_directory,
    wait_until_detached,
)

expect.set_options(timeout=TIMEOUT_MS)


# Package scope: while Playwright's event loop is running, no other asyncio loop can start.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        if not (chromium_path := find_chromium(playwright)):
            if os.environ.get("REQUIRE_BROWSER") == "1":
                pytest.fail(CHROMIUM_INSTALL_HINT)
            pytest.skip(CHROMIUM_INSTALL_HINT)
        with launch_chromium(playwright, chromium_path) as browser:
            yield browser


@pytest.fixture(scope="package")
def base_url(browser, site):
    """The URL of the built site, served under a path prefix as on GitHub Pages."""
    with serve_directory(site, "/some/project/") as url:
        yield url


@pytest.fixture(scope="package")
def root_url(browser, site):
    """The URL of the built site, served from the root of its host."""
    with serve_directory(site) as url:
        yield url


@pytest.fixture
def browser_errors():
    """Console errors, uncaught exceptions, HTTP errors and requests to other hosts.

    The test fails unless the list is empty at teardown.
    """
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def new_page(browser, base_url, browser_errors):
    """A factory of blank pages that log to `browser_errors`. `options` go to `new_context`."""
    contexts = []

    def check_host(request):
        if urlsplit(request.url).hostname not in (urlsplit(base_url).hostname, None):
            browser_errors.append(f"request to another host: {request.url}")

    def check_console_message(message):
        if message.type == "error":
            browser_errors.append(message.text)

    def check_status(response):
        if response.status >= 400:
            browser_errors.append(f"HTTP {response.status}: {response.url}")

    def create_page(*, width=1280, height=800, scheme="light", **options):
        viewport = {"width": width, "height": height}
        context = browser.new_context(
            base_url=base_url, viewport=viewport, color_scheme=scheme, **options
        )
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("request", check_host)
        context.on("weberror", lambda event: browser_errors.append(f"uncaught: {event.error}"))
        context.on("console", check_console_message)
        context.on("response", check_status)
        return context.new_page()

    yield create_page
    for context in contexts:
        context.close()


@pytest.fixture
def open_page(new_page, base_url):
    """A function that loads `path`, in `page` or a new page, and waits for widgets to mount.

    `options` go to `new_page`. With `java_script_enabled=False` it does not wait, even for `page`.
    """

    def open_page(path, *, page=None, **options):
        page = page or new_page(**options)
        page.goto(urljoin(base_url, path))
        if options.get("java_script_enabled", True):
            wait_until_detached(page, "[data-lab]:not(:has(.widget-root))")
        return page

    return open_page
