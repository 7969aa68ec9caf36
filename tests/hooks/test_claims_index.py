"""Tests for the published claim data: the index page, claims.json and each page's proofs.json.

A claim, written `[text]{expression}`, is a value or assertion in prose that is verified against a
Python expression. proofs.json has the data for the popover that shows a claim's
expression, code and derivation (arithmetic steps).

Every `minimal_site` page starts with a block that defines `logits = [2, 1, 0.5, 0.1]`, `t = 1` and
their softmax, `probs` (57.5%, 21.1%, 12.8%, 8.6%).
"""

import json

from bs4 import BeautifulSoup

from docs._hooks.artifacts.publisher import export_page_data
from tests.hooks.minimal_site import ENGLISH_PATH, PAGE_NAME, create_checker, make_block

# The keys of claims.json that external programs may depend on.
PUBLIC_SCHEMA_KEYS = """
    id page url file line kind stated value expression block_line source source_url command
    sentence inputs code working functions
"""


def parse_page_index(minimal_site):
    """Return the page's section of the claims index, without the derivations in <noscript>."""
    soup = BeautifulSoup(minimal_site.get_valid_page().claims_index.html, "html.parser")
    for derivation in soup("noscript"):
        derivation.decompose()
    return soup


def export_json(minimal_site, url=f"en/{PAGE_NAME}/proofs.json"):
    """Check the site, and return the parsed JSON that a build would publish at `url`."""
    report = minimal_site.check_site()
    assert report.failures == []
    return json.loads(export_page_data(report, "en")[url])


def test_claims_json_has_public_keys_and_kinds(minimal_site):
    text = "[57.5%]{probs[0]} [1]{t} [it wins]{probs.argmax() == 0} [40]{top_k @paper} "
    claims = export_json(minimal_site.write_page(text + "[3.2]{ratio @bench}"), "en/claims.json")
    assert [set(PUBLIC_SCHEMA_KEYS.split()) - claim.keys() for claim in claims] == [set()] * 5
    kinds = [claim["kind"] for claim in claims]
    assert kinds == ["result", "input", "statement", "cited", "measured"]


def test_claim_url_is_independent_of_other_sections(minimal_site):
    later_section = "## Two {#two}\n\n[1]{t} [21.1%]{probs[1]}"
    for earlier_text in ("", "[57.5%]{probs[0]}\n\n"):
        last_record = export_json(minimal_site.write_page(earlier_text + later_section))[-1]
        assert (last_record["id"], last_record["url"]) == (
            f"{PAGE_NAME}--two--2",
            f"{PAGE_NAME}/#two--2",
        )


def test_index_lists_a_sentence_once_with_a_row_for_each_claim(minimal_site):
    text = "Look. At $T = [1]{t}$, `A` has [57.5%]{probs[0]} and [wins]{probs.argmax() == 0}. Done."
    page_index = parse_page_index(minimal_site.write_page(text))
    assert (page_index.h3["id"], page_index.h3.text) == (f"{PAGE_NAME}--one", "Una")
    (sentence,) = page_index.select("p")
    assert sentence.text == "At T=1, A has 57.5% and wins."
    assert (sentence.math.mi.text, sentence.code.text) == ("T", "A")
    input_row, result_row, boolean_row = page_index.select("li")
    assert input_row.text == "1 input: t = 1"
    assert result_row.text.startswith("57.5% result: probs[0] = 0.57452172")
    assert boolean_row.text == "wins statement: probs.argmax() == 0"
    backlink, code_link = (link["href"] for link in result_row.select("a"))
    assert backlink == f"../{PAGE_NAME}/#one--2"
    assert "probs = decoding.softmax" in page_index.select_one(code_link).text


def test_table_cell_sentence_is_its_entire_row(minimal_site):
    table = (
        "| a | b | c |\n|---|---|---|\n| Why? Cold | 57.5%<br><small>21.1%</small> | 12.8% |\n\n"
    )
    records = export_json(minimal_site.write_page(table + "Table: {[(probs[:2], probs[2])]}"))
    assert [record["sentence"] for record in records] == ["Why? Cold · 57.5% 21.1% · 12.8%"] * 3


def test_index_lists_number_allowlist_of_a_page_without_claims(minimal_site):
    """The `names` front matter key declares names whose digits need no expression."""
    minimal_site.write_page(
        "Llama 3.1, chapter 12.", front_matter="names: [Llama 3.1, chapter 12]\n"
    )
    assert parse_page_index(minimal_site).p.text.endswith(": Llama 3.1; chapter 12.")


def test_index_escapes_string_values(minimal_site):
    value = "<img src=x> $a_b$ & *c*"
    minimal_site.write_page(
        make_block(f'text = "{value} ".strip()') + f"The output is [{value}]{{text}}."
    )
    page_index = parse_page_index(minimal_site)
    for element in (page_index.p, page_index.li):
        assert value in element.text
        assert element.select("img, math, em") == []


def test_record_has_sentence_and_only_the_code_that_its_expression_uses(minimal_site):
    code = make_block(
        "low_t, high_t = 0.5, 2\nlow_t_probs = decoding.softmax(logits, temperature=low_t)"
    )
    minimal_site.write_page(code + "Cool it. Now A has [82.8%]{low_t_probs[0]}. B has less.")
    (record,) = export_json(minimal_site)
    assert record["sentence"] == "Now A has 82.8%."
    assert record["inputs"] == {"logits": "[2, 1, 0.5, 0.1]", "low_t": "0.5"}
    assert (
        record["code"]
        == "import decoding\nlow_t_probs = decoding.softmax(logits, temperature=low_t)"
    )


def test_record_lists_called_functions_with_reference_entries(minimal_site):
    code = "import decoding as library\nfrom decoding.engines import distribution\n"
    code += 'filtered = distribution(logits, engine="article", top_k=2)'
    minimal_site.write_page(
        make_block(code) + "[73.1%]{filtered[0]} [0]{library.greedy(np.log1p(filtered))}"
    )
    anchors = ("decoding.distribution", "decoding.engines.distribution", "decoding.greedy")
    minimal_site.write_page("\n\n".join(f"## A {{#{name}}}" for name in anchors), name="reference")
    probability_record, token_id_record = export_json(minimal_site)
    assert probability_record["functions"] == ["decoding.engines.distribution"]
    assert token_id_record["functions"] == ["decoding.engines.distribution", "decoding.greedy"]


def test_link_to_the_index_is_checked_only_together_with_all_pages(minimal_site):
    minimal_site.write_page("[a](claims.md#other)").write_page("<!--claims-->", name="claims")
    minimal_site.write_page("[1]{t}", name="other")
    selected_paths = [ENGLISH_PATH, "docs/en/claims.md"]
    checker = create_checker(minimal_site.root)
    assert checker.check_site(minimal_site.settings, selected_paths).failures == []
    minimal_site.write_page("", name="other").assert_failure("has no anchor #other")


def test_sentence_continues_if_an_accented_lowercase_letter_follows_an_abbreviation(minimal_site):
    (record,) = export_json(minimal_site.write_page("Con [1]{t}, p. ej. éste."))
    assert record["sentence"] == "Con 1, p. ej. éste."
