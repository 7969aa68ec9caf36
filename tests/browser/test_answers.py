"""The answers/ page, which lists and filters a model's recorded answers to each question."""

import csv
import io
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from decoding.protocol.scoring.rule import match_answer
from docs._analysis import abstention, real_model, recording

PHONE_OPTIONS = {"width": 360, "height": 640, "has_touch": True, "is_mobile": True}
ROW_SELECTOR, STATUS_SELECTOR = ".lab details", ".lab [role=status]"

# Renders each query string without a page load. Returns the status text and each row's
# metric (its count, as in "1 of 10 agree").
RENDER_QUERIES_JS = """async (queries) => {
  const results = [];
  document.querySelector(".widget-questions").style.display = "none"; // Skips the slow layout.
  for (const query of queries) {
    history.replaceState(null, "", `?${query}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
    while (document.querySelector(".lab [aria-busy=true]")) await new Promise(setTimeout);
    const metricNodes = document.querySelectorAll(".widget-row-metric");
    const rowMetrics = [...metricNodes].map((node) => node.textContent);
    results.push([document.querySelector(".lab [role=status]").textContent, rowMetrics]);
  }
  return results;
}"""
# The thousands separator in "1,200" or "14 400".
THOUSANDS_SEPARATOR_PATTERNS = {"en": r",(?=\d{3})", "es": r"\u202f"}
# "190 of 195", "141 of the 240", "730 de sus 1200"
FRACTION_PATTERN = re.compile(r"(\d+) (?:of|de)(?: the| its| their| las| los| sus)? (\d+)")


def get_row_ids(page):
    return page.locator(ROW_SELECTOR).evaluate_all("rows => rows.map((row) => row.id)")


def count_questions():
    return len(recording.load_run()[0])


def find_answer_links(site, lang):
    """Map (query string, step text) to a claim id, for each link to answers/ in a derivation.

    A claim is a value that the build verifies. Its derivation lists the steps that compute it.
    """
    claims_path = site / ("en" if lang == "en" else "") / "claims.json"
    links = {}
    for claim in json.loads(claims_path.read_text(encoding="utf-8")):
        if "answers/" in (derivation_html := claim["working"] or ""):
            for link in BeautifulSoup(derivation_html, "html.parser").select("[href*='answers/']"):
                links[urlsplit(link["href"]).query, link.parent.get_text()] = claim["id"]
    return links


def parse_counts(text, lang):
    """Return the fractions in `text` as pairs, or else its last integer as a 1-tuple."""
    text = re.sub(THOUSANDS_SEPARATOR_PATTERNS[lang], "", text)
    fractions = {(int(count), int(total)) for count, total in FRACTION_PATTERN.findall(text)}
    return fractions or {(int(re.findall(r"\d+", text)[-1]),)}


@pytest.mark.parametrize(("lang", "path"), [("es", "answers/"), ("en", "en/answers/")])
def test_every_derivation_link_shows_the_counts_of_its_step(open_page, site, lang, path):
    links = find_answer_links(site, lang)
    assert {"doubt", "real-model", "answers"} <= {claim.split("--")[0] for claim in links.values()}
    results = open_page(path).evaluate(RENDER_QUERIES_JS, [query for query, _ in links])
    mismatches = []
    for (query, step_text), (status, row_metrics) in zip(links, results, strict=True):
        expected = parse_counts(step_text, lang)
        # A count of one question's samples is on that question's row.
        is_single_question = "q" in parse_qs(query) and len(row_metrics) == 1
        actual = parse_counts(
            " ".join([status, *row_metrics]) if is_single_question else status, lang
        )
        # A count without a total is a number of questions, and must equal the row count.
        matches_row_count = expected == {(len(row_metrics),)}
        if not (matches_row_count or expected <= actual):
            mismatches.append(f"{links[query, step_text]}: {step_text!r}, ?{query}: {status!r}")
    assert mismatches == []


def test_abstention_filter_shows_right_answer_with_low_agreement(open_page):
    # A correct greedy answer that only one sample at T = 1 repeats.
    result = next(
        result
        for result in abstention.evaluate_run(recording.SMALL_MODEL_RUN).results
        if result.is_correct and result.agreement_counts[1] == 1
    )
    page = open_page(f"en/answers/?rule=agreement-1&min=5&show=withheld#{result.id}")
    expect(page.locator(STATUS_SELECTOR)).to_contain_text(
        "at least 5 of 10 draws at T = 1 repeat it"
    )
    row = page.locator(f"#{result.id}")
    expect(row.locator(".widget-subtitle")).to_have_text(
        f"{result.answer} · ✓ right · does not pass"
    )
    expect(row.locator(".widget-row-metric")).to_have_text("1 of 10 agree")
    expect(row.locator("caption")).to_have_text(["Greedy", "T = 1"])

    # `min=5` is invalid for `rule=probability`, so changing the rule resets it.
    page.get_by_label("Doubt rule").select_option("probability")
    expect(page.locator(STATUS_SELECTOR)).to_contain_text("probability is at least 50.0%")
    assert "min=" not in page.url


def test_legacy_outcome_filter_url_opens_same_questions(open_page):
    page = open_page("en/answers/?show=stable&setting=T%3D0.3&lang=nonsense")
    # `show=stable` and `stably_wrong` mean the same wrong answer in every draw.
    same_wrong_answer_count, total = real_model.compute_metrics()[
        "T=0.3"
    ].stably_wrong.value.fraction
    expect(page.locator(STATUS_SELECTOR)).to_contain_text(
        f"every time: {same_wrong_answer_count} of {total}"
    )
    expect(page.locator(ROW_SELECTOR)).to_have_count(same_wrong_answer_count)
    expect(page.locator(ROW_SELECTOR).first).to_be_in_viewport()
    page.get_by_label("Language").last.select_option("es")
    page.get_by_label("Search questions").press_sequentially("cuantos dias")
    expect(page.locator(f"{ROW_SELECTOR} td")).to_have_text(["365", "×10", "✗ wrong"])
    page.get_by_label("Language").last.select_option("en")
    expect(page.locator(ROW_SELECTOR)).to_have_count(0)
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.locator(ROW_SELECTOR)).to_have_count(total)


def test_legacy_question_list_url_opens_same_questions(open_page):
    questions, answers = (items[30:90] for items in recording.load_run(recording.LARGE_MODEL_RUN))
    question_ids = [recording.get_question_id(question) for question in questions]
    labels = [
        match_answer(question, answer).label
        for question, samples in zip(questions, answers, strict=True)
        for answer in samples["T=1"]
    ]
    page = open_page(f"en/answers/?model=large&setting=T%3D1&q={'%2C'.join(question_ids)}")
    expect(page.locator(STATUS_SELECTOR)).to_contain_text(
        f": {labels.count('right')} of {len(labels)} ("
    )
    assert get_row_ids(page) == question_ids


def test_setting_missing_from_model_is_reported_and_restored(open_page):
    page = open_page("en/answers/?setting=T%3D1.5")
    page.get_by_label("Model", exact=False).last.select_option("large")
    expect(page.locator(STATUS_SELECTOR)).to_contain_text(
        "SmolLM2-1.7B was not recorded at T = 1.5"
    )
    page.get_by_label("Model", exact=False).last.select_option("")
    expect(page.locator(STATUS_SELECTOR)).to_contain_text("Right answers (T = 1.5)")
    expect(page.locator(STATUS_SELECTOR)).not_to_contain_text("not recorded")


def test_every_suggested_search_term_has_results_for_both_models(open_page):
    page = open_page("answers/")
    placeholder = page.get_by_label("Buscar en preguntas").get_attribute("placeholder")
    terms = re.findall(r"\w+", placeholder)
    queries = [f"model={model}&find={term}" for model in ("", "large") for term in terms]
    assert queries
    assert all(row_metrics for _, row_metrics in page.evaluate(RENDER_QUERIES_JS, queries))


@pytest.mark.parametrize("device_options", [PHONE_OPTIONS, {}], ids=["phone", "desktop"])
def test_search_keeps_field_and_first_result_in_viewport(open_page, device_options):
    page = open_page("answers/", **device_options)
    field = page.get_by_label("Buscar en preguntas")
    field.evaluate("field => field.scrollIntoView({ block: 'end' })")
    field.click()
    page.keyboard.type("rossini")
    expect(page.locator("#carmen-en .widget-subtitle")).to_contain_text("Rossini")
    assert len(get_row_ids(page)) < 10
    expect(page.locator(f"{ROW_SELECTOR} summary").first).to_be_in_viewport(ratio=1)
    expect(field).to_be_in_viewport(ratio=1)
    expect(field).to_have_value("rossini")


def test_filters_and_scroll_anchor_persist_across_reload_and_language_change(open_page):
    page = open_page("answers/", **PHONE_OPTIONS)
    page.get_by_label("Resultado").select_option("wrong")
    row_ids = get_row_ids(page)
    first_row, second_row, offscreen_row = (page.locator(f"#{row_ids[i]}") for i in (40, 41, 90))
    first_row.locator("summary").tap()
    # The tables are added asynchronously, and would push the next row out of the viewport.
    expect(first_row.locator("table").first).to_be_visible()
    second_row.locator("summary").press("Enter")
    expect(page).to_have_url(re.compile(f"#{row_ids[41]}$"))
    for navigate in [page.reload, page.get_by_role("link", name="English").tap]:
        with page.expect_navigation():
            navigate()
        expect(second_row.locator("summary")).to_be_in_viewport()
        expect(page.locator(f"{ROW_SELECTOR}[open]")).to_have_count(2)
        assert get_row_ids(page) == row_ids
    expect(page.get_by_label("Outcome")).to_have_value("wrong")

    # Scrolling moves the anchor, but opens no row.
    offscreen_row.evaluate("row => row.scrollIntoView()")
    expect(page).to_have_url(re.compile(f"#{row_ids[90]}$"))
    page.reload()
    expect(offscreen_row).to_be_in_viewport()
    expect(page.locator(f"{ROW_SELECTOR}[open]")).to_have_count(2)


def test_loading_message_is_shown_and_failed_request_can_be_retried(new_page, browser_errors):
    page, pending_routes = new_page(), []
    page.route("**/answers.json", lambda route: pending_routes.append(route))
    with page.expect_request("**/answers.json"):
        page.goto("en/answers/")
    expect(page.locator(".lab")).to_have_text("Loading the answers…", use_inner_text=True)
    pending_routes.pop().abort()
    expect(page.locator(STATUS_SELECTOR)).to_contain_text("could not be loaded")
    with page.expect_request("**/answers.json"):
        page.get_by_role("button", name="Try again").click()
    pending_routes.pop().fulfill(status=503, json={})
    expect(page.locator(STATUS_SELECTOR)).to_contain_text("could not be loaded")
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(ROW_SELECTOR)).to_have_count(count_questions())
    assert all("Failed to load" in error or "503" in error for error in browser_errors)
    browser_errors.clear()


def test_page_without_javascript_shows_notice_instead_of_loading_message(open_page):
    text = open_page("en/answers/", java_script_enabled=False).locator(".lab").inner_text()
    assert "needs JavaScript" in text
    assert "Loading" not in text


def test_csv_is_labelled_unfiltered_and_answers_are_rendered_as_text(open_page):
    page = open_page("answers/?show=unclear", width=360)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV sin filtrar").click()
    csv_rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    _, answers = recording.load_run()
    assert len(csv_rows) == sum(
        len(samples) for by_setting in answers for samples in by_setting.values()
    )
    page.evaluate("document.querySelectorAll('.lab details').forEach((row) => row.open = true)")
    expect(page.locator(".lab details:not(:has(table))")).to_have_count(0)
    count_texts = page.locator(".lab td:nth-child(2)").all_text_contents()
    unclear_answers = [row["answer"] for row in csv_rows if row["mark"] == "unclear"]
    assert sum(int(text.removeprefix("×")) for text in count_texts) == len(unclear_answers)
    assert any("<" in answer for answer in unclear_answers)
    expect(page.locator(".lab bdi *")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
