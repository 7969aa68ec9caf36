"""Tests for which code blocks get a Run button, and for a build without the Pyodide runtime."""

import tomllib

import pytest
from bs4 import BeautifulSoup

from docs._hooks.artifacts import pyodide_runtime
from docs._hooks.execution.run_buttons import find_runnable_blocks
from docs._hooks.runner import session
from tests.support.checkout import ROOT


@pytest.mark.parametrize("has_runtime", [False, True])
def test_run_buttons_and_run_hints_require_the_runtime(minimal_site, monkeypatch, has_runtime):
    monkeypatch.setattr(pyodide_runtime, "is_downloaded", lambda: has_runtime)
    # The CSS class `invitation` marks a run hint: a paragraph that asks the user to click Run.
    html = (
        minimal_site.write_page("Press Run.\n{ .invitation .with-scripts }").get_valid_page().html
    )
    assert "import decoding" in BeautifulSoup(html, "html.parser").text
    assert ("runnable" in html, "Press Run" in html) == (has_runtime, has_runtime)


def test_browser_numpy_matches_the_locked_version():
    locked_packages = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
    (version,) = (package["version"] for package in locked_packages if package["name"] == "numpy")
    assert f"numpy=={version} " in (ROOT / "browser-requirements.txt").read_text(encoding="utf-8")


def test_block_is_runnable_only_when_imports_and_names_exist_in_browser():
    # The blocks of one page, in order. A block can use only names that earlier runnable blocks
    # define, and `decoding.plot` imports matplotlib, which the browser runtime lacks.
    is_runnable_by_source = {
        "import decimal, numpy\nfrom decoding import engines, formatting": True,
        "from decoding import plot": False,
        "from decoding.plot import style": False,
        "print(plot)": False,
        "lazy import matplotlib": False,
        "def load():\n    import yaml": False,
        "from docs._analysis import articles": False,
        "print(engines)": True,
        "print(hidden_variable)": False,
        "def double(x):\n    y = 2 * x\n    return y\nprint([double(n) for n in (1, 2)])": True,
    }
    assert find_runnable_blocks(list(is_runnable_by_source)) == [*is_runnable_by_source.values()]


def test_failed_assertion_in_browser_shows_the_value_that_was_compared(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)  # `run_block` replaces it.
    outcome = session.run_block(["items = [1, 2]"], "assert items.pop() == 3", print)
    assert outcome["traceback"].endswith("AssertionError: items.pop() = 2\n")


def test_block_without_output_prints_assigned_but_not_comprehension_variables(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    chunks = []
    session.run_block(["x = 9"], "a, *b = [x for x in (1, 2)]", chunks.append)
    assert "".join(chunks) == "a = 1\nb = [2]\n"
