"""Fixtures that call the site's JavaScript in Node, and a collector for `*.test.mjs` files."""

import subprocess

import pytest

from decoding.formatting import LANGUAGES
from tests.js.node import find_node, load_modules
from tests.support.checkout import ROOT


@pytest.fixture(scope="module", params=LANGUAGES)
def lang(request):
    return request.param


@pytest.fixture(scope="module")
def evaluate_js(request, lang):
    """Yield a function that evaluates JavaScript with the test file's `JS_MODULE_PATHS` loaded."""
    with load_modules(lang, *request.module.JS_MODULE_PATHS) as evaluate_js:
        yield evaluate_js


def pytest_collect_file(parent, file_path):
    if file_path.name.endswith(".test.mjs"):
        return NodeTestFile.from_parent(parent, path=file_path)
    return None


class NodeTestFile(pytest.File):
    def collect(self):
        yield NodeTestItem.from_parent(self, name="node --test")


class NodeTestItem(pytest.Item):
    def runtest(self):
        process = subprocess.run(
            [find_node(), "--test", self.path.relative_to(ROOT).as_posix()],
            cwd=ROOT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        if process.returncode != 0:
            pytest.fail(process.stdout, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.path.name
