"""The claims/ page, which lists every claim (a value or statement that the build verifies)."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.claims import ARTICLE_SLUG, TOP_PROB_EXPRESSION, find_article_claims, load_claims

MOBILE_OPTIONS = {"width": 360, "height": 640, "has_touch": True, "is_mobile": True}


@pytest.fixture
def claim(site):
    """A computed value that has a derivation and a code block."""
    return find_article_claims(site, "en/", TOP_PROB_EXPRESSION)[0]


def get_listed_ids(page):
    entries = page.locator(".claims-index li:not([hidden])")
    return entries.evaluate_all("entries => entries.map((entry) => entry.id)")


def test_sections_start_collapsed_and_expand_on_tap(open_page):
    page = open_page("claims/", **MOBILE_OPTIONS)
    assert page.evaluate("document.body.scrollHeight") < 15 * MOBILE_OPTIONS["height"]
    page.locator(f"#{ARTICLE_SLUG}--softmax").tap()
    expect(page.locator(f"#{ARTICLE_SLUG}--softmax--1")).to_be_visible()


def test_page_and_kind_filters_persist_in_the_url(site, open_page):
    page = open_page("en/claims/")
    page.locator(".claims-filters").get_by_role("combobox", name="Page").select_option(ARTICLE_SLUG)
    page.locator(".claims-filters").get_by_role("combobox", name="Kind").select_option("statement")
    expected_ids = [
        claim["id"]
        for claim in load_claims(site, "en/")
        if (claim["page"], claim["kind"]) == (ARTICLE_SLUG, "statement")
    ]
    assert get_listed_ids(page) == expected_ids
    expect(page.locator("article h2:visible")).to_have_count(1)
    for navigate in [page.reload, page.locator(".language").click]:
        with page.expect_navigation():
            navigate()
        expect(page.locator(".claims-index li:visible")).to_have_count(len(expected_ids))


@pytest.mark.parametrize("path_prefix", ["", "en/"])
def test_typed_number_matches_in_either_format(site, open_page, claim, path_prefix):
    page = open_page(f"{path_prefix}claims/", **MOBILE_OPTIONS)
    field = page.locator(".claims-filters input")

    def type_query(query):
        field.press("ControlOrMeta+a")
        page.keyboard.type(query)
        return get_listed_ids(page)

    field.tap()
    assert claim["id"] in type_query(claim["text"])
    expect(page.locator(".claims-index li:visible").first).to_be_in_viewport()
    expect(field).to_be_in_viewport()
    assert claim["id"] in type_query(claim["text"].replace(".", ",").replace("%", " %"))
    assert claim["id"] not in type_query(claim["text"].replace(".", ""))

    claim_with_separator = next(
        claim for claim in load_claims(site, "en/") if re.fullmatch(r"\d\d,\d{3}", claim["text"])
    )
    assert claim_with_separator["id"] in type_query(claim_with_separator["text"].replace(",", " "))


def test_entry_url_expands_the_entry_and_its_code_despite_a_filter(open_page, claim):
    assert claim["kind"] != "statement"
    page = open_page(f"en/claims/?kind=statement#{claim['id']}")
    entry = page.locator(f"#{claim['id']}")
    expect(entry).to_be_in_viewport()
    entry.locator("a[href^='#']").click()
    expect(page.locator("pre:target")).to_be_in_viewport()


def test_entry_shows_its_derivation_and_code_without_javascript(open_page, claim):
    page = open_page(f"en/claims/#{claim['id']}", java_script_enabled=False)
    entry = page.locator("li:target")
    expect(entry).to_be_in_viewport()
    entry.locator("summary").click()
    assert claim["text"] in entry.locator("details ol").inner_text()
    entry.locator("a[href^='#']").click()
    expect(page.locator("pre:target")).to_be_in_viewport()


def test_entry_link_opens_the_claim_panel_and_back_returns_to_the_entry(open_page, claim):
    page = open_page(f"en/claims/?page={ARTICLE_SLUG}&find={TOP_PROB_EXPRESSION}", **MOBILE_OPTIONS)
    entry = page.locator(f"#{claim['id']}")
    entry.locator("a").first.tap()
    expect(page).to_have_url(re.compile(f"/{claim['url']}$"))
    expect(page.get_by_role("dialog")).to_contain_text(claim["text"])
    expect(page.get_by_role("dialog")).to_be_in_viewport()
    page.go_back()
    expect(entry).to_be_in_viewport()


@pytest.mark.parametrize(
    ("deleted_id", "expected_id"),
    [
        (f"{ARTICLE_SLUG}--softmax--999", f"{ARTICLE_SLUG}--softmax"),
        ("engines--deleted-section--1", "engines"),
    ],
)
def test_deleted_claim_url_falls_back_to_its_section_or_page(open_page, deleted_id, expected_id):
    heading = open_page(f"claims/#{deleted_id}").locator(":target")
    expect(heading).to_have_id(expected_id)
    expect(heading).to_be_in_viewport()
