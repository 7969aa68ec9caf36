"""Tests that built pages show pyproject.toml's version, and that no Markdown file hard-codes it."""

import re
import tomllib

import pytest

from tests.support.checkout import ROOT

# decoding_explained-1.2.3.tar.gz, or the same name with a placeholder for its version
FILENAME_VERSION_PATTERN = re.compile(r"decoding_explained-(\d+(?:\.\d+)+|@\w+@)")


def find_versions(path):
    return set(FILENAME_VERSION_PATTERN.findall(path.read_text(encoding="utf-8")))


def test_page_sources_contain_no_literal_version():
    for path in [ROOT / "README.md", *ROOT.glob("docs/e[ns]/*.md")]:
        assert find_versions(path) <= {"@VERSION@"}, path


@pytest.mark.parametrize("language_prefix", ["", "en/"])
@pytest.mark.parametrize(
    "path", ["rebuild/index.html", "notebook/index.html", "notebook/notebook.ipynb"]
)
def test_published_filenames_contain_project_version(site, language_prefix, path):
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert find_versions(site / language_prefix / path) == {pyproject["project"]["version"]}
