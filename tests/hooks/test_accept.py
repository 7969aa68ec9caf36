"""Tests for `make accept`, which rewrites outdated values in pages. They modify temporary sites.

A claim, written `[text]{expression}`, is a value or assertion in prose that is verified against a
Python expression. An unverified number is a number in prose that has no expression. Every
`minimal_site` page starts with a block that defines `logits = [2, 1, 0.5, 0.1]`, `t = 1` and their
softmax, `probs` (57.5%, 21.1%, 12.8%, 8.6%).
"""

import re

import pytest

from docs._hooks.paths import ROOT
from tests.hooks.minimal_site import (
    ENGLISH_PATH,
    PAGE_PATHS,
    make_block,
)

# Has a value in each location that can be rewritten: an assert, an output fence, prose, a formula
# and a table.
PAGE_BODY = (
    make_block("low_t = 0.5\nlow_t_probs = decoding.softmax(logits, temperature=low_t)")
    + make_block("assert round(100 * probs[0], 1) == 57.5\nprint(probs.round(2))")
    + """```text output
[0.57 0.21 0.13 0.09]
```

Take [2, 1, 0.5, 0.1]{logits}. [Cool it](lab.md?t={low_t}) to $T = [0.5]{low_t}$, and A has
[82.8%]{low_t_probs[0]}, so [A is sure]{low_t_probs[0] > 0.8}.

This value is unchanged: [1]{t}.

| Token | Logit | Probability |
|---|--:|--:|
| A | 2 | 57.5% |

Table: {zip(logits[:1], probs)}"""
)


@pytest.fixture
def minimal_site(minimal_site):
    return minimal_site.add_empty_page("lab")  # PAGE_BODY links to lab.md.


def test_accept_rewrites_values_in_both_languages_but_not_boolean_claims(minimal_site, capsys):
    assert minimal_site.write_page(PAGE_BODY).collect_failures() == []
    minimal_site.replace_text("logits = [2, 1, 0.5, 0.1]", "logits = [3, 2.5, 1, -1]").replace_text(
        "low_t = 0.5", "low_t = 2"
    )
    remaining_failures = minimal_site.apply_fixes().failures
    assert [(failure.path, failure.message[:34]) for failure in remaining_failures] == [
        (path, "expected 'A is sure', actual False") for path in PAGE_PATHS
    ]
    english, spanish = map(minimal_site.read_file, PAGE_PATHS)
    for expected in [
        "Take [3, 2.5, 1, −1]{logits}. [Cool it](lab.md?t={low_t}) to $T = [2]{low_t}$",
        "[43.8%]{low_t_probs[0]}, so [A is sure]{low_t_probs[0] > 0.8}",
        "== 56.8\n",
        "[0.57 0.34 0.08 0.01]",
        "| A | 3 | 56.8% |",
    ]:
        assert expected in english
    assert "| A | 3 | 56,8\u00a0% |" in spanish
    assert "[3; 2,5; 1; −1]{logits}" in spanish
    output = capsys.readouterr().out
    assert output.startswith("Updated 14 values in 2 pages")
    # The output lists changed prose paragraphs only, not fences, tables or front matter.
    assert re.findall(r"(?m)^docs/.*?: Take 3", output) == [
        f"{path}:33: Take 3" for path in PAGE_PATHS
    ]
    # The summary, two headings with a blank line before each, and the two listed paragraphs.
    assert len(output.splitlines()) == 7


def test_accept_leaves_valid_and_unverified_values_unchanged(minimal_site):
    original_content = minimal_site.write_page(PAGE_BODY + "\n\nAnd 9 million more.").read_file()
    assert [failure.message[:21] for failure in minimal_site.apply_fixes().failures] == [
        "unverified number «9»"
    ] * 2
    assert minimal_site.read_file() == original_content


@pytest.mark.parametrize(
    "text",
    [
        # The text is more than a rounded value, or the rewritten value would change its meaning.
        "[about 57%]{probs[0]}",
        *("[>50%]{probs[0]}", "[twice]{round(probs[0] / probs[1])}", "[`temperature=1`]{t}"),
        make_block("top_token = 'ABCD'[probs.argmax()]") + "[A wins clearly]{top_token}",
        "[`1`]{[logits, logits]}",
        "[5.7e-6]{probs[0] / 1e5}",
        "[A wins]{probs.argmax()}",
        # An assert that compares with an integer checks a property, not a rounded value.
        make_block("assert probs.argmax() == 1"),
    ],
)
def test_accept_preserves_values_with_extra_text_and_property_assertions(minimal_site, text):
    original_content = minimal_site.write_page(text).read_file()
    assert minimal_site.apply_fixes().failures != []
    assert minimal_site.read_file() == original_content


@pytest.mark.parametrize("expected_literal", ["-0.5", "1e-05", "1e16"])
def test_accept_updates_a_float_assertion_in_any_notation(minimal_site, expected_literal):
    minimal_site.write_page(make_block(f"assert round(np.log(probs[0]), 1) == {expected_literal}"))
    assert minimal_site.apply_fixes().failures == []
    assert "== -0.6\n" in minimal_site.read_file()


def test_accept_updates_strings_number_words_code_spans_and_inequalities(minimal_site):
    text = make_block("top_token = 'ABCD'[probs.argmax()]")
    text += "[B]{top_token} [`1e-3`]{t} [<0.1%]{probs[3]} [six]{len(probs)}"
    spanish = text.replace("six", "seis").replace("0.1%", "0,1 %")
    assert minimal_site.write_page(text, spanish).apply_fixes().failures == []
    assert "[A]{top_token} [`1`]{t} [8.6%]{probs[3]} [four]{len(probs)}" in minimal_site.read_file()


def test_accept_preserves_crlf_line_endings(minimal_site):
    minimal_site.write_page("[57.6%]{probs[0]}")
    file = minimal_site.root / ENGLISH_PATH
    file.write_text(minimal_site.read_file(), encoding="utf-8", newline="\r\n")
    original_content = file.read_bytes()
    assert minimal_site.apply_fixes().failures == []
    assert file.read_bytes() == original_content.replace(b"57.6", b"57.5")


def test_digest_check_fails_when_data_file_changes(minimal_site):
    minimal_site.write_page("").write_file("docs/assets/data/one.f32", "first")
    minimal_site.write_file("docs/assets/data/two.f32", "second")
    assert minimal_site.apply_fixes().failures == []
    minimal_site.write_file("docs/assets/data/one.f32", "second")
    (failure,) = minimal_site.collect_failures()
    assert failure.path == "docs/assets/data/one.f32"
    assert re.search(r"expected \w{16}, actual \w{16}", failure.message)


def test_digest_check_fails_when_data_file_is_missing(minimal_site):
    minimal_site.write_page("").write_file("docs/assets/data/one.f32", "first")
    minimal_site.apply_fixes()
    (minimal_site.root / "docs/assets/data/one.f32").unlink()
    (failure,) = minimal_site.collect_failures()
    assert "is missing" in failure.message


def test_report_suggests_accept_only_for_fixable_failures(minimal_site):
    assert (
        "`make accept` fixes 2 of them"
        in minimal_site.write_page("[57.6%]{probs[0]}").check_site().format_report()
    )
    assert (
        "make accept" not in minimal_site.write_page("It has 9 steps.").check_site().format_report()
    )


def test_accept_is_not_called_by_any_build_or_workflow():
    build_files = [
        ROOT / ".ci/run",
        *ROOT.glob(".github/workflows/*"),
        ROOT / "docs/_hooks/plugin.py",
    ]
    assert [file.name for file in build_files if "accept" in file.read_text(encoding="utf-8")] == []
    # Makefile lines that contain "accept", other than comments and .PHONY.
    makefile_lines = re.findall(
        r"(?m)^(?![#.]).*accept.*", (ROOT / "Makefile").read_text(encoding="utf-8")
    )
    assert [line.split()[0] for line in makefile_lines] == ["accept:", "$(RUN)"]
