"""Pasting a chat completions response with logprobs into the lab (the interactive sampling page).

RESPONSE_JSON was recorded from llama.cpp, with 20 `top_logprobs` for each token.
"""

import json
import math

import pytest
from playwright.sync_api import expect

import decoding
from decoding.formatting import percent
from tests.browser.accessibility import find_violations
from tests.browser.lab.actions import (
    LOGITS_LABEL_PATTERN,
    click_button,
    get_error_texts,
    get_final_probs,
    get_query,
    get_row_labels,
    get_textbox,
    navigate_history,
    navigate_to_query,
    parametrize_languages,
    paste_at_caret,
)
from tests.browser.widgets import is_unobscured
from tests.support.checkout import ROOT

RESPONSE_JSON = (ROOT / "tests/js/llama-cpp-response.json").read_text(encoding="utf-8")
TOKEN_RECORDS = json.loads(RESPONSE_JSON)["choices"][0]["logprobs"]["content"]
VISIBLE_ROW_COUNT = 8
TOKEN_BUTTON_SELECTOR = ".widget-tokens button"


def create_record(token, logprob, candidates=()):
    top_logprobs = [{"token": token, "logprob": logprob} for token, logprob in candidates]
    return {"token": token, "logprob": logprob, "top_logprobs": top_logprobs}


def format_response(*completions, text=None):
    choices = [
        {"index": index, "message": {"content": text}, "logprobs": {"content": records}}
        for index, records in enumerate(completions)
    ]
    return json.dumps({"choices": choices})


def assert_displays_token_candidates(page, record, lang):
    candidates = record["top_logprobs"]
    logprobs = [candidate["logprob"] for candidate in candidates]
    probs = [math.exp(logprob) for logprob in logprobs]
    row_probs = [*probs[:VISIBLE_ROW_COUNT], sum(probs[VISIBLE_ROW_COUNT:])]
    expect(page.locator(".widget-reported-probs b")).to_have_text(
        [percent(prob, lang=lang) for prob in row_probs]
    )
    expect(page.locator(".widget-unreported-mass")).to_contain_text(
        percent(1 - sum(probs), lang=lang)
    )
    labels = [candidate["token"].replace(" ", "␣").replace("\n", "↵") for candidate in candidates]
    assert get_row_labels(page)[:VISIBLE_ROW_COUNT] == labels[:VISIBLE_ROW_COUNT]
    assert get_final_probs(page)[0] == percent(decoding.softmax(logprobs)[0], lang=lang)


@parametrize_languages
def test_response_shows_probabilities_of_each_token_and_position(open_lab, lang):
    page = open_lab()
    get_textbox(page, LOGITS_LABEL_PATTERN).click()
    paste_at_caret(page, RESPONSE_JSON)
    assert_displays_token_candidates(page, TOKEN_RECORDS[0], lang)
    tokens = page.locator(TOKEN_BUTTON_SELECTOR)
    assert tokens.evaluate_all("(buttons) => buttons.map((button) => button.ariaLabel)") == [
        f"{record['token'].strip()}, {percent(math.exp(record['logprob']), lang=lang)}"
        for record in TOKEN_RECORDS
    ]
    for index in [5, 1]:
        tokens.nth(index).click()
        assert_displays_token_candidates(page, TOKEN_RECORDS[index], lang)

    navigate_history(page, -1)
    expect(tokens.nth(5)).to_have_attribute("aria-pressed", "true")
    page.reload()
    assert_displays_token_candidates(page, TOKEN_RECORDS[5], lang)


def test_each_completion_shows_product_of_its_token_probabilities(open_lab):
    page = open_lab()
    completions = [
        [create_record("a", math.log(prob)) for prob in probs]
        for probs in [(0.5, 0.25), (0.2, 0.1, 0.025), (1e-20, 1e-21)]
    ]
    paste_at_caret(page, format_response(*completions))
    expected = ["12.5%", "about 1 in 2,000", "about 1 in 10⁴¹"]
    expect(page.locator(".widget-sequence-prob b")).to_have_text(expected)
    page.locator(".widget-tokens").nth(1).get_by_role("button").nth(1).click()
    expect(page.locator(".widget-sequence-prob").nth(1)).to_contain_text("pressed token: 2.0%")


def test_text_probability_is_omitted_when_unknown(open_lab):
    page = open_lab()
    for response_json, expected_message in [
        (format_response([create_record("a", -1)], text="b"), "do not spell"),
        (
            format_response([create_record("a", -9999, [("b", -1)])]),
            "no probability for some token",
        ),
        (format_response([create_record("a", 9, [("a", 9), ("b", 7)])]), "not logprobs"),
    ]:
        paste_at_caret(page, response_json)
        expect(page.locator(".widget-sequence-prob")).to_contain_text(expected_message)


def test_unlisted_sampled_token_has_a_separate_row(open_lab):
    page = open_lab()
    candidates = [(f"t{rank}", -3 - rank / 10) for rank in range(20)]
    paste_at_caret(page, format_response([create_record("Perth", math.log(0.002), candidates)]))
    expect(page.locator(".widget-reported-probs")).to_contain_text("Perth 0.2% (chosen)")
    assert get_row_labels(page)[-3:] == ["t7", "Perth", "12 more"]


def test_preset_clears_response_and_history_back_restores_it(open_lab):
    page = open_lab()
    paste_at_caret(page, RESPONSE_JSON)
    expect(page.locator(TOKEN_BUTTON_SELECTOR)).to_have_count(len(TOKEN_RECORDS))
    for preset_button in [
        page.get_by_role("button", name="The article’s"),
        page.locator("button[lang]"),  # the recorded prompts
    ]:
        preset_button.first.click()
        expect(page.get_by_text("Your model wrote this")).to_have_count(0)
        navigate_history(page, -1)
        expect(page.locator(TOKEN_BUTTON_SELECTOR)).to_have_count(len(TOKEN_RECORDS))
    click_button(page, "Remove As")  # "As" is a candidate token.
    expect(page.locator(TOKEN_BUTTON_SELECTOR)).to_have_count(len(TOKEN_RECORDS))


def test_response_pasted_on_page_scrolls_into_view_and_keeps_settings(open_lab):
    page = open_lab("?k=3", width=360, height=640)
    page.locator("article .highlight", has_text="curl").click()
    paste_at_caret(page, RESPONSE_JSON)
    expect(page.locator(".widget-unreported-mass")).to_be_visible()
    assert is_unobscured(page.locator(".widget-unreported-mass"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "&k=3&" in get_query(page)


def test_error_pasted_on_page_scrolls_into_view(open_lab):
    page = open_lab()
    for text, expected_message in [
        (RESPONSE_JSON[:-200], "incomplete"),
        ('{"detail":"Not Found"}', "error: Not Found"),
    ]:
        page.locator("h2#own-model").click()
        paste_at_caret(page, text)
        expect(page.locator("#widget-logits")).to_contain_text(expected_message)
        assert is_unobscured(page.locator("#widget-logits"))
    paste_at_caret(page, RESPONSE_JSON)
    assert get_error_texts(page) == []


@pytest.mark.parametrize("width", [360, 1280])
def test_token_names_are_escaped_and_not_clipped(open_lab, width):
    page = open_lab(width=width)
    candidates = [("<img src=x>", -1.23456789), (" Canberra", -2), (" approximately", -3)]
    paste_at_caret(page, format_response([create_record(*candidates[0], candidates)]))
    expect(page.locator(TOKEN_BUTTON_SELECTOR)).to_have_text(["<img src=x>"])
    expect(page.locator(".widget-root img")).to_have_count(0)
    overflows = page.get_by_role("textbox", name="Name of").evaluate_all(
        "(inputs) => inputs.map((input) => input.scrollWidth - input.clientWidth)"
    )
    assert overflows == [0] * len(candidates)


def test_raw_logits_are_not_read_as_logprobs(open_lab):
    page = open_lab()
    note = page.locator(".widget-unreported-mass")
    for logits in ["-0.1,-0.2", "-100,-101"]:
        navigate_to_query(page, f"logits={logits}&name=a&name=b")
        expect(note).to_be_hidden()
    for text in ["token,logprob\na,2\nb,1", '[{"token": "a", "logprob": 2}]']:
        navigate_to_query(page, "")
        paste_at_caret(page, text)
        expect(note).to_be_visible()
        expect(note).to_contain_text("labelled as logprobs, but cannot be")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_response_has_no_accessibility_violations(open_lab, scheme):
    page = open_lab(scheme=scheme)
    paste_at_caret(page, RESPONSE_JSON)
    expect(page.locator(TOKEN_BUTTON_SELECTOR)).to_have_count(len(TOKEN_RECORDS))
    assert find_violations(page) == []
