"""Looks up the built site's claims (values in the prose that the build verifies).

Tests read expected values from here, so that they still pass after the article's example changes.
"""

import json

ARTICLE_SLUG = "temperature-and-truth"
# The article's code names its low-temperature distribution `sharp`.
TOP_PROB_EXPRESSION = "sharp[0]"
SECOND_PROB_EXPRESSION = "sharp[1]"


def load_claims(site_directory, path_prefix):
    """Return the records of claims.json, with "text" and "derivation_html" as aliases of two keys.

    `path_prefix` is "" for Spanish and "en/" for English.
    """
    records = json.loads((site_directory / path_prefix / "claims.json").read_bytes())
    return [
        record | {"text": record["stated"], "derivation_html": record["working"]}
        for record in records
    ]


def find_article_claims(site_directory, path_prefix, expression):
    """Return the claims of the page `ARTICLE_SLUG` with this `expression`, in document order."""
    claims = load_claims(site_directory, path_prefix)
    return [
        claim
        for claim in claims
        if (claim["page"], claim["expression"]) == (ARTICLE_SLUG, expression)
    ]


def locate_claim(page, claim):
    """Return the locator of the claim's link in its article."""
    return page.locator(f"#{claim['url'].partition('#')[2]}")
