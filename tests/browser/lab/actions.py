"""Actions on the lab (the interactive sampling page), and getters for what it displays."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.widgets import LANGUAGE_PREFIXES, compute_query_probs, get_column

LOGITS = [2, 1, 0.5, 0.1]
LOGITS_LABEL_PATTERN = re.compile(r"\(logits\)")

parametrize_languages = pytest.mark.parametrize("lang", LANGUAGE_PREFIXES)
parametrize_spanish = pytest.mark.parametrize("lang", ["es"])


def compute_expected_probs(query):
    return compute_query_probs(query, LOGITS)


def get_textbox(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fill_and_blur(field, text):
    field.fill(text)
    field.blur()


def replace_by_typing(field, text):
    """Select the field's content and type `text`, without submitting."""
    field.click()
    field.page.keyboard.press("ControlOrMeta+a")
    field.page.keyboard.type(text)


def paste_at_caret(page, text):
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def replace_by_pasting(field, text):
    field.click()
    field.page.keyboard.press("ControlOrMeta+a")
    paste_at_caret(field.page, text)


def copy_to_clipboard(page, button_name):
    page.locator(".widget-copy-panel").get_by_role("button", name=button_name).click()
    expect(page.locator(".widget-copy-panel").get_by_role("status")).to_contain_text(
        re.compile("Copiado|Copied")
    )
    return page.evaluate("navigator.clipboard.readText()")


def locate_error_message(field):
    return field.page.locator("#" + field.get_attribute("aria-describedby"))


def get_error_texts(page):
    return [text for text in page.locator(".widget-error").all_text_contents() if text]


def get_query(page):
    return page.evaluate("location.search.slice(1)")


def get_row_labels(page):
    return get_column(page.locator(".widget-samples-panel"), 0)


def get_final_probs(page):
    """Return the displayed probabilities after all sampler steps."""
    return get_column(page.locator(".widget-samples-panel"), 1)


def navigate_history(page, delta):
    """Go back or forward, and wait until the lab has handled it."""
    page.evaluate(
        """(delta) => new Promise((resolve) => {
          addEventListener("popstate", () => setTimeout(resolve), { once: true });
          history.go(delta);
        })""",
        delta,
    )


def navigate_to_query(page, query):
    """Navigate to the query string `query` with the History API, without a page load."""
    page.evaluate(
        """(query) => {
          history.pushState(null, "", `?${query}`);
          dispatchEvent(new PopStateEvent("popstate"));
          return new Promise((resolve) => setTimeout(resolve));
        }""",
        query,
    )
    # This status message is cleared once any recorded prompt in `query` has loaded.
    expect(page.locator("#widget-prompt")).to_be_empty()
