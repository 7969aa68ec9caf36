"""Editing the candidate tokens in the lab (the interactive sampling page).

These tests send pointer, keyboard and clipboard events, which Playwright's `fill` bypasses.
"""

import pytest
from playwright.sync_api import expect

from tests.browser.lab.actions import (
    LOGITS_LABEL_PATTERN,
    click_button,
    get_error_texts,
    get_query,
    get_row_labels,
    get_textbox,
    navigate_to_query,
    paste_at_caret,
    replace_by_pasting,
    replace_by_typing,
)

CITIES_QUERY = "logits=3,2,1&name=Sydney&name=Canberra&name=Perth"
TWELVE_LOGITS_QUERY = "?logits=12,11,10,9,8,7,6,5,4,3,2,1"


def get_logits(page):
    return [float(logit) for logit in get_query(page).split("&")[0].split("=")[1].split(",")]


def test_plain_text_paste_inserts_at_caret(open_lab):
    page = open_lab(f"?{CITIES_QUERY}&t=0.5")
    for label, pasted_text, expected_value in [
        ("Name of A", " Cove", "Sydney Cove"),
        ("Score of Perth", ".5", "1.5"),
        ("Temperature", "5", "0.55"),
        ("Seed", "1", "71"),
        (LOGITS_LABEL_PATTERN, "5", "Sydney Cove: 3\nCanberra: 2\nPerth: 1.55"),
    ]:
        get_textbox(page, label).click()
        page.keyboard.press("ControlOrMeta+End")
        paste_at_caret(page, pasted_text)
        expect(get_textbox(page, label)).to_have_value(expected_value)
    click_button(page, "OK")
    assert get_query(page).startswith("logits=3,2,1.55&t=0.55&seed=71&name=Sydney+Cove")


def test_spreadsheet_cells_pasted_into_logits_textarea_add_candidates(open_lab):
    page = open_lab()
    for query, key, pasted_text, expected_query in [
        ("logits=2,0.1", "End", "5\r\n", "logits=2,0.1,5"),
        ("logits=2,0.1", "Home", "[3, 1]", "logits=3,1,2,0.1"),
        ("logits=0.5&name=Quito", "End", "Paris\t3", "logits=0.5,3&name=Quito&name=Paris"),
        ("logits=2&name=Madrid", "Home", "3\n4", "logits=3,4,2&name=A&name=B&name=Madrid"),
    ]:
        navigate_to_query(page, query)
        get_textbox(page, LOGITS_LABEL_PATTERN).click()
        page.keyboard.press(f"ControlOrMeta+{key}")
        paste_at_caret(page, pasted_text)
        assert get_query(page) == query
        click_button(page, "OK")
        assert get_query(page) == expected_query


def test_single_spreadsheet_cell_is_detected_from_clipboard_html(open_lab):
    page = open_lab()
    get_textbox(page, LOGITS_LABEL_PATTERN).click()
    page.evaluate("""() => navigator.clipboard.write([new ClipboardItem({
      "text/plain": "5", "text/html": '<span data-sheets-root="1">5</span>',
    })])""")
    page.keyboard.press("ControlOrMeta+v")
    expect(get_textbox(page, LOGITS_LABEL_PATTERN)).to_have_value("2, 1, 0.5, 0.1, 5")


def test_paste_that_would_merge_entries_is_rejected(open_lab):
    page = open_lab()
    replace_by_typing(get_textbox(page, LOGITS_LABEL_PATTERN), "Quito: ")
    paste_at_caret(page, "Paris\t3")
    expect(page.locator(".widget-cards")).to_contain_text("Nothing was pasted")
    expect(get_textbox(page, LOGITS_LABEL_PATTERN)).to_have_value("Quito: ")


def test_spreadsheet_cells_replace_value_of_single_line_field(open_lab):
    page = open_lab("?logits=2,0.1")
    for label, pasted_text in [("Score of B", "5\n"), ("Seed", "3\n"), ("Name of A", "Lima\t4\n")]:
        get_textbox(page, label).click()
        paste_at_caret(page, pasted_text)
    click_button(page, "Add a candidate")
    paste_at_caret(page, "Paris\t3")
    assert get_query(page) == "logits=2,5,4,3&seed=3&name=&name=&name=Lima&name=Paris"
    get_textbox(page, "Seed").click()
    paste_at_caret(page, "1\n2\n")
    assert get_error_texts(page) == ["This field takes a single value."]


def test_list_pasted_outside_fields_replaces_all_candidates(open_lab):
    page = open_lab()
    paste_at_caret(page, "Paris\t3\nLima\t1\n")
    expect(get_textbox(page, LOGITS_LABEL_PATTERN)).to_have_value("Paris: 3\nLima: 1")


def test_double_click_removes_one_row(open_lab):
    page = open_lab()
    page.get_by_role("button", name="Remove A").dblclick()
    assert get_logits(page) == [1, 0.5, 0.1]


def test_default_name_differs_from_every_custom_name(open_lab):
    page = open_lab("?name=x&name=B&name=C&name=D")
    click_button(page, "Add a candidate")
    click_button(page, "Remove B")
    assert get_row_labels(page) == ["x", "C", "D", "H"]
    expect(get_textbox(page, LOGITS_LABEL_PATTERN)).to_have_value("x: 2\nC: 0.5\nD: 0.1\nH: 0")


def test_undo_reverts_paste_into_logits_textarea(open_lab):
    page = open_lab()
    get_textbox(page, LOGITS_LABEL_PATTERN).click()
    paste_at_caret(page, "3, 1")
    expect(get_textbox(page, LOGITS_LABEL_PATTERN)).to_have_value("2, 1, 0.5, 0.1, 3, 1")
    page.keyboard.press("ControlOrMeta+z")
    expect(get_textbox(page, LOGITS_LABEL_PATTERN)).to_have_value("2, 1, 0.5, 0.1")


@pytest.mark.parametrize("pointer_action", ["click", "tap"])
def test_remove_button_removes_row_under_pointer(open_lab, pointer_action):
    page = open_lab(TWELVE_LOGITS_QUERY, has_touch=True)
    replace_by_typing(get_textbox(page, "Score of A"), "0")
    getattr(page.get_by_role("button", name="Remove D"), pointer_action)()
    assert get_logits(page) == [0, 11, 10, 8, 7, 6, 5, 4, 3, 2, 1]


def test_remove_button_removes_same_candidate_after_candidates_are_reordered(open_lab):
    page = open_lab(f"?{CITIES_QUERY}")
    replace_by_typing(get_textbox(page, LOGITS_LABEL_PATTERN), "Perth 1\nSydney 3\nCanberra 2")
    click_button(page, "Remove Canberra")
    assert get_row_labels(page) == ["Perth", "Sydney"]


def test_rows_do_not_move_during_editing(open_lab):
    page = open_lab(TWELVE_LOGITS_QUERY)
    fourth_logit_field = get_textbox(page, "Score of D")
    offset_top = fourth_logit_field.evaluate("(node) => node.offsetTop")
    replace_by_typing(get_textbox(page, "Score of A"), "0")
    expect(page.locator(".widget-cards")).to_contain_text("Press Enter")
    assert fourth_logit_field.evaluate("(node) => node.offsetTop") == offset_top

    replace_by_typing(fourth_logit_field, "20")
    page.keyboard.press("Enter")
    page.keyboard.type("0\n")
    assert get_logits(page)[:5] == [0, 11, 10, 200, 8]
    assert get_row_labels(page) == [*"ABCDEFGHI", "3 more"]
    replace_by_typing(get_textbox(page, "Score of A"), "high\n")
    click_button(page, "Show the likeliest")
    assert get_row_labels(page) == [*"DBCEFGHI", "4 more"]
    assert (fourth_logit_field.input_value(), get_error_texts(page)) == ("200", [])


def test_added_candidate_gets_row_when_some_candidates_are_hidden(open_lab):
    page = open_lab("?logits=10,9,8,7,6,5,4,3,2,1")
    for name in ["Lima", "Quito"]:
        click_button(page, "Add a candidate")
        page.keyboard.type(name)
        page.keyboard.press("Tab")
        page.keyboard.type("-1\n")
    assert get_row_labels(page) == [*"ABCDEFGHIJ", "Lima", "Quito"]
    assert get_logits(page)[-3:] == [1, -1, -1]


def test_correct_token_is_remapped_or_cleared_when_candidates_are_replaced(open_lab):
    page = open_lab()
    for query, pasted_text, expected_labels in [
        (CITIES_QUERY, "Paris 3\nLyon 2\nNice 1", []),
        (CITIES_QUERY, "3 2 1", []),
        (CITIES_QUERY, "Canberra 9\nPerth 1", ["Canberra ✓"]),
        (CITIES_QUERY, "Sydney 3\nOttawa 2\nPerth 1", ["Ottawa ✓"]),
        (CITIES_QUERY, "Sydney 3\nHobart 0\nPerth 1", []),
        ("logits=3,2,1", "Paris 3\nLyon 2\nNice 1", []),
        ("logits=3,2,1", "6 4 2", ["B ✓"]),
        ("logits=3,2,1", "2 1", ["A ✓"]),
        ("logits=3,2,1", "3 1", []),
    ]:
        navigate_to_query(page, f"{query}&true=1")  # `true` is the index of the correct token.
        replace_by_pasting(get_textbox(page, LOGITS_LABEL_PATTERN), pasted_text)
        correct_labels = [label for label in get_row_labels(page) if "✓" in label]
        assert correct_labels == expected_labels, (query, pasted_text)


def test_correct_token_select_keeps_selection_when_opening_it_submits_a_name(open_lab):
    page = open_lab(height=1600)
    replace_by_typing(get_textbox(page, "Name of B"), "Canberra")
    select = page.get_by_role("combobox")
    select.hover()
    page.mouse.down()
    assert select.locator("option").all_text_contents() == ["None", "A", "Canberra", "C", "D"]
    # Playwright cannot reach the open dropdown, so this dispatches the selection events.
    select.select_option(index=2)
    page.mouse.up()
    assert get_row_labels(page) == ["A", "Canberra ✓", "C", "D"]


def test_leading_space_in_name_is_kept_and_visible(open_lab):
    page = open_lab()
    for pasted_text in [" Paris\t2\nParis\t1", " Paris 2\nParis 1", '{" Paris": 2, "Paris": 1}']:
        navigate_to_query(page, "")
        replace_by_pasting(get_textbox(page, LOGITS_LABEL_PATTERN), pasted_text)
        assert get_row_labels(page) == ["␣Paris", "Paris"], pasted_text
    get_textbox(page, "Name of A").click()
    page.keyboard.press("End")
    page.keyboard.type("ian\n")
    assert (get_query(page), get_error_texts(page)) == ("logits=2,1&name=+Parisian&name=Paris", [])
