"""Extracts the visible text from a page's HTML, with the source line of each part.

The HTML contains the private-use characters of markers.py: a placeholder for each inline value and
figure, and a line marker at the end of each source line.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple

from docs._hooks.markers import (
    CODE_DELIMITER,
    FORMULA_DELIMITER,
    FORMULA_SPAN_PATTERN,
    LINE_MARKER_BASE,
    LINE_MARKER_PATTERN,
    PLACEHOLDER_BASE,
    PLACEHOLDER_PATTERN,
    make_line_marker,
    strip_line_markers,
)
from docs._hooks.page import Page

HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
PARAGRAPH_TAGS = {
    *HEADING_TAGS,
    *("p", "li", "tr", "div", "dt", "dd", "br", "summary", "figcaption", "blockquote", "label"),
}
VOID_TAGS = {"br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
TAGS_DISALLOWING_LINKS = {*HEADING_TAGS, "a", "summary", "label"}  # These cannot contain a link.
VISIBLE_ATTRIBUTES = ("alt", "title", "aria-label", "placeholder", "value", "label")
URL_ATTRIBUTES = ("href", "src", "poster")
# Elements whose text is not prose: scripts, styles and generated links.
IGNORED_TAGS = {"script", "style"}
IGNORED_CLASSES = {"footnote-ref", "footnote-backref", "headerlink"}

PARAGRAPH_BREAK = "\0"
CELL_SEPARATOR = " · "
FIRST_SECTION_ANCHOR = "top"  # the anchor of the text before the first subheading
PRE_ELEMENT_PATTERN = re.compile(r"<pre>.*?</pre>", re.DOTALL)
SPAN_TAG_PATTERN = re.compile(r'<span(?: class="\w+")?>|</span>')
POSITION_MARKER_PATTERN = re.compile(f"{LINE_MARKER_PATTERN}|{PLACEHOLDER_PATTERN}")


class Heading(NamedTuple):
    anchor: str  # empty if the source has no explicit `{#anchor}`
    text: str
    line: int


class Link(NamedTuple):
    url: str  # as published
    target_path: str  # the source file of a Markdown link's target; empty for raw HTML or a URL
    section: str  # the anchor of the section that contains the link
    line: int


class RenderedCodeBlock(NamedTuple):
    """A rendered code block."""

    code: str
    language: str
    line: int  # of its opening fence, or of the block that generated it
    is_fenced: bool  # written as a fence in the page's source
    is_generated: bool  # part of the Markdown that a `generated` block returned
    is_output: bool  # a `text output` fence


@dataclass
class RenderedText:
    """A page's visible text, with a placeholder for each inline value and figure."""

    prose: str = ""  # one paragraph per line, with formulas and code spans between delimiters
    title: str = ""
    headings: list[Heading] = field(default_factory=list)  # all but the title
    links: list[Link] = field(default_factory=list)
    code_blocks: list[RenderedCodeBlock] = field(default_factory=list)
    element_ids: set[str] = field(default_factory=set)
    placeholder_sections: dict[str, str] = field(default_factory=dict)  # values are section anchors
    unlinkable_placeholders: set[str] = field(default_factory=set)
    # `prose[:end_offset]` ends on source line `line`, for each (end_offset, line).
    line_ends: list[tuple[int, int]] = field(default_factory=list)

    @property
    def formulas(self) -> list[re.Match[str]]:
        """A match in `prose` for each formula. Group 1 is its TeX."""
        return list(FORMULA_SPAN_PATTERN.finditer(self.prose))

    def get_line(self, offset: int) -> int:
        """Return the source line of `prose[offset]`."""
        index = bisect_right(self.line_ends, offset, key=lambda line_end: line_end[0])
        return self.line_ends[min(index, len(self.line_ends) - 1)][1] if self.line_ends else 1


def extract_text(html: str, page: Page) -> RenderedText:
    extractor = _TextExtractor(page)
    # Syntax highlighting is most of the markup on some pages, and adds no text.
    extractor.feed(PRE_ELEMENT_PATTERN.sub(lambda pre: SPAN_TAG_PATTERN.sub("", pre[0]), html))
    extractor.close()
    return extractor.build_rendered_text()


class _OpenElement(NamedTuple):
    tag: str
    classes: set[str]
    attributes: dict[str, str]
    start_index: int  # in `_TextExtractor.chunks`


class _TextExtractor(HTMLParser):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page = page
        self.text = RenderedText()
        self.chunks: list[str] = []
        self.open_elements: list[_OpenElement] = []
        self.section = FIRST_SECTION_ANCHOR
        # Each item is paired with an index into `chunks`. `build_rendered_text` takes the item's
        # source line from the first marker at or after that index.
        self.attribute_texts: list[tuple[str, int]] = []
        self.links: list[tuple[Link, int]] = []
        self.code_blocks: list[tuple[RenderedCodeBlock, int]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        classes = set(attributes.get("class", "").split())
        if "id" in attributes:
            self.text.element_ids.add(attributes["id"])
        if tag in HEADING_TAGS and (tag != "h1" or self.text.title):
            self.section = attributes.get("id", "")
        if (
            tag in ("td", "th")
            and self.open_elements
            and self._get_text(self.open_elements[-1]).strip()
        ):
            self.chunks.append(CELL_SEPARATOR)
        self.chunks.append(self._get_delimiter(tag, classes))
        self.open_elements.append(_OpenElement(tag, classes, attributes, len(self.chunks)))
        if tag in VOID_TAGS:
            self._close_element()

    def handle_endtag(self, tag: str) -> None:
        if any(element.tag == tag for element in self.open_elements):
            while self._close_element().tag != tag:
                pass  # Raw HTML left an inner element open.

    def handle_data(self, data: str) -> None:
        self.chunks.append(data)
        if placeholders := re.findall(PLACEHOLDER_PATTERN, data):
            is_linkable = not any(
                element.tag in TAGS_DISALLOWING_LINKS for element in self.open_elements
            )
            self._add_placeholders(placeholders, is_linkable)

    def build_rendered_text(self) -> RenderedText:
        while self.open_elements:
            self._close_element()
        for link, chunk_index in self.links:
            line = self._find_line(chunk_index, link.url)
            self.text.links.append(link._replace(url=strip_line_markers(link.url), line=line))
        for code_block, chunk_index in self.code_blocks:
            line = code_block.line or self._find_line(chunk_index)
            self.text.code_blocks.append(code_block._replace(line=line))

        paragraphs = [*self._get_front_matter_texts(), *"".join(self.chunks).split(PARAGRAPH_BREAK)]
        for text, chunk_index in self.attribute_texts:
            paragraphs.append(text + make_line_marker(self._find_line(chunk_index, text[-1])))
        self._set_prose("\n".join(filter(None, map(_collapse_whitespace, paragraphs))))
        return self.text

    def _get_text(self, element: _OpenElement) -> str:
        return "".join(self.chunks[element.start_index :])

    def _get_delimiter(self, tag: str, classes: set[str]) -> str:
        """Return the text that replaces both the start tag and the end tag of an element."""
        if "arithmatex" in classes:
            return FORMULA_DELIMITER
        if tag in PARAGRAPH_TAGS:
            is_in_table_row = any(element.tag == "tr" for element in self.open_elements)
            return " " if is_in_table_row else PARAGRAPH_BREAK
        return CODE_DELIMITER if tag == "code" else ""

    def _close_element(self) -> _OpenElement:
        element = self.open_elements.pop()
        if element.tag in IGNORED_TAGS or element.classes & IGNORED_CLASSES:
            del self.chunks[element.start_index :]
            return element
        if element.tag == "pre":
            self._add_code_block(element)
        elif element.tag in HEADING_TAGS:
            self._add_heading(element)
        elif "generated" in element.classes:  # Generated text has its block's source line.
            self.chunks.append(make_line_marker(int(element.attributes.get("data-line", 1))))
        self.chunks.append(self._get_delimiter(element.tag, element.classes))
        if "arithmatex" in element.classes and element.tag == "div":
            self.chunks.append(PARAGRAPH_BREAK)
        self._add_attributes(element.attributes)
        return element

    def _add_attributes(self, attributes: dict[str, str]) -> None:
        for name, value in attributes.items():
            if name in VISIBLE_ATTRIBUTES and value:
                self.attribute_texts.append((value, len(self.chunks)))
                self._add_placeholders(re.findall(PLACEHOLDER_PATTERN, value), is_linkable=False)
            elif name in URL_ATTRIBUTES:
                link = Link(value, attributes.get("data-target-path", ""), self.section, line=0)
                self.links.append((link, len(self.chunks)))

    def _add_placeholders(self, placeholders: list[str], is_linkable: bool) -> None:
        self.text.placeholder_sections |= dict.fromkeys(placeholders, self.section)
        if not is_linkable:
            self.text.unlinkable_placeholders.update(placeholders)

    def _add_heading(self, element: _OpenElement) -> None:
        text = _collapse_whitespace(strip_line_markers(self._get_text(element)))
        if element.tag == "h1" and not self.text.title:
            self.text.title = text
        else:
            line = self._find_line(element.start_index)
            has_explicit_anchor = "data-missing-anchor" not in element.attributes
            anchor = element.attributes.get("id", "") if has_explicit_anchor else ""
            self.text.headings.append(Heading(anchor, text, line))

    def _add_code_block(self, element: _OpenElement) -> None:
        """Move a <pre> element's code from `chunks` to `code_blocks`, leaving its line markers."""
        code_with_markers = self._get_text(element).replace(CODE_DELIMITER, "")
        self.chunks[element.start_index :] = [
            PARAGRAPH_BREAK,
            *re.findall(LINE_MARKER_PATTERN, code_with_markers),
        ]
        # The parent of a highlighted <pre> is <div class="highlight">.
        container = self.open_elements[-1] if self.open_elements else element
        language = re.search(r"\blanguage-(\S+)", container.attributes.get("class", ""))
        code_block = RenderedCodeBlock(
            code=strip_line_markers(code_with_markers),
            language=language[1] if language else "text",
            line=int(container.attributes.get("data-line", 0)),
            is_fenced="data-line" in container.attributes,
            is_generated=any("generated" in ancestor.classes for ancestor in self.open_elements),
            is_output="output" in container.classes,
        )
        self.code_blocks.append((code_block, element.start_index))

    def _get_front_matter_texts(self) -> list[str]:
        texts = []
        for key in ("title", "description"):
            if value := self.page.front_matter.get(key):
                line = self.page.get_line(self.page.source.find(f"\n{key}:") + 1)
                texts.append(f"{value}{make_line_marker(line)}")
        return texts

    def _find_line(self, start_index: int, leading_text: str = "") -> int:
        """Return the line of the first marker in `leading_text` or in `chunks[start_index:]`."""
        for chunk in (leading_text, *self.chunks[start_index:]):
            if marker := POSITION_MARKER_PATTERN.search(chunk):
                return self._decode_line(marker[0])
        return self.page.get_line(len(self.page.source.rstrip()))

    def _decode_line(self, marker: str) -> int:
        if ord(marker) >= LINE_MARKER_BASE:
            return ord(marker) - LINE_MARKER_BASE
        return self.page.get_line(ord(marker) - PLACEHOLDER_BASE)

    def _set_prose(self, prose_with_markers: str) -> None:
        """Store the prose without its line markers, and record their offsets in `line_ends`."""
        removed_marker_count = 0
        for marker in POSITION_MARKER_PATTERN.finditer(prose_with_markers):
            removed_marker_count += ord(marker[0]) >= LINE_MARKER_BASE
            self.text.line_ends.append(
                (marker.end() - removed_marker_count, self._decode_line(marker[0]))
            )
        self.text.prose = strip_line_markers(prose_with_markers)


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
