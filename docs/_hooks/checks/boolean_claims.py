"""Checks boolean claims: prose bound to a boolean expression, as in `[A wins]{probs[0] > 0.5}`.

The expression must be true, and each number in the prose must be one of its operands.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite

from docs._hooks.checks.exemptions import mask_exempt_text
from docs._hooks.execution.builtin_values import to_builtin
from docs._hooks.execution.executor import Execution
from docs._hooks.number_format import (
    NUMBER_PATTERNS,
    get_number_word_pattern,
    get_number_words,
    matches_rounded,
)
from docs._hooks.page import InlineExpression

MAX_REPORTED_NUMBERS = 8  # An operand can be an array with one number for every token.


def validate_claim(inline_value: InlineExpression, execution: Execution) -> None:
    """Raise ValueError if the expression is false, or a number in its text is not an operand."""
    if not execution.actual_values[inline_value]:
        raise ValueError(
            f"expected {inline_value.expected!r}, actual False (`{inline_value.expression}`)"
        )
    for expected in _find_expected_numbers(inline_value):
        compared_numbers = list(dict.fromkeys(_find_compared_numbers(inline_value, execution)))
        if not any(
            matches_rounded(expected, number, inline_value.page.lang) for number in compared_numbers
        ):
            actual = ", ".join(
                f"{number:.6g}" for number in compared_numbers[:MAX_REPORTED_NUMBERS]
            )
            raise ValueError(
                f"expected «{expected}» inside a boolean claim, actual {actual or 'no number'} "
                f"(`{inline_value.expression}`): make it an operand, as in `len(probs) == 4`, "
                "or bind it to a separate inline expression"
            )


def _find_expected_numbers(inline_value: InlineExpression) -> list[str]:
    """Return the numbers in the claim's prose, in digits or in words.

    "One" and "zero" are often not counts, so they are included only if they are the entire text.
    """
    lang = inline_value.page.lang
    number_words = get_number_words(lang)
    if inline_value.expected.lower() in number_words:
        return [inline_value.expected]
    text = mask_exempt_text(inline_value.expected, inline_value.page.names_with_digits)
    text = re.sub(r"\$.*?\$", "", text)  # unverified_numbers.py checks the formulas.
    words = get_number_word_pattern(lang).findall(text)
    return NUMBER_PATTERNS[lang].findall(text) + [
        word for word in words if number_words[word.lower()] > 1
    ]


def _find_compared_numbers(inline_value: InlineExpression, execution: Execution) -> Iterator[float]:
    citation = execution.get_citation(inline_value)
    for operand in _find_operands(ast.parse(inline_value.expression, mode="eval")):
        with suppress(Exception):  # `operand` may use an enclosing comprehension's variable.
            value = to_builtin(
                execution.interpreter.evaluate_expression(ast.unparse(operand), citation)
            )
            for element in value if isinstance(value, list) else [value]:
                if type(element) in (int, float) and isfinite(element):
                    yield element


def _find_operands(tree: ast.AST) -> Iterator[ast.expr]:
    """Yield the sides of each comparison, and each literal in arithmetic: the 2 of `a > 2 * b`."""
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, _, comparators):
                yield from [left, *comparators]
            case ast.BinOp(left, _, right):
                yield from (side for side in (left, right) if isinstance(side, ast.Constant))
