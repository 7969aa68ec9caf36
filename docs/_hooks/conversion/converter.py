"""Runs Python-Markdown on a page, with the extensions that mkdocs.yml enables.

A placeholder is a private-use character that replaces an inline value or a figure during Markdown
conversion.
"""

import posixpath
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, urlsplit, urlunsplit
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.treeprocessors import Treeprocessor
from markdown.util import AMP_SUBSTITUTE

from docs._hooks.conversion.preprocessor import preprocess_page
from docs._hooks.conversion.rendered_text import HEADING_TAGS, RenderedText, extract_text
from docs._hooks.execution.executor import Execution
from docs._hooks.markers import strip_line_markers
from docs._hooks.page import Page
from docs._hooks.paths import README_PATH, get_relative_url, get_url
from docs._hooks.settings import Settings
from docs._hooks.version import expand_version

FOOTNOTE_BACKLINK_TITLES = {"es": "Volver al texto", "en": "Back to the text"}
# Attributes and classes that only `extract_text` needs. They are removed before publishing.
INTERNAL_MARKUP_PATTERN = re.compile(
    r' data-line="\d+"| data-(target-path|missing-anchor)="[^"]*"|(?<=<div class=")language-\S+ '
)


@dataclass
class Document:
    """The result of `convert_page`, and the input to each check."""

    page: Page
    execution: Execution
    html: str  # with placeholders
    text: RenderedText
    toc_tokens: list[dict[str, Any]]  # from the `toc` extension, with placeholders


def convert_page(
    page: Page, execution: Execution, settings: Settings, has_run_buttons: bool
) -> Document:
    parser = _create_parser(page, settings)
    html = parser.convert(expand_version(preprocess_page(page, execution, has_run_buttons)))
    text = extract_text(html, page)
    html = INTERNAL_MARKUP_PATTERN.sub("", strip_line_markers(html))
    return Document(page, execution, html, text, toc_tokens=getattr(parser, "toc_tokens", []))


def _create_parser(page: Page, settings: Settings) -> Markdown:
    extension_configs = dict(settings.markdown_extension_configs)
    backlink_config = {"BACKLINK_TITLE": FOOTNOTE_BACKLINK_TITLES[page.lang]}
    extension_configs["footnotes"] = backlink_config | extension_configs.get("footnotes", {})
    parser = Markdown(extensions=settings.markdown_extensions, extension_configs=extension_configs)
    # Higher priorities run first: `attr_list` has 8, `toc` has 5, and `unescape` has 0.
    parser.treeprocessors.register(_MissingAnchorProcessor(), "missing_anchors", 6)
    if page.path != README_PATH:  # GitHub resolves the README's links.
        parser.treeprocessors.register(_LinkProcessor(page), "links", -1)
    return parser


class _MissingAnchorProcessor(Treeprocessor):
    """Flags each heading that has no id, before `toc` generates one for it."""

    def run(self, root: Element) -> None:
        for element in root.iter():
            if element.tag in HEADING_TAGS and "id" not in element.attrib:
                element.set("data-missing-anchor", "true")


class _LinkProcessor(Treeprocessor):
    """Rewrites a link to a source file, such as `page.md?t=2`, to its URL, `../page/?t=2`."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page = page

    def run(self, root: Element) -> None:
        for tag, attribute in (("a", "href"), ("img", "src")):
            for element in root.iter(tag):
                self._resolve_url(element, attribute)

    def _resolve_url(self, element: Element, attribute: str) -> None:
        url_with_marker = element.get(attribute, "")
        url = strip_line_markers(url_with_marker)
        # Skip a URL with a scheme, an absolute path, only a query or fragment, an empty URL, and
        # an email address that Python-Markdown has obfuscated.
        if re.match(rf"[a-zA-Z][\w+.-]*:|[/?#]|$|{AMP_SUBSTITUTE}", url):
            return
        parts = urlsplit(url)
        directory = posixpath.dirname(self.page.path)
        target_path = posixpath.normpath(posixpath.join(directory, unquote(parts.path)))
        relative_url = quote(get_relative_url(get_url(target_path), self.page.url))
        line_marker = url_with_marker[len(url) :]
        element.set(attribute, urlunsplit(parts._replace(path=relative_url)) + line_marker)
        element.set("data-target-path", target_path)
