"""Use of the accent colour and of ✓, underlines in tables, and the printed home page.

A claim is a value that the build verifies, and a statement is a boolean claim.
"""

import re

import pytest
from playwright.sync_api import expect

# Lists the elements that use the accent colour, other than the row or curve of a top token.
FIND_UNEXPECTED_ACCENTS_JS = """() => {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = "var(--accent-color)";
  const accent = getComputedStyle(probe).color;
  const properties = ["color", "backgroundColor", "backgroundImage", "borderLeftColor", "stroke"];
  const usesAccent = (node) =>
    properties.some((property) => getComputedStyle(node)[property].includes(accent));
  return [...document.querySelectorAll("article :not(.chart *)")]
    .filter((node) => usesAccent(node) && !node.closest(".widget-top-token"))
    .map((node) => `${node.tagName} ${node.getAttribute("class")}`);
}"""

TRANSPARENT = "rgba(0, 0, 0, 0)"


@pytest.mark.parametrize(
    "path",
    ["", "temperature-and-truth/", "temperature-limits/", "doubt/", "lab/?true=1", "answers/"],
)
def test_only_top_token_uses_accent_colour(open_page, path):
    """In the lab (the interactive sampling page), `true` is the index of the correct token."""
    assert open_page(path).evaluate(FIND_UNEXPECTED_ACCENTS_JS) == []


def test_home_page_labels_top_tokens_and_prints_no_interaction_instructions(open_page):
    page = open_page("en/")
    expect(page.locator(".widget-top-token th")).to_have_text(["Canberra ✓", "Sydney ✗"])
    page.emulate_media(media="print")
    assert not re.search(r"(?i)\bpress\b", page.locator("article").inner_text())


def test_table_claim_is_underlined_only_on_hover_and_statement_has_no_check_mark(open_page):
    page = open_page("en/doubt/")
    table_link = page.locator("td > .claim").first
    expect(table_link).to_have_css("text-decoration-color", TRANSPARENT)
    table_link.hover()
    expect(table_link).not_to_have_css("text-decoration-color", TRANSPARENT)

    statement_link = page.get_by_role("link", name="Checked statement").first
    assert "✓" not in statement_link.evaluate("node => getComputedStyle(node, '::after').content")
    statement_link.click()
    expect(page.locator(".claim-panel h2").first).not_to_contain_text("✓")
