"""Calls the site's JavaScript modules in Node, without a browser."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

EVALUATE_SCRIPT_PATH = Path(__file__).with_name("evaluate.mjs")


def find_node():
    """Return the path of the Node executable, or skip the test if there is none."""
    if not (node_path := shutil.which("node")):
        pytest.skip("Node was not found. Install Node 26 to test the site's scripts.")
    return node_path


@contextmanager
def load_modules(lang, *module_paths):
    """Start Node, and yield a function that calls the function in `js_source` on `argument`.

    Every export of `module_paths`, such as "shared/format", is in scope in `js_source`.
    """
    command = [find_node(), EVALUATE_SCRIPT_PATH, lang, *module_paths]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:

        def evaluate_js(js_source, argument=None):
            print(json.dumps([js_source, argument]), file=process.stdin, flush=True)
            output = process.stdout.readline()
            assert output, "Node exited without a result: see the captured stderr"
            return json.loads(output)

        yield evaluate_js


def wrap_js_with_error_handler(js_source):
    """Return the JavaScript function `js_source`, wrapped to return the message of a ParseError."""
    return f"""(argument) => {{
      try {{
        return ({js_source})(argument);
      }} catch (error) {{
        if (error instanceof ParseError) return error.message;
        throw error;
      }}
    }}"""
