"""`mkdocs serve` on a free loopback port, for tests and benchmarks."""

import contextlib
import socket
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

from tests.support.checkout import MKDOCS_EXECUTABLE

TIMEOUT_SECONDS = 120
POLL_INTERVAL_SECONDS = 0.05

# Built once, because each opener loads the system's CA certificates.
OPENER_WITHOUT_PROXY = build_opener(ProxyHandler({}))


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def fetch_url(url):
    """Return the response body of a loopback `url`, ignoring any proxy in the environment."""
    with OPENER_WITHOUT_PROXY.open(url, timeout=TIMEOUT_SECONDS) as response:
        return response.read()


def wait_until(predicate, description, timeout_seconds=TIMEOUT_SECONDS):
    """Poll `predicate`, and return its first truthy result. Fail on timeout."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := predicate()):
        assert time.monotonic() < deadline, (
            f"timed out after {timeout_seconds} s waiting for {description}"
        )
        time.sleep(POLL_INTERVAL_SECONDS)
    return result


def wait_for_response(server, url, expected_text, timeout_seconds=TIMEOUT_SECONDS):
    """Return the HTML of `url` once it contains `expected_text`. Fail if process `server` exits."""

    def fetch_matching_html():
        assert server.poll() is None, f"{server.args} exited with status {server.returncode}"
        with contextlib.suppress(OSError):
            html = fetch_url(url).decode()
            return html if expected_text in html else None

    return wait_until(fetch_matching_html, f"{expected_text!r} at {url}", timeout_seconds)


@contextlib.contextmanager
def run_preview_server(root):
    """Run `mkdocs serve` in `root`. Yield `wait_for_text(path, text)`, which returns the HTML."""
    address = f"127.0.0.1:{find_free_port()}"
    server = subprocess.Popen(
        [MKDOCS_EXECUTABLE, "serve", "--quiet", "--dev-addr", address], cwd=root
    )
    try:
        yield lambda path, text: wait_for_response(server, f"http://{address}/{path}", text)
    finally:
        server.terminate()
        server.wait()
