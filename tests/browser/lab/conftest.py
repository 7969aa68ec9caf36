"""Fixtures that open the lab (the interactive sampling page) in either language."""

import re

import pytest

from tests.browser.lab.actions import LOGITS
from tests.browser.widgets import LANGUAGE_PREFIXES


@pytest.fixture
def lang():
    return "en"


@pytest.fixture
def select_translation(lang):
    """A function that returns its Spanish or its English argument, according to `lang`."""
    return lambda es, en: es if lang == "es" else en


@pytest.fixture
def open_lab(new_page, open_page, site, lang):
    """A function that opens the lab with LOGITS in place of the article's example logits."""

    def replace_default_logits(route):
        prefix = "en/" if "/en/lab/" in route.request.url else ""
        html = (site / prefix / "lab/index.html").read_text(encoding="utf-8")
        body = re.sub(r'data-input="[^"]*"', f'data-input="{LOGITS}"', html)
        route.fulfill(body=body, content_type="text/html")

    def open_lab(query="", *, page=None, **options):
        page = page or new_page(permissions=["clipboard-read", "clipboard-write"], **options)
        page.route(re.compile(r"/lab/($|[?#])"), replace_default_logits)
        return open_page(f"{LANGUAGE_PREFIXES[lang]}lab/{query}", page=page)

    return open_lab
