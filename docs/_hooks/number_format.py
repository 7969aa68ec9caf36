"""Formats and recognises numbers in each language, as digits and as words."""

import re
from functools import cache
from typing import Any

from num2words import num2words

from decoding.formatting import number as format_number
from decoding.formatting import percent as format_percent
from docs._analysis.explained import LIST_SEPARATORS

DECIMAL_SEPARATORS = {"es": ",", "en": "."}
SEPARATOR_RULES = {
    "es": "Spanish has a decimal comma, no point in thousands and `;` in lists: 0,7; 1000; 49 152",
    "en": "English has a decimal point, and a comma in thousands and in lists: 0.7, 1,000",
}

# An optional < or > and minus sign, not preceded by a word character or a separator
_PREFIX = r"(?:(?<!\w)[<>])?(?<![\w.,-])[-−]?"
# An optional percent sign, not followed by a word character or by more decimals
_SUFFIX = r"(?:\s?%)?(?![\w]|[.,]\d)"
NUMBER_PATTERNS = {
    "es": re.compile(_PREFIX + r"\d+(?:\s\d{3}(?!\d))*(?:,\d+)?" + _SUFFIX),  # 49 152,5
    "en": re.compile(_PREFIX + r"\d+(?:,\d{3})*(?:\.\d+)?" + _SUFFIX),  # 49,152.5
}
# <0.1% and >99.9%, which `format_percent` returns for a probability that would round to 0% or 100%
PERCENTAGE_BOUND_PATTERN = re.compile(r"<(0[.,]0*)?1\s?%|>99([.,]9+)?\s?%")

# Number words that num2words does not generate.
EXTRA_NUMBER_WORDS = {
    "es": {"un": 1, "una": 1, "veintiún": 21, "veintiuna": 21, "docena": 12, "millón": 10**6},
    "en": {"twice": 2, "dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6},
}


def format_like_expected(value: Any, expected: str, lang: str, exact: bool = False) -> str:
    """Format `value` like `expected`: in words, with the same decimals, or as a percentage.

    Checks compare the result with the page's text. They never parse that text, because parsing
    would accept 0.7 on a Spanish page. If `exact` is true, `value` is not rounded.
    """
    if type(value) not in (int, float) or not abs(value) < float("inf"):
        raise ValueError(f"expected {expected}, actual {value!r}, which is not a finite number")
    if expected.lower() in get_number_words(lang):
        return _format_words(value, expected, lang)
    is_percentage = "%" in expected
    decimal_count = count_decimals(expected, lang)
    rounded_text = _format_digits(value, lang, decimal_count, is_percentage)
    if not exact:
        return rounded_text
    exact_decimal_count = count_decimals(
        format_number(value * 100 if is_percentage else value, lang=lang), lang
    )
    is_zero_padded = decimal_count > exact_decimal_count and is_same_number_text(
        expected, rounded_text
    )
    return (
        rounded_text
        if is_zero_padded
        else _format_digits(value, lang, exact_decimal_count, is_percentage)
    )


def matches_rounded(expected: str, value: float, lang: str) -> bool:
    """Return whether `value` rounds to the text `expected`."""
    return is_same_number_text(expected, format_like_expected(value, expected, lang))


def is_same_number_text(expected: str, actual: str) -> bool:
    """Compare two texts, ignoring the kind of space, a space before %, and hyphen versus minus."""
    return _normalise_number_text(expected) == _normalise_number_text(actual)


def is_formatted_number(text: str, lang: str) -> bool:
    """Return whether `text` is in a notation that `format_like_expected` can produce."""
    if NUMBER_PATTERNS[lang].fullmatch(text):
        return not text.startswith(("<", ">")) or bool(PERCENTAGE_BOUND_PATTERN.fullmatch(text))
    return text.lower() in get_number_words(lang).keys() - EXTRA_NUMBER_WORDS[lang].keys()


def translate_separators(text: str, from_lang: str) -> str:
    """Rewrite numbers with the other language's decimal and list separators."""
    to_lang = "en" if from_lang == "es" else "es"
    number_texts = text.split(LIST_SEPARATORS[from_lang])
    if from_lang == "en":
        number_texts = [
            number_text.replace(",", "").replace(".", ",") for number_text in number_texts
        ]
    else:
        number_texts = [number_text.replace(",", ".") for number_text in number_texts]
    return LIST_SEPARATORS[to_lang].join(number_texts)


def get_separator_hint(text: str, lang: str) -> str:
    """Return a suffix for an error message, if `text` has a number that is invalid in `lang`."""
    remainder = NUMBER_PATTERNS[lang].sub("", text)
    return f"; {SEPARATOR_RULES[lang]}" if re.search(r"\d[.,]\d", remainder) else ""


def count_decimals(text: str, lang: str) -> int:
    match = re.search(re.escape(DECIMAL_SEPARATORS[lang]) + r"(\d+)", text)
    return len(match[1]) if match else 0


@cache
def get_number_words(lang: str) -> dict[str, int]:
    """Return the numbers that a page may spell out, keyed by their spelling."""
    values = [*range(100), *range(100, 1000, 100), *range(1000, 101_000, 1000), 10**6]
    words = {num2words(value, lang=lang): value for value in values}
    feminine_words = {word.replace("ientos", "ientas"): value for word, value in words.items()}
    return words | feminine_words | EXTRA_NUMBER_WORDS[lang]


@cache
def get_number_word_pattern(lang: str) -> re.Pattern[str]:
    longest_first = sorted(get_number_words(lang), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(longest_first)})\b", re.IGNORECASE)


def _format_words(value: float, expected: str, lang: str) -> str:
    if round(value, 9) % 1:
        return format_number(value, lang=lang)  # Only integers are spelt out.
    if get_number_words(lang)[expected.lower()] == round(value):
        return expected
    words: str = num2words(round(value), lang=lang)
    return words.capitalize() if expected[0].isupper() else words


def _format_digits(value: float, lang: str, decimal_count: int, is_percentage: bool) -> str:
    if not is_percentage:
        return format_number(value, lang=lang, digits=decimal_count)
    if 0 <= value <= 1:
        return format_percent(value, lang=lang, digits=decimal_count)
    # `format_percent` accepts only values in [0, 1], but a page may have a change of −5% or 150%.
    space = "\N{NO-BREAK SPACE}" if lang == "es" else ""
    return f"{format_number(value * 100, lang=lang, digits=decimal_count)}{space}%"


def _normalise_number_text(text: str) -> str:
    return " ".join(text.split()).replace(" %", "%").replace("-", "−")
