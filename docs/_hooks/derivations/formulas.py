"""Reimplements the library's sampling functions as derivations: sequences of arithmetic steps.

Each step is a `Term`, which has a value, an operation, operands and an instruction for the user.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docs._analysis import calculator
from docs._analysis.calculator import Operation, Term, calculate_term, sum_terms
from docs._analysis.explained import LocalizedText
from docs._hooks.derivations import instructions
from docs._hooks.derivations.errors import TooManyTermsError

MAX_LIST_LENGTH = 12  # the maximum number of values that a user must enter in a calculator
MAX_DERIVED_INPUT_LENGTH = 4  # a longer input to `temper` is listed without its derivation
MAX_UNSHIFTED_LOGIT = 20  # above this, the maximum is subtracted first; exp(20) has nine digits
MIN_UNSCALED_POWER = 0.1  # if every power is below this, the bases are divided by their maximum
FLOAT_DECIMALS = 12  # precision of threshold comparisons, which ignores floating-point error

POWER_OF_RATIO = Operation(
    "({} ÷ {})^{}", lambda prob, max_prob, exponent: math.pow(prob / max_prob, exponent)
)

type Terms = Sequence[Term]


def derive_softmax(logits: Terms, temperature: float) -> Terms:
    if temperature != 1:
        instruction = instructions.APPLY_TEMPERATURE.bind(temperature=temperature)
        divisor = Term(temperature)
        logits = [
            calculate_term(instruction, calculator.DIVIDE, logit, divisor) for logit in logits
        ]
    max_logit = max(logits, key=lambda logit: logit.value)
    if abs(max_logit.value) > MAX_UNSHIFTED_LOGIT:
        instruction = instructions.SUBTRACT_MAX
        logits = [
            calculate_term(instruction, calculator.SUBTRACT, logit, max_logit) for logit in logits
        ]
    instruction = (
        instructions.EXP_OF_RAW_LOGITS if temperature == 1 else instructions.EXP_OF_SCALED_LOGITS
    )
    return _normalise_weights(
        [calculate_term(instruction, calculator.EXP, logit) for logit in logits]
    )


@dataclass
class VocabularySoftmax:
    """The softmax of too many logits to list. Indexing it derives only the selected tokens."""

    logits: NDArray[np.float64]
    temperature: float

    def __getitem__(self, index: Any) -> Term | Terms:
        selected_logits = np.atleast_1d(self.logits[index])
        if len(selected_logits) > MAX_LIST_LENGTH:
            raise TooManyTermsError
        max_logit = self.logits.max()
        weights = self._derive_weights(selected_logits.tolist(), max_logit)
        instruction = instructions.VOCABULARY_TOTAL.bind(
            token_count=int(np.isfinite(self.logits).sum())
        )
        total = Term(np.exp((self.logits - max_logit) / self.temperature).sum(), instruction)
        probs = _divide_by_total(weights, total)
        return probs if np.ndim(self.logits[index]) else probs[0]

    def _derive_weights(self, logits: list[float], max_logit: float) -> Terms:
        if logits == [max_logit]:
            instruction = instructions.TOP_TOKEN_WEIGHT.bind(temperature=self.temperature)
            return [calculate_term(instruction, calculator.EXP, Term(0))]
        terms = make_constant_terms(logits, instructions.TOKEN_LOGIT)
        maximum = Term(max_logit, instructions.MAX_LOGIT)
        instruction = instructions.SHIFT_LOGIT
        terms = [calculate_term(instruction, calculator.SUBTRACT, term, maximum) for term in terms]
        if self.temperature != 1:
            instruction = instructions.SCALE_SHIFTED_LOGIT.bind(temperature=self.temperature)
            divisor = Term(self.temperature)
            terms = [
                calculate_term(instruction, calculator.DIVIDE, term, divisor) for term in terms
            ]
        return derive_exponentials(terms)


def derive_temper(probs: Terms, temperature: float) -> Terms:
    """Derive `decoding.temper`: raise `probs` to the power 1 / `temperature`, and normalise."""
    if len(probs) > MAX_DERIVED_INPUT_LENGTH:
        instruction = instructions.INITIAL_PROBS.bind(candidate_count=len(probs))
        probs = make_constant_terms([prob.value for prob in probs], instruction)
    exponent = Term(1 / temperature)
    max_prob = max(probs, key=lambda prob: prob.value)
    if max_prob.value**exponent.value >= MIN_UNSCALED_POWER:
        instruction = instructions.RAISE_TO_POWER.bind(m=exponent.value)
        weights = [calculate_term(instruction, calculator.POWER, prob, exponent) for prob in probs]
    else:
        instruction = instructions.RAISE_RATIO_TO_POWER.bind(m=exponent.value)
        weights = [
            calculate_term(
                instruction, POWER_OF_RATIO, prob, max_prob, exponent, may_round_to_zero=True
            )
            for prob in probs
        ]
    return _normalise_weights(weights)


def derive_top_k(probs: Terms, k: int | None) -> Terms:
    if k is None:
        return probs
    kept_probs = _sort_descending(probs)[:k]
    total = sum_terms(instructions.TOP_K.bind(k=k), kept_probs, prerequisites=tuple(probs))
    return _renormalise_kept_probs(probs, kept_probs, total, prerequisites=(total,))


def derive_top_p(probs: Terms, p: float | None) -> Terms:
    if p is None or p == 1:
        return probs
    instruction, threshold = instructions.TOP_P.bind(p=p), Term(p)
    cumulative_sum, *remaining_probs = _sort_descending(probs)
    kept_probs, comparisons = [cumulative_sum], []
    while remaining_probs and round(cumulative_sum.value, FLOAT_DECIMALS) < p:
        comparisons.append(
            calculate_term(instruction, calculator.LESS_THAN, cumulative_sum, threshold)
        )
        kept_probs.append(remaining_probs.pop(0))
        cumulative_sum = calculate_term(instruction, calculator.ADD, cumulative_sum, kept_probs[-1])
    comparisons.append(
        calculate_term(instruction, calculator.GREATER_OR_EQUAL, cumulative_sum, threshold)
    )
    return _renormalise_kept_probs(
        probs, kept_probs, cumulative_sum, prerequisites=tuple(comparisons)
    )


def derive_min_p(probs: Terms, p: float | None) -> Terms:
    if not p:
        return probs
    sorted_probs = _sort_descending(probs)
    threshold = calculate_term(
        instructions.MIN_P.bind(p=p), calculator.MULTIPLY, Term(p), sorted_probs[0]
    )
    kept_probs = [
        term for term in sorted_probs if round(term.value / threshold.value, FLOAT_DECIMALS) >= 1
    ]
    removed_probs = sorted_probs[len(kept_probs) :]
    instruction = instructions.COMPARE
    comparisons = [
        calculate_term(instruction, calculator.GREATER_OR_EQUAL, kept_probs[-1], threshold)
    ]
    if removed_probs:
        comparisons.append(
            calculate_term(instruction, calculator.LESS_THAN, removed_probs[0], threshold)
        )
    total = sum_terms(instructions.SUM_KEPT, kept_probs, prerequisites=tuple(comparisons))
    return _renormalise_kept_probs(probs, kept_probs, total, prerequisites=(total,))


def derive_exponentials(terms: Terms) -> Terms:
    return [calculate_term(instructions.EXP, calculator.EXP, term) for term in terms]


def derive_length(terms: Terms) -> Term:
    return Term(len(terms), instructions.COUNT.bind(values=[term.value for term in terms]))


def derive_nonzero_count(probs: Terms) -> Term:
    nonzero_count = sum(p.value != 0 for p in probs)
    return Term(nonzero_count, instructions.COUNT_KEPT, prerequisites=tuple(probs))


def derive_collision_probability(probs: Terms) -> Term:
    """Derive the probability that two independent draws return the same token."""
    instruction = instructions.SQUARE_PROBABILITY
    squares = [calculate_term(instruction, calculator.MULTIPLY, p, p) for p in probs]
    return sum_terms(instructions.SUM, squares)


def make_constant_terms(values: Sequence[float], instruction: LocalizedText) -> Terms:
    """Return terms for `values` that a calculator cannot reproduce, such as a model's output."""
    return [Term(value, instruction) for value in values]


def _normalise_weights(weights: Terms) -> Terms:
    return _divide_by_total(weights, sum_terms(instructions.SUM, weights))


def _divide_by_total(weights: Terms, total: Term) -> Terms:
    instruction = instructions.NORMALISE
    return [calculate_term(instruction, calculator.DIVIDE, weight, total) for weight in weights]


def _sort_descending(probs: Terms) -> list[Term]:
    return sorted(probs, key=lambda p: -p.value)


def _renormalise_kept_probs(
    probs: Terms, kept_probs: Terms, total: Term, prerequisites: tuple[Term, ...]
) -> Terms:
    """Divide each of `kept_probs` by `total`, and replace the other `probs` with zero."""
    instruction = instructions.RENORMALISE
    renormalised = {
        prob: calculate_term(
            instruction, calculator.DIVIDE, prob, total, prerequisites=prerequisites
        )
        for prob in kept_probs
    }
    return [
        renormalised.get(prob) or Term(0, instructions.REMOVED_TOKEN, prerequisites=prerequisites)
        for prob in probs
    ]
