"""Tests for Markdown extensions, links, and the source line numbers of failures.

Pages state values as `[text]{expression}`. An unverified number is a number in prose that has no
expression. Every `minimal_site` page starts with a block that defines `logits = [2, 1, 0.5, 0.1]`,
`t = 1` and their softmax, `probs` (57.5%, 21.1%, 12.8%, 8.6%).
"""

import pytest

from docs._hooks.conversion import preprocessor
from tests.hooks.minimal_site import (
    BODY_START_LINE_NUMBER,
    ENGLISH_PATH,
    make_block,
    make_figure_block,
)

# Each entry is (extension to enable or None, Markdown snippet, expected HTML fragment). The tests
# replace VALUE in the snippet with a number.
CONSTRUCTS = [
    (
        None,
        "A sentence.[^1] Again.[^1]\n\n[^1]: Its note,\n    with VALUE.\n\nMore.",
        'class="footnote"',
    ),
    (None, '=== "Linux"\n\n    ```sh\n    ls -1\n    ```\n\n=== "Mac"\n\n    VALUE', "tabbed-set"),
    (None, "Token\n:   A piece\n    of VALUE text.", "<dt>Token</dt>"),
    (None, '!!! note\n    One.\n\n??? tip "A title"\n    **VALUE**', "<summary>A title</summary>"),
    (None, "- a\n- b\n    1. c\n    2. VALUE\n\n> Quoted  \n> text", "<br"),
    (None, "| a | b |\n|:--|--:|\n| c | d |\n| VALUE | `e` |", "<table>"),
    (None, "A [link][a b] and\nVALUE\n{ .lead }\n\n[a b]: #one", '<p class="lead">'),
    (
        None,
        '<div class="a"\n  markdown>\n\nOne\nVALUE\n\n</div>\n\n<!-- a\nb -->',
        '<div class="a">',
    ),
    (None, "### Title ### {#two}\n\n$$\nx\n$$\n\n***\n\nVALUE", "<hr"),
    (None, '![A](../assets/a.svg){ width="30" }\nVALUE', 'width="30"'),
    ("abbr", "VALUE from an LLM\nagain.\n\n*[LLM]: large language model", "<abbr"),
    ("pymdownx.tasklist", "- [x] Done\n- [ ] VALUE", 'type="checkbox"'),
    ("pymdownx.tilde", "It is ~~wrong~~\n~~VALUE~~", "<del>"),
    ("pymdownx.keys", "VALUE and ++ctrl+c++", "<kbd"),
    ("pymdownx.blocks.tab", "/// tab | One\n    select: true\n\nVALUE\n///", "tabbed-set"),
    ("pymdownx.blocks.caption", "![A](../assets/a.svg)\n/// caption\nVALUE\n///", "<figcaption>"),
    ("smarty", 'He said "VALUE" -- twice', "&ndash;"),
]


@pytest.fixture(params=CONSTRUCTS, ids=lambda construct: construct[2])
def construct(request, minimal_site):
    """A (Markdown snippet, expected HTML fragment) pair, with its extension enabled."""
    extension, snippet, expected_html = request.param
    if extension:
        minimal_site.enable_extensions(extension)
    return snippet, expected_html


def test_construct_renders_the_same_without_line_markers(minimal_site, construct, monkeypatch):
    """Line markers are inserted in the Markdown to map rendered text to source lines."""
    snippet, expected_html = construct
    page = minimal_site.write_page(snippet.replace("VALUE", "[57.5%]{probs[0]}")).get_valid_page()
    assert expected_html in page.html
    assert ">57.5%</a>" in page.html
    monkeypatch.setattr(preprocessor, "make_line_marker_edits", lambda _: [])
    assert minimal_site.get_valid_page().html == page.html


@pytest.mark.parametrize("value", ["[57.6%]{probs[0]}", "64"])
def test_number_in_a_construct_is_checked_at_its_exact_line(minimal_site, construct, value):
    snippet, _ = construct
    failures = minimal_site.write_page(snippet.replace("VALUE", value)).collect_failures()
    expected_line = BODY_START_LINE_NUMBER + snippet.partition("VALUE")[0].count("\n")
    assert [failure.line for failure in failures] == [expected_line] * 2


def test_identical_errors_are_reported_at_separate_lines(minimal_site):
    paragraphs = [
        "It has 9 steps.\nIt has 9 steps.",
        make_block("u = 9\nv = u  # 9 steps").strip(),
        '<img src="../../assets/a.svg"\n  alt="9 steps">',
        make_block('"It has " + str(u) + " steps."', "generated").strip(),
        make_figure_block("pass", caption="Fine\nfor 9 steps.", alt="9 steps,\nor so.").strip(),
        "It has 9 steps.",
    ]
    minimal_site.write_page("\n\n".join(paragraphs))
    lines = enumerate(minimal_site.read_file().splitlines(), 1)
    expected_lines = [
        line_number for line_number, line in lines if "9 steps" in line or "generated" in line
    ]
    failures = minimal_site.check_site().get_failures(ENGLISH_PATH)
    assert [
        failure.line for failure in failures if "unverified" in failure.message
    ] == expected_lines


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("A sentence.[^note]", "define the footnote"),
        ("> [!NOTE]\n> Mind this.", "`!!! note`"),
        ("- [x] Done", "enable `pymdownx.tasklist`"),
        ("*[LLM]: large language model", "enable `abbr`"),
        ('--8<-- "other.md"', "enable `pymdownx.snippets`"),
        ("It is ~~wrong~~ right.", "enable `pymdownx.tilde`"),
    ],
)
def test_unrendered_syntax_is_reported_with_hint(minimal_site, text, hint):
    assert minimal_site.write_page(text).assert_failure(hint)


def test_syntax_shown_as_code_is_published_verbatim(minimal_site):
    text = "`[^a]`, `~~a~~`, `[9%]{a < b}` and\n\n```markdown\n- [x] Done\n```"
    assert (
        "<code>[9%]{a &lt; b}</code>" in minimal_site.write_page(text, text).get_valid_page().html
    )


@pytest.mark.parametrize(
    ("link", "expected_message"),
    [
        ("![A dial](img/dial.png)", "img/dial.png, does not exist"),
        ("[Settings](setings.md)", "setings.md, does not exist"),
        ("[Here](#two)", "has no anchor #two"),
        ("[There](other.md#two)", "other.md has no anchor #two"),
        ("[Sources](../_sources.yml)", "cannot be published"),
        ("[Results](../../speed.json)", "cannot be published"),
        ("![A dial](/assets/a.svg)", "absolute path"),
        ("![A dial](C:/Users/ana/dial.png)", "absolute path"),
    ],
)
def test_broken_link_is_reported_at_its_line(minimal_site, link, expected_message):
    minimal_site.add_empty_page("other").write_page(f"[Fine](other.md), and\n{link}\nmore.")
    assert {failure.line for failure in minimal_site.assert_failure(expected_message)} == {
        BODY_START_LINE_NUMBER + 1
    }
