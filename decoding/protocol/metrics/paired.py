"""Paired t tests between two settings' accuracies, valid for any label of the unclear answers.

An answer is unclear if no scorer could label it right or wrong. A group is a cluster of variants of
one question.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy.special import stdtr, stdtrit

from decoding.protocol.metrics.estimates import (
    CONFIDENCE_LEVEL,
    DrawScores,
    ScoreMatrix,
    compute_label_fraction,
    sum_by_group,
)
from decoding.protocol.question import Question

# The outcome of a test, as stored in report.json
type Finding = Literal[
    "better",  # the first of the pair is significantly more accurate
    "worse",  # the second is significantly more accurate
    "tie",  # the difference is within EQUIVALENCE_MARGIN
    "inconclusive",  # neither significant nor within EQUIVALENCE_MARGIN
    "unclear",  # significance depends on the labels of the unclear answers
    "too few",  # there are fewer than MIN_GROUPS groups
]

ALPHA = 1 - CONFIDENCE_LEVEL
MIN_GROUPS = 20  # the smallest group count for which the test's error rates were verified
# The variance estimate is reliable only if at least this many groups differ from the mode.
MIN_VARYING_GROUPS = 5
EQUIVALENCE_MARGIN = 0.05  # A tie must rule out a difference in accuracy of this size.


class TTest(NamedTuple):
    """A mean difference, with the limits of its confidence interval."""

    value: float
    low: float
    high: float
    p: float  # the two-sided p-value, for the null hypothesis of no difference


class PairedDifference(NamedTuple):
    pessimistic_test: TTest  # with the unclear answers labelled to minimise the difference
    optimistic_test: TTest  # with the unclear answers labelled to maximise the difference
    p_value: float | None  # Holm-adjusted; None if `finding` is "unclear" or "too few"
    finding: Finding
    required_question_count: int  # the approximate question count for a conclusive finding


def run_paired_t_test(differences: ArrayLike, questions: Sequence[Question]) -> TTest:
    """Return the mean of one difference per question, each between -1 and 1, with its t interval.

    The unit is the group. With groups of one size this is the textbook test on their means; with
    several sizes it is the same test with the cluster-robust standard error.
    """
    sums, sizes = sum_by_group(differences, questions)
    group_count, mean = len(sizes), sums.sum() / sizes.sum()
    if group_count < 2:
        return TTest(float(mean), -1.0, 1.0, 1.0)
    standard_error = _compute_standard_error(sums, sizes)
    critical_t = stdtrit(group_count - 1, 1 - ALPHA / 2)

    # If nearly all groups have the same mean, the interval shrinks towards a point. But a fraction
    # of the population may differ from every observed group. Widen the interval to the
    # Clopper-Pearson upper limit on that fraction.
    _, value_counts = np.unique((sums / sizes).round(12), return_counts=True)
    if group_count - value_counts.max() < MIN_VARYING_GROUPS:
        unobserved_fraction = 1 - (ALPHA / 2) ** (1 / group_count)
        standard_error = max(standard_error, unobserved_fraction / critical_t)

    estimate = np.clip(
        [mean, mean - critical_t * standard_error, mean + critical_t * standard_error], -1, 1
    )
    # Rounding removes floating-point error, and adding 0.0 converts -0.0 to 0.0.
    value, low, high = (estimate.round(12) + 0.0).tolist()
    return TTest(value, low, high, float(2 * stdtr(group_count - 1, -abs(value) / standard_error)))


def adjust_p_values(p_values: ArrayLike) -> list[float]:
    """Apply Holm's adjustment, which controls the family-wise error rate."""
    raw_p_values = np.asarray(p_values, dtype=float)
    order = raw_p_values.argsort()
    multipliers = np.arange(len(raw_p_values), 0, -1)
    adjusted_p_values = np.empty_like(raw_p_values)
    adjusted_p_values[order] = np.maximum.accumulate(raw_p_values[order] * multipliers).clip(max=1)
    return [float(p) for p in adjusted_p_values]


def compare_accuracies(
    pairs: Mapping[str, tuple[ScoreMatrix, ScoreMatrix]],
    questions: Sequence[Question],
    group_count: int,
) -> dict[str, PairedDifference]:
    """Return, for each pair, the accuracy of its first matrix minus that of its second.

    If `group_count` is below MIN_GROUPS, every finding is "too few". For data split into selection
    and test halves, pass the smaller of their group counts.
    """
    difference_ranges = [compute_difference_ranges(*pair) for pair in pairs.values()]
    tests = [
        [
            run_paired_t_test(extreme_differences, questions)
            for extreme_differences in difference_range
        ]
        for difference_range in difference_ranges
    ]
    worst_case_p_values = adjust_p_values(
        [
            min(
                _get_directional_p_value(pessimistic_test, 1),
                _get_directional_p_value(optimistic_test, -1),
            )
            for pessimistic_test, optimistic_test in tests
        ]
    )
    best_case_p_values = adjust_p_values(
        [
            min(
                _get_directional_p_value(optimistic_test, 1),
                _get_directional_p_value(pessimistic_test, -1),
            )
            for pessimistic_test, optimistic_test in tests
        ]
    )
    differences = {}
    for index, name in enumerate(pairs):
        (pessimistic_test, optimistic_test), p_value = tests[index], None
        finding: Finding
        if group_count < MIN_GROUPS:
            finding = "too few"
        elif worst_case_p_values[index] < ALPHA:
            finding, p_value = (
                "better" if pessimistic_test.value > 0 else "worse",
                worst_case_p_values[index],
            )
        elif best_case_p_values[index] < ALPHA:
            finding = "unclear"
        else:
            is_tie = max(-pessimistic_test.low, optimistic_test.high) <= EQUIVALENCE_MARGIN
            finding, p_value = "tie" if is_tie else "inconclusive", best_case_p_values[index]
        required_count = max(
            _estimate_question_count(extreme_differences, questions, len(pairs))
            for extreme_differences in difference_ranges[index]
        )
        differences[name] = PairedDifference(
            pessimistic_test, optimistic_test, p_value, finding, required_count
        )
    return differences


def compute_difference_ranges(
    first_matrix: ScoreMatrix, second_matrix: ScoreMatrix
) -> NDArray[np.float64]:
    """Return two rows: each question's lowest and highest possible difference in accuracy."""
    return np.transpose(
        [
            _compute_question_difference_range(*pair)
            for pair in zip(first_matrix, second_matrix, strict=True)
        ]
    )


def list_names_by_finding(
    differences: Mapping[str, PairedDifference], *findings: Finding
) -> list[str]:
    return [name for name, difference in differences.items() if difference.finding in findings]


def _compute_question_difference_range(
    first_scores: DrawScores, second_scores: DrawScores
) -> tuple[float, float]:
    """Return the lowest and highest possible difference in accuracy for one question.

    An unclear answer that occurs on both sides has one true label, so its weights cancel. A
    truncated answer has an empty `answer_text` and is keyed by `sign`, so it never cancels.
    """
    known_difference = compute_label_fraction(first_scores, "right") - compute_label_fraction(
        second_scores, "right"
    )
    weights: dict[str | int, float] = defaultdict(float)
    for sign, draw_scores in (1, first_scores), (-1, second_scores):
        for score in draw_scores:
            if score.is_unclear:
                weights[score.answer_text or sign] += sign / len(draw_scores)
    negative_total = sum(weight for weight in weights.values() if weight < 0)
    positive_total = sum(weight for weight in weights.values() if weight > 0)
    return known_difference + negative_total, known_difference + positive_total


def _get_directional_p_value(test: TTest, sign: int) -> float:
    """Return the p-value of `test` if its mean has the sign `sign`, or else 1."""
    return test.p if sign * test.value > 0 else 1


def _compute_standard_error(sums: NDArray[np.floating], sizes: NDArray[np.intp]) -> float:
    residuals = sums - sums.sum() / sizes.sum() * sizes
    correction = len(sizes) / max(1, len(sizes) - 1)
    return float(np.sqrt(correction * residuals @ residuals) / sizes.sum())


def _estimate_question_count(
    differences: ArrayLike, questions: Sequence[Question], comparison_count: int
) -> int:
    """Return the question count at which the interval's half-width is half of EQUIVALENCE_MARGIN.

    An interval of that width either excludes zero, or excludes every difference beyond the margin.
    """
    sums, sizes = sum_by_group(differences, questions)
    margin = EQUIVALENCE_MARGIN / 2
    z = NormalDist().inv_cdf(1 - ALPHA / comparison_count / 2)
    count_for_variance = len(questions) * (z * _compute_standard_error(sums, sizes) / margin) ** 2
    count_for_unobserved_fraction = sizes.mean() * math.log(ALPHA / 2) / math.log(1 - margin)
    return math.ceil(max(count_for_variance, count_for_unobserved_fraction))
