"""Tests for the check that a page's English and Spanish versions have the same values and code.

Pages state values as `[text]{expression}`.
"""

import pytest

from tests.hooks.minimal_site import ENGLISH_PATH, SPANISH_PATH, create_checker, make_block


@pytest.mark.parametrize(
    ("english", "spanish"),
    [
        # A value or statement is missing in one language.
        ("", "[57,5 %]{probs[0]}"),
        ("[it wins]{probs.argmax() == 0}", ""),
        ("[1]{t} and [1]{t}", "[1]{t}"),
        # The precision or the expression differs.
        ("[57.45%]{probs[0]}", "[57,5 %]{probs[0]}"),
        ("[57.5%]{probs[0]}", "[21,1 %]{probs[1]}"),
        ("[0.9]{top_p @paper}", "[40]{top_k @paper}"),
        # A value is in a different section, or a section is missing.
        ("## Two {#two}\n\n[1]{t}", "[1]{t}\n\n## Dos {#two}"),
        ("", "## Dos {#two}"),
        # The code differs. A # inside a string does not start a comment.
        (make_block("u = 2"), make_block("u = 1")),
        (make_block("u = '#a'"), make_block("u = '#b'")),
        # The English page passes the wrong `lang`.
        (make_block('u = dict(lang="es")'), make_block('u = dict(lang="es")')),
        # A link's query differs.
        ("[a](lab.md?t=2)", "[a](lab.md?t=1)"),
    ],
)
def test_difference_between_languages_fails_both_pages(minimal_site, english, spanish):
    minimal_site.add_empty_page("lab").write_page(english, spanish)
    for path in (ENGLISH_PATH, SPANISH_PATH):
        report = create_checker(minimal_site.root).check_site(minimal_site.settings, [path])
        assert {failure.message[:20] for failure in report.failures} == {"the languages differ"}


@pytest.mark.parametrize(
    ("english", "spanish"),
    [
        ("[57.5%]{probs[0]} at [1]{t}", "Con [1]{t}, [57,5 %]{probs[0]}"),
        ("[a](lab.md?t=2), [b](lab.md)", "[b](lab.md), [a](lab.md?t=2)"),
        (make_block('def f():\n    """Cold."""'), make_block('def f():\n    """Frío."""')),
        (make_block("# Cold.\nu = t / 2  # half"), make_block("u = t / 2  # la mitad")),
    ],
)
def test_translation_may_reorder_values_and_translate_comments(minimal_site, english, spanish):
    assert minimal_site.add_empty_page("lab").write_page(english, spanish).collect_failures() == []


def test_wrong_value_is_not_also_reported_as_a_difference(minimal_site):
    (failure,) = minimal_site.write_page(
        "[57.6%]{probs[0]}", "[57,5 %]{probs[0]}"
    ).collect_failures()
    assert failure.message.startswith("expected 57.6%, actual 57.5%")


def test_missing_translation_is_a_warning_in_preview(minimal_site):
    minimal_site.write_page("")
    (minimal_site.root / ENGLISH_PATH).unlink()
    (failure,) = minimal_site.collect_failures()
    assert (failure.path, failure.is_warning_in_preview) == (SPANISH_PATH, True)


def test_failure_in_the_translation_of_a_selected_page_is_not_reported(minimal_site):
    minimal_site.write_page("[57.6%]{probs[0]}", "[57,5 %]{probs[0]}")
    report = create_checker(minimal_site.root).check_site(minimal_site.settings, [SPANISH_PATH])
    assert report.failures == []
