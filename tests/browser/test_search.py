"""The search dialog, on the built index. tests/js covers tokenization and the ranking rules."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.claims import SECOND_PROB_EXPRESSION, find_article_claims

TOP_K_TOP_P_SECTION_PATH = "temperature-and-truth/#dials"
GREEDY_SECTION_PATH = "temperature-and-truth/#counts"
SOFTMAX_SECTION_PATH = "temperature-and-truth/#softmax"
# The first result of each query, in both languages.
EXPECTED_PATH_BY_QUERY = {
    "top-p": TOP_K_TOP_P_SECTION_PATH,
    "top-k": TOP_K_TOP_P_SECTION_PATH,
    "nucleus": TOP_K_TOP_P_SECTION_PATH,
    "min-p": "settings/#min-p",
    "softmax": SOFTMAX_SECTION_PATH,
    "claims": "claims/",
    # Terms in either language, with or without accents.
    "greedy": GREEDY_SECTION_PATH,
    "decodificación voraz": GREEDY_SECTION_PATH,
    "distribucion": "temperature-and-truth/#blind",
    # Parameters, questions, inflections and typos.
    "frequency_penalty": "settings/#penalties",
    "T = 0": "temperature-zero/",
    "Why does it hallucinate?": "doubt/",
    "¿Por qué se repite?": "settings/#penalties",
    "logprbos": "settings/#logprobs",
    # This matches only body text, and must outrank the reference.
    "Holtzman": "settings/#beam",
    "keep_top_p": "reference/#decoding.keep_top_p",
    "engines.distribution": "reference/#decoding.engines.distribution",
    "decoding.sample": "reference/#decoding.sample",
}


def submit_query(page, query):
    """Enter `query`, wait for the search to end, and return the locator of the result links."""
    field, status = page.get_by_role("searchbox"), page.locator(".search [role=status]")
    field.fill("")
    expect(status).to_have_text(status.get_attribute("data-hint"))
    field.fill(query)
    expect(status).to_have_text(re.compile("Result|No hay|No results"))
    return page.locator(".search a")


def get_result_urls(page, query):
    return submit_query(page, query).evaluate_all("links => links.map((link) => link.href)")


@pytest.mark.parametrize("path_prefix", ["", "en/"])
def test_first_result_is_the_section_that_explains_the_query(
    site, open_page, base_url, path_prefix
):
    page = open_page(f"{path_prefix}rebuild/")
    page.keyboard.press("/")
    for query, expected_path in EXPECTED_PATH_BY_QUERY.items():
        urls = get_result_urls(page, query)
        assert urls[:1] == [base_url + path_prefix + expected_path], query
        assert {url.startswith(base_url + "en/") for url in urls} == {path_prefix == "en/"}
        assert not any("/claims/#" in url for url in urls)

    documentation_url_pattern = re.compile("/(reference|notebook|protocol|authoring)/")
    assert not any(map(documentation_url_pattern.search, get_result_urls(page, "logits")[:4]))
    for claim_path_prefix in ["", "en/"]:
        claim_text = find_article_claims(site, claim_path_prefix, SECOND_PROB_EXPRESSION)[0]["text"]
        assert base_url + path_prefix + SOFTMAX_SECTION_PATH in get_result_urls(page, claim_text)


def test_excerpt_shows_the_match_and_unrelated_queries_find_nothing(open_page):
    page = open_page("rebuild/")
    page.get_by_role("button", name="Buscar").click()
    expect(submit_query(page, "MAXIMO").first).to_contain_text("máximo", ignore_case=True)
    expect(submit_query(page, "greedy").first.locator("mark").first).to_contain_text("voraz")
    # Without ranking.js, Pagefind matches "pterodáctilo" to every formula that contains a p.
    for query in ["pterodáctilo", "<marquee onstart=zq>"]:
        expect(submit_query(page, query)).to_have_count(0)


def test_result_on_the_current_page_closes_the_dialog_and_scrolls(open_page):
    page = open_page("en/temperature-and-truth/", width=360, has_touch=True)
    for _ in range(2):  # The second time, the URL already has the section's fragment.
        page.evaluate("scrollTo(0, 0)")
        page.get_by_role("button", name="Search").tap()
        submit_query(page, "top-p").first.tap()
        expect(page.get_by_role("dialog")).to_be_hidden()
        header_height = page.locator("header").bounding_box()["height"]
        assert header_height <= page.locator(":target").bounding_box()["y"] < 3 * header_height
        assert page.url.endswith(TOP_K_TOP_P_SECTION_PATH)


def test_backdrop_click_closes_the_dialog_but_a_selection_drag_does_not(open_page):
    page = open_page("en/rebuild/")
    page.keyboard.type("/softmax")
    field_box = page.get_by_role("searchbox").bounding_box()
    y = field_box["y"] + field_box["height"] / 2
    page.mouse.move(field_box["x"] + 200, y)
    page.mouse.down()
    page.mouse.move(field_box["x"] - 100, y, steps=3)
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.mouse.click(field_box["x"] - 100, y)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_search_works_by_keyboard_alone(open_page):
    page = open_page("en/rebuild/")
    page.keyboard.press("/")
    links = submit_query(page, "top-p")
    for key in ["ArrowDown", "ArrowDown", "ArrowUp"]:
        page.keyboard.press(key)
    expect(links.first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.type("/keep_top_p\n")
    page.wait_for_url("**/en/reference/#decoding.keep_top_p")


@pytest.mark.parametrize("url_part", ["pagefind.js", "wasm", "index", "fragment", "ranking.js"])
def test_failed_download_is_reported_and_can_be_retried(open_page, browser_errors, url_part):
    page, is_blocked = open_page("en/rebuild/"), True
    # The route stays installed. The first of several parallel requests to fail shows the message,
    # and removing the route would then race with the handlers of the others.
    page.context.route(
        re.compile(f"/(pagefind|site)/.*{re.escape(url_part)}"),
        lambda route: route.abort() if is_blocked else route.continue_(),
    )
    page.keyboard.type("/top-p")
    expect(page.locator(".search")).to_contain_text("could not be loaded")
    is_blocked = False
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".search a").first).to_have_attribute(
        "href", re.compile(TOP_K_TOP_P_SECTION_PATH)
    )
    browser_errors.clear()  # The aborted requests log errors.


@pytest.mark.parametrize(("language", "path_prefix"), [("es", ""), ("en", "en/")])
def test_not_found_page_searches_in_either_language(open_page, root_url, language, path_prefix):
    page = open_page(root_url + "404.html", width=360)
    section = page.locator(f"section[lang={language}]")
    expect(section.get_by_role("link").last).to_be_in_viewport()
    expect(section.get_by_role("link").last).to_have_attribute("href", f"/{path_prefix}lab/")
    section.get_by_role("searchbox").fill("top-p")
    section.get_by_role("button").click()
    first_link = page.locator(".search a").first
    expect(first_link).to_have_attribute("href", root_url + path_prefix + TOP_K_TOP_P_SECTION_PATH)
