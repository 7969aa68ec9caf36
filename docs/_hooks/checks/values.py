"""Compares an inline value's text, as in `[82.8%]{probs[0]}`, with the value of its expression."""

import re
from contextlib import suppress
from typing import Any

from docs._analysis.explained import LIST_SEPARATORS
from docs._hooks.execution.builtin_values import to_builtin
from docs._hooks.number_format import (
    SEPARATOR_RULES,
    format_like_expected,
    get_separator_hint,
    is_formatted_number,
    is_same_number_text,
    translate_separators,
)
from docs._hooks.page import InlineExpression

# `1e-12`, `10**8` or `2,1,0.5`, but not `top_k=2`
NUMERIC_CODE_SPAN_PATTERN = re.compile(r"`[-+\d\s.,_*e]+`")
STRING_LITERAL_OR_SPACE_PATTERN = re.compile(r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")| """)
# 1.000 or 49,152
GROUPED_INTEGER_PATTERN = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")


class ValueMismatchError(ValueError):
    """The text differs from the value. `make accept` writes `replacement`, if it is not empty."""

    def __init__(self, message: str, replacement: str) -> None:
        super().__init__(message)
        self.replacement = replacement


def validate_and_format_value(inline_value: InlineExpression, value: Any, exact: bool) -> str:
    """Return the text to display, or raise ValueMismatchError if it does not match `value`.

    If `exact` is true, the text must not be a rounding of `value`.
    """
    expected, lang = inline_value.expected, inline_value.page.lang
    actual = _format_value(value, expected, lang, exact)
    if is_same_number_text(expected, actual):
        return actual
    if corrected := _correct_separators(value, expected, lang, exact):
        message = f"expected {expected}, actual {corrected}; {SEPARATOR_RULES[lang]}"
        raise ValueMismatchError(message, corrected)

    message = f"expected {expected}, actual {actual} (`{inline_value.expression}` is {value!r})"
    if re.search(r"\de[-−]?\d", expected) and not expected.startswith("`"):
        message += "; write scientific notation in a code span, as in [`1e-3`]{tolerance}"
    elif expected.startswith(f"{actual} "):
        message += "; put a unit or any other word outside the square brackets"
    replacement = actual if _is_replaceable(expected, value, lang) else ""
    raise ValueMismatchError(message + get_separator_hint(expected, lang), replacement)


def _format_value(value: Any, expected: str, lang: str, exact: bool) -> str:
    """Format `value` in the notation of `expected`."""
    if isinstance(value, str):
        actual = f"`{value}`" if expected.startswith("`") else value
        return expected if expected.split() == actual.split() else actual
    if expected.startswith("`"):
        return _format_as_code(value, expected)
    elements = value if isinstance(value, list) else [value]
    expected_items = expected.split(LIST_SEPARATORS[lang])
    expected_items += [expected_items[-1]] * (len(elements) - len(expected_items))
    return LIST_SEPARATORS[lang].join(
        format_like_expected(element, expected_item, lang, exact)
        for element, expected_item in zip(elements, expected_items, strict=False)
    )


def _format_as_code(value: Any, expected: str) -> str:
    """Return `expected` if it evaluates to `value` in Python, or else `value` as a code span."""
    with suppress(Exception):
        if to_builtin(eval(expected.strip("`"), {})) == value:
            return expected
    code = STRING_LITERAL_OR_SPACE_PATTERN.sub(r"\1", str(value))  # Keeps spaces only in strings.
    if isinstance(value, list) and len(value) > 1:
        code = code[1:-1]  # Written as a tuple, because an inline value cannot contain brackets.
    return f"`{code}`"


def _correct_separators(value: Any, expected: str, lang: str, exact: bool) -> str:
    """Return `value` formatted for `lang`, if `expected` is wrong only in its separators."""
    if isinstance(value, str) or expected.startswith("`"):
        return ""
    other_lang = "en" if lang == "es" else "es"
    if is_same_number_text(expected, _format_value(value, expected, other_lang, exact)):
        return _format_value(value, translate_separators(expected, other_lang), lang, exact)
    # 1.000 for a thousand is common in Spanish, but neither of the site's languages uses it.
    if type(value) in (int, float) and GROUPED_INTEGER_PATTERN.fullmatch(expected):
        digits = re.sub(r"[.,]", "", expected)
        if round(value) == int(digits):
            return format_like_expected(value, digits, lang, exact)
    return ""


def _is_replaceable(expected: str, value: Any, lang: str) -> bool:
    """Return whether a fix can overwrite `expected` without losing prose, as in "about 57%"."""
    if isinstance(value, str):
        return not re.search(rf"(?<!\w){re.escape(value)}(?!\w)", expected)
    if expected.startswith("`"):
        code_spans = expected, _format_as_code(value, expected)
        return all(map(NUMERIC_CODE_SPAN_PATTERN.fullmatch, code_spans))
    return all(
        is_formatted_number(number_text, lang)
        for number_text in expected.split(LIST_SEPARATORS[lang])
    )
