"""Finds the precision at which to show a derivation: the arithmetic steps that reproduce a value.

Each step is recomputed from the rounded results of earlier steps, as a user would compute it.
"""

import math
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from decoding.formatting import SIGNIFICANT_DIGITS
from docs._analysis.calculator import COMPARISONS, EQUAL_WHEN_ROUNDED, Term, collect_terms
from docs._analysis.explained import LIST_SEPARATORS
from docs._hooks.derivations.errors import DerivationError
from docs._hooks.number_format import matches_rounded

MIN_DIGITS, MAX_DIGITS = 3, 10  # A calculator displays about ten digits.
MAX_EXACT_DIGITS = 5  # An exact result with this many significant digits is not rounded.
MAX_RELATIVE_ERROR = 0.001  # between a step computed from rounded operands and its exact value
MAX_ABSOLUTE_ERROR = 1e-4  # applies instead if the step depends on terms that round to zero
UNDERFLOW_THRESHOLD = 1e-99  # A calculator displays anything smaller as zero.
MAX_FIXED_NOTATION = 1e10  # A calculator displays anything this large in scientific notation.


def round_to_fewest_digits(
    results: list[Term], expected: str | None, lang: str
) -> RoundedDerivation:
    """Return the derivation at the lowest precision that reproduces the page's text, `expected`.

    For a non-numeric value, `expected` is None, and `results` only have to be truthy.
    """
    for digit_count in range(MIN_DIGITS, MAX_DIGITS + 1):
        derivation = RoundedDerivation(results, digit_count)
        if derivation.is_accurate() and derivation.matches_text(expected, lang):
            return derivation
    message = f"no precision from {MIN_DIGITS} to {MAX_DIGITS} digits reproduces {expected}"
    raise DerivationError(f"{message}; add one digit to the value")


class RoundedDerivation:
    """A derivation at one precision."""

    def __init__(self, results: list[Term], digit_count: int) -> None:
        self.results = results
        self.terms = collect_terms(results)
        self.unrounded_results: dict[Term, Any] = {}  # each step's result from rounded operands
        self.rounded_results: dict[Term, Any] = {}  # the displayed results, which later steps use
        # These are always rounded to MIN_DIGITS, so that both sides of the equality display alike.
        compared_terms = {
            operand
            for term in self.terms
            if term.operation is EQUAL_WHEN_ROUNDED
            for operand in term.operands
        }
        for term in self.terms:
            operands = [self.rounded_results[operand] for operand in term.operands]
            self.unrounded_results[term] = _apply_operation(term, operands)
            term_digit_count = MIN_DIGITS if term in compared_terms else digit_count
            self.rounded_results[term] = _round_term(
                term, self.unrounded_results[term], term_digit_count
            )

    def is_accurate(self) -> bool:
        """Return whether each intermediate result, not only the final one, is within tolerance."""
        return all(self._is_within_tolerance(term) for term in self.terms if term.operation)

    def matches_text(self, expected: str | None, lang: str) -> bool:
        if expected is None:
            return all(self.rounded_results[result] for result in self.results)
        if len(self.results) == 1:
            (result,) = self.results
            return not result.operation or _matches_number_text(
                expected, self.unrounded_results[result], lang
            )
        text_result_pairs = zip(expected.split(LIST_SEPARATORS[lang]), self.results, strict=True)
        return all(
            _matches_number_text(number_text, self.rounded_results[result], lang)
            for number_text, result in text_result_pairs
        )

    def _is_within_tolerance(self, term: Term) -> bool:
        if term.operation in COMPARISONS:
            return bool(self.unrounded_results[term])
        abs_tol = MAX_ABSOLUTE_ERROR if _depends_on_negligible_terms(term) else UNDERFLOW_THRESHOLD
        actual = self.unrounded_results[term]
        return math.isclose(actual, term.value, rel_tol=MAX_RELATIVE_ERROR, abs_tol=abs_tol)


def _apply_operation(term: Term, operands: list[Any]) -> Any:
    if not term.operation:
        return term.value
    try:
        return term.operation.apply(*operands)
    except ArithmeticError, ValueError:
        # An operand was rounded to zero, so more digits are needed.
        return math.nan


def _round_term(term: Term, value: Any, digit_count: int) -> Any:
    """Round to `digit_count` decimals, or significant digits if `value` is very small or large."""
    is_literal = term.instruction is None
    if is_literal or isinstance(value, bool | str) or not math.isfinite(value):
        return value
    if abs(value) < UNDERFLOW_THRESHOLD:
        return 0
    magnitude = math.floor(math.log10(abs(value)))
    is_small = magnitude < 0 and not term.may_round_to_zero
    is_large = abs(value) >= MAX_FIXED_NOTATION
    decimal_count = digit_count - 1 - magnitude if is_small or is_large else digit_count

    decimal = Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}")  # without floating-point error
    is_exact_value = math.isclose(value, term.value, rel_tol=10**-SIGNIFICANT_DIGITS)
    if is_exact_value and len(decimal.normalize().as_tuple().digits) <= MAX_EXACT_DIGITS:
        return float(decimal)
    return float(decimal.quantize(Decimal(1).scaleb(-decimal_count), ROUND_HALF_UP))


def _matches_number_text(expected: str, value: float, lang: str) -> bool:
    """Return whether `value` rounds to `expected`. 0 matches "<0.1%", and 1 matches ">99.9%"."""
    return (expected[0], value) in [("<", 0), (">", 1)] or matches_rounded(expected, value, lang)


def _depends_on_negligible_terms(term: Term) -> bool:
    return term.may_round_to_zero or any(map(_depends_on_negligible_terms, term.operands))
