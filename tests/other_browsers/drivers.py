"""Launches Debian's builds of Firefox and WebKit, which Playwright cannot drive.

Firefox is driven through WebDriver BiDi, and WebKit through classic WebDriver.
"""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from typing import NamedTuple

import websocket

from tests.support.serving import TIMEOUT_SECONDS, find_free_port, wait_until


class Driver(NamedTuple):
    navigate_to: Callable  # Loads a URL.
    evaluate_js: Callable  # Returns the value of a JavaScript expression.
    perform_actions: Callable  # Sends the key or pointer actions of one WebDriver input source.


@contextmanager
def run_process_group(command, home_directory):
    """Run `command` with HOME set to `home_directory`, and yield the path of its log."""
    log_path = home_directory / "log"
    env = os.environ | {"HOME": str(home_directory)}
    with log_path.open("wb") as log_file:
        process = subprocess.Popen(
            command, stdout=log_file, stderr=log_file, env=env, start_new_session=True
        )
    try:
        yield log_path
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def find_executable(*names):
    """Return the path of the first of `names` that is on PATH."""
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} was not found. docs/en/rebuild.md lists the packages to install."
    return path


@contextmanager
def launch_firefox(profile_directory):
    # Without DNS, Firefox cannot resolve the hosts of its background requests.
    disable_dns_preference = 'user_pref("network.dns.disabled", true);'
    (profile_directory / "user.js").write_text(disable_dns_preference, encoding="utf-8")
    command = [find_executable("firefox-esr", "firefox"), "--headless", "--no-remote"]
    command += ["--profile", profile_directory, "--remote-debugging-port", "0"]

    def send_command(method, **params):
        connection.send(json.dumps({"id": 0, "method": method, "params": params}))
        response = json.loads(connection.recv())
        assert response["type"] == "success", response
        return response["result"]

    def navigate_to(url):
        send_command("browsingContext.navigate", url=url, wait="complete", context=context_id)

    def evaluate_js(expression):
        evaluation = send_command(
            "script.evaluate",
            expression=f"JSON.stringify([{expression}])",
            target={"context": context_id},
            awaitPromise=False,
        )
        assert evaluation["type"] == "success", evaluation
        return json.loads(evaluation["result"]["value"])[0]

    def perform_actions(input_source):
        send_command("input.performActions", actions=[input_source], context=context_id)

    with run_process_group(command, profile_directory) as log_path:
        url_match = wait_until(
            lambda: re.search(r"ws://\S+", log_path.read_text(encoding="utf-8")), "Firefox to start"
        )
        connection = websocket.create_connection(
            f"{url_match[0]}/session",
            timeout=TIMEOUT_SECONDS,
            suppress_origin=True,
            http_no_proxy=["127.0.0.1"],
        )
        with closing(connection):
            send_command("session.new", capabilities={})
            context_id = send_command("browsingContext.create", type="tab")["context"]
            yield Driver(navigate_to, evaluate_js, perform_actions)


@contextmanager
def launch_webkit(home_directory):
    port = find_free_port()
    command = [find_executable("xvfb-run"), "--auto-servernum"]
    command += [find_executable("WebKitWebDriver"), f"--port={port}"]

    def send_request(path, body=None):
        with closing(HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)) as connection:
            connection.request("POST" if body else "GET", path, body and json.dumps(body))
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def is_ready():
        with suppress(ConnectionError):
            return send_request("/status")["ready"]

    def navigate_to(url):
        send_request(f"{session_path}/url", {"url": url})

    def evaluate_js(expression):
        body = {"script": f"return ({expression})", "args": []}
        return send_request(f"{session_path}/execute/sync", body)

    def perform_actions(input_source):
        send_request(f"{session_path}/actions", {"actions": [input_source]})

    with run_process_group(command, home_directory):
        wait_until(is_ready, "WebKitWebDriver to start")
        session_path = "/session/" + send_request("/session", {"capabilities": {}})["sessionId"]
        yield Driver(navigate_to, evaluate_js, perform_actions)
