"""The widget that generates text token by token from a recorded tree of continuations.

A path is a list of child indices from the tree's root. tests/js/test_generation.py tests sampling.
"""

import math

import numpy as np
import pytest
from playwright.sync_api import expect

import decoding
from decoding.formatting import percent
from docs._analysis.generation import load_tree
from tests.browser.accessibility import find_violations

PAGE_URLS_BY_LANG = {"es": "temperature-and-truth/", "en": "en/temperature-and-truth/"}
INITIAL_SEED = 17
TREE_URL_GLOB = "**/data/generation-*.json"


def start_widget(page, tree_name):
    page.locator(f"[data-tree={tree_name}]").click()
    widget = page.locator(".widget-generation")
    expect(widget).to_be_visible()
    return widget


def click_button(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def assert_displays_path(widget, tree, path):
    expected = [token.replace("\n", "↵").strip() or "␣" for token in tree.decode_tokens(path)]
    actual = widget.get_by_role("toolbar").get_by_role("button").all_text_contents()
    assert [token.strip() for token in actual] == expected


def continue_path(tree, prefix, seed=INITIAL_SEED, **settings):
    """Return `prefix` and a sampled continuation. Position i uses the i-th random number."""
    rng = np.random.default_rng(seed)
    rng.random(len(prefix))
    return tree.generate_path(prefix, rng=rng, **settings)


def test_widget_and_trees_load_on_first_use(new_page, open_page):
    page, urls = new_page(), []
    page.on("request", lambda request: urls.append(request.url))
    open_page(PAGE_URLS_BY_LANG["es"], page=page).locator("#exercises").scroll_into_view_if_needed()
    page.wait_for_load_state("networkidle")
    assert [url.rpartition("/")[2] for url in urls if "generation" in url] == ["generation.js"]
    start_widget(page, "story")
    assert [url.rpartition("/")[2] for url in urls if "/data/" in url] == [
        "generation-story-es.json"
    ]


@pytest.mark.parametrize("lang", PAGE_URLS_BY_LANG)
def test_each_step_shows_token_and_probabilities_computed_by_library(open_page, lang):
    tree = load_tree("story", lang=lang)
    widget = start_widget(open_page(PAGE_URLS_BY_LANG[lang]), "story")
    widget.get_by_role("slider").first.fill("9")
    temperature = 0.5
    path = continue_path(tree, [], temperature=temperature)
    chosen_probs = []
    for step in range(3):
        widget.locator(".widget-primary").click()
        probs = decoding.softmax(tree.get_logits(path[:step]), temperature=temperature)
        chosen_probs.append(probs[path[step]])
        assert_displays_path(widget, tree, path[: step + 1])
        expect(widget.locator("tbody td:nth-child(2)")).to_have_text(
            [percent(prob, lang=lang) for prob in sorted(probs, reverse=True)]
        )
    paths = {tuple(continue_path(tree, [], seed, temperature=temperature)) for seed in range(100)}
    probability, distinct_text_count = widget.locator(".widget-metrics b").all_text_contents()
    assert probability == percent(math.prod(chosen_probs), lang=lang)
    assert distinct_text_count.removeprefix("≥ ") == str(len(paths))


def test_forced_token_persists_across_settings_and_seeds_until_cleared(open_page):
    tree = load_tree("fact", lang="en")
    widget = start_widget(open_page(PAGE_URLS_BY_LANG["en"]), "story")
    click_button(widget, "A fact")
    expect(widget).to_contain_text(tree.prompt)
    click_button(widget, "To the end")
    assert_displays_path(widget, tree, continue_path(tree, []))

    prefix = [tree.find_correct_index()]
    widget.get_by_role("row").filter(has_text="✓").get_by_role("button").click()
    assert_displays_path(widget, tree, continue_path(tree, prefix))
    click_button(widget, "Another seed")
    assert_displays_path(widget, tree, continue_path(tree, prefix, INITIAL_SEED + 1))
    widget.get_by_role("checkbox").check()
    assert_displays_path(widget, tree, tree.generate_path(prefix, greedy=True))
    expect(widget.locator(".widget-metrics b")).to_have_text(["0.0%", "1"])

    click_button(widget, "Clear")
    assert_displays_path(widget, tree, [])
    click_button(widget, "To the end")
    assert_displays_path(widget, tree, tree.generate_path(greedy=True))


def test_seed_field_ignores_invalid_values_and_end_of_recording_is_reported(open_page):
    tree = load_tree("story", lang="en")
    widget = start_widget(open_page(PAGE_URLS_BY_LANG["en"]), "story")
    # A text is truncated if the recording has no node after its path.
    seed_by_is_truncated = {
        tree.get_node(continue_path(tree, [], seed)) is None: seed for seed in range(200)
    }
    for is_truncated in True, False:
        seed = seed_by_is_truncated[is_truncated]
        for text in str(seed), "", "-1", "2.5", "1e30":
            widget.get_by_role("spinbutton").fill(text)
            assert_displays_path(widget, tree, continue_path(tree, [], seed))
        expect(widget.get_by_text("a recording, which ends here")).to_have_count(int(is_truncated))


def test_widget_works_by_keyboard(open_page):
    tree = load_tree("story", lang="en")
    page = open_page(PAGE_URLS_BY_LANG["en"], width=360)
    page.locator("[data-tree=story]").press("Enter")
    widget = page.locator(".widget-generation")
    expect(widget.get_by_role("button", name="Next token")).to_be_focused()
    path = continue_path(tree, [])
    for _ in range(len(path) + 1):  # The last press is past the end, and must keep the focus.
        page.keyboard.press("Enter")
    assert_displays_path(widget, tree, path)

    tokens = widget.get_by_role("toolbar").get_by_role("button")
    page.keyboard.press("Shift+Tab")
    expect(tokens.last).to_be_focused()
    for key in "Home", "ArrowRight", "Space":
        page.keyboard.press(key)
    expect(tokens.nth(1)).to_have_attribute("aria-pressed", "true")
    for key in ["Tab"] * 6 + ["Enter"]:  # 3 action buttons, then 3 candidate buttons
        page.keyboard.press(key)
    last_index = int(np.argmin(tree.get_logits(path[:1])))
    assert_displays_path(widget, tree, continue_path(tree, [path[0], last_index]))


@pytest.mark.parametrize(("lang", "scheme", "width"), [("es", "dark", 360), ("en", "light", 1280)])
def test_widget_is_accessible_and_its_controls_do_not_move(open_page, lang, scheme, width):
    page = open_page(PAGE_URLS_BY_LANG[lang], scheme=scheme, width=width)
    widget = start_widget(page, "fact")
    height = widget.bounding_box()["height"]
    widget.get_by_role("spinbutton").fill("1")
    widget.locator("tbody button").last.click()
    assert widget.bounding_box()["height"] == height
    assert find_violations(page) == []


def test_failed_download_is_reported_and_can_be_retried(open_page, browser_errors):
    page = open_page(PAGE_URLS_BY_LANG["en"])
    page.route(TREE_URL_GLOB, lambda route: route.abort())
    page.locator("[data-tree=story]").click()
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    page.unroute(TREE_URL_GLOB)
    widget = start_widget(page, "story")

    page.route(TREE_URL_GLOB, lambda route: route.fulfill(status=503, json={}))
    click_button(widget, "A fact")
    expect(widget).to_contain_text("could not be loaded")
    page.unroute(TREE_URL_GLOB)
    click_button(widget, "A fact")
    expect(widget).to_contain_text(load_tree("fact", lang="en").prompt)
    assert all("Failed to load" in error or "503" in error for error in browser_errors)
    browser_errors.clear()


def test_token_view_escapes_html_and_is_one_tab_stop(open_page):
    page = open_page(PAGE_URLS_BY_LANG["en"], width=360)
    start_widget(page, "story")
    texts = ["<img src=x>", "\n", " ", ""] + [" word"] * 500
    page.evaluate(
        """async (texts) => {
          const { createTokenView } = await import("../../assets/widgets/token-view.js");
          const view = createTokenView("Fixture", () => {});
          document.querySelector(".widget-generation").append(view.node);
          view.render(texts.map((text, index) => ({ text, probability: index ? 0.25 : null })), 2);
        }""",
        texts,
    )
    view = page.get_by_role("toolbar", name="Fixture")
    tokens = view.get_by_role("button")
    assert tokens.all_text_contents()[:4] == ["<img src=x>", "↵", "␣", "∅"]
    expect(tokens.first).to_have_accessible_name("<img src=x>, unknown probability")
    expect(tokens.last).to_have_accessible_name("word, 25.0%")
    expect(view.locator("[tabindex='0']")).to_have_text(["␣"])
    tokens.first.press("ArrowDown")
    expect(tokens.nth(2)).to_be_focused()  # The line break puts it below the first.
    page.keyboard.press("End")
    expect(tokens.last).to_be_focused()
    expect(view.locator("[tabindex='0']")).to_have_count(1)
