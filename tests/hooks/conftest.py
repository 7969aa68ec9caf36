"""Fixtures for the tests of the site's build hooks."""

import pytest

from tests.hooks.minimal_site import MinimalSite
from tests.support.checkout import Checkout

INDEX_PAGE = "---\ndescription: a\n---\n# A\n\nSome words to index.\n"


@pytest.fixture
def checkout(tmp_path):
    """A modifiable copy of the project, at a path with spaces and a non-ASCII character."""
    return Checkout(tmp_path / "un clon con eñe")


@pytest.fixture
def single_page_project(checkout):
    """A copy of the project whose only page, in both languages, is `INDEX_PAGE`."""
    checkout.delete_pages()
    # `nav` still lists the deleted pages.
    checkout.replace_text(
        "mkdocs.yml", "\nvalidation:\n", "\nvalidation:\n  nav: {not_found: ignore}\n"
    )
    for lang in ("es", "en"):
        (checkout.root / f"docs/{lang}/index.md").write_text(INDEX_PAGE)
    return checkout


@pytest.fixture
def minimal_site(tmp_path):
    return MinimalSite(tmp_path)
