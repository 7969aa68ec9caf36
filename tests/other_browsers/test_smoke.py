"""Tests formulas, a slider widget, the claim panel, search and the menu, in Firefox and WebKit.

The claim panel is a popover that shows the derivation (arithmetic steps) of a claim, which is a
value in a page that the build verifies.
"""

import json
import re

from decoding import softmax
from decoding.formatting import percent
from tests.browser.claims import ARTICLE_SLUG, load_claims
from tests.other_browsers.session import ARROW_LEFT, ENTER, ESCAPE

ARTICLE_PATH = f"en/{ARTICLE_SLUG}/"
TOP_P_SECTION_ID = "dials"
SLIDER_SELECTOR = ".widget-root input[type=range]"
DIVISION_PATTERN = re.compile(r"[\d.]+ ÷ [\d.]+")  # 1.5 ÷ 2.25


def test_fraction_is_laid_out_and_math_font_loads(browser):
    browser.open_page("temperature-limits/")
    child_rects_js = "[...element.children].map(child => child.getBoundingClientRect().toJSON())"
    numerator, denominator = browser.wait_for_js_value("math[display=block] mfrac", child_rects_js)
    assert numerator["top"] < numerator["bottom"] <= denominator["top"]
    browser.wait_for_element("html:not(.font-pending)")
    font_statuses_js = "[...document.fonts].map(font => font.family + ' ' + font.status)"
    fonts = browser.driver.evaluate_js(font_statuses_js)
    assert "Site Maths loaded" in [font.replace('"', "") for font in fonts]


def test_widget_updates_when_slider_moves(browser):
    browser.open_page(ARTICLE_PATH)
    logits = json.loads(browser.wait_for_js_value("[data-lab]", "element.dataset.input"))
    browser.wait_for_text(".widget-root", percent(softmax(logits)[0], lang="en"))

    browser.wait_for_js_value(SLIDER_SELECTOR, "(element.focus(), true)")
    browser.press_keys(ARROW_LEFT)

    temperature = float(
        browser.wait_for_js_value(
            SLIDER_SELECTOR, "element.ariaValueText < 1 && element.ariaValueText"
        )
    )
    expected = percent(softmax(logits, temperature=temperature)[0], lang="en")
    browser.wait_for_text(".widget-root", expected)


def test_claim_opens_its_panel_and_escape_restores_focus(browser, site):
    browser.open_page(ARTICLE_PATH)
    link_ids = browser.driver.evaluate_js(
        "[...document.querySelectorAll('p a.claim')].map(a => a.id)"
    )
    derivations_by_url = {
        claim["url"]: claim["derivation_html"] for claim in load_claims(site, "en/")
    }
    link_id, division = next(
        (link_id, match[0])
        for link_id in link_ids
        if (
            match := DIVISION_PATTERN.search(
                derivations_by_url.get(f"{ARTICLE_SLUG}/#{link_id}") or ""
            )
        )
    )

    browser.click(f"#{link_id}")
    browser.wait_for_text(".claim-panel", division)

    browser.press_keys(ESCAPE)
    browser.wait_for_js_value(f"#{link_id}", "element === document.activeElement")
    assert not browser.driver.evaluate_js(
        "document.querySelector('.claim-panel')?.getClientRects().length"
    )


def test_search_navigates_to_matching_section(browser):
    browser.open_page("rebuild/")
    browser.click(".search-button")
    browser.wait_for_element("dialog[open]")
    browser.press_keys("top p" + ENTER)
    # The section's heading must be near the top of the viewport.
    browser.wait_for_js_value(
        f"#{TOP_P_SECTION_ID}:target", "Math.abs(element.getBoundingClientRect().top - 100) < 60"
    )


def test_menu_opens_and_closes(browser):
    browser.open_page("en/lab/")
    browser.click(".menu-button")
    assert "Notebook" in browser.get_text("#site-menu")
    browser.press_keys(ESCAPE)
    browser.wait_for_js_value(
        "body", "!element.querySelector('#site-menu').getClientRects().length"
    )
