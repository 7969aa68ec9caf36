"""The claim panel: the popover that shows how the build computed a claim (a verified value).

The panel fetches the page's claims from proofs.json. The class `.statement` marks a boolean claim.
"""

import json

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser.claims import (
    ARTICLE_SLUG,
    TOP_PROB_EXPRESSION,
    find_article_claims,
    locate_claim,
)

MOBILE_OPTIONS = {"width": 360, "height": 640, "has_touch": True}
# Whether the panel and the link are adjacent, and both wholly in the viewport below the header.
IS_ADJACENT_TO_PANEL_JS = """link => {
  const [linkRect, panelRect, headerRect] = [`#${link.id}`, ".claim-panel", "header"]
    .map((selector) => document.querySelector(selector).getBoundingClientRect());
  const isVisible = (rect) => rect.top >= headerRect.bottom && rect.bottom <= innerHeight + 1
    && rect.left >= 0 && rect.right <= innerWidth;
  const gap = Math.max(panelRect.top - linkRect.bottom, linkRect.top - panelRect.bottom);
  return isVisible(linkRect) && isVisible(panelRect) && gap >= 0 && gap < 20;
}"""
# The width and height in pixels of the area in which a tap hits the link.
MEASURE_TOUCH_TARGET_JS = """link => {
  link.scrollIntoView({ block: "center" });
  const { x, y, width, height } = link.getBoundingClientRect();
  const offsets = Array.from({ length: 120 }, (_, index) => index - 60);
  const hitsLink = (dx, dy) =>
    link.contains(document.elementFromPoint(x + width / 2 + dx, y + height / 2 + dy));
  return [offsets.filter((dx) => hitsLink(dx, 0)), offsets.filter((dy) => hitsLink(0, dy))]
    .map((hits) => hits.length);
}"""


@pytest.fixture
def claim(site):
    """An English claim in a paragraph, whose code calls two library functions."""
    # `top_two` is the article's distribution after top-k with k = 2.
    return find_article_claims(site, "en/", "top_two[0]")[0]


def find_panel_violations(page):
    """Audit only the panel and its link. test_site.py audits the rest of the page."""
    page.evaluate(AXE_SCRIPT)
    return page.evaluate("axe.run('.claim-panel, [aria-expanded=true]')")["violations"]


def get_derivation_text(claim):
    return BeautifulSoup(claim["derivation_html"], "html.parser").text


def test_tap_opens_the_panel_beside_its_link(site, open_page):
    page = open_page(f"{ARTICLE_SLUG}/", scheme="dark", **MOBILE_OPTIONS)
    table_claim, prose_claim, *_ = find_article_claims(site, "", TOP_PROB_EXPRESSION)
    panel, link = page.locator(".claim-panel"), locate_claim(page, prose_claim)
    assert min(page.locator("td a.claim").first.evaluate(MEASURE_TOUCH_TARGET_JS)) >= 40
    for selector in ["p > a.claim.input", "p > .statement"]:
        assert min(page.locator(selector).first.evaluate(MEASURE_TOUCH_TARGET_JS)) >= 24

    link.tap()
    unrounded_digits = str(100 * prose_claim["value"])[:8].replace(".", ",")
    for text in ["Resultado", unrounded_digits, get_derivation_text(prose_claim)]:
        expect(panel).to_contain_text(text)
    # In the article's code, the claim depends on the low temperature `cold` and its distribution
    # `sharp`, but not on the high-temperature distribution `flat`.
    expect(panel).to_contain_text(f"cold = {prose_claim['inputs']['cold']}")
    expect(panel).to_contain_text("sharp = decoding")
    expect(panel).not_to_contain_text("flat")
    expect(panel.locator("dt")).to_have_text(
        ["Paso a paso", "Sin redondear", "Datos de entrada", "Código"]
    )
    assert link.evaluate(IS_ADJACENT_TO_PANEL_JS)
    assert page.url.endswith(f"{ARTICLE_SLUG}/")
    assert find_panel_violations(page) == []
    panel.get_by_label("Cerrar").tap()
    expect(panel).to_be_hidden()

    locate_claim(page, table_claim).tap()
    expect(panel).to_be_visible()
    page.locator("h1").tap()
    expect(panel).to_be_hidden()


def test_keyboard_focus_enters_the_panel_and_returns(new_page, open_page, base_url, claim):
    page, requested_names = new_page(), []
    page.on("request", lambda request: requested_names.append(request.url.rpartition("/")[2]))
    open_page(f"en/{ARTICLE_SLUG}/", page=page)
    assert not {"claim-panel.js", "claim-panel.css", "proofs.json", "claims.json"} & {
        *requested_names
    }
    panel, link = page.locator(".claim-panel"), locate_claim(page, claim)
    next_link = link.locator("xpath=following::a[1]")
    tab_stop_count = len(claim["functions"]) + 2  # plus the close button and the link to claims/

    for keys, expected_focus_target in [
        (["Escape"], link),
        (["Shift+Tab"], link),
        (["Tab"] * (tab_stop_count + 1), next_link),
    ]:
        link.press("Enter")
        expect(panel).to_contain_text(claim["text"])
        expect(panel).to_be_focused()
        expect(link).to_have_attribute("aria-expanded", "true")
        assert link.evaluate(IS_ADJACENT_TO_PANEL_JS)
        for key in keys:
            page.keyboard.press(key)
        expect(panel).to_be_hidden()
        expect(expected_focus_target).to_be_focused()
    assert requested_names.count("proofs.json") == 1

    for selector, kind in [(".formula", "An input"), (".statement", "A checked statement")]:
        page.locator(selector).first.press("Enter")
        expect(panel).to_contain_text(kind)
    link.press("Enter")
    reference_link = panel.get_by_role("link", name="keep_top_k()")
    expect(reference_link).to_have_attribute("href", f"{base_url}en/reference/#decoding.keep_top_k")
    assert find_panel_violations(page) == []


@pytest.mark.parametrize("container", ["td", ".maths", "details"])
def test_claim_url_opens_its_panel(site, open_page, container):
    html = (site / "en" / ARTICLE_SLUG / "index.html").read_text(encoding="utf-8")
    link_id = BeautifulSoup(html, "html.parser").select(f"article {container} .claim")[-1]["id"]
    page = open_page(f"en/{ARTICLE_SLUG}/#{link_id}", **MOBILE_OPTIONS)
    expect(page.get_by_role("dialog")).to_be_in_viewport()
    expect(page.locator(f"#{link_id}")).to_have_attribute("aria-expanded", "true")
    expect(page.locator(f"#{link_id}")).to_be_in_viewport()


def test_link_navigates_to_index_entry_and_back_without_javascript(open_page, claim):
    page = open_page(f"en/{ARTICLE_SLUG}/", java_script_enabled=False, **MOBILE_OPTIONS)
    locate_claim(page, claim).tap()
    entry, sentence = page.locator("li:target"), page.locator("p:has(+ ul :target)")
    expect(entry).to_contain_text(repr(claim["value"]))
    expect(entry).to_be_in_viewport()
    expect(sentence).to_contain_text(claim["text"])
    expect(sentence).to_be_in_viewport()
    entry.locator("a").first.tap()
    expect(page.locator("a.claim:target")).to_have_text(claim["text"])
    expect(page.locator("a.claim:target")).to_be_in_viewport()


def test_failed_load_is_reported_and_retried(open_page, browser_errors, claim):
    page = open_page(f"en/{ARTICLE_SLUG}/")
    panel, link = page.locator(".claim-panel"), locate_claim(page, claim)
    page.route("**/proofs.json", lambda route: route.abort())
    link.click()
    expect(panel).to_contain_text("could not be loaded")
    expect(panel.get_by_role("link")).to_have_attribute("href", link.evaluate("link => link.href"))
    page.keyboard.press("Escape")
    page.unroute("**/proofs.json")
    link.click()
    expect(panel).to_contain_text("Step by step")

    page.route("**/claim-panel.js", lambda route: route.abort())
    page.reload()
    link.click()
    expect(page.locator("li:target")).to_have_id(claim["id"])
    browser_errors[:] = [error for error in browser_errors if "ERR_FAILED" not in error]


def test_link_and_panel_indicate_loading(open_page, claim):
    page, pending_routes = open_page(f"en/{ARTICLE_SLUG}/"), []
    panel, link = page.locator(".claim-panel"), locate_claim(page, claim)
    for name in "claim-panel.js", "proofs.json":
        page.route(f"**/{name}", lambda route: pending_routes.append(route))

    with page.expect_request("**/claim-panel.js"):
        link.click()
    expect(link).to_have_attribute("aria-busy", "true")
    assert link.evaluate("link => link.getAnimations().length") > 0
    link.click()  # A second click must not close the panel that the first one opens.

    with page.expect_request("**/proofs.json"):
        pending_routes.pop().continue_()
    expect(panel).to_contain_text("Loading the proof")
    expect(link).not_to_have_attribute("aria-busy", "true")
    pending_routes.pop().continue_()
    expect(panel).to_contain_text(get_derivation_text(claim))
    expect(panel).to_be_focused()
    assert link.evaluate(IS_ADJACENT_TO_PANEL_JS)


def test_panel_shows_citations_and_escapes_text(open_page, site):
    page, markup = open_page("en/temperature-limits/"), "<img src=x>"
    cited_claim, measured_claim, *_ = json.loads(
        (site / "en/temperature-limits/proofs.json").read_bytes()
    )
    cited_claim |= {"kind": "cited", "source": markup, "source_url": "https://example.org/a"}
    measured_claim |= {"kind": "measured", "source": "Benchmark", "command": f"make {markup}"}
    measured_claim |= {
        "stated": markup,  # the claim's text
        "code": markup,
        "inputs": {"text": markup},
        "value": -2.5e-30,
    }
    page.route("**/proofs.json", lambda route: route.fulfill(json=[cited_claim, measured_claim]))
    panel = page.locator(".claim-panel")
    locate_claim(page, cited_claim).click()
    expect(panel.get_by_role("link", name=markup)).to_have_attribute(
        "href", cited_claim["source_url"]
    )
    locate_claim(page, measured_claim).click()
    expect(panel).to_contain_text("A measurement")
    expect(panel).to_contain_text("−2.5E−30")
    assert panel.inner_text().count(markup) == 4
