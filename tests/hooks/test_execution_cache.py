"""Tests for which edits make the site checker execute a page's code again.

Pages state values as `[text]{expression}`; `@paper` reads a value from docs/_sources.yml. Every
`minimal_site` page starts with a block that defines `logits = [2, 1, 0.5, 0.1]`, `t = 1` and their
softmax, `probs` (57.5%, 21.1%, 12.8%, 8.6%).
"""

import pytest

from tests.hooks.minimal_site import ENGLISH_PATH, create_checker, make_block


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_rerun_count", "expected_message"),
    [
        ("Some words.", "Other words.", 0, None),
        ("# Título", "# Título\n\nA new paragraph, which moves every block.", 0, None),
        ("57.5%", "57.6%", 0, "expected 57.6%, actual 57.5%"),
        ("Some words.", "[21.2%]{probs[1]}", 0, "expected 21.2%, actual 21.1%"),
        ("t = 1", "t = 0.5", 1, "expected 57.5%, actual 82.8%"),
    ],
)
def test_blocks_run_again_only_after_a_code_edit(
    minimal_site, tmp_path, old_text, new_text, expected_rerun_count, expected_message
):
    run_log = tmp_path / "runs.log"
    code = f"with open({str(run_log)!r}, 'ab') as log:\n    log.write(b'.')"
    minimal_site.write_page(make_block(code, "hidden") + "Some words. [57.5%]{probs[0]}")
    checker = create_checker(minimal_site.root)
    assert checker.check_site(minimal_site.settings).failures == []
    assert run_log.read_bytes() == b".."  # One byte for each execution: one in each language.

    minimal_site.replace_text(old_text, new_text, [ENGLISH_PATH])
    report = checker.check_site(minimal_site.settings)
    assert len(run_log.read_bytes()) - 2 == expected_rerun_count
    assert expected_message in report.format_report() if expected_message else not report.failures


@pytest.mark.parametrize("expression", ["logits.pop()", "logits.pop() / 0"])
def test_expression_with_a_side_effect_does_not_corrupt_later_checks(minimal_site, expression):
    checker = create_checker(minimal_site.root)
    minimal_site.write_page(f"[0.1]{{{expression}}}")
    assert checker.check_site(minimal_site.settings).failures != []
    minimal_site.write_page("[4]{len(logits)}")
    assert checker.check_site(minimal_site.settings).failures == []


def test_sources_file_edit_invalidates_cached_result(minimal_site):
    checker = create_checker(minimal_site.write_page("[40]{top_k @paper}").root)
    assert checker.check_site(minimal_site.settings).failures == []
    minimal_site.replace_text("top_k: 40", "top_k: 50", ["docs/_sources.yml"])
    assert "expected 40, actual 50" in checker.check_site(minimal_site.settings).format_report()
