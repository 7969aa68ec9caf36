"""Chromium and a static file server on loopback, for the browser tests and benchmarks."""

import os
import shutil
import sys
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

CHROMIUM_INSTALL_HINT = (
    "Chromium was not found. Install it with `.venv/bin/playwright install chromium` or your "
    "system's package manager, or set CHROMIUM to its path."
)

# Generous, because the tests do not measure latency and may share the CPU with a build.
TIMEOUT_MS = 30_000

# .ci/run installs the headless shell, which is Chromium's engine without its user interface.
CHROMIUM_NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def wait_until_detached(page, selector):
    expect(page.locator(selector)).to_have_count(0, timeout=TIMEOUT_MS)


def launch_chromium(playwright, executable_path):
    """Launch Chromium with its default settings, except that it resolves only 127.0.0.1."""
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(executable_path=executable_path, args=[loopback_only])


def find_chromium(playwright):
    """Return the executable in CHROMIUM, else one on PATH, else Playwright's copy, else None."""
    if configured_name := os.environ.get("CHROMIUM"):
        # An invalid name is returned unchanged, so that the tests fail instead of being skipped.
        return shutil.which(configured_name) or configured_name
    for name in [*CHROMIUM_NAMES, playwright.chromium.executable_path]:
        if path := shutil.which(name):
            return path
    return None


@contextmanager
def serve_directory(directory: Path, prefix: str = "/"):
    """Serve `directory` under the URL path `prefix` only, and yield its base URL."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=directory)

        def translate_path(self, path):
            if not path.startswith(prefix):
                return ""  # No file has this name, so the response is a 404.
            return super().translate_path(path.removeprefix(prefix))

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64  # A browser requests all of a page's modules concurrently.

        def handle_error(self, *args):
            # Closing a page resets its connections, which is not an error.
            if not isinstance(sys.exception(), ConnectionError):
                super().handle_error(*args)

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}"
        finally:
            server.shutdown()
