"""Parse a phrase as one typed value, and compare two values.

The entire phrase must be a quantity, a date, a time, a boolean or a letter.
"""

import re
from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from decoding.protocol.scoring.lexicon import (
    BOOLEANS,
    MONTHS,
    MULTIPLIERS_BY_WORD,
    NUMERALS,
    UNITS,
    Unit,
)
from decoding.protocol.scoring.tokens import Tokens

MAX_DIGITS = 100
MAX_TOKENS = 12
# Two numbers in one of these ratios may be the same amount with an omitted scale: percent or cents,
# thousands, millions or billions.
IMPLICIT_SCALES = (1, 100, 10**3, 10**6, 10**9)


class Quantity(NamedTuple):
    amount: Fraction
    decimal_places: int  # the precision, as for `round`: 2 for "3.10", -5 for "8.3 million"
    unit: Unit | None


class DiscreteValue(NamedTuple):
    """A value that is compared exactly, and only with values of the same `kind`."""

    kind: str  # "boolean", "letter", "date" or "time"
    normalized_value: object


type Value = Quantity | DiscreteValue


@lru_cache(maxsize=8192)
def parse_value(tokens: Tokens, thousands_separator: str) -> Value | None:
    """Return the value of `tokens`, or None if they are not one value.

    `thousands_separator` disambiguates a number such as 3.142, which is 3142 in Spanish.
    """
    if not 0 < len(tokens) <= MAX_TOKENS:
        return None
    text = " ".join(tokens)
    if text == "once" and thousands_separator != ".":  # It means 11 only in Spanish.
        return None
    if text in BOOLEANS:
        return DiscreteValue("boolean", BOOLEANS[text])
    if letter := re.fullmatch(r"\( ([a-z]) \)|([a-z])(?: \))?", text):  # (B), B) or B
        return DiscreteValue("letter", letter[1] or letter[2])
    return _parse_date(text) or _parse_time(text) or _parse_quantity(text, thousands_separator)


def compare_values(target: Value, answer: Value, question_units: Collection[Unit]) -> bool | None:
    """Return whether the values are equal, or None if that is ambiguous."""
    if isinstance(target, Quantity) and isinstance(answer, Quantity):
        return _compare_quantities(target, answer, question_units)
    if (
        isinstance(target, DiscreteValue)
        and isinstance(answer, DiscreteValue)
        and target.kind == answer.kind
    ):
        return target.normalized_value == answer.normalized_value
    return None


def _compare_quantities(
    target: Quantity, answer: Quantity, question_units: Collection[Unit]
) -> bool | None:
    unit = target.unit or answer.unit
    units_in_question = {
        question_unit
        for question_unit in question_units
        if unit and question_unit.dimension == unit.dimension
    }
    is_unit_omitted = None in (target.unit, answer.unit)
    has_same_unit = target.unit == answer.unit or (is_unit_omitted and units_in_question == {unit})
    if target.amount != answer.amount:
        return False if has_same_unit and not _may_be_same_amount(target, answer) else None
    # "$29" equals 29, unless the question names another currency. "29%" may be 0.29.
    if not (has_same_unit or (is_unit_omitted and not units_in_question and unit != UNITS["%"])):
        return None
    # $2.50 is $2.5 and 29.00 is 29, but 3.10 may be a version, and 1.000 a thousand.
    min_decimals, max_decimals = sorted(
        max(0, quantity.decimal_places) for quantity in (target, answer)
    )
    return (
        True
        if min_decimals == max_decimals or (max_decimals < 3 and (unit or min_decimals == 0))
        else None
    )


@lru_cache(maxsize=8192)
def _may_be_same_amount(target: Quantity, answer: Quantity) -> bool:
    """Return whether one amount could be the other, rounded or in an implicit scale."""
    for exact_quantity, rounded_quantity in (target, answer), (answer, target):
        for scale in IMPLICIT_SCALES:
            scaled_amount = exact_quantity.amount / scale
            should_round = scale == 1 or rounded_quantity.decimal_places != 0
            if (
                round(scaled_amount, rounded_quantity.decimal_places)
                if should_round
                else scaled_amount
            ) == rounded_quantity.amount:
                return True
    return False


def _parse_date(text: str) -> DiscreteValue | None:
    """Parse 2027-03-15, 3/15/2027, March 15, 2027 or 15 de marzo de 2027."""
    compact_text = text.replace(" ", "")
    if match := re.fullmatch(r"(\d{4})([-/])(\d\d)\2(\d\d)", compact_text):
        year, month, day = map(int, match.group(1, 3, 4))
    elif match := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", compact_text):
        month, day = sorted(map(int, match.group(1, 3)))
        year = int(match[4])
        if month != day <= 12:  # 3/4/2027 is in March or in April.
            return None
    elif match := _match_written_date(text):
        year, month, day = int(match["year"]), MONTHS.get(match["month"], 0), int(match["day"])
    else:
        return None
    return (
        DiscreteValue("date", (year, month, day)) if 1 <= month <= 12 and 1 <= day <= 31 else None
    )


def _match_written_date(text: str) -> re.Match[str] | None:
    day, month = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]+)"
    year = r"(?:del? )?(?P<year>\d{4})"
    month_first = re.fullmatch(f"{month} {day} {year}", text)
    return month_first or re.fullmatch(f"{day} (?:of |de )?{month} {year}", text)


def _parse_time(text: str) -> DiscreteValue | None:
    """Parse 5 PM, 5:30 PM or 17:30. Return None for 5:30, which may be AM, PM or a ratio."""
    match = re.fullmatch(r"(\d\d?)(?: : ([0-5]\d))?(?: ([ap])m)?", text)
    if not match:
        return None
    hour, minute, meridiem = int(match[1]), int(match[2] or 0), match[3]
    if meridiem and hour <= 12:
        return DiscreteValue("time", (hour % 12 + (12 if meridiem == "p" else 0), minute))
    return DiscreteValue("time", (hour, minute)) if match[2] and 12 < hour < 24 else None


def _parse_quantity(text: str, thousands_separator: str) -> Quantity | None:
    text = re.sub(r"^(?:us )?([$€£]) (.+)", r"\2 \1", text)  # $5 becomes 5 $
    text = re.sub(r"(?:°|degrees|grados) (?=(?:c|f|celsius|fahrenheit|centigrados)$)", "", text)
    text = re.sub(r"(?:por ciento|per cent)$", "%", text)
    words = re.sub(r"^(?:minus|negative) (?=\d)", "-", text).split()
    unit = UNITS[words.pop()] if len(words) > 1 and words[-1] in UNITS else None
    if (spelled_number := _parse_spelled_number(words)) is not None:
        return Quantity(Fraction(spelled_number), 0, unit)
    scale = (
        MULTIPLIERS_BY_WORD[words.pop()]
        if len(words) > 1 and words[-1] in MULTIPLIERS_BY_WORD
        else 1
    )
    digits = _normalize_digits(" ".join(words), thousands_separator)
    if digits is None:
        return None
    mantissa, _, exponent = digits.partition("e")
    decimal_places = len(mantissa.partition(".")[2]) - int(exponent or 0) - (len(str(scale)) - 1)
    return Quantity(Fraction(digits) * scale, decimal_places, unit)


def _normalize_digits(text: str, thousands_separator: str) -> str | None:
    """Return `text` with a decimal point and no thousands separator, or None if not a number."""
    if len(text) > MAX_DIGITS or re.match(r"0\d", text):  # 02134 is an identifier.
        return None
    for separator, decimal_points in (",", "."), (".", ","), (" ", ".,"):
        # Digits in groups of three, as in 1,234.5 or 1.234,5 or 1 234
        grouped_digits_match = re.fullmatch(
            rf"-?[1-9]\d{{0,2}}(([{separator}]\d{{3}})+([{decimal_points}]\d+)?)", text
        )
        # 3.142 may have a decimal point or a thousands separator.
        is_ambiguous = (
            grouped_digits_match and len(grouped_digits_match[1]) == 4 and separator != " "
        )
        if grouped_digits_match and (separator == thousands_separator or not is_ambiguous):
            text = text.replace(separator, "")
            break
    text = text.replace(",", ".")
    # A fraction (3/4) or a decimal number with an optional exponent (1.5e-3)
    is_number = re.fullmatch(r"-?(?:\d+/[1-9]\d*|(?:\d*\.)?\d+(?:e[-+]?\d\d?)?)", text, re.ASCII)
    return text if is_number else None


def _parse_spelled_number(words: list[str]) -> int | None:
    """Parse "three hundred and sixty six", but not "five and three" or "nineteen eighty"."""
    total = 0
    for index, word in enumerate(words):
        if (
            word in MULTIPLIERS_BY_WORD
        ):  # In "two thousand three hundred", only the three is multiplied.
            multiplicand = total % MULTIPLIERS_BY_WORD[word]
            total += (multiplicand or 1) * MULTIPLIERS_BY_WORD[word] - multiplicand
        elif word in NUMERALS:
            # A numeral can only fill trailing zeros: "sixty six", but not "six six".
            can_add_numeral = total >= 20 and total % 10 ** len(str(NUMERALS[word])) == 0
            if index and not can_add_numeral:
                return None
            total += NUMERALS[word]
        elif word not in ("and", "y") or index in (0, len(words) - 1):
            return None
    return total
