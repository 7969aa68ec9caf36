"""Tests for `mkdocs serve`, on a copy of the project with a few small pages.

Pages state values as `[text]{expression}`. A verified value is rendered with the CSS class `claim`,
and the page named claims lists them all.
"""

import os
import re

import pytest

from tests.support.serving import run_preview_server

PAGE_TEMPLATE = """---
description: a
---
# Page {name}

```python hidden
import decoding
from docs._analysis import preview_fixture

probs = decoding.softmax(preview_fixture.load_logits(), temperature=1)
```

## Result {{#result}}

It gets [73%]{{probs[0]}}.
"""
ANALYSIS_MODULE_SOURCE = """import json, pathlib

def load_logits():
    return json.loads(pathlib.Path("docs/_analysis/preview_fixture.json").read_text())
"""
DATA_PATH = "docs/_analysis/preview_fixture.json"
LIBRARY_PATH = "decoding/processors.py"
# A fragment of LIBRARY_PATH, and a replacement of the same length.
ORIGINAL_CODE, MUTATED_CODE = "/= candidates.temperature", "*= candidates.temperature"


def write_file(project, path, text):
    (project.root / path).write_text(text, encoding="utf-8")


def add_page(project, name, languages=("es", "en")):
    for lang in languages:
        write_file(project, f"docs/{lang}/{name}.md", PAGE_TEMPLATE.format(name=name))


@pytest.fixture
def project(checkout):
    checkout.delete_pages(except_names=["claims"])
    config = (checkout.root / "mkdocs.yml").read_text(encoding="utf-8")
    # Remove `nav`, which lists the deleted pages.
    config = re.sub(r"(?s)\nnav:.*?\n\n", "\n\n", config)
    write_file(checkout, "mkdocs.yml", config)
    write_file(checkout, "docs/_analysis/preview_fixture.py", ANALYSIS_MODULE_SOURCE)
    write_file(checkout, DATA_PATH, "[2, 1]")
    add_page(checkout, "index")
    return checkout


def mutate_library_in_place(project):
    """Apply `MUTATED_CODE` without changing the file's size or its mtime in seconds.

    Python validates cached bytecode with those two values, so it cannot detect this edit.
    """
    file = project.root / LIBRARY_PATH
    stat = file.stat()
    project.replace_text(file, ORIGINAL_CODE, MUTATED_CODE)
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns // 10**9 * 10**9))


def extract_body(html):
    return re.search(r"(?s)<nav.*</footer>", html)[0]


def test_preview_rebuilds_after_each_edit_type_and_matches_clean_build(project):
    project.replace_text("docs/en/index.md", "73%", "74%")
    add_page(project, "untranslated", languages=["es"])
    with run_preview_server(project.root) as wait_for_text:
        # An error is shown only on the page that it affects.
        html = wait_for_text("en/", "docs/en/index.md:15")
        assert "expected 74%, actual 73%" in html
        assert 'It gets <mark class="unchecked">74%</mark>' in html
        assert 'class="failures' not in wait_for_text("", 'class="claim">73')
        assert 'class="failures warnings"' in wait_for_text("untranslated/", 'class="claim">73')
        assert "add docs/en/untranslated.md" in wait_for_text("en/untranslated/", "Warning")

        # Introduce a syntax error in the library, and then fix all the errors.
        project.replace_text(LIBRARY_PATH, ORIGINAL_CODE, ORIGINAL_CODE + " +")
        assert 'class="claim' not in wait_for_text("", "SyntaxError")
        project.replace_text(LIBRARY_PATH, ORIGINAL_CODE + " +", ORIGINAL_CODE)
        project.replace_text("docs/en/index.md", "74%", "73%")
        assert 'class="failures' not in wait_for_text("en/", ">73%</a>")

        # Edit the data, the page's code and the library. Each edit changes the actual value.
        write_file(project, DATA_PATH, "[1.5, 1]")
        wait_for_text("en/", "actual 62%")
        for lang in ("es", "en"):
            project.replace_text(f"docs/{lang}/index.md", "temperature=1", "temperature=4")
        wait_for_text("en/", "actual 53%")
        mutate_library_in_place(project)
        wait_for_text("en/", "actual 88%")

        (project.root / "docs/es/untranslated.md").unlink()
        add_page(project, "added")
        assert project.run_module("docs._hooks", "--accept").returncode == 0
        project.replace_text("docs/en/index.md", "## Result", "Last edit.\n\n## Result")
        wait_for_text("en/", "Last edit.")

        build = project.run_module("mkdocs", "build", "-q")
        assert build.returncode == 0, build.stdout
        site = project.root / "site"
        for url in ("", "added/", "claims/", "en/", "en/added/", "en/claims/"):
            expected_body = extract_body((site / url / "index.html").read_text("utf-8"))
            assert extract_body(wait_for_text(url, "")) == expected_body
        for url in ("claims.json", "en/claims.json"):
            assert wait_for_text(url, "") == (site / url).read_text("utf-8")
