"""The interactive widgets embedded in articles, and the links in the prose that set their state."""

import gzip
import re
import string
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import decoding
from decoding.formatting import percent
from tests.browser.page_load import ARTICLE_PATHS
from tests.browser.widgets import (
    LANGUAGE_PREFIXES,
    compute_query_probs,
    format_probs,
    format_sample_counts,
    get_column,
    get_metric_texts,
    get_widget_data,
    is_unobscured,
)

# Pages embed the compact sampler widget as data-lab="capsule".
SAMPLER_HOST_SELECTOR = "[data-lab=capsule]"
SAMPLER_SELECTOR = f"{SAMPLER_HOST_SELECTOR} .widget-root"
PHONE_OPTIONS = {"width": 360, "height": 640, "has_touch": True, "is_mobile": True}
# overlay.js fixes the widget to the viewport's bottom when a distant link sets its state.
IMPORT_OVERLAY_JS = (
    """import(document.querySelector('[src$="main.js"]').src.replace("main.js", "overlay.js"))"""
)
OPEN_OVERLAY_AND_SCROLL_JS = f"""async (link) => {{
  const {{ revealWidget }} = await {IMPORT_OVERLAY_JS};
  link.scrollIntoView({{ block: "center" }});
  revealWidget(document.querySelector("{SAMPLER_SELECTOR}"), link);
  document.querySelector("{SAMPLER_HOST_SELECTOR}").scrollIntoView({{ block: "center" }});
  return Boolean(document.querySelector(".widget-overlay"));
}}"""
GET_LAST_HEADING_OFFSET_JS = "[...document.querySelectorAll('article h2')].at(-1).offsetTop"
MAX_WIDGET_BYTES = 10_000  # an article's widget, gzipped; the lab page has no such limit
RESET_LABEL_PATTERN = re.compile("Reiniciar|Reset")
CANBERRA_AND_SYDNEY_IDS = [40136, 16570]  # token ids in the recorded model's vocabulary


def get_loaded_assets(page):
    """Return the paths, relative to assets/, of the files that `page` has loaded."""
    urls = page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)")
    return [url.partition("/assets/")[2] for url in urls if "/assets/" in url]


def clamp_probs(probs):
    """Clamp `probs`, since a widget with no truncation never displays exactly 0% or 100%."""
    return np.clip(probs, 1e-9, 1 - 1e-9)


def create_page_with_links(new_page, path, *hrefs):
    """Return a new Page whose route injects a link to each of `hrefs` after the <h1> of `path`."""
    page = new_page()
    links = "".join(f'<p><a class="injected" href="{href}">link</a></p>' for href in hrefs)
    page.route(
        f"**/{path}",
        lambda route: route.fulfill(
            body=route.fetch().text().replace("</h1>", f"</h1>{links}"), content_type="text/html"
        ),
    )
    return page


@pytest.mark.parametrize(
    ("path", "widget_name"), [(ARTICLE_PATHS[0], "sampler"), (ARTICLE_PATHS[1], "exponent-sweep")]
)
def test_article_loads_only_its_widget_within_size_budget(open_page, site, path, widget_name):
    files = get_loaded_assets(open_page(path))
    assert f"widgets/{widget_name}.js" in files
    assert not [
        name for name in files if name.startswith(("widgets/lab-page", "widgets/overlay", "data/"))
    ]
    # The generation widget loads on first use, so only its loader may load with the page.
    assert not [name for name in files if name.startswith("widgets/generation/")]
    widget_files = [
        site / "assets" / name for name in files if name.startswith(("widgets/", "shared/"))
    ]
    assert sum(len(gzip.compress(file.read_bytes())) for file in widget_files) <= MAX_WIDGET_BYTES


@pytest.mark.parametrize("lang", LANGUAGE_PREFIXES)
def test_sampler_widget_follows_controls_and_links_to_same_lab_state(open_page, lang):
    page = open_page(LANGUAGE_PREFIXES[lang] + ARTICLE_PATHS[0])
    sampler, logits = page.locator(SAMPLER_SELECTOR), get_widget_data(page)
    labels = ["A", "B ✓", *string.ascii_uppercase[2 : len(logits)]]
    assert get_column(sampler, 0) == labels
    expect(page.locator(f"{SAMPLER_HOST_SELECTOR} figcaption")).to_be_visible()
    initial_text = sampler.text_content()

    temperature, top_k, _ = sampler.get_by_role("slider").all()
    sampler.get_by_role("combobox").select_option(index=logits.index(max(logits)))
    sampler.get_by_role("checkbox").check()
    assert get_column(sampler, 1) == format_probs(decoding.distribution(logits, top_k=1), lang)
    assert get_metric_texts(sampler) == format_probs([1, 1], lang)
    expect(temperature).to_be_disabled()
    sampler.get_by_role("button", name=RESET_LABEL_PATTERN).click()
    assert sampler.text_content() == initial_text
    expect(sampler.get_by_role("checkbox")).not_to_be_checked()

    temperature.fill("9")
    top_k.press("ArrowLeft")
    sampler.get_by_role("button").first.click()
    probs = decoding.distribution(logits, temperature=0.5, top_k=len(logits) - 1)
    assert get_column(sampler, 1) == format_probs(probs, lang)
    assert get_column(sampler, 2) == format_sample_counts(probs, lang, seed=8)
    assert get_metric_texts(sampler) == format_probs([probs[1], probs @ probs], lang)

    sampler.get_by_role("link").click()
    expect(page.locator(".widget-samples-panel tbody th")).to_have_text(labels)
    assert page.url.endswith(
        f"/project/{LANGUAGE_PREFIXES[lang]}lab/?t=0.5&k={len(logits) - 1}&seed=8&true=1"
    )
    assert get_column(page.locator(".widget-samples-panel"), 3) == format_sample_counts(
        probs, lang, seed=8
    )


@pytest.mark.parametrize(("lang", "device"), [("es", PHONE_OPTIONS), ("en", {})])
def test_prose_link_sets_sampler_widget_and_both_stay_visible(open_page, lang, device):
    page = open_page(LANGUAGE_PREFIXES[lang] + ARTICLE_PATHS[0], **device)
    page.evaluate("document.querySelectorAll('details').forEach((node) => node.open = true)")
    url, heading_offset = page.url, page.evaluate(GET_LAST_HEADING_OFFSET_JS)
    logits = get_widget_data(page)
    sampler, links = page.locator(SAMPLER_SELECTOR), page.locator("a.widget-prose-link").all()
    queries = [urlsplit(link.get_attribute("href")).query for link in links]
    assert len(set(queries)) > 1
    for link, query in zip(links, queries, strict=True):
        link.press("Enter")
        page.evaluate(IMPORT_OVERLAY_JS)  # Wait for the link's handler to import the module.
        assert get_column(sampler, 1) == format_probs(compute_query_probs(query, logits), lang), (
            query
        )
        assert is_unobscured(sampler), query
        assert is_unobscured(link), query
    assert (page.url, page.evaluate(GET_LAST_HEADING_OFFSET_JS)) == (url, heading_offset)

    # The overlay stays open until it is dismissed or the widget's host element is in view.
    overlay = page.locator(".widget-overlay")
    for close_overlay in [
        lambda: page.keyboard.press("Escape"),
        overlay.locator(".widget-close").click,
        lambda: page.locator(SAMPLER_HOST_SELECTOR).evaluate(
            "(node) => node.scrollIntoView({block: 'center'})"
        ),
    ]:
        links[-1].click()
        page.evaluate(IMPORT_OVERLAY_JS)  # Wait for the click's handler, as above.
        expect(overlay).to_be_visible()
        close_overlay()
        expect(overlay).to_have_count(0)

    # It also closes if the host scrolls into view before the next frame.
    assert links[-1].evaluate(OPEN_OVERLAY_AND_SCROLL_JS)
    expect(overlay).to_have_count(0)


def test_prose_link_is_not_intercepted_if_unsupported_or_modifier_is_held(new_page, open_page):
    queries = ["", "?minp=0.1", "?t=2&engine=vllm", "?prompt=australia-en", "?logits=1&t=2", "?t=2"]
    page = create_page_with_links(
        new_page, ARTICLE_PATHS[0], *(f"../lab/{query}" for query in queries)
    )
    open_page(ARTICLE_PATHS[0], page=page)
    expect(page.locator(".injected.widget-prose-link")).to_have_attribute("href", "../lab/?t=2")
    with page.context.expect_page() as new_tab:
        page.locator(".injected.widget-prose-link").click(modifiers=["ControlOrMeta"])
    new_tab.value.wait_for_url("**/lab/?t=2")
    probs = decoding.softmax(get_widget_data(page))
    assert get_column(page.locator(SAMPLER_SELECTOR), 1) == format_probs(probs, "es")


@pytest.mark.parametrize("lang", LANGUAGE_PREFIXES)
def test_exponent_sweep_widget_matches_library_at_each_exponent(new_page, open_page, lang):
    page = create_page_with_links(new_page, ARTICLE_PATHS[1], "?m=291#example")
    open_page(LANGUAGE_PREFIXES[lang] + ARTICLE_PATHS[1], page=page)
    probs = np.sort(get_widget_data(page))[::-1]
    widget = page.locator(".widget-root")
    slider = widget.get_by_role("slider")

    def assert_displays_exponent(m):
        """Check the display for probs ** m, where m = 1 / T. Return the plotted points."""
        tempered_probs = (
            decoding.temper(probs, temperature=1 / m) if m else np.full(len(probs), 1 / len(probs))
        )
        row_probs = clamp_probs([*tempered_probs[:3], tempered_probs[3:].sum()])
        assert get_metric_texts(widget) == format_probs(row_probs, lang)
        points = re.findall(r"M(\S+) (\S+?)h", widget.locator(".widget-point").get_attribute("d"))
        assert [1 - float(y) for _, y in points] == pytest.approx(tempered_probs[:3], abs=1e-4)
        return [f"{x} {y}" for x, y in points]

    exponents = slider.evaluate("""(input) => Array.from({ length: +input.max + 1 }, (_, index) => {
      input.value = index;
      input.dispatchEvent(new Event("input"));
      return parseFloat(input.ariaValueText.slice(4).replace(",", "."));
    })""")
    curves = [path.get_attribute("d") for path in widget.locator("svg").first.locator("path").all()]
    assert len(curves) == len(probs)
    for m in [0, 0.5, 3, 5, 10, 14, 50, 300, 1000]:
        slider.fill(str(exponents.index(m)))
        assert all(
            point in curve
            for point, curve in zip(assert_displays_exponent(m), curves, strict=False)
        )
    widget.get_by_role("checkbox").check()
    assert get_metric_texts(widget)[:2] == [percent(0.5, lang=lang)] * 2
    widget.get_by_role("button", name=RESET_LABEL_PATTERN).click()
    assert_displays_exponent(1)
    expect(widget.get_by_role("checkbox")).not_to_be_checked()

    page.locator(".injected").click()
    assert_displays_exponent(291)
    open_page(f"{LANGUAGE_PREFIXES[lang]}{ARTICLE_PATHS[1]}?m=14", page=page)
    assert_displays_exponent(14)


def test_slider_responds_to_tap_and_horizontal_swipe_but_not_vertical_swipe(open_page):
    page = open_page(ARTICLE_PATHS[0], **PHONE_OPTIONS)
    slider, cdp_session = page.get_by_role("slider").first, page.context.new_cdp_session(page)

    def swipe_slider(start_fraction, pixels_right, pixels_up):
        """Swipe from `start_fraction` of the slider's width. Return scrollY before the swipe."""
        slider.evaluate("(node) => node.scrollIntoView({ block: 'center' })")
        box, scroll_top = slider.bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + start_fraction * box["width"], box["y"] + box["height"] / 2
        for step, event_type in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
            point = {"x": x + pixels_right * step / 5, "y": y - pixels_up * step / 5}
            points = [] if event_type == "touchEnd" else [point]
            cdp_session.send(
                "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": points}
            )
        return scroll_top

    swipe_slider(0.99, 0, 0)
    expect(slider).to_have_attribute("aria-valuetext", "3")
    swipe_slider(0.95, -130, 0)
    expect(slider).to_have_attribute("aria-valuetext", "0,05")
    scroll_top = swipe_slider(0.8, 10, 150)
    page.wait_for_function("(top) => scrollY > top + 50", arg=scroll_top)
    assert (slider.get_attribute("aria-valuetext"), slider.input_value()) == ("0,05", "0")


@pytest.mark.parametrize("lang", LANGUAGE_PREFIXES)
def test_home_widget_matches_library_without_loading_logits(open_page, lang):
    page = open_page(LANGUAGE_PREFIXES[lang], **PHONE_OPTIONS)
    slider, tables = page.get_by_role("slider"), page.locator(".widget-root table").all()
    for key, temperature in [("ArrowLeft", 0.95), ("Home", 0.1), ("End", 1.5)]:
        slider.press(key)
        for table, prompt in zip(tables, ["australia-en", "australia-es"], strict=True):
            probs = compute_query_probs(f"prompt={prompt}&t={temperature}")
            other_prob = np.delete(probs, CANBERRA_AND_SYDNEY_IDS).sum()
            row_probs = clamp_probs([*probs[CANBERRA_AND_SYDNEY_IDS], other_prob])
            assert get_column(table, 0)[:2] == ["Canberra ✓", "Sydney ✗"]
            assert get_column(table, 1) == format_probs(row_probs, lang)
    assert "/data/" not in page.evaluate("JSON.stringify(performance.getEntries())")


@pytest.mark.parametrize("lang", LANGUAGE_PREFIXES)
def test_widget_fills_exactly_its_reserved_height(open_page, lang):
    page = None
    for path in ["", *ARTICLE_PATHS]:
        page = open_page(LANGUAGE_PREFIXES[lang] + path, page=page)
        for width in (320, 360, 512, 513, 768, 1280, 2560):
            page.set_viewport_size({"width": width, "height": 800})
            with_widget, without_widget = page.evaluate("""() => {
              const widget = document.querySelector(".widget-root"), host = widget.parentNode;
              const getHostSize = () => [host.offsetHeight, host.scrollWidth];
              const sizeWithWidget = getHostSize();
              widget.remove();
              const sizeWithoutWidget = getHostSize();
              host.append(widget);
              return [sizeWithWidget, sizeWithoutWidget];
            }""")
            assert with_widget == without_widget, (path, width)


def test_figure_replaces_widget_in_print_and_without_scripts(new_page, open_page):
    page_without_scripts, page = new_page(java_script_enabled=False), new_page()
    for path in [*ARTICLE_PATHS, "lab/"]:
        open_page(path, page=page_without_scripts, java_script_enabled=False)
        expect(page_without_scripts.locator("[data-lab] .chart")).to_be_visible()
        page.emulate_media(media="screen")
        chart = open_page(path, page=page).locator("[data-lab] .chart")
        expect(chart).to_be_hidden()
        page.emulate_media(media="print")
        expect(chart).to_be_visible()
        expect(page.locator(".widget-root")).to_be_hidden()
