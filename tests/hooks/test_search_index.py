"""Tests for the sections of the search index, and for its configuration, docs/_search.yml.

In that file, `subjects` maps a `page#anchor` key to extra search terms, and `manuals` lists pages
that rank lower. "doubt" is the name of a page.
"""

import pytest

from docs._hooks.artifacts import search

PAGE_HTML = """<h1 id="a">Doubt</h1><p>Ask.</p>\
<h2 id="rule">A rule</h2><p>Ask <em>again</em>.</p><pre>x</pre>"""


def test_extract_sections_returns_prose_and_emphasised_terms():
    sections = search.extract_sections(PAGE_HTML, "en/doubt/")
    assert [(section.url, section.text, section.defined_terms) for section in sections] == [
        ("en/doubt/", "Ask.", []),
        ("en/doubt/#rule", "Ask again.", ["again"]),
    ]


@pytest.mark.parametrize(("key", "expected_lines"), [("doubt#rule", []), ("doubt#renamed", [3])])
def test_check_search_config_reports_key_without_matching_section(
    minimal_site, key, expected_lines
):
    minimal_site.write_file(
        search.SEARCH_CONFIG_PATH, f"manuals: []\nsubjects:\n  {key}: {{en: trust}}\n"
    )
    failures = search.check_search_config(
        search.extract_sections(PAGE_HTML, "doubt/"), minimal_site.root
    )
    assert [failure.line for failure in failures] == expected_lines
