"""Recomputes a published derivation (a claim's step-by-step arithmetic) from its text alone.

It shares no arithmetic with the build. In the text, `=` is exact, `≈` rounds and `→` rounds up.
"""

import re

import mpmath
from bs4 import BeautifulSoup

from docs._hooks.number_format import get_number_word_pattern, get_number_words

FUNCTIONS = {"exp": mpmath.exp, "ln": mpmath.log, "nCr": mpmath.binomial, "mpf": mpmath.mpf}
PYTHON_OPERATOR_BY_SYMBOL = str.maketrans(
    {"×": "*", "÷": "/", "−": "-", "^": "**", "≤": "<=", "≥": ">="}
)
NUMBER_PATTERN = re.compile(r"\d+(?:\.\d+)?")  # 7.389
# 7.389 ÷ 12.861 ≈ 0.575 = 57.5%
CALCULATION_PATTERN = re.compile(
    r"(?P<expression>.+?) (?P<relation>[=≈→]) (?P<result>.+?)(?: [=→] (?P<percent>.+%))?"
)


def extract_calculations(derivation, lang):
    """Yield the calculations (the <strong> elements) of `derivation`, in English notation."""
    for tag in BeautifulSoup(derivation, "html.parser").select("strong"):
        yield normalise_notation(tag.text, lang)


def normalise_notation(text, lang):
    text = get_number_word_pattern(lang).sub(
        lambda match: str(get_number_words(lang)[match[0].lower()]), text
    )
    if lang == "es":
        return re.sub("[\u202f\xa0]", "", text).replace(",", ".").replace(";", ",")
    return re.sub(r"(?<=\d),(?=\d)", "", text)


def evaluate_expression(expression):
    code = NUMBER_PATTERN.sub(r"mpf('\g<0>')", expression.translate(PYTHON_OPERATOR_BY_SYMBOL))
    code = re.sub(r"(\S+) nCr (\S+)", r"nCr(\1, \2)", code)
    return eval(code, dict(FUNCTIONS))


def compute_decimal_ulp(text):
    """Return the unit in the last place: 0.001 for 7.389, and 1e17 for 5.360 × 10^20."""
    digits, _, power = text.partition(" × ")
    return mpmath.mpf(10) ** -len(digits.partition(".")[2]) * evaluate_expression(power or "1")


def find_incorrect_calculations(derivation, lang):
    """Return the calculations whose result is incorrect."""
    with mpmath.workdps(40):
        return [
            calculation
            for calculation in extract_calculations(derivation, lang)
            if not _is_correct(calculation)
        ]


def _is_correct(calculation):
    match = CALCULATION_PATTERN.fullmatch(calculation)
    if not match:
        if re.search(" [<≤>≥] ", calculation):
            return evaluate_expression(calculation)
        # Bare values, such as "61, 17" or "<0.1%", need no check. A malformed relation fails.
        return not re.search(r"[=≈→≤≥]|\S[<>]", calculation)
    expression, relation, result, percent = match.groups()
    actual, expected = evaluate_expression(expression), evaluate_expression(result)
    if percent and not _matches_percentage(expected, percent):
        return False
    if relation == "→":
        return mpmath.ceil(actual) == expected
    if relation == "=":
        return abs(actual - expected) <= abs(expected) * 1e-11
    return abs(actual - expected) <= compute_decimal_ulp(result) / 2 * (1 + 1e-9)


def _matches_percentage(value, percent):
    """Return whether `value` equals `percent`, or satisfies it if it is a bound such as "<0.1%"."""
    difference = value - evaluate_expression(percent.strip("<>%")) / 100
    return {"<": difference < 0, ">": difference > 0}.get(percent[0], abs(difference) <= 1e-30)


def find_undefined_operands(derivation, lang, inputs):
    """Return operands with over 3 decimal places that are not in `inputs` or an earlier step."""
    known_numbers, undefined_operands = set(NUMBER_PATTERN.findall(str(inputs))), []
    for calculation in extract_calculations(derivation, lang):
        if match := CALCULATION_PATTERN.fullmatch(calculation):
            operands = NUMBER_PATTERN.findall(match["expression"])
            undefined_operands += [
                operand
                for operand in operands
                if len(operand.partition(".")[2]) > 3 and operand not in known_numbers
            ]
        known_numbers.update(NUMBER_PATTERN.findall(calculation))
    return undefined_operands
