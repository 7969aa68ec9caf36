"""Checks that the target of every relative link exists and is published."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from docs._hooks.conversion.rendered_text import Link
from docs._hooks.failures import Failure
from docs._hooks.paths import get_url, is_page_path, is_private_path

# https://example.org, //example.org or mailto:a@example.org
EXTERNAL_URL_PATTERN = re.compile(r"//|(?!file:)[a-zA-Z][\w+.-]+:")
# /img/chart.png, C:\chart.png or file:///chart.png
ABSOLUTE_PATH_PATTERN = re.compile(r"/(?!/)|[a-zA-Z]:|file:")


def check_markdown_link_targets(
    page_path: str, links: Iterable[Link], anchors_by_page: Mapping[str, Set[str]], root: Path
) -> Iterator[Failure]:
    """Check that each Markdown link's target is a file in docs/, and that its anchor exists."""
    for link in links:
        target_path = page_path if link.url.startswith(("#", "?")) else link.target_path
        anchor = unquote(link.url.partition("#")[2])
        if ABSOLUTE_PATH_PATTERN.match(link.url):
            message = f"{link.url} is an absolute path; write it relative to this page"
        elif not target_path:
            continue
        elif not (root / target_path).is_file():
            message = f"the link's target, {target_path}, does not exist"
        elif not _is_publishable(target_path):
            message = f"{target_path} cannot be published: it is outside docs/, or under a _ or a ."
        elif _is_missing_anchor(anchor, anchors_by_page.get(target_path)):
            message = f"{target_path} has no anchor #{anchor}"
        else:
            continue
        yield Failure(page_path, link.line, message)


def find_linked_files(page_path: str, links: Iterable[Link], root: Path) -> dict[str, Path]:
    """Return the targets of `links` that are non-page files in docs/, by site-relative URL."""
    files = {}
    for url in _resolve_internal_links(page_path, links):
        if url.endswith(("/", ".md")):
            continue
        for path in (f"docs/es/{url}", f"docs/{url}"):  # Spanish URLs have no language prefix.
            if get_url(path) == url and _is_publishable(path) and (root / path).is_file():
                files[url] = root / path
    return files


def check_published_targets(
    page_path: str, links: Iterable[Link], site_directory: Path
) -> Iterator[Failure]:
    """Check `links` against the built site, which includes the generated files."""
    for url, link in _resolve_internal_links(page_path, links).items():
        target = site_directory / url
        if not (target.is_file() or (target / "index.html").is_file()):
            yield Failure(page_path, link.line, f"the link's target, /{url}, is not published")


def _resolve_internal_links(page_path: str, links: Iterable[Link]) -> dict[str, Link]:
    """Return the internal `links`, keyed and deduplicated by site-relative target URL."""
    page_url = f"/{get_url(page_path)}"
    return {
        unquote(urlsplit(urljoin(page_url, link.url)).path).lstrip("/"): link
        for link in links
        if not EXTERNAL_URL_PATTERN.match(link.url)
    }


def _is_publishable(path: str) -> bool:
    is_non_page_markdown = path.endswith(".md") and not is_page_path(path)
    return path.startswith("docs/") and not is_private_path(path) and not is_non_page_markdown


def _is_missing_anchor(anchor: str, anchors: Set[str] | None) -> bool:
    """Return whether `anchor` is absent from `anchors`, which is None for an unchecked target.

    A fragment that starts with "?" is a query, not an anchor.
    """
    return anchors is not None and bool(anchor) and anchor[0] != "?" and anchor not in anchors
