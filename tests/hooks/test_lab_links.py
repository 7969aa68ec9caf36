"""Tests for links to the lab (the interactive sampling page) and for `example` blocks.

A link's query can contain `{expression}`, which the build evaluates. The query keys include `t`
(temperature), `k` (top-k), `p` (top-p), `n` (sample count) and `true` (the index of the correct
token). The lab's default logits are those of the site's example page, and a block with the
`example` option must repeat them.

Every `minimal_site` page starts with a block that defines `logits = [2, 1, 0.5, 0.1]`, `t = 1` and
their softmax, `probs` (57.5%, 21.1%, 12.8%, 8.6%).
"""

import pytest

from tests.hooks.minimal_site import (
    BODY_START_LINE_NUMBER,
    SPANISH_PATH,
    make_block,
)

SETUP_BLOCK = make_block(
    "low_t, k, sample_count = 0.2, 2, 100\n"
    "tokens = decoding.sample(logits, temperature=low_t, top_k=k, size=sample_count)"
)
SECOND_PAGE_PATHS = ["docs/en/other.md", "docs/es/other.md"]


@pytest.fixture
def minimal_site(minimal_site):
    return minimal_site.add_empty_page("lab")


def get_link_urls(minimal_site, path=SPANISH_PATH):
    return [link.url for link in minimal_site.get_valid_page(path).links]


@pytest.mark.parametrize(
    ("text", "expected_url"),
    [
        ("[Cool it](lab.md?t={low_t}&true=1) to $T = [0.2]{low_t}$.", "../lab/?t=0.2&true=1"),
        (
            "[Draw][lab] [100]{sample_count} times.\n\n[lab]: lab.md?n={sample_count}",
            "../lab/?n=100",
        ),
        ("[See](?m={k}#one) $m = [2]{k}$.", "?m=2#one"),
        ("[Flat](lab.md?logits={np.divide(logits, 10)})", "../lab/?logits=0.2,0.1,0.05,0.01"),
        ("[Top](lab.md?greedy={k > 1}&true={probs.argmax()})", "../lab/?greedy=1&true=0"),
        ("[Hot](lab.md?t={t * 1e20})", "../lab/?t=1e20"),
        ("[Named](lab.md?name={'a&b) <c>'})", "../lab/?name=a%26b%29%20%3Cc%3E"),
        ('<a href="../lab/?k={k}&amp;t={low_t}">Go</a>', "../lab/?k=2&t=0.2"),
    ],
)
def test_link_parameters_are_evaluated(minimal_site, text, expected_url):
    assert get_link_urls(minimal_site.write_page(SETUP_BLOCK + text)) == [expected_url]


def test_link_parameter_changes_with_its_variable(minimal_site):
    minimal_site.write_page(SETUP_BLOCK + "[Cool it](lab.md?t={low_t}).").replace_text(
        "= 0.2,", "= 0.3,"
    )
    assert get_link_urls(minimal_site) == ["../lab/?t=0.3"]


def test_link_accepts_constant_that_no_code_block_reads(minimal_site):
    assert get_link_urls(
        minimal_site.write_page(make_block("high_t = 2") + "[Try](lab.md?t={high_t}) [2]{high_t}.")
    ) == ["../lab/?t=2"]


@pytest.mark.parametrize(
    "text",
    [
        "[Heat it](lab.md?t=2).",
        "[Draw](lab.md?n=100&engine=llama.cpp&t=0&true=none).",
        "[Real](lab.md?prompt=spain-es&true=900).",
        "[External](http://[invalid/lab.md?t=-1).",  # A malformed external URL is ignored.
        "[Open it](lab.md?logits=2,1,0.5,0.1&name=a&name=b&name=c&name=d), or [not](lab.md).",
        "Write `lab.md?t={anything}`.",  # A code span is not a link.
    ],
)
def test_valid_lab_link_passes(minimal_site, text):
    assert minimal_site.write_page(SETUP_BLOCK + text).collect_failures() == []


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ("t=2&ture=1", "'ture' is not one of"),
        ("t=-1&engine=unknown", "engine must be one of"),
        ("t=-1", "temperature must be"),
        ("t={-low_t}", "temperature must be"),
        ("t={undefined}", "`undefined` raised NameError"),
        ("t={low_t", "braces"),
        ("t=0,2", "'.' as the decimal separator"),
        ("t=", "t must be a number"),
        ("t=0.2&k=1.5", "top_k must be"),
        ("t=0.2&p=2", "top_p must be"),
        ("t=0.2&true=4", "true must be an integer from 0 to 3"),
        ("t=0.2&n=99999999", "n must be an integer from"),
        ("t=0.2&prompt=unknown", "prompt must be one of"),
    ],
)
def test_invalid_lab_link_is_reported_at_its_line(minimal_site, query, expected_message):
    minimal_site.write_page(f"{SETUP_BLOCK}[Fine](lab.md?k={{k}}).\n\n[Cool it](lab.md?{query}).")
    assert {failure.line for failure in minimal_site.assert_failure(expected_message)} == {
        BODY_START_LINE_NUMBER + SETUP_BLOCK.count("\n") + 2
    }


def test_query_in_the_fragment_is_validated(minimal_site):
    assert minimal_site.write_page("[Open](lab.md#?t={-t})").assert_failure("temperature must be")


def test_lab_link_requires_logits_parameter_when_page_logits_differ(minimal_site):
    minimal_site.write_page("").write_page("[Try](lab.md?t=2)", name="other")
    minimal_site.replace_text("[2, 1, 0.5, 0.1]", "[5, 4]", SECOND_PAGE_PATHS)
    assert [
        "add `logits={logits}`" in failure.message for failure in minimal_site.collect_failures()
    ] == [
        True,
        True,
    ]
    minimal_site.apply_fixes()
    assert get_link_urls(minimal_site, SECOND_PAGE_PATHS[0]) == ["../lab/?logits=5,4&t=2"]


def test_example_block_fails_when_logits_differ_from_example_page(minimal_site):
    minimal_site.write_page("").write_page("[Try](lab.md?t=2)", name="other")
    minimal_site.replace_text("```python\n", "```python example\n", SECOND_PAGE_PATHS)
    assert minimal_site.collect_failures() == []
    english_failure, spanish_failure = minimal_site.replace_text(
        "[2, 1, 0.5, 0.1]", "[3, 2.5, 1, -1]"
    ).collect_failures()
    assert [english_failure.path, spanish_failure.path] == SECOND_PAGE_PATHS
    assert "[2, 1, 0.5, 0.1], but the example page has [3, 2.5, 1, -1]" in english_failure.message
    assert minimal_site.apply_fixes().failures == []
    assert "[Try](lab.md?t=2)" in minimal_site.read_file("docs/en/other.md")


def test_example_block_requires_a_logits_assignment(minimal_site):
    text = make_block("raw_logits = [9, 9]", "example")
    assert minimal_site.write_page(text).assert_failure(
        "an `example` block needs a line `logits = [...]`"
    )
