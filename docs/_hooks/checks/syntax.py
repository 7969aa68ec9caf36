"""Finds markup that would be published as literal text, and headings without an anchor.

A claim, in the messages below, is an inline value bound to a Python expression.
"""

import re
from collections.abc import Iterator

from docs._hooks.conversion.converter import Document
from docs._hooks.failures import Failure
from docs._hooks.markers import CODE_SPAN_PATTERN, FORMULA_SPAN_PATTERN
from docs._hooks.paths import README_PATH


def _suggest_extension(name: str) -> str:
    return f"enable `{name}` under `markdown_extensions` in mkdocs.yml"


# Each pattern, in the rendered text, is the result of a typo or of an extension that is disabled.
HINTS_BY_PATTERN = {
    r"\{": "a claim is [value]{expression}, with no space between them and no braces inside",
    r"^Table:": "`Table: {rows}` must be a separate paragraph, directly after its table",
    r"^Tabla:": "write `Table:`, which is not translated",
    r"^(Caption|Alt):": "`Caption:` and `Alt:` are paragraphs that follow a `figure` block",
    r"\\[a-z]+": "a formula needs a $ at each end",
    r"\[\^[^\]\s]+\]": "define the footnote in a paragraph that starts with this label and a colon",
    r'^===[!+]* +"': "a tab's title is a separate paragraph, with its content indented below it",
    r"^\[![A-Za-z]+\]": "write `!!! note`, with its content indented below it",
    r"^\[[ xX]\] ": _suggest_extension("pymdownx.tasklist"),
    r"^\*\[.+\]:": _suggest_extension("abbr"),
    r"^-+8<-+": _suggest_extension("pymdownx.snippets"),
    r"(?<!~)~~[^~\s][^~\n]*~~": _suggest_extension("pymdownx.tilde"),
}


def check_unparsed_syntax(document: Document) -> Iterator[Failure]:
    prose = document.text.prose
    for span_pattern in (FORMULA_SPAN_PATTERN, CODE_SPAN_PATTERN):
        prose = span_pattern.sub(lambda match: "\0" * len(match[0]), prose)
    for pattern, hint in HINTS_BY_PATTERN.items():
        for match in re.finditer(pattern, prose, re.MULTILINE):
            line = document.text.get_line(match.start())
            yield document.page.make_failure(line, f"unparsed «{match[0].strip()}»: {hint}")


def check_heading_anchors(document: Document) -> Iterator[Failure]:
    """Require an explicit, unique anchor on each heading, so both languages have the same URLs."""
    if document.page.path == README_PATH:
        return
    used_anchors = {""}  # A heading with no explicit anchor has "", so it fails as a duplicate.
    for heading in document.text.headings:
        if heading.anchor in used_anchors:
            message = "a heading needs an anchor that is unique, as in `## Title {#anchor}`"
            yield document.page.make_failure(heading.line, message)
        used_anchors.add(heading.anchor)


def check_indented_code_blocks(document: Document) -> Iterator[Failure]:
    for code_block in document.text.code_blocks:
        if not (code_block.is_fenced or code_block.is_generated):
            yield document.page.make_failure(
                code_block.line,
                "this indented text would be published as code, and would not be run; "
                "remove the indentation of prose, and put code in a ``` fence",
            )
