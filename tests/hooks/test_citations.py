"""Tests for claims that use docs/_sources.yml, and for the validation of that file.

A claim, written `[text]{expression}`, is a value or assertion in prose that is verified against a
Python expression. The suffix `@name` gives the expression the values of that source. In
`minimal_site`, `paper` has the cited values (YAML key `figures`) top_k = 40, top_p = 0.9 and rows =
[[7, 0.015]]. `bench` has the benchmark results in speed.json, including ratio = 3.21. The page
itself defines `t = 1` and four probabilities, `probs`.
"""

import pytest

from tests.hooks.minimal_site import (
    make_block,
)

CITATIONS_PATH = "docs/_sources.yml"
TABLE = "| a | b |\n|---|---|\n| 7 | 1.5% |\n\n"


@pytest.mark.parametrize(
    ("text", "expected_kinds"),
    [
        ("[40]{top_k @paper}, [90%]{top_p @paper}", ["cited"] * 2),
        (TABLE + "Table: {rows @paper}", ["cited"] * 2),
        ("[3.2]{ratio @bench}", ["measured"]),
        ("[10]{top_k / len(probs) @paper}", ["result"]),
        ("[57.5%]{probs[0] @paper}", ["result"]),
        ("[it removes no token]{top_k > len(probs) @paper}", ["statement"]),
        # The source's value shadows the page's variable.
        (make_block("top_k = 2") + "[40]{top_k @paper}", ["cited"]),
    ],
)
def test_claim_resolves_names_from_its_source(minimal_site, text, expected_kinds):
    page = minimal_site.write_page(text).get_valid_page()
    assert [record["kind"] for record in page.claim_records] == expected_kinds


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        # The text does not match the source's value.
        ("[50]{top_k @paper}", "expected 50, actual 40"),
        ("[40]{top_p @paper}", "expected 40, actual 0"),
        ("[1]{top_p @paper}", "expected 1, actual 0"),
        ("[most of it]{top_p @paper}", "expected most of it, actual 0"),
        (TABLE.replace("7", "8") + "Table: {rows @paper}", "expected 8, actual 7"),
        # The expression is empty, or uses no value of the source.
        ("[50]{@paper}", "one of ['top_k', 'top_p', 'rows']"),
        ("[3.2]{@bench}", "one of ['ratio', 'rows']"),
        (TABLE + "Table: {@paper}", "the expression must name a cited value"),
        ("[50]{min_p @paper}", "the source paper defines ['top_k', 'top_p', 'rows']"),
        ("[50]{50 @paper}", "compute the value, or cite it"),
        (
            make_block("k = 50") + "[50]{k @paper}",
            "define the cited value under the `figures` key of 'paper'",
        ),
        # An unknown source.
        ("[40]{top_k @unknown}", "no source 'unknown'"),
        # A measurement must match a benchmark result, and cannot use the page's variables.
        ("[9.9]{ratio @bench}", "expected 9"),
        ("[9.9]{9.9 @bench}", "uses no key of"),
        ("[1]{t @bench}", "NameError"),
    ],
)
def test_citation_fails_when_source_lacks_the_value(minimal_site, text, expected_message):
    assert minimal_site.write_page(text).assert_failure(expected_message)


@pytest.mark.parametrize(
    ("entry", "expected_message"),
    [
        ("just a title", "'paper' needs `es`, `en`"),
        ("{es: a, en: b}", "a `url` or a `command`"),
        ("{es: a, en: b, url: c, figure: {k: 1}}", "has the key 'figure'"),
        ("{es: a, en: b, url: c, figures: [40]}", "must have a mapping of names to values"),
        ("{es: a, en: b, url: c, figures: {top-k: 40}}", "use a Python identifier"),
        ("{es: a, en: b, command: c, results: speed.json, figures: {k: 1}}", "has both"),
        ("{es: a, en: b, command: c, results: missing.json}", "cannot read missing.json"),
    ],
)
def test_invalid_source_is_reported_at_its_line(minimal_site, entry, expected_message):
    minimal_site.write_page("").write_file(CITATIONS_PATH, f"# Sources\npaper: {entry}")
    (failure,) = minimal_site.collect_failures()
    assert (failure.path, failure.line) == (CITATIONS_PATH, 2)
    assert expected_message in failure.message


def test_unreadable_results_file_names_the_benchmark_command(minimal_site):
    minimal_site.write_page("").write_file("speed.json", "{")
    (failure,) = minimal_site.collect_failures()
    assert failure.message.endswith("run `make bench`")
