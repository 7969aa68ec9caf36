"""Tests for derivations: the arithmetic steps that show a reader how a claim is computed.

A claim, written `[text]{expression}`, is a value or assertion in prose that is verified against a
Python expression. In claims.json, "working" is its derivation as HTML and "stated" is its text. The
front matter `workings: true` makes derivations mandatory. `calculator` is an independent
implementation that re-evaluates each step. `explained` and `share` attach an explanation in both
languages to a value and to a fraction, respectively.

Every `minimal_site` page starts with a block that defines `logits = [2, 1, 0.5, 0.1]`, `t = 1` and
their softmax, `probs` (57.5%, 21.1%, 12.8%, 8.6%).
"""

import json

import numpy as np
import pytest
from bs4 import BeautifulSoup

import decoding
from decoding.formatting import percent
from docs._analysis.explained import LocalizedText, explained
from docs._hooks.derivations import formulas
from tests.hooks.minimal_site import (
    PAGE_NAME,
    make_block,
)
from tests.support import calculator

REQUIRE_DERIVATIONS = "workings: true\n"
ARTICLE_PAGES = {"index", "temperature-and-truth", "temperature-limits"}
FRACTION_CODE = """from docs._analysis.explained import LocalizedText, explained, share
explanation = LocalizedText(es="{part} de {whole} <b>", en="{part} of {whole} <b>")
correct = share(1180, 1280, explanation, answers=dict(setting="T=1", show="right"))
baseline = share(640, 1280, explanation)"""


def get_derivations(minimal_site, lang="en"):
    """Return the derivation of each claim in the page, or None for a claim that has none."""
    page = minimal_site.get_valid_page(f"docs/{lang}/{PAGE_NAME}.md")
    return [claim_record["working"] for claim_record in page.claim_records]


def extract_steps(derivation, lang="en"):
    return list(calculator.extract_calculations(derivation, lang))


@pytest.fixture(params=["es", "en"])
def lang(request):
    return request.param


@pytest.fixture
def published_claims(site, lang):
    return json.loads((site / {"es": "", "en": "en"}[lang] / "claims.json").read_bytes())


def test_articles_have_a_derivation_for_every_result_and_statement(published_claims):
    claims = [claim for claim in published_claims if claim["page"] in ARTICLE_PAGES]
    assert {claim["page"] for claim in claims} == ARTICLE_PAGES
    ids_without_derivation = [
        claim["id"]
        for claim in claims
        if claim["kind"] in ("result", "statement") and not claim["working"]
    ]
    assert ids_without_derivation == []


def test_calculator_reproduces_every_published_derivation(published_claims, lang):
    for claim in filter(lambda claim: claim["working"], published_claims):
        derivation = claim["working"]
        assert calculator.find_incorrect_calculations(derivation, lang) == [], claim["id"]
        assert calculator.find_undefined_operands(derivation, lang, claim["inputs"]) == []
        if not isinstance(claim["value"], bool | str):
            assert extract_steps(derivation, lang)[-1].endswith(
                calculator.normalise_notation(claim["stated"], lang)
            )


@pytest.mark.parametrize(
    "line",
    [
        "exp(2) ≈ 7.388",
        "1 ÷ 3 = 0.333",
        "1 ÷ 8 = 0.125 = 12.4%",
        "0.7 ≥ 0.8",
        "290.1 → 290",
        "1÷3=0.5",
        "1 ÷ 2 = 0.5 = <0.1%",
    ],
)
def test_calculator_detects_a_wrong_line(line):
    assert calculator.find_incorrect_calculations(f"<strong>{line}</strong>", "en") == [line]


def test_softmax_is_derived_from_the_logits_in_each_language(minimal_site):
    code = make_block("low_t_probs = decoding.softmax(logits, temperature=0.5)")
    minimal_site.write_page(code + "[11.2%]{low_t_probs[1]}", front_matter=REQUIRE_DERIVATIONS)
    (english,), (spanish,) = (
        get_derivations(minimal_site, "en"),
        get_derivations(minimal_site, "es"),
    )
    assert extract_steps(english) == [
        *("2 ÷ 0.5 = 4", "1 ÷ 0.5 = 2", "0.5 ÷ 0.5 = 1", "0.1 ÷ 0.5 = 0.2"),
        *("exp(4) ≈ 54.598", "exp(2) ≈ 7.389", "exp(1) ≈ 2.718", "exp(0.2) ≈ 1.221"),
        "54.598 + 7.389 + 2.718 + 1.221 = 65.926",
        "7.389 ÷ 65.926 ≈ 0.112 = 11.2%",
    ]
    assert english.count("Divide each score") == 1
    assert "7,389 ÷ 65,926 ≈ 0,112 = 11,2\N{NO-BREAK SPACE}%" in spanish


def test_intermediate_precision_grows_with_the_stated_precision(minimal_site):
    low_precision, high_precision = get_derivations(
        minimal_site.write_page(
            "[57%]{probs[0]} [57.4522%]{probs[0]}", front_matter=REQUIRE_DERIVATIONS
        )
    )
    assert len(extract_steps(low_precision)[0]) < len(extract_steps(high_precision)[0])
    assert calculator.find_incorrect_calculations(high_precision, "en") == []


def test_derivation_is_correct_for_random_logits_and_parameters(minimal_site):
    rng, inline_values = np.random.default_rng(0), []
    for _ in range(60):
        logits = rng.normal(scale=rng.choice([1, 5, 40]), size=rng.integers(2, 8)).round(1).tolist()
        parameters = {
            "temperature": rng.choice([0.1, 0.7, 1, 3]).item(),
            "top_k": [None, 1, 3][rng.integers(3)],
            "top_p": [None, 0.5, 0.95, 1][rng.integers(4)],
            "min_p": [None, None, 0.1, 0.6][rng.integers(4)],
        }
        token_id = rng.integers(len(logits))
        percentage = percent(decoding.distribution(logits, **parameters)[token_id], lang="en")
        keywords = ", ".join(f"{name}={value}" for name, value in parameters.items())
        inline_values.append(
            (percentage, f"{{decoding.distribution({logits}, {keywords})[{token_id}]}}")
        )
    english = "\n\n".join(f"[{percentage}]{code}" for percentage, code in inline_values)
    spanish = "\n\n".join(
        f"[{percentage.replace('.', ',')}]{code}" for percentage, code in inline_values
    )
    for derivation in get_derivations(
        minimal_site.write_page(english, spanish, front_matter=REQUIRE_DERIVATIONS)
    ):
        assert calculator.find_incorrect_calculations(derivation, "en") == []


def test_large_vocabulary_derives_only_the_selected_token(minimal_site):
    code = make_block("large_probs = decoding.softmax(np.linspace(0, -99, 100), temperature=2)")
    first_derivation, third_derivation = get_derivations(
        minimal_site.write_page(
            code + "[39.3%]{large_probs[0]} [14.5%]{large_probs[2]}",
            front_matter=REQUIRE_DERIVATIONS,
        )
    )
    assert extract_steps(first_derivation)[0] == "exp(0) = 1"
    assert extract_steps(third_derivation)[2:4] == ["(−2) − 0 = −2", "(−2) ÷ 2 = −1"]
    assert "100 tokens" in third_derivation


def test_fraction_derivation_shows_counts_and_links_to_answers(minimal_site):
    minimal_site.write_page(
        make_block(FRACTION_CODE) + "[92.2%]{correct} [42.2]{100 * (correct - baseline)}",
        front_matter=REQUIRE_DERIVATIONS,
    )
    fraction_derivation, difference_derivation = (
        BeautifulSoup(html, "html.parser") for html in get_derivations(minimal_site)
    )
    assert fraction_derivation.text.startswith("1,180 of 1,280 <b> 1,180 ÷ 1,280 ≈ 0.922 = 92.2%")
    assert fraction_derivation.a["href"] == "../answers/?setting=T%3D1&show=right"
    assert fraction_derivation.b is None
    assert "640 of 1,280" in difference_derivation.text
    assert difference_derivation.select("strong")[-1].text == "100 × 0.422 = 42.2"


def test_explained_value_behaves_as_its_raw_value():
    explanation = LocalizedText(es="{value:1%} de {n}", en="{value:1%} of {n}", n=[49152, 0.5])
    assert explained(np.float64(0.25), explanation) * 2 == 0.5
    assert (
        explained(0.25, explanation).explanation.translate("es") == "25,0\xa0% de 49\u202f152; 0,5"
    )
    assert explained(np.True_, explanation).raw_value is True
    assert not explained(False, explanation)


def test_missing_derivation_fails_only_if_the_page_requires_derivations(minimal_site):
    text = "[0.75]{np.median(logits)}"
    assert get_derivations(minimal_site.write_page(text)) == [None]
    failure, _ = minimal_site.write_page(text, front_matter=REQUIRE_DERIVATIONS).assert_failure(
        "has no arithmetic steps"
    )
    assert "`np.median(logits)`" in failure.message
    assert "explained(" in failure.message


def test_modified_variable_is_not_traced_to_its_initial_value(minimal_site):
    code = make_block("mutated = [2, 1]\nmutated[1] = 0\nresult = decoding.softmax(mutated)")
    minimal_site.write_page(
        code + "[88.1%]{result[0]}", front_matter=REQUIRE_DERIVATIONS
    ).assert_failure("steps for `mutated`")


def test_derivation_is_omitted_when_it_disagrees_with_the_expression(minimal_site, monkeypatch):
    derive_softmax = formulas.derive_softmax
    monkeypatch.setattr(
        formulas, "derive_softmax", lambda logits, t: derive_softmax(logits, t * 1.0001)
    )
    minimal_site.write_page("[57.5%]{probs[0]}", front_matter=REQUIRE_DERIVATIONS).assert_failure(
        "but the page's code gives 0.5745"
    )
    assert get_derivations(minimal_site.write_page("[57.5%]{probs[0]}")) == [None]


def test_derivation_fails_if_rounded_steps_cannot_reach_the_value(minimal_site):
    """1 / 3 * 0.375 is 0.125 and rounds to 0.13, but 0.333 * 0.375 rounds to 0.12.

    No finite number of decimals for 1 / 3 gives 0.13.
    """
    minimal_site.write_page(
        "[0.13]{t / 3 * 0.375}", front_matter=REQUIRE_DERIVATIONS
    ).assert_failure("add one digit to the value")


def test_user_defined_function_with_array_argument_reports_missing_derivation(minimal_site):
    code = make_block("def entropy(p):\n    return -(p * np.log2(p)).sum()")
    minimal_site.write_page(code + "[1.62]{entropy(probs)}", front_matter=REQUIRE_DERIVATIONS)
    failure, _ = minimal_site.assert_failure("no arithmetic steps for `entropy(probs)`. Use the")
    assert "attribute" not in failure.message


def test_short_exact_values_are_not_rounded(minimal_site):
    minimal_site.write_page("[90%]{decoding.temper([0.75, 0.25], temperature=0.5)[0]}")
    (derivation,) = get_derivations(minimal_site)
    assert extract_steps(derivation)[-1] == "0.5625 ÷ 0.625 = 0.90 = 90%"


def test_allclose_derivation_ends_with_elementwise_equalities(minimal_site):
    minimal_site.write_page("[same]{np.allclose(decoding.softmax(np.add(logits, 100)), probs)}")
    (derivation,) = get_derivations(minimal_site)
    assert extract_steps(derivation)[-4:] == [f"{p} = {p}" for p in (0.575, 0.211, 0.128, 0.0859)]


def test_variable_used_in_a_comprehension_is_derived_once(minimal_site):
    code = make_block("total = t + 3\nratios = [logit / total for logit in logits[:2]]")
    (derivation,) = get_derivations(minimal_site.write_page(code + "[0.5, 0.25]{ratios}"))
    assert extract_steps(derivation).count("1 + 3 = 4") == 1
