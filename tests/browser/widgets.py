"""Reads the tables of an interactive widget, and computes their expected text with `decoding`."""

import json
from urllib.parse import parse_qsl

import numpy as np

import decoding
from decoding import engines
from decoding.formatting import number, percent
from decoding.plot.bars import REMOVED_LABEL
from tests.browser.harness import wait_until_detached
from tests.support.checkout import ROOT

DATA_DIRECTORY = ROOT / "docs/assets/data"
LANGUAGE_PREFIXES = {"es": "", "en": "en/"}
REFERENCE_ENGINE = "article"  # the library's own sampler chain
KEYWORDS_BY_QUERY_KEY = {"t": "temperature", "k": "top_k", "p": "top_p", "minp": "min_p"}


def wait_for_render(page):
    """Wait until no widget has a debounced render pending."""
    wait_until_detached(page, ".lab [aria-busy]")


def get_column(locator, index):
    """Return the texts of a table's column, once any debounced render has finished."""
    wait_for_render(locator.page)
    return locator.locator(f"tbody tr > :nth-child({index + 1})").all_text_contents()


def get_metric_texts(locator):
    """Return the texts of the summary statistics that a widget displays."""
    return locator.locator(".widget-metrics b").all_text_contents()


def get_widget_data(page):
    """Return the logits or probabilities that the page passes to its widget."""
    return json.loads(page.get_attribute("[data-lab][data-input]", "data-input"))


def is_unobscured(locator):
    """Return True if the element is displayed in the viewport, and no other element overlaps it."""
    return locator.evaluate("""(node) => node.checkVisibility() && [...node.getClientRects()].every(
      (rect) => [rect.top + 3, rect.bottom - 3].every((y) =>
        node.contains(document.elementFromPoint(rect.x + rect.width / 2, y))))""")


def compute_query_probs(query, default_logits=None):
    """Return the distribution for `query`, a query string of the lab/ page."""
    params = dict(parse_qsl(query))
    logits = default_logits
    if "logits" in params:
        logits = [float(logit) for logit in params["logits"].split(",")]
    if "prompt" in params:
        logits = np.fromfile(DATA_DIRECTORY / f"{params['prompt']}.f32", "<f4").astype(float)
    if "greedy" in params:
        return decoding.distribution(logits, top_k=1)
    settings = {
        keyword: json.loads(params[key])
        for key, keyword in KEYWORDS_BY_QUERY_KEY.items()
        if key in params
    }
    return engines.distribution(logits, engine=params.get("engine", REFERENCE_ENGINE), **settings)


def format_probs(probs, lang):
    return [percent(prob, lang=lang) if prob else REMOVED_LABEL[lang] for prob in probs]


def sample_token_counts(probs, seed=7, sample_count=100):
    return np.bincount(decoding.draw(probs, size=sample_count, rng=seed), minlength=len(probs))


def format_sample_counts(probs, lang, **options):
    return [number(count, lang=lang) for count in sample_token_counts(probs, **options).tolist()]
