"""Accessibility audits and overflow checks of every page of the built site."""

from pathlib import Path

import pytest

from tests.browser.accessibility import find_violations

PAGE_NAMES = sorted(page.stem for page in Path(__file__).parents[2].glob("docs/es/*.md"))
PAGE_PATHS = ["" if name == "index" else f"{name}/" for name in PAGE_NAMES]
# States of the lab (the interactive sampling page).
LAB_PATHS = ["lab/?t=0&k=2&p=0.7&true=1", "lab/?prompt=story-en&minp=0.1", "lab/?greedy=1"]
# A page and its translation have the same markup, so together they cover both schemes and widths.
OPTIONS_BY_PATH_PREFIX = {
    "en/": {"scheme": "light", "width": 1280},
    "": {"scheme": "dark", "width": 360},
}
# The pages are split among this many tests, so that workers can run them in parallel.
SHARD_COUNT = 3


@pytest.mark.parametrize("shard_index", range(SHARD_COUNT))
@pytest.mark.parametrize("path_prefix", OPTIONS_BY_PATH_PREFIX)
def test_every_page_is_accessible_without_overflow(new_page, open_page, path_prefix, shard_index):
    """The `browser_errors` fixture also fails on console errors, 404s and other hosts."""
    # On a touch screen, links and controls are larger, and so more likely to overflow.
    page, violations = new_page(has_touch=True, **OPTIONS_BY_PATH_PREFIX[path_prefix]), []
    for path in [*PAGE_PATHS, *LAB_PATHS][shard_index::SHARD_COUNT]:
        open_page(path_prefix + path, page=page)
        scheme = page.get_attribute("body", "data-md-color-scheme")
        assert (scheme == "slate") == (OPTIONS_BY_PATH_PREFIX[path_prefix]["scheme"] == "dark")
        violations += find_violations(page)
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize("path_prefix", OPTIONS_BY_PATH_PREFIX)
def test_menu_search_and_not_found_page_are_accessible(open_page, root_url, path_prefix):
    # A missing page can be at any depth, so 404.html loads its assets from the site's root.
    page = open_page(root_url + "404.html", **OPTIONS_BY_PATH_PREFIX[path_prefix])
    violations = find_violations(page)
    open_page(f"{path_prefix}?search=min-p", page=page).locator(".search a").first.wait_for()
    violations += find_violations(page)
    page.keyboard.press("Escape")
    page.locator(".menu-button").click()
    assert not violations + find_violations(page)


@pytest.mark.parametrize("style", ["color: #ddd", "background: #357"])
def test_audit_finds_each_violation_among_many_valid_items(open_page, style):
    page = open_page("en/rebuild/")
    items = (
        "<li><a href='#'>valid</a></li>" * 50 + f"<li><a href='#' style='{style}'>faint</a></li>"
    )
    html = f"<ul>{items}</ul><p style='width:400px'>wide</p>"
    cells = "<td style='padding:0' align='right'>a</td><td>b</td>"
    html += f"<div class='scroll-container'><table><tr>{cells}</tr></table></div>"
    page.locator("h1").evaluate("(h1, html) => h1.insertAdjacentHTML('afterend', html)", html)
    overflow_violation, gap_violation, contrast_violation = find_violations(page)
    assert "horizontal overflow" in overflow_violation
    assert "narrow column gap" in gap_violation
    assert "color-contrast" in contrast_violation
