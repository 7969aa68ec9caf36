"""Tests for `notebook: true` pages, which mkdocs-jupyter executes during a build.

Jupyter's outputs must equal the page's `text output` fences, which the site's checker verifies in a
separate execution.
"""

from bs4 import BeautifulSoup

from docs._hooks.rendering import jupyter
from tests.hooks.minimal_site import make_block

# An expression that is true only in Jupyter, which defines the global `In`.
IS_JUPYTER_EXPRESSION = "('In' in globals())"


def build_notebook(checkout, code, expected_output):
    """Build a site whose only page is a notebook with one cell, and return the process."""
    checkout.delete_pages()
    page = "---\ndescription: a\nnotebook: true\n---\n# A\n\nSome words to index.\n\n"
    page += f"```python\n{code}\n```\n\n```text output\n{expected_output}\n```\n"
    for lang in ("es", "en"):
        (checkout.root / f"docs/{lang}/index.md").write_text(page, encoding="utf-8")
    return checkout.run_module("mkdocs", "build", "-q")


def test_build_fails_if_a_cell_raises_in_jupyter(checkout):
    build = build_notebook(checkout, f"print(1 // (not {IS_JUPYTER_EXPRESSION}))", "1")
    assert build.returncode != 0
    assert "CellExecutionError" in build.stdout
    assert "ZeroDivisionError" in build.stdout


def test_build_fails_if_jupyter_output_differs(checkout):
    # The sleep makes Jupyter split the output in two, which the template must join and escape.
    code = "import time\nprint('<b>', flush=True)\ntime.sleep(0.3)\n"
    code += f"print('&amp;', {IS_JUPYTER_EXPRESSION})"
    build = build_notebook(checkout, code, "<b>\n&amp; False")
    assert build.returncode != 0
    assert r"but Jupyter printed ['&lt;b&gt;\n&amp;amp; True\n']" in build.stdout


def test_inserted_jupyter_output_preserves_special_characters(minimal_site):
    text = make_block("print('<b> &amp;')") + "```text output\n<b> &amp;\n```"
    page_html = minimal_site.write_page(text).get_valid_page().html
    jupyter_html = '<div class="output"><pre><code>&lt;b&gt;\n&amp;amp;</code></pre></div>'
    page = BeautifulSoup(jupyter.insert_outputs(page_html, jupyter_html), "html.parser")
    assert page.select_one(".output").text == "<b>\n&amp;"
