"""Tracks source line numbers through Python-Markdown, which does not record them.

A marker character that encodes the line number is appended to the text of each line. It moves with
that text, even into a footnote or an attribute, so the source line of any rendered text is that of
the first marker after it.
"""

import re
from collections.abc import Iterator

from docs._hooks.failures import Edit, mask_spans
from docs._hooks.markers import make_line_marker
from docs._hooks.page import Page
from docs._hooks.parser import mask_non_prose

# Syntax that must end its line, so the marker goes before it.
TRAILING_SYNTAX = [
    r"[ \t]",
    r"\0",  # masked text, such as an HTML tag
    r"(?<!\S)\{[^{}\n]*\}",  # ## Title {#anchor}
    r"(?<!\\)\|",  # | a table's row |
    r'"',  # !!! note "Title"
    r"\$\$",  # $$x$$
    r"(?<=[ #])#",  # ## Title ##
    r"\\",  # a hard line break
]
LINE_PATTERN = re.compile(rf"(?m)^(?P<text>.*?)(?:{'|'.join(TRAILING_SYNTAX)})*+$")
# Markdown directives, which get no marker. If a pattern has a capture group, only the group's
# span is skipped.
DIRECTIVES = [
    r"^[ >]*(?:!!!|\?\?\?\+?)[\w -]*$",  # !!! note, with no title
    r"^[ >]*/{3,}[^|\n]*$(?:\n {4,}\S.*)*",  # /// caption, with any options under it
    r"^[ >]*/{3,}.*\|.*\n( {4,}\S.*(?:\n {4,}\S.*)*)",  # only the options under /// tab | Title
    r"^[ >]*-+8<-+.*",  # --8<-- "snippet.md"
    r"^\[TOC\]$",
    r"^ *\[[^\]\n]+\]: *<.*>$",  # [label]: <url>
]
DIRECTIVE_PATTERN = re.compile("|".join(DIRECTIVES), re.MULTILINE)
# A line needs a marker if it has any character other than horizontal rule and table syntax.
CONTENT_CHARACTER_PATTERN = re.compile(r"[^\0\s>|:=*_+$-]")
# An HTML attribute whose value the build validates. It gets a marker, as its line may have no text.
VALIDATED_ATTRIBUTE_PATTERN = re.compile(
    r'\s(?:alt|title|aria-label|placeholder|value|label|href|src|poster)="[^"\n]*(?=")'
)
# <div class="note" markdown>, </div> or <!-- a comment -->, on one line or several
HTML_TAG_PATTERN = re.compile(
    r"""</?[a-zA-Z][\w-]*(?:\s+[\w:-]+(?:=(?:"[^"]*"|'[^']*'|[^\s>]+))?)*\s*/?>"""
    r"|(?<!`)<!--(?s:.*?)-->"
)


def make_line_marker_edits(page: Page) -> Iterator[Edit]:
    """Yield the edits that insert a marker in each line of prose and each checked attribute."""
    prose = mask_non_prose(page)
    prose = mask_spans(
        prose, [match.span(match.lastindex or 0) for match in DIRECTIVE_PATTERN.finditer(prose)]
    )
    tag_spans = [tag.span() for tag in HTML_TAG_PATTERN.finditer(prose)]

    offsets = []
    for start, end in tag_spans:
        offsets += [
            attribute.end() for attribute in VALIDATED_ATTRIBUTE_PATTERN.finditer(prose, start, end)
        ]
    for line in LINE_PATTERN.finditer(mask_spans(prose, tag_spans)):
        if CONTENT_CHARACTER_PATTERN.search(line["text"]):
            offsets.append(line.end("text"))
    for offset in offsets:
        yield Edit(offset, offset, make_line_marker(page.get_line(offset)))
