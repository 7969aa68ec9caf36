"""The theme: page weight, navigation, colour scheme, typography and print."""

import markdown
import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import find_violations
from tests.browser.page_load import (
    ARTICLE_PATHS,
    BUDGETED_PAGE_PATHS,
    MAX_PAGE_KB,
    measure_first_visit,
)

MOBILE_OPTIONS = {"width": 360, "height": 640, "has_touch": True, "is_mobile": True}
LATER_SECTION_FRAGMENT = "#cut"  # A section of temperature-and-truth/ below #softmax.
MAX_TAB_STOP_COUNT = 300
# Records each focused element that is occluded or has no outline.
RECORD_INVISIBLE_FOCUS_JS = """() => {
  window.invisibleFocusTargets = [];
  addEventListener("keyup", () => {
    const element = document.activeElement, rect = element.getClientRects()[0];
    const topElement = document.elementFromPoint(rect.x + rect.width / 2, rect.y + rect.height / 2);
    const hasOutline = getComputedStyle(element).outlineStyle !== "none";
    if (!element.contains(topElement) || !hasOutline) invisibleFocusTargets.push(element.outerHTML);
  });
}"""
# For each hyphenated name in a table, such as top-k, whether it spans more than one line.
DETECT_NAME_WRAPPING_JS = """() => {
  const results = [];
  for (const cell of document.querySelectorAll("td, th")) {
    const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), range = new Range();
    for (let text; (text = walker.nextNode()); )
      for (const name of text.data.matchAll(/min-p|top-[kp]|mlx-lm/gi)) {
        range.setStart(text, name.index);
        range.setEnd(text, name.index + name[0].length);
        results.push(range.getClientRects().length > 1);
      }
  }
  return results;
}"""
# For each inline formula, whether the punctuation that follows it starts a new line.
DETECT_PUNCTUATION_WRAPPING_JS = """() =>
  [...document.querySelectorAll("p math:not([display=block])")].map((math) => {
    const next = math.closest(".maths").lastChild;
    if (next.nodeType !== Node.TEXT_NODE) return /^[.,]/.test(next.parentNode.nextSibling?.data);
    const range = new Range();
    range.selectNode(next);
    return range.getBoundingClientRect().left < math.getBoundingClientRect().right - 1;
  })"""
EXTENDED_MARKDOWN = """
A sentence with a note.[^a]

Term
:   Its definition.

![A wide image](../../preview.png)

=== "The first tab's long title"

    First content

=== "The second tab's long title"

    Second content

[^a]: The note.
"""


@pytest.mark.parametrize(
    ("path", "width"),
    [
        *((path, 360) for path in BUDGETED_PAGE_PATHS),
        *((f"en/{path}", 1280) for path in ARTICLE_PATHS),
    ],
)
def test_page_weight_and_layout_shift_are_within_budget(new_page, site, base_url, path, width):
    weight_kb, layout_shift = measure_first_visit(new_page(width=width), site, base_url, path)
    assert 30 < weight_kb <= MAX_PAGE_KB
    assert layout_shift < 0.01


def test_formulas_use_the_maths_font_and_trailing_punctuation_does_not_wrap(open_page):
    page = open_page("temperature-limits/")
    get_fonts_js = (
        "async () => [...await document.fonts.ready].map(font => [font.family, font.status])"
    )
    assert ["Site Maths", "loaded"] in page.evaluate(get_fonts_js)
    assert page.locator("math[display=block] mfrac").count() >= 4
    page.add_style_tag(content="article p { width: 0 }")
    assert set(page.evaluate(DETECT_PUNCTUATION_WRAPPING_JS)) == {False}


def test_language_switch_keeps_the_section(open_page, base_url):
    page = open_page("temperature-and-truth/#softmax")
    page.get_by_role("link", name="English").click()
    expect(page).to_have_url(base_url + "en/temperature-and-truth/#softmax")
    expect(page.locator("#softmax")).to_be_in_viewport()
    page.locator(f"{LATER_SECTION_FRAGMENT} + p").evaluate("element => element.scrollIntoView()")
    expect(page.locator(".page-toc .current")).to_have_attribute("href", LATER_SECTION_FRAGMENT)
    page.get_by_role("link", name="Español").click()
    expect(page).to_have_url(f"{base_url}temperature-and-truth/{LATER_SECTION_FRAGMENT}")


@pytest.mark.parametrize("width", [360, 1100, 1280])
def test_keyboard_focus_is_always_visible(open_page, width):
    page = open_page("en/rebuild/", width=width, reduced_motion="reduce")
    page.keyboard.press("Tab")  # The skip link has a transition, so it is not checked.
    page.evaluate(RECORD_INVISIBLE_FOCUS_JS)
    for key, last_selector in [("Tab", "footer p a:last-child"), ("Shift+Tab", ".brand")]:
        for _ in range(MAX_TAB_STOP_COUNT):
            page.keyboard.press(key)
            if page.evaluate("selector => document.activeElement.matches(selector)", last_selector):
                break
        else:
            pytest.fail(f"{key} never focused {last_selector}")
    assert page.evaluate("invisibleFocusTargets") == []


def test_mobile_menu_links_to_sections_and_lists_maintainer_pages_last(open_page):
    page = open_page("en/temperature-and-truth/", width=360, has_touch=True)
    menu = page.get_by_role("navigation", name="Menu")
    page.get_by_role("button", name="Menu").tap()
    last_group_links = menu.locator("> ul > li").last.locator("a")
    hrefs = last_group_links.evaluate_all("links => links.map((link) => link.getAttribute('href'))")
    assert hrefs == ["../rebuild/", "../authoring/", "../measurements/"]
    menu.locator(f"a[href='{LATER_SECTION_FRAGMENT}']").tap()
    expect(menu).to_be_hidden()
    expect(page.locator(LATER_SECTION_FRAGMENT)).to_be_in_viewport()


@pytest.mark.parametrize("has_javascript", [True, False])
def test_tap_outside_the_menu_closes_it_and_activates_nothing(open_page, has_javascript):
    page = open_page("en/rebuild/", java_script_enabled=has_javascript, **MOBILE_OPTIONS)
    expect(page.locator(".search-button")).to_be_visible(visible=has_javascript)
    url, link_under_backdrop = page.url, page.locator("footer [rel=next]")
    link_under_backdrop.scroll_into_view_if_needed()
    box = link_under_backdrop.bounding_box()
    page.get_by_role("button", name="Menu").tap()
    menu = page.get_by_role("navigation", name="Menu")
    x, y = box["x"] + box["width"] - 5, box["y"] + box["height"] / 2
    assert x > menu.bounding_box()["width"]
    page.touchscreen.tap(x, y)
    expect(menu).to_be_hidden()
    # If the previous tap started a navigation, Playwright waits for it before this tap.
    page.get_by_role("button", name="Menu").tap()
    assert page.url == url


@pytest.mark.parametrize("path_prefix", ["", "en/"])
def test_header_fits_and_hyphenated_names_do_not_wrap_on_a_narrow_screen(open_page, path_prefix):
    page = open_page(f"{path_prefix}engines/", width=320)
    for control in page.locator(".header-bar > *").all():
        expect(control).to_be_in_viewport(ratio=1)
    assert set(page.evaluate(DETECT_NAME_WRAPPING_JS)) == {False}


def tap_near_viewport_bottom(link):
    """Scroll until the first line of `link` is near the bottom of the viewport, and tap it."""
    get_first_rect_js = "(link) => link.getClientRects()[0].toJSON()"
    link.page.evaluate("(dy) => scrollBy(0, dy)", link.evaluate(get_first_rect_js)["bottom"] - 620)
    rect = link.evaluate(get_first_rect_js)
    link.page.touchscreen.tap(rect["x"] + rect["width"] / 2, rect["y"] + rect["height"] / 2)


def test_widget_overlay_covers_neither_its_paragraph_nor_the_footer(open_page):
    """A widget becomes an overlay at the bottom of the viewport when a link sets its state."""
    page = open_page("temperature-and-truth/", **MOBILE_OPTIONS)
    link, widget = (
        page.locator("a.widget-prose-link[href$='?k=2']").first,
        page.locator(".widget-overlay"),
    )
    tap_near_viewport_bottom(link)
    expect(widget).to_be_visible()
    header_height = page.locator("header").bounding_box()["height"]
    paragraph_box = page.locator("p", has=link).bounding_box()
    assert header_height <= link.bounding_box()["y"]
    is_above_widget = paragraph_box["y"] + paragraph_box["height"] <= widget.bounding_box()["y"] + 1
    assert is_above_widget or paragraph_box["y"] < header_height + 10

    page.keyboard.press("End")
    page.wait_for_function("scrollY + innerHeight >= document.body.scrollHeight - 1")
    last_link_box = page.locator("footer a").last.bounding_box()
    assert last_link_box["y"] + last_link_box["height"] <= widget.bounding_box()["y"]


def test_chosen_colour_scheme_persists_until_it_equals_the_system_scheme(open_page):
    page = open_page("rebuild/")
    button, body = page.get_by_role("button", name="Modo oscuro"), page.locator("body")
    button.click()
    page.reload()
    expect(body).to_have_attribute("data-md-color-scheme", "slate")
    expect(button).to_have_attribute("aria-pressed", "true")
    button.click()
    expect(body).to_have_attribute("data-md-color-scheme", "default")
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_attribute("data-md-color-scheme", "slate")


def test_copy_button_copies_the_code(open_page):
    page = open_page("en/rebuild/", permissions=["clipboard-read", "clipboard-write"])
    block = page.locator(".highlight").first
    block.get_by_role("button", name="Copy").click()
    expect(block.get_by_role("button")).to_have_text("Copied")
    clipboard_text = page.evaluate("navigator.clipboard.readText()")
    assert clipboard_text == block.locator("pre").inner_text().strip()


def test_page_without_javascript_hides_instructions_and_prints_collapsed_solutions(open_page):
    page = open_page("en/temperature-and-truth/", java_script_enabled=False)
    control_instructions = page.locator(".with-scripts").first
    expect(control_instructions).to_be_attached()
    expect(control_instructions).to_be_hidden()
    solutions = page.locator("details.question")
    solution_text = solutions.last.locator("p").first
    expect(solution_text).to_be_hidden()
    page.emulate_media(media="print")
    assert solution_text.evaluate("element => element.checkVisibility()")
    summary_height = solutions.first.locator("summary").bounding_box()["height"]
    assert solutions.first.bounding_box()["height"] > summary_height + 20
    exercise = page.locator("p:has(+ details.question)").first
    get_font_size_js = "element => parseFloat(getComputedStyle(element).fontSize)"
    assert solutions.first.locator("p").first.evaluate(get_font_size_js) <= exercise.evaluate(
        get_font_size_js
    )
    expect(exercise).to_have_css("break-after", "avoid")
    expect(solutions.first).to_have_css("break-inside", "avoid")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_tabs_and_footnotes_work_by_keyboard_and_print(open_page, scheme):
    html = markdown.markdown(
        EXTENDED_MARKDOWN,
        extensions=["footnotes", "def_list", "pymdownx.tabbed"],
        extension_configs={"pymdownx.tabbed": {"alternate_style": True}},
    )
    page = open_page("en/rebuild/", width=360, scheme=scheme, reduced_motion="reduce")
    page.locator("h1").evaluate(
        "(h1, html) => (h1.parentNode.innerHTML = h1.outerHTML + html)", html
    )
    first_label, second_label = page.locator(".tabbed-labels label").all()
    first_content, second_content = page.locator(".tabbed-block").all()
    backlink, transparent = page.locator(".footnote-backref"), "rgba(0, 0, 0, 0)"
    expect(backlink).to_have_css("opacity", "1")

    page.locator(".footnote-ref").press("Tab")
    expect(page.locator(".tabbed-labels")).to_have_css("outline-style", "solid")
    page.keyboard.press("ArrowRight")
    expect(second_content).to_be_visible()
    expect(first_content).to_be_hidden()
    expect(second_label).to_be_in_viewport(ratio=1)
    expect(second_label).not_to_have_css("border-bottom-color", transparent)
    expect(first_label).to_have_css("border-bottom-color", transparent)
    page.keyboard.press("Tab")
    expect(backlink).to_be_focused()
    assert find_violations(page) == []

    page.emulate_media(media="print")
    top_offsets = [
        element.bounding_box()["y"]
        for element in (first_label, first_content, second_label, second_content)
    ]
    assert top_offsets == sorted(set(top_offsets))
