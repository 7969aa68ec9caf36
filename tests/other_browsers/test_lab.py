"""Tests pasting and clicking in the lab (the interactive sampling page), in Firefox and WebKit."""

import json
import math

import pytest

from decoding.formatting import percent
from tests.other_browsers.session import END
from tests.support.checkout import ROOT

API_RESPONSE = (ROOT / "tests/js/llama-cpp-response.json").read_text(encoding="utf-8")
TOKEN_LOGPROBS = json.loads(API_RESPONSE)["choices"][0]["logprobs"]["content"]
TEXTAREA_SELECTOR = ".widget-logits-editor textarea"


def open_lab(browser, query=""):
    browser.open_page(f"en/lab/{query}")
    browser.wait_for_element(".widget-root")  # The root element of a mounted widget.


def wait_for_query(browser, query):
    browser.wait_for_js_value("body", f"location.search === {json.dumps(query)}")


def test_paste_over_selection_replaces_logits(browser):
    open_lab(browser)
    browser.copy_to_clipboard("Lima\t2,5\nQuito\t1\n")
    browser.click(TEXTAREA_SELECTOR)
    browser.press_ctrl_shortcut("a")
    browser.press_ctrl_shortcut("v")
    wait_for_query(browser, "?logits=2.5,1&name=Lima&name=Quito")


@pytest.mark.parametrize(
    ("pasted_text", "expected_logits"), [("5", "7,0.15"), ("3, 1", "7,0.1,3,1")]
)
def test_paste_inserts_text_at_caret(browser, pasted_text, expected_logits):
    open_lab(browser, "?logits=7,0.1")
    browser.copy_to_clipboard(pasted_text)
    browser.click(TEXTAREA_SELECTOR)
    browser.press_ctrl_shortcut(END)
    browser.press_ctrl_shortcut("v")
    browser.click(".widget-logits-editor button")
    wait_for_query(browser, f"?logits={expected_logits}")


@pytest.mark.parametrize("selector", [TEXTAREA_SELECTOR, "h1"])
def test_paste_parses_api_response_inside_and_outside_textarea(browser, selector):
    open_lab(browser)
    browser.copy_to_clipboard(API_RESPONSE)
    browser.click(selector)
    browser.press_ctrl_shortcut("v")
    browser.click(".widget-tokens button", "Canberra")
    [token_entry] = [entry for entry in TOKEN_LOGPROBS if entry["token"] == " Canberra"]
    probability = percent(math.exp(token_entry["logprob"]), lang="en")
    browser.wait_for_text(".widget-reported-probs", f"␣Canberra {probability}")


def test_remove_button_removes_clicked_row_when_sort_is_pending(browser):
    open_lab(browser, "?logits=12,11,10,9,8,7,6,5,4,3,2,1")
    browser.click("[aria-label='Score of A']")
    browser.press_ctrl_shortcut("a")
    browser.press_keys("0")
    browser.click("[aria-label='Remove D']")
    wait_for_query(browser, "?logits=0,11,10,8,7,6,5,4,3,2,1")
