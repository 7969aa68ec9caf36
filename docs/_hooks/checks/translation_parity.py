"""Checks that a page and its translation have the same sections, code, figures, links and claims.

A claim is a value or assertion in a page's prose, verified against a Python expression.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple

from docs._hooks.checks.claims import Claim, find_placeholders_outside_code
from docs._hooks.conversion.converter import Document
from docs._hooks.failures import Failure
from docs._hooks.number_format import translate_separators
from docs._hooks.page import Block, InlineExpression
from docs._hooks.paths import is_page_path

# A quoted string, such as "Share" or 'T = 1.5'
STRING_LITERAL_PATTERN = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1""")
# Text with only numbers, such as 82.8%, <0.1% or "2, 1, 0.5"
NUMERIC_TEXT_PATTERN = re.compile(r"[-−<>\d\s.,;%]+")
CODE_HINT = "only comments, docstrings, `lang` and the strings of a `figure` block may differ"


class ParityItem(NamedTuple):
    """A language-independent description of one element that both pages must have."""

    line: int
    description: str
    section: str = ""
    # A passing claim's number in English notation. It is compared only if both claims pass.
    number: str = ""


@dataclass
class PageStructure:
    """The elements of one page that are compared with those of its translation."""

    path: str
    has_execution_error: bool
    # These are compared in order.
    outline: list[ParityItem]
    code: list[ParityItem]
    figures: list[ParityItem]
    # These may be in any order within a section.
    links_and_claims: list[ParityItem]


def extract_structure(document: Document, passed_claims: list[Claim]) -> PageStructure:
    page = document.page
    outline = [ParityItem(1, "a notebook" if page.is_notebook else "an ordinary page")]
    outline += [
        ParityItem(heading.line, f"section #{heading.anchor}") for heading in document.text.headings
    ]
    return PageStructure(
        page.path,
        document.execution.interpreter.has_execution_error,
        outline,
        code=[item for block in page.python_blocks for item in _describe_code(block)],
        figures=list(_describe_figures(document)),
        links_and_claims=[*_describe_links(document), *_describe_claims(document, passed_claims)],
    )


def check_parity(spanish: PageStructure, english: PageStructure) -> Iterator[Failure]:
    yield from _compare_in_order(spanish, english, spanish.code, english.code, f"; {CODE_HINT}")
    if spanish.has_execution_error or english.has_execution_error:
        return  # An exception leaves figures and claims missing, so they are not compared.
    yield from islice(_compare_in_order(spanish, english, spanish.figures, english.figures), 1)
    outline_failures = list(_compare_in_order(spanish, english, spanish.outline, english.outline))
    yield from outline_failures
    # If the sections differ, every link and claim in them would be reported as misplaced.
    yield from _find_unmatched_items(spanish, english, by_section=not outline_failures)
    yield from _find_unmatched_items(english, spanish, by_section=not outline_failures)


def _compare_in_order(
    spanish: PageStructure,
    english: PageStructure,
    spanish_items: list[ParityItem],
    english_items: list[ParityItem],
    hint: str = "",
) -> Iterator[Failure]:
    """Yield a failure for each pair of items that differ.

    If the lists differ in length, stop after the first failure, because later items are misaligned.
    """
    for spanish_item, english_item in zip_longest(
        spanish_items, english_items, fillvalue=ParityItem(1, "nothing")
    ):
        if spanish_item.description != english_item.description:
            message = (
                f"the languages differ: {spanish_item.description} here, "
                f"{english_item.description} at {english.path}:{english_item.line}{hint}"
            )
            yield Failure(spanish.path, spanish_item.line, message, related_path=english.path)
            if len(spanish_items) != len(english_items):
                return


def _find_unmatched_items(
    structure: PageStructure, other_structure: PageStructure, by_section: bool
) -> Iterator[Failure]:
    """Yield a failure for each link or claim of `structure` that `other_structure` lacks."""
    # A failed claim has no `number` and is already reported, so its expression matches any number.
    all_items = [*structure.links_and_claims, *other_structure.links_and_claims]
    descriptions_without_number = {item.description for item in all_items if not item.number}

    def get_match_key(item: ParityItem) -> tuple[str, str, str]:
        number = "" if item.description in descriptions_without_number else item.number
        return item.section if by_section else "", item.description, number

    remaining_counts = Counter(map(get_match_key, other_structure.links_and_claims))
    for item in structure.links_and_claims:
        key = get_match_key(item)
        remaining_counts[key] -= 1
        if remaining_counts[key] < 0:
            _, _, number = key
            description = f"{item.description} = {number}" if number else item.description
            location = f"{other_structure.path}#{item.section}"
            message = f"the languages differ: {description} is not in {location}"
            yield Failure(structure.path, item.line, message, related_path=other_structure.path)


def _describe_code(block: Block) -> Iterator[ParityItem]:
    """Yield an item for each line of the block's code, ignoring comments, docstrings and layout."""
    yield ParityItem(block.line, f"a block with options {sorted(block.options)}")
    try:
        tree = ast.parse(block.code)
    except SyntaxError:  # `run_block` reports syntax errors.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    for statement in tree.body:
        code = re.sub(rf"\blang( ?= ?)'{block.page.lang}'", r"lang\1…", ast.unparse(statement))
        if "figure" in block.options:
            code = STRING_LITERAL_PATTERN.sub(_elide_translatable_text, code)
        for code_line in code.splitlines():
            yield ParityItem(block.line + statement.lineno, f"`{code_line}`")


def _elide_translatable_text(literal: re.Match[str]) -> str:
    """Return `literal` with all but its digits elided. "es" and "en" are unchanged."""
    is_language_code = literal[0][1:-1] in ("es", "en")
    return (
        literal[0]
        if is_language_code
        else f"'{'…'.join(['', *re.findall(r'\d+', literal[0]), ''])}'"
    )


def _describe_figures(document: Document) -> Iterator[ParityItem]:
    for block, block_result in document.execution.block_results.items():
        for description_line in block_result.figure.snapshot_lines if block_result.figure else []:
            if "«" not in description_line:  # Guillemets enclose a label, which may be translated.
                yield ParityItem(block.line, f"a figure's {description_line}")


def _describe_links(document: Document) -> Iterator[ParityItem]:
    directory = f"docs/{document.page.lang}/"
    for link in document.text.links:
        if is_page_path(link.target_path) and link.target_path.startswith(directory):
            suffix = re.sub(r"^[^?#]*", "", link.url)  # the query and the fragment
            filename = link.target_path.removeprefix(directory)
            yield ParityItem(link.line, f"a link to {filename}{suffix}", link.section)


def _describe_claims(document: Document, passed_claims: list[Claim]) -> Iterator[ParityItem]:
    passed_inline_values = {claim.inline_value for claim in passed_claims}
    placeholders_outside_code = find_placeholders_outside_code(document.text.prose)
    for inline_value in document.execution.inline_values:
        if inline_value.placeholder in placeholders_outside_code:
            citation_suffix = f" @{inline_value.citation_key}" if inline_value.citation_key else ""
            section = document.text.placeholder_sections[inline_value.placeholder]
            number = _normalise_number(inline_value) if inline_value in passed_inline_values else ""
            yield ParityItem(
                inline_value.line,
                f"the claim {{{inline_value.expression}{citation_suffix}}}",
                section,
                number,
            )


def _normalise_number(inline_value: InlineExpression) -> str:
    """Return `inline_value.expected` in English notation, or "words" if it is not numeric."""
    text = inline_value.expected
    if not NUMERIC_TEXT_PATTERN.fullmatch(text):
        return "words"
    english_text = translate_separators(text, "es") if inline_value.page.lang == "es" else text
    return re.sub(r"[\s,]", "", english_text).replace("−", "-")
