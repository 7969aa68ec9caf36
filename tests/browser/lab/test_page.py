"""The URL state, presets, panels and history of the lab (the interactive sampling page).

Query keys: `t` temperature, `k` top-k, `p` top-p, `minp` min-p, `n` sample count, `true` index of
the correct token, `name` a token's name, `prompt` the id of a real model's recorded logits.
"""

import json
import re
from itertools import batched
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import decoding
from decoding import engines
from decoding.formatting import number, percent
from tests.browser.lab.actions import (
    LOGITS,
    LOGITS_LABEL_PATTERN,
    click_button,
    compute_expected_probs,
    copy_to_clipboard,
    fill_and_blur,
    get_error_texts,
    get_final_probs,
    get_query,
    get_row_labels,
    get_textbox,
    locate_error_message,
    navigate_history,
    navigate_to_query,
    parametrize_languages,
    parametrize_spanish,
    replace_by_pasting,
)
from tests.browser.widgets import (
    DATA_DIRECTORY,
    KEYWORDS_BY_QUERY_KEY,
    format_probs,
    format_sample_counts,
    get_column,
    get_metric_texts,
    is_unobscured,
    sample_token_counts,
    wait_for_render,
)

PROMPTS = json.loads((DATA_DIRECTORY / "prompts.json").read_text(encoding="utf-8"))["prompts"]

# Query strings that earlier releases accepted, and the logits that each must still load.
LOGITS_BY_LEGACY_QUERY = {
    "logits=1,234": [1, 234],
    "logits=1.234,5": [1.234, 5],
    "logits=0,5": [0, 5],
    "logits=1.125": [1.125],
    "logits=1e21,-Infinity,1e-7,-inf": [1e21, -np.inf, 1e-7, -np.inf],
    "logits=2,%201,5,": [2, 1, 5],
    "logits=2;1;0,5": [2, 1, 0.5],
    "logits=2+1+0.5&true=&k=&engine=vLLM&utm_source=mail": [2, 1, 0.5],
}


@parametrize_languages
def test_legacy_urls_open_the_same_state(open_lab, lang):
    page = open_lab()
    for query, logits in LOGITS_BY_LEGACY_QUERY.items():
        navigate_to_query(page, query)
        # A finite logit is displayed as a small probability, not as removed, even on underflow.
        probs = np.maximum(decoding.softmax(logits), 1e-300 * np.isfinite(logits))
        assert (get_final_probs(page), get_error_texts(page)) == (format_probs(probs, lang), []), (
            query
        )
        assert get_query(page) == query


def test_every_lab_link_in_the_site_displays_expected_probs(site, open_lab, lang):
    html = "".join(page.read_text(encoding="utf-8") for page in site.rglob("index.html"))
    links = set(re.findall(r'href="[./]*lab/\?([^"#]+)', html.replace("&amp;", "&")))
    assert links
    page = open_lab()
    for query in sorted(links):
        navigate_to_query(page, query)
        probs = compute_expected_probs(query)
        if len(probs) > 10:
            assert get_final_probs(page)[0] == percent(probs.max(), lang=lang), query
        else:
            assert get_final_probs(page) == format_probs(probs, lang), query
        assert not get_error_texts(page), query


def test_preset_button_preserves_unrelated_query_keys(open_lab, lang):
    base_query = "logits=1,3,2&minp=0.1&engine=vllm&seed=3&true=1&name=x&name=y&name=z"
    page = open_lab(f"?{base_query}&n=50")
    expected = dict(parse_qsl(f"{base_query}&n=50"))
    for preset_label, changes in [
        ("Cool", {"t": "0.5"}),
        ("k = 2, p = 0.7", {"k": "2", "p": "0.7"}),
        ("Heat", {"t": "2"}),
        ("Wrong leader ↓", {}),
        ("A hundred draws ↓", {"n": None}),
        ("Greedy", {"greedy": "1"}),
        ("k = 2", {"greedy": None}),
        ("No settings", dict.fromkeys(["t", "k", "p", "minp"])),
    ]:
        click_button(page, preset_label)
        expected = {key: value for key, value in (expected | changes).items() if value}
        assert dict(parse_qsl(get_query(page))) == expected, preset_label
        assert get_final_probs(page) == format_probs(compute_expected_probs(get_query(page)), lang)
    click_button(page, "The article’s")
    assert get_query(page) == "engine=vllm&seed=3"
    for preset_label in ["Wrong leader ↓", "The article’s"]:
        click_button(page, preset_label)
        assert get_row_labels(page) == ["A", "B ✓", "C", "D"]


def test_preset_button_preserves_correct_token_of_prompt(open_lab):
    page = open_lab("?prompt=australia-en")
    click_button(page, "Wrong leader ↓")
    assert get_query(page) == "prompt=australia-en"
    page.get_by_role("combobox").select_option("None")
    page.locator("[aria-pressed=true][lang]").click()
    assert get_query(page) == "prompt=australia-en&true=none"


@parametrize_spanish
def test_step_cards_follow_engine_order(open_lab, lang, select_translation):
    page = open_lab("?t=0.5&k=3&p=0.8&minp=0.05")
    titles = {"temperature": select_translation("Temperatura", "Temperature"), "top_k": "Top-k"}
    titles |= {"top_p": "Top-p", "min_p": "Min-p"}
    radios = page.locator("[name=engine]").all()
    for engine, radio in zip(engines.ENGINES, radios, strict=True):
        radio.check()
        steps = engines.stages(
            LOGITS, engine=engine, temperature=0.5, top_k=3, top_p=0.8, min_p=0.05
        )
        tables = page.locator(".widget-cards table").all()
        assert [(table.get_attribute("aria-label"), get_column(table, 1)) for table in tables] == [
            (titles[step], format_probs(probs, lang)) for step, probs in steps.items()
        ]


@parametrize_languages
def test_step_notes_show_thresholds_and_engine_options(open_lab, lang, select_translation):
    page = open_lab("?k=2&p=0.9&minp=0.5")
    notes = page.locator(".widget-cards > .widget-card > .widget-note")
    _, top_k, top_p, min_p = notes.all_text_contents()
    assert percent(decoding.softmax(LOGITS)[:2].sum(), lang=lang) in top_k
    assert select_translation("La franja", "The strip") in top_p
    assert percent(1, lang=lang) in top_p
    assert percent(decoding.distribution(LOGITS, top_k=2)[0] / 2, lang=lang) in min_p
    assert not re.search(r"≤|\bz\b", page.locator("#steps").inner_text())
    expect(page.locator(".widget-samples-panel > .widget-note")).to_contain_text(
        select_translation("«Mín.–máx.»", "“Min–max”")
    )

    tie_phrase, no_renormalising_phrase = (
        select_translation("empatados", "tied"),
        select_translation("de antes", "from before"),
    )
    for query, phrases in {
        "logits=1,1,0&k=1&engine=transformers": [tie_phrase],
        "logits=1,0,0&k=1&engine=transformers": [],
        "logits=1,1,0&p=0.1&engine=mlx-lm": [tie_phrase],
        "logits=1,1,0&p=0.6&engine=mlx-lm": [],
        "k=2&p=0.7&engine=sglang": [no_renormalising_phrase],
    }.items():
        navigate_to_query(page, query)
        text = "".join(notes.all_text_contents())
        displayed_phrases = [
            phrase for phrase in (tie_phrase, no_renormalising_phrase) if phrase in text
        ]
        assert displayed_phrases == phrases, query


def get_engine_groups(page):
    """Return (probability texts, description lines by engine) for each engine comparison card."""
    wait_for_render(page)
    groups = []
    for card in page.locator("#engines .widget-card:visible").all():
        texts = card.locator(".widget-engine-descriptions p > *").all_text_contents()
        texts = [text.replace("\N{WORD JOINER}", "") for text in texts]
        lines_by_engine = {
            engine: description.splitlines()
            for engine_list, description in batched(texts, 2, strict=True)
            for engine in engine_list.lower().removeprefix("the ").split(", ")
        }
        groups.append((get_column(card, 1), lines_by_engine))
    return groups


def test_comparison_groups_engines_by_result(open_lab, lang):
    page = open_lab()
    for query, expected_notes in {
        "t=0.5&k=2&p=0.7": {},
        "t=0.5&k=3&p=0.8": {},
        "k=2&p=0.7": {"mlx-lm": "before the other cuts", "sglang": "before the other cuts"},
        "logits=1,1,0&k=1": {"transformers": "tied"},
        "logits=0.01,0&t=0.005": {"vllm": "raises it"},
    }.items():
        navigate_to_query(page, query)
        groups = get_engine_groups(page)
        query_steps = {KEYWORDS_BY_QUERY_KEY.get(key) for key, _ in parse_qsl(query)}
        assert len({tuple(probs) for probs, _ in groups}) == len(groups) > 1, query
        assert sorted(name for _, lines_by_engine in groups for name in lines_by_engine) == sorted(
            engines.ENGINES
        )
        for probs, lines_by_engine in groups:
            for engine, (order, *notes) in lines_by_engine.items():
                assert probs == format_probs(
                    compute_expected_probs(f"{query}&engine={engine}"), lang
                )
                active_steps = [
                    step for step in engines.ENGINES[engine].order if step in query_steps
                ]
                assert order == " → ".join(active_steps).replace("_", "-"), (query, engine)
                assert expected_notes.get(engine, "") in "".join(notes), (query, engine)
        expect(page.locator("#engines button")).to_be_hidden()


def test_comparison_lists_all_steps_when_engines_agree(open_lab):
    page = open_lab()
    [(_, lines_by_engine)] = get_engine_groups(page)
    assert {engine: lines[0] for engine, lines in lines_by_engine.items()} == {
        engine: " → ".join(config.order).replace("_", "-")
        for engine, config in engines.ENGINES.items()
    }
    card = page.locator("#engines .widget-card:visible")
    assert card.bounding_box()["width"] == page.locator("#engines").bounding_box()["width"]


def test_comparison_button_names_and_applies_divergent_settings(open_lab):
    page = open_lab("?greedy=1&minp=0.9")
    expect(page.locator("#engines button")).to_contain_text("min-p off, sampling")
    for query in ["greedy=1", "logits=500,0", "logits=1,1,1", "prompt=australia-en"]:
        navigate_to_query(page, query)
        assert len(get_engine_groups(page)) == 1
        page.locator("#engines button").click()
        distinct_distributions = {
            tuple(compute_expected_probs(f"{get_query(page)}&engine={engine}").round(9))
            for engine in engines.ENGINES
        }
        assert len(get_engine_groups(page)) == len(distinct_distributions) > 1, query
    navigate_to_query(page, "logits=1")
    expect(page.locator("#engines button")).to_be_hidden()


@parametrize_spanish
def test_samples_panel_shows_expected_count_and_range(open_lab, lang, select_translation):
    page = open_lab("?seed=123456789012")
    fill_and_blur(
        get_textbox(page, select_translation("Sorteos", "Draws")),
        select_translation("10 000", "10,000"),
    )
    probs, samples_panel = decoding.softmax(LOGITS), page.locator(".widget-samples-panel")
    assert get_column(samples_panel, 2) == [
        number(prob * 10_000, lang=lang, digits=1) for prob in probs
    ]
    assert get_column(samples_panel, 3) == format_sample_counts(
        probs, lang, seed=123456789012, sample_count=10_000
    )
    counts_by_token = np.array(
        [sample_token_counts(probs, seed, 10_000) for seed in range(50)]
    ).T.tolist()
    assert get_column(samples_panel, 4) == [
        f"{number(min(counts), lang=lang)}–{number(max(counts), lang=lang)}"
        for counts in counts_by_token
    ]


def test_accuracy_panel_describes_effect_of_lower_temperature(open_lab, lang):
    page = open_lab()
    accuracy_panel = page.locator(".widget-accuracy-panel")
    expect(accuracy_panel).to_contain_text("Mark one as true")
    accuracy_panel.get_by_role("combobox").select_option("B")
    for key, temperature in [("End", 3), ("Home", 0.05)]:
        accuracy_panel.get_by_role("slider").press(key)
        probs = decoding.softmax(LOGITS, temperature=temperature)
        assert get_metric_texts(accuracy_panel) == format_probs([probs[1], probs @ probs], lang)
    for query, expected_message in {
        "true=1": "leader is wrong",
        "true=0": "cooling helps",
        "k=1&true=0": "changes nothing",
        "greedy=1&true=0": "changes nothing",
        "logits=1,1&true=0": "changes nothing",
        "logits=1,1,0&true=0": "does not break the tie",
        "p=0.5&true=0": "always right already",
        "p=0.5&true=1": "already certain",
        "k=2&true=3": "no temperature here",
    }.items():
        navigate_to_query(page, query)
        expect(accuracy_panel.locator(".widget-accuracy-note")).to_contain_text(expected_message)


def test_correct_token_can_be_any_candidate_or_none(open_lab):
    page = open_lab("?logits=" + ",".join(map(str, range(30))))
    select = page.get_by_role("combobox")
    select.select_option("A")
    assert get_row_labels(page)[-2:] == ["A ✓", "21 more"]
    navigate_to_query(page, "prompt=australia-es")
    select.select_option("None")
    assert get_query(page) == "prompt=australia-es&true=none"
    page.reload()
    expect(select).to_have_value("None")


@parametrize_spanish
def test_all_controls_work_by_keyboard(open_lab, lang):
    page = open_lab(width=360)

    def focus_and_press_keys(target, *keys):
        """Press Tab until `target` has the focus, then press `keys`."""
        target = target.element_handle()
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("(node) => node === document.activeElement"):
                break
        else:
            pytest.fail(f"Tab never moved the focus to {target}")
        for key in keys:
            page.keyboard.press(key)

    focus_and_press_keys(page.locator(".widget-root summary").first, "Enter")
    focus_and_press_keys(page.get_by_role("button", name="k = 2", exact=True), "Enter")
    focus_and_press_keys(page.locator("[name=engine]").first, "ArrowRight", "ArrowRight")
    focus_and_press_keys(get_textbox(page, "Nombre de B"), *"sol", "Tab", *"1,5", "Enter")
    focus_and_press_keys(page.get_by_role("button", name="Quitar C"), "Enter", "Space")
    focus_and_press_keys(get_textbox(page, "Top-p"), *"0.95")
    focus_and_press_keys(
        page.get_by_role("slider", name="Temperatura").first, "ArrowLeft", "ArrowLeft"
    )
    focus_and_press_keys(page.get_by_role("button", name="Otra semilla"), "Enter")
    focus_and_press_keys(page.get_by_role("combobox"), "ArrowDown", "ArrowDown")
    query = "logits=2,1.5,0.1,0&t=0.9&k=2&p=0.95&engine=llama.cpp&seed=8&true=1"
    assert get_query(page) == query + "&name=&name=sol&name=&name="
    assert get_final_probs(page) == format_probs(compute_expected_probs(query), lang)

    # Neither the sticky header nor the sticky summary may overlap the focused element.
    for _ in range(32):
        page.keyboard.press("Shift+Tab")
        assert is_unobscured(page.locator(":focus"))


def test_skip_button_reaches_first_slider(open_lab):
    page = open_lab()
    # The theme's link skips the header, and the lab's button then skips to the sliders.
    for key in ["Tab", "Enter", "Tab"]:
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_text("Skip to the sliders")
    assert is_unobscured(page.locator(":focus"))
    page.keyboard.press("Enter")
    page.keyboard.press("End")
    assert get_query(page) == "t=3"
    # The slider's focus ring is drawn inside its box, so that it overlaps no text.
    assert page.locator(":focus").evaluate("""(slider) => {
      const { outlineOffset, outlineWidth } = getComputedStyle(slider);
      const width = parseFloat(outlineWidth);
      return width > 0 && parseFloat(outlineOffset) + width <= 0;
    }""")


@parametrize_spanish
def test_state_persists_across_language_switch_and_reload(open_lab):
    page = open_lab("?logits=1e21,-inf,1e21&seed=3&n=40&true=2&utm_source=mail")
    fill_and_blur(get_textbox(page, "Top-k"), "1")
    page.click("a[hreflang]")
    page.wait_for_url("**/en/lab/**")
    assert get_query(page) == "logits=1e21,-Infinity,1e21&k=1&seed=3&n=40&true=2"
    page.get_by_role("slider").first.press("End")
    page.reload()
    expect(get_textbox(page, "Temperature")).to_have_value("3")
    assert get_row_labels(page) == ["A", "B", "C ✓"]
    assert get_column(page.locator(".widget-samples-panel"), 3) == ["40", "0", "0"]


def test_history_navigation_restores_states(open_lab, lang):
    page = open_lab()
    fill_and_blur(get_textbox(page, LOGITS_LABEL_PATTERN), "5 4 3 2 1")
    click_button(page, "Cool")
    page.locator("h2#scores").evaluate("(heading) => (location.hash = heading.id)")
    slider = page.get_by_role("slider").first
    slider.press("End")
    slider.press("ArrowLeft")
    five_logits = "logits=5,4,3,2,1"
    history_queries = [
        "",
        five_logits,
        f"{five_logits}&t=0.5",
        f"{five_logits}&t=0.5",
        f"{five_logits}&t=2.95",
    ]
    for delta, expected_queries in [(-1, history_queries[-2::-1]), (1, history_queries[1:])]:
        for query in expected_queries:
            navigate_history(page, delta)
            assert (get_query(page), get_final_probs(page)) == (
                query,
                format_probs(compute_expected_probs(query), lang),
            )


def test_drag_renders_before_mouse_up_and_adds_one_history_entry(open_lab, lang):
    page = open_lab()
    history_length = page.evaluate("history.length")
    bounding_box = page.get_by_role("slider").first.bounding_box()
    page.mouse.move(bounding_box["x"] + 20, bounding_box["y"] + 10)
    page.mouse.down()
    page.mouse.move(bounding_box["x"] + bounding_box["width"], bounding_box["y"] + 10, steps=5)
    assert get_final_probs(page) == format_probs(compute_expected_probs("t=3"), lang)
    page.mouse.up()
    assert (get_query(page), page.evaluate("history.length")) == ("t=3", history_length + 1)


def test_unsubmitted_text_does_not_change_state(open_lab, lang):
    page = open_lab("?true=1")
    textarea = get_textbox(page, LOGITS_LABEL_PATTERN)
    textarea.fill("")
    textarea.press_sequentially("3 2 1 0")
    expect(page.locator(".widget-cards")).to_contain_text("Press “OK”")
    assert (get_query(page), get_row_labels(page)) == ("true=1", ["A", "B ✓", "C", "D"])
    click_button(page, "OK")
    assert (get_query(page), get_row_labels(page)) == (
        "logits=3,2,1,0&true=1",
        ["A", "B ✓", "C", "D"],
    )

    textarea.fill("")
    textarea.press_sequentially("2, 1, 0,5")
    expect(page.locator(".widget-cards")).to_contain_text("ambiguous")
    assert copy_to_clipboard(page, "link").endswith("?logits=3,2,1,0&true=1")
    expect(page.locator(".widget-copy-panel")).to_contain_text("last valid case")
    textarea.press("Escape")
    assert (textarea.input_value(), get_error_texts(page)) == ("3, 2, 1, 0", [])

    # Blurring the textarea adds rows and moves the button. The click must still register.
    textarea.fill("3 2 7 6 5 4")
    click_button(page, "Add a candidate")
    assert get_query(page) == "logits=3,2,7,6,5,4,0&true=1"


@parametrize_spanish
def test_pasted_names_reach_url_and_last_row_cannot_be_removed(open_lab, lang):
    page = open_lab()
    replace_by_pasting(
        get_textbox(page, LOGITS_LABEL_PATTERN), "Madrid\t2,5\r\nSan Juan\t1\r\nLima\t0\r\n"
    )
    assert get_query(page) == "logits=2.5,1,0&name=Madrid&name=San+Juan&name=Lima"
    assert get_final_probs(page) == format_probs(compute_expected_probs(get_query(page)), lang)
    navigate_to_query(page, "true=2&name=x&name=&name=z&name=")
    for name, remaining_labels in [("x", ["A", "z ✓", "C"]), ("z", ["A", "B"]), ("B", ["A"])]:
        click_button(page, f"Quitar {name}")
        assert get_row_labels(page) == remaining_labels
    expect(page.get_by_role("button", name="Quitar")).to_have_count(0)


def test_long_query_goes_in_url_fragment(open_lab, lang):
    logits = np.random.default_rng(0).normal(size=1000)
    page = open_lab()
    replace_by_pasting(get_textbox(page, LOGITS_LABEL_PATTERN), str(logits.tolist()))
    link, displayed_probs = copy_to_clipboard(page, "link"), get_final_probs(page)
    assert displayed_probs[0] == percent(decoding.softmax(logits).max(), lang=lang)
    assert (link, urlsplit(link).query) == (page.url, "")
    expect(page.locator(".widget-copy-panel")).to_contain_text("very long")
    page.locator("a[href='#scores']").first.dispatch_event("click")
    page.click("a[hreflang]")
    expect(page.locator(".widget-samples-panel tbody tr").last).to_contain_text("992 más")
    assert get_final_probs(page)[0] == percent(decoding.softmax(logits).max(), lang="es")


def test_text_is_displayed_when_copying_it_fails(open_lab):
    page = open_lab("?k=2")
    page.evaluate("() => { navigator.clipboard.writeText = () => Promise.reject(); }")
    displayed_text = page.locator(".widget-copy-panel pre:visible")
    click_button(page, "Copy the link")
    expect(displayed_text).to_have_text(page.url)
    click_button(page, "Copy as Python")
    expect(displayed_text).to_contain_text("top_k=2")
    click_button(page, "Cool")
    expect(displayed_text).to_have_count(0)


@parametrize_languages
def test_invalid_field_shows_error_and_keeps_state(open_lab, lang, select_translation):
    page = open_lab("?t=0.5")
    for text in ["0,5", " .5 ", "5e-1", "50 %"]:
        fill_and_blur(get_textbox(page, "Top-p"), text)
        assert get_textbox(page, "Top-p").input_value() == select_translation("0,5", "0.5"), text
    fill_and_blur(get_textbox(page, "Top-p"), "")
    invalid_inputs = {
        LOGITS_LABEL_PATTERN: {"[2, 1, 0,5, 0,1]": select_translation("esa coma", "ambiguous")},
        select_translation("Nombre de A", "Name of A"): {"a" * 61: "60"},
        select_translation("Puntuación de A", "Score of A"): {
            "1 2": select_translation("leerlo", "cannot be read")
        },
        select_translation("Temperatura", "Temperature"): {
            "0": select_translation("voraz", "greedy")
        },
        "Top-k": dict.fromkeys(["0", "1.5"], select_translation("entero", "whole")),
        "Top-p": {
            "0": select_translation("mayor que 0", "above 0"),
            "90": select_translation("de 0 a 1", "from 0 to 1"),
        },
        "Min-p": {"-0.1": select_translation("de 0 a 1", "from 0 to 1")},
        select_translation("Semilla", "Seed"): dict.fromkeys(
            ["-1", "9" * 16], select_translation("entero", "whole")
        ),
        select_translation("Sorteos", "Draws"): {"10001": number(10_000, lang=lang)},
    }
    for name, errors_by_text in invalid_inputs.items():
        field = get_textbox(page, name)
        for text, expected_message in errors_by_text.items():
            fill_and_blur(field, text)
            assert expected_message in locate_error_message(field).text_content(), text
        expect(field).to_have_attribute("aria-invalid", "true")
        assert field.input_value() == text
    assert (get_query(page), get_final_probs(page)) == (
        "t=0.5",
        format_probs(compute_expected_probs("t=0.5"), lang),
    )


def test_invalid_url_is_escaped_and_keeps_valid_keys(open_lab, lang):
    markup = quote("<img src=x>")
    page = open_lab(
        f"?logits={markup}&t={markup}&engine=constructor&true=1&greedy=2&toString=1&k=2"
    )
    assert get_final_probs(page) == format_probs(compute_expected_probs("k=2"), lang)
    assert (len(get_error_texts(page)), get_row_labels(page)) == (4, ["A", "B", "C", "D"])
    assert page.locator("textarea").input_value() == "<img src=x>"
    expect(page.locator(".widget-root img")).to_have_count(0)
    for query in ["true=4", "name=a&name=b", "logits=1&name=" + "a" * 61]:
        navigate_to_query(page, query)
        assert len(get_error_texts(page)) == 1, query


@parametrize_spanish
def test_phone_layout_clips_nothing_and_keeps_summary_visible(open_lab):
    page = open_lab(width=360, height=640, has_touch=True, is_mobile=True)
    long_names = urlencode([("name", name) for name in ["W" * 60, "Ciudad de México", "b", "c"]])
    for query in [
        "logits=1e308,-1e308,-inf,1,2,3,4,5,6,7,8&t=5e-324&p=1e-300&minp=1&true=2",
        "logits=0&t=1e308&k=9007199254740991&p=1&minp=0&n=1&true=0&engine=sglang",
        f"{long_names}&t=0.5&k=3&p=0.8&n=10000",
        "prompt=story-en&engine=llama.cpp",
    ]:
        navigate_to_query(page, query)
        wait_for_render(page)
        assert not re.search("NaN|undefined|null", page.locator(".widget-root").inner_html())
        assert not get_error_texts(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        clipped_elements = page.locator(
            ".widget-result, .widget-root :is(tbody th, td, p, button)"
        ).evaluate_all(
            "(nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth + 1)"
            ".map((node) => node.outerHTML)"
        )
        assert [
            html_fragment for html_fragment in clipped_elements if "<svg" not in html_fragment
        ] == [], query

    summary = page.locator(".widget-result")
    expect(summary).to_contain_text("llama.cpp")
    expect(page.get_by_role("radio", name="llama.cpp")).to_be_in_viewport()
    for slider in page.locator("#steps").get_by_role("slider").all():
        slider.evaluate("(node) => node.scrollIntoView({ block: 'center' })")
        assert is_unobscured(slider)
        assert is_unobscured(summary)
    field = get_textbox(page, "Top-k")
    field.fill(field.get_attribute("placeholder"))
    assert field.evaluate("(node) => node.scrollWidth <= node.clientWidth")


def test_prompt_loads_on_demand_and_keeps_settings(open_lab, lang):
    settings = "t=0.8&p=0.9&minp=0.001&engine=llama.cpp"
    page, pending_routes = open_lab(f"?{settings}"), []
    assert ".f32" not in page.evaluate("JSON.stringify(performance.getEntriesByType('resource'))")
    page.route("**/*.f32", lambda route: pending_routes.append(route))
    for prompt in PROMPTS[1::3]:
        with page.expect_request("**/*.f32"):
            click_button(page, f"{prompt['text']}…")
        expect(page.locator("#widget-prompt")).to_have_text("Loading…")
        pending_routes.pop().continue_()
        expect(page.locator(".widget-prompt-text")).to_contain_text(prompt["text"])
        assert get_query(page) == f"prompt={prompt['id']}&{settings}"
        probs = compute_expected_probs(get_query(page))
        raw_probs = compute_expected_probs(f"prompt={prompt['id']}")
        top_ids = np.argsort(-raw_probs, kind="stable")[:8].tolist()
        # The stored key "true" holds the id of the correct token, or None.
        tokens = [token for token in dict.fromkeys([*top_ids, prompt["true"]]) if token is not None]
        assert get_final_probs(page) == format_probs(
            [*probs[tokens], np.delete(probs, tokens).sum()], lang
        )
        assert prompt["tokens"][str(top_ids[0])] in get_row_labels(page)[0]
        assert get_row_labels(page)[-1] == f"{number(len(probs) - len(tokens), lang=lang)} more"
        assert sum("✓" in name for name in get_row_labels(page)) == (prompt["true"] is not None)

    # A prompt that is still loading does not overwrite logits typed meanwhile.
    with page.expect_request("**/*.f32"):
        click_button(page, f"{PROMPTS[0]['text']}…")
    fill_and_blur(get_textbox(page, LOGITS_LABEL_PATTERN), "1 2")
    with page.expect_request_finished():
        pending_routes.pop().continue_()
    assert (get_query(page), get_error_texts(page)) == (f"logits=1,2&{settings}", [])


def test_failed_prompt_load_keeps_url(new_page, open_lab, browser_errors):
    page = new_page()
    page.route("**/*.f32", lambda route: route.abort(), times=1)
    open_lab("?prompt=australia-es&t=0.3", page=page)
    assert "could not be loaded" in get_error_texts(page)[0]
    assert "ERR_FAILED" in browser_errors.pop()
    assert get_query(page) == "prompt=australia-es&t=0.3"
    page.reload()
    expect(page.locator(".widget-prompt-text")).to_contain_text("Australia")
    assert "unknown prompt" in get_error_texts(open_lab("?prompt=../nothing", page=page))[0]


@parametrize_spanish
def test_copied_python_prints_displayed_values(open_lab, lang, capsys, monkeypatch):
    monkeypatch.chdir(DATA_DIRECTORY.parents[2])
    page = open_lab()
    special_names = ['"); print("x', "<img src=x>\\", "a&name=b,#%", "🐱 {x}'"]
    for query in [
        "t=0.5&k=2&p=0.9&" + urlencode([("name", name) for name in special_names]),
        "logits=1,3,3&greedy=1",
        "logits=100000000000000000000,-Infinity,0&t=100000000000000000000&minp=0.5&seed=4294967296",
        "prompt=australia-es&t=0.7&p=0.9&engine=llama.cpp&n=10000",
    ]:
        navigate_to_query(page, query)
        exec(copy_to_clipboard(page, "Python"), {})
        prob_texts, count_texts = (
            get_column(page.locator(".widget-samples-panel"), index) for index in (1, 3)
        )
        # The page labels a removed token, where the Python code prints 0%.
        printed_by_displayed_prob = dict.fromkeys(format_probs([0], lang), percent(0, lang=lang))
        assert capsys.readouterr().out.splitlines() == [
            " ".join(
                [
                    name.removesuffix(" ✓"),
                    printed_by_displayed_prob.get(prob, prob),
                    re.sub(r"\D", "", count),
                ]
            )
            for name, prob, count in zip(get_row_labels(page), prob_texts, count_texts, strict=True)
        ]
        assert copy_to_clipboard(page, "enlace").endswith(f"lab/?{query}")
        assert "name=" not in query or get_row_labels(page) == special_names
        expect(page.locator(".widget-root img")).to_have_count(0)


@parametrize_spanish
def test_accessibility_tree_exposes_values(open_lab, lang, select_translation):
    page = open_lab("?k=2")
    prob = percent(decoding.distribution(LOGITS, top_k=2)[0], lang=lang)
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    accessible_nodes = {
        (node["role"]["value"], node["name"]["value"]) for node in tree if "name" in node
    }
    assert {
        ("table", "Top-k"),
        ("columnheader", select_translation("Probabilidad", "Probability")),
        ("rowheader", "A"),
        ("cell", prob),
    } <= accessible_nodes
    expect(page.locator(".widget-result[role=status]")).to_contain_text(f"A {prob}")
    value_texts = [
        slider.get_attribute("aria-valuetext") for slider in page.get_by_role("slider").all()
    ]
    assert value_texts == ["1", "2", *[select_translation("sin recorte", "off")] * 2, "1"]
