"""Tests for the output of a successful build of the real site.

A claim, written `[text]{expression}`, is a value or assertion in prose that is verified against a
Python expression. claims.json and the claims index page list them all. Spanish pages are at the
site's root, and English pages are in en/.
"""

import contextlib
import functools
import io
import json
import re
from html import unescape
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from docs._hooks.conversion.preprocessor import is_visible
from docs._hooks.markers import RESERVED_CHARACTER_PATTERN
from docs._hooks.number_format import NUMBER_PATTERNS, matches_rounded
from docs._hooks.parser import parse_page
from docs._hooks.paths import ROOT

# Page source syntax and internal placeholders, which must not appear in the rendered text.
SOURCE_SYNTAX_PATTERN = (
    r"\]\{|Caption:|Alt:|Table:|python continuation|" + RESERVED_CHARACTER_PATTERN.pattern
)


def read_page(path):
    return parse_page(path, (ROOT / path).read_text(encoding="utf-8"))


@functools.cache
def parse_html(file):
    """Parse `file`, omitting each chart's SVG content. The result is cached: do not modify it."""
    html = re.sub(r'(?s)(<svg class="chart".*?>).*?(?=</svg>)', r"\1", file.read_text("utf-8"))
    return BeautifulSoup(html, "html.parser")


@functools.cache
def read_element_ids(file):
    return re.findall(r' id="([^"]*)"', file.read_text("utf-8"))


@functools.cache
def read_html(page_directory):
    return unescape((page_directory / "index.html").read_text("utf-8"))


def test_built_site_has_no_broken_link_or_leaked_syntax(site):
    pages = {
        "/" + file.relative_to(site).as_posix(): parse_html(file)
        for file in site.rglob("index.html")
    }
    broken_links = []
    for path, page in pages.items():
        element_ids = read_element_ids(site / path[1:])
        assert len(set(element_ids)) == len(element_ids), path
        # The authoring guide documents the syntax.
        assert not re.search(SOURCE_SYNTAX_PATTERN, page.article.text) or "authoring" in path
        for link in page.select("a[href], link[href]"):
            url, anchor = urldefrag(urljoin(path, link["href"]))
            if not urlsplit(url).netloc:
                target = re.sub("/$", "/index.html", urlsplit(url).path)
                if not (site / target[1:]).is_file() or (
                    anchor and unquote(anchor) not in read_element_ids(site / target[1:])
                ):
                    broken_links.append((path, link["href"]))
    assert broken_links == []


@pytest.mark.parametrize("lang_directory", ["", "en"])
def test_claims_json_matches_the_claims_index(site, lang_directory):
    claims = json.loads((site / lang_directory / "claims.json").read_bytes())
    rows = parse_html(site / lang_directory / "claims/index.html").select(".claims-index li[id]")
    assert sorted(row["id"] for row in rows) == sorted(claim["id"] for claim in claims)
    assert {claim["kind"] for claim in claims} == {
        "result",
        "input",
        "statement",
        "cited",
        "measured",
    }
    for claim in claims:
        page_url, _, anchor = claim["url"].partition("#")
        assert anchor in read_element_ids(site / lang_directory / page_url / "index.html")


def test_page_declares_its_language_and_links_its_translation(site):
    for file in site.rglob("index.html"):
        page = parse_html(file)
        path = "/" + file.relative_to(site).as_posix().removesuffix("index.html")
        spanish_path = path.removeprefix("/en") if path.startswith("/en/") else path
        urls_by_lang = {"es": spanish_path, "en": "/en" + spanish_path}
        assert urls_by_lang[page.html["lang"]] == path
        links = page.select("link[rel=alternate]")
        assert {link["hreflang"]: urljoin(path, link["href"]) for link in links} == urls_by_lang
        language_link = page.select_one("header a[hreflang]")
        assert (
            urljoin(path, language_link["href"]) == urls_by_lang[language_link["hreflang"]] != path
        )
        assert page.select_one("meta[property='og:description']")["content"]


@pytest.mark.parametrize("file", sorted(ROOT.glob("docs/en/*.md")), ids=lambda file: file.stem)
def test_visible_blocks_print_the_published_output_without_hidden_blocks(file, monkeypatch):
    monkeypatch.chdir(ROOT)
    page, stdout = read_page(f"docs/en/{file.name}"), io.StringIO()
    with contextlib.redirect_stdout(stdout):
        exec("".join(block.code for block in page.python_blocks if is_visible(block)), {})
    expected = "".join(block.code for block in page.blocks if "output" in block.options)
    assert stdout.getvalue().split() == expected.split()


@pytest.mark.parametrize("lang_directory", ["", "en"])
def test_notebook_download_is_a_valid_ipynb(site, lang_directory):
    notebook = nbformat.read(site / lang_directory / "notebook/notebook.ipynb", as_version=4)
    nbformat.validate(notebook)
    source_page = read_page(f"docs/{lang_directory or 'es'}/notebook.md")
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code == [block.code.strip() for block in source_page.python_blocks]
    markdown = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    prose = re.sub(r"(?s)```sh\n.*?```", "", markdown)  # the instructions to run the notebook
    # No fence, claim syntax, heading anchor, alt text or HTML link remains.
    assert not re.search(r"[{}`]{3}|\]\{|\{#|Alt:|<a ", prose)


@pytest.mark.parametrize("lang_directory", ["", "en"])
def test_notebook_page_loads_no_jupyter_assets(site, lang_directory):
    page = parse_html(site / lang_directory / "notebook/index.html").article
    source_page = read_page(f"docs/{lang_directory or 'es'}/notebook.md")
    expected = [block.code.split() for block in source_page.blocks if "output" in block.options]
    assert [output.text.split() for output in page.select(".output")] == expected
    assert len(page.select("svg.chart[viewbox]")) == len(source_page.figure_blocks)
    assert page.select("script, style") == []


@pytest.mark.parametrize(("lang", "lang_directory"), [("es", ""), ("en", "en")])
def test_numeric_claim_is_rendered_and_mismatches_when_last_digit_changes(
    site, lang, lang_directory
):
    checked_count = 0
    for claim in json.loads((site / lang_directory / "claims.json").read_bytes()):
        # "stated" is the claim's text in the page, and "value" is its expression's value.
        text, value = claim["stated"], claim["value"]
        if type(value) in (int, float) and NUMBER_PATTERNS[lang].fullmatch(text):
            assert text in read_html(site / lang_directory / claim["url"].partition("#")[0]), claim
            # Increment the last digit, modulo 10.
            mutated_text = re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), text)
            assert matches_rounded(text, value, lang), claim
            assert not matches_rounded(mutated_text, value, lang), claim
            checked_count += 1
    assert checked_count > 300


def test_every_css_variable_used_without_a_fallback_is_defined(site):
    """A browser silently ignores an undefined variable, so a figure would just lose its colour."""
    used_names, defined_names = set(), set()
    for extension in ("html", "css", "js"):
        for path in site.rglob(f"*.{extension}"):
            text = path.read_text(encoding="utf-8")
            # `--name:` in a declaration, or `"--name"` in a call to setProperty
            defined_names.update(re.findall(r'(--[\w-]+)[:"]', text))
            if ".min" not in path.suffixes:  # The theme's style sheets are not ours to check.
                used_names.update(re.findall(r"var\((--[\w-]+)\)", text))
    assert "--text-color" in used_names
    assert used_names - defined_names == set()
