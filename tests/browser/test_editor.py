"""The editor of a runnable block, by keyboard, pointer and clipboard. Python is never started."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.run_actions import open_editor

PAGE_PATH = "en/temperature-zero/"
EDIT_LABEL = "Your edit, not checked"


@pytest.fixture
def block(open_page):
    page = open_page(PAGE_PATH, permissions=["clipboard-read", "clipboard-write"])
    return page.locator(".runnable").last


def type_code(block, text):
    """Replace the block's code by typing `text`, and return its textarea."""
    editor = open_editor(block)
    editor.press("ControlOrMeta+a")
    block.page.keyboard.type(text)
    return editor


def test_tab_and_enter_indent_and_can_be_undone(block):
    editor, keyboard = type_code(block, "if x:\ny\n"), block.page.keyboard
    expect(editor).to_have_value("if x:\n    y\n    ")
    for key in ["Backspace", "Tab", "Tab", "Space"]:
        keyboard.press(key)
    indented_code = "if x:\n    y\n" + " " * 9
    expect(editor).to_have_value(indented_code)
    expect(editor).to_be_focused()

    for key in ["ControlOrMeta+a", "Shift+Tab"]:
        keyboard.press(key)
    expect(editor).to_have_value("if x:\ny\n" + " " * 5)
    keyboard.press("ControlOrMeta+z")
    expect(editor).to_have_value(indented_code)


def test_escape_leaves_the_editor_and_tabbing_through_it_changes_nothing(block):
    editor, keyboard = type_code(block, "x = 1"), block.page.keyboard
    expect(block.get_by_text("Esc leaves the editor")).to_be_visible()
    expect(editor).to_have_accessible_description(re.compile("Esc leaves the editor"))
    keyboard.press("Escape")
    expect(block.get_by_role("button", name="Run")).to_be_focused()

    for key in ["Shift+Tab", "Shift+Tab"]:  # past the Copy button
        keyboard.press(key)
    expect(editor).to_be_focused()
    keyboard.press("Tab")
    expect(editor).not_to_be_focused()
    expect(editor).to_have_value("x = 1")


def test_editor_grows_to_fit_its_code(block):
    block.page.set_viewport_size({"width": 360, "height": 640})
    editor = open_editor(block)
    editor.fill(("wrapped " * 30 + "\n") * 10)
    assert editor.evaluate("editor => editor.scrollHeight <= editor.clientHeight + 1")


def test_edit_persists_across_reload_navigation_and_language_switch(block):
    page = block.page
    editor = type_code(block, "edited_value = 'ñ <b>'")
    page.reload()
    expect(editor).to_have_value("edited_value = 'ñ <b>'")
    expect(block.get_by_text(EDIT_LABEL)).to_be_visible()

    with page.expect_navigation():
        page.locator("footer [rel=next]").click()
    page.locator(".runnable").first.get_by_role("button", name="Edit").click()
    expect(page.locator("textarea")).not_to_have_value("edited_value = 'ñ <b>'")
    page.go_back()
    expect(editor).to_have_value("edited_value = 'ñ <b>'")

    page.get_by_role("link", name="Español").click()
    expect(block.get_by_text("Tus cambios, sin comprobar")).to_be_visible()
    expect(editor).to_have_value("edited_value = 'ñ <b>'")
    expect(page.locator("textarea")).to_have_count(1)


def test_edit_is_synchronised_between_tabs(block):
    type_code(block, "first")
    other_page = block.page.context.new_page()
    other_page.goto(block.page.url)
    other_editor = other_page.locator(".runnable").last.locator("textarea")
    other_editor.fill("second")
    expect(block.locator("textarea")).to_have_value("second")


def test_reset_can_be_undone_and_otherwise_persists_after_reload(block):
    original_code = block.locator("code").text_content().rstrip()
    editor = type_code(block, "edited_value = 1")
    undo_button = block.get_by_role("button", name="Undo reset")
    reset_button = block.get_by_role("button", name="Reset", exact=True)
    reset_button.click()
    expect(block.locator("code")).to_be_visible()
    undo_button.click()
    expect(editor).to_have_value("edited_value = 1")
    expect(block.get_by_text(EDIT_LABEL)).to_be_visible()
    expect(undo_button).to_have_count(0)

    reset_button.click()
    block.page.reload()
    expect(open_editor(block)).to_have_value(original_code)
    expect(block.get_by_text(EDIT_LABEL)).to_have_count(0)


def test_copy_button_copies_the_edit(block):
    type_code(block, "edited_value = 1")
    block.get_by_role("button", name="Copy").click()
    expect(block.get_by_role("button", name="Copied")).to_be_visible()
    assert block.page.evaluate("navigator.clipboard.readText()") == "edited_value = 1"


def test_editor_reports_that_storage_is_disabled(new_page, open_page):
    page = new_page()
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get: () => { throw 0; } })"
    )
    block = open_page(PAGE_PATH, page=page).locator(".runnable").last
    expect(type_code(block, "edited_value = 1")).to_have_value("edited_value = 1")
    expect(block.get_by_text("does not allow saving")).to_be_visible()
