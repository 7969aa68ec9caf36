"""Tests running and editing a page's Python code blocks, in Firefox and WebKit."""

from tests.browser.run_actions import PYTHON_TIMEOUT_MS
from tests.other_browsers.session import ENTER, TAB


def test_block_that_reads_data_files_prints_expected_output(browser):
    browser.open_page("en/real-model/")
    expected = browser.get_text(".runnable + .output code")
    browser.click(".runnable .run-button")
    browser.wait_for_text(".run-toolbar", "Done", timeout_seconds=PYTHON_TIMEOUT_MS / 1000)
    assert browser.get_text(".run-result pre").split() == expected.split()


def test_editor_indents_code_and_restores_edit_in_other_language(browser):
    browser.open_page("en/temperature-zero/")
    browser.click(".run-toolbar button", "Edit")
    browser.wait_for_element("textarea:focus")
    browser.press_ctrl_shortcut("a")
    browser.press_keys(f"if x:{ENTER}{TAB}y")
    browser.open_page("temperature-zero/")
    assert browser.wait_for_js_value("textarea", "element.value") == "if x:\n        y"
