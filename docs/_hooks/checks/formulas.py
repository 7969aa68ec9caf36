"""Checks that each TeX formula renders, and finds the numbers in it that must be verified."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, fromstring

from docs._hooks.conversion.converter import Document
from docs._hooks.conversion.mathml import FormulaError, convert_to_mathml
from docs._hooks.failures import Failure
from docs._hooks.markers import PLACEHOLDER_PATTERN

# The comma of 0{,}5 or of T = 0,5
DECIMAL_COMMA_PATTERN = re.compile(
    rf"\{{[.,]\}}|(?:(?<== \d)|(?<==\d)),(?=\d|{PLACEHOLDER_PATTERN})"
)
RELATION_SYMBOLS = set("=<>≤≥≈≠→∈∝∼⇒")
PARAMETER_SYMBOLS = set("Tkpmτz")  # the site's symbols for a sampling parameter or a logit


def check_formulas(document: Document) -> Iterator[Failure]:
    for formula in document.text.formulas:
        try:
            convert_to_mathml(formula[1])
        except FormulaError as error:
            line = document.text.get_line(formula.start())
            yield document.page.make_failure(line, f"invalid formula: {error}")


def find_non_constant_numbers(tex: str) -> Iterator[str]:
    """Yield the numbers that are not constants of a general formula.

    A constant is a subscript, a 0, a 1, or a 2 in a term with a variable. A number that is assigned
    to a parameter, as in T = 1, is never a constant.
    """
    try:
        (root_row,) = fromstring(convert_to_mathml(DECIMAL_COMMA_PATTERN.sub(".", tex)))
    except FormulaError:  # `check_formulas` reports the error.
        return
    for _, subscript in root_row.iter("msub"):
        subscript.clear()
    delimiters = _find_side_delimiters(list(root_row))
    is_parameter_value = False
    for is_delimiter, elements in groupby(root_row, lambda element: element in delimiters):
        side_elements = list(elements)
        if is_delimiter:
            is_parameter_value = is_parameter_value and side_elements[0].text in ("=", "≈")
            continue
        leaves = [leaf for element in side_elements for leaf in element.iter() if leaf.text]
        leaf_texts = [leaf.text or "" for leaf in leaves]
        numbers = {text for text in leaf_texts if re.search(r"\d", text)}
        yield from sorted(numbers - _get_allowed_constants(leaves, is_parameter_value))
        # A subscripted p, such as p_A, is a probability and not the parameter of top-p.
        is_probability = leaf_texts == ["p"] and side_elements[0].tag == "msub"
        is_parameter_value = "".join(leaf_texts) in PARAMETER_SYMBOLS and not is_probability


def _find_side_delimiters(row: list[Element]) -> set[Element]:
    """Return the relation symbols in `row`, and the separators between them: `T = 1, k = 2`."""
    indices = [index for index, element in enumerate(row) if _is_relation(element)]
    elements = row[indices[0] : indices[-1] + 1] if indices else []
    return {element for element in elements if _is_relation(element) or _is_separator(element)}


def _is_separator(element: Element) -> bool:
    """Return whether `element` is a comma, a semicolon, a quad space or a word."""
    text = element.text or ""
    is_word = element.tag == "mtext" and any(character.isalpha() for character in text)
    return text in (",", ";") or element.get("width") in ("1em", "2em") or is_word


def _is_relation(element: Element) -> bool:
    return element.tag == "mo" and element.text in RELATION_SYMBOLS


def _get_allowed_constants(leaves: list[Element], is_parameter_value: bool) -> set[str]:
    """Return the numbers that need no verification on one side of a relation, such as `=`."""
    # An <mi> with an attribute is a symbol such as ∞, and one of several letters is a function.
    has_variable = any(
        leaf.tag == "mi" and not leaf.attrib and len(leaf.text or "") == 1 for leaf in leaves
    )
    is_percentage = any("%" in (leaf.text or "") for leaf in leaves)
    if has_variable:
        return {"0", "1", "2"}
    return set() if is_parameter_value or is_percentage else {"0", "1"}
