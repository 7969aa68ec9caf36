"""The agreement rule's statistics on a set of questions, with bootstrap intervals.

The agreement rule accepts a greedy answer if enough sampled answers to its question equal it,
and rejects it otherwise. The majority answer is the most frequent one sampled at VOTE_TEMPERATURE.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from decoding.protocol.metrics.agreement import VOTE_TEMPERATURE
from decoding.protocol.metrics.estimates import CONFIDENCE_LEVEL, Estimate
from docs._analysis.agreement import MIN_AGREEMENT_COUNT

RESAMPLE_COUNT = 2000

type FloatArray = NDArray[np.float64]


class QuestionResult(NamedTuple):
    """One question: the model's greedy answer, and its confidence signals."""

    group: str  # shared by a question and its translation
    answer: str
    is_correct: bool
    agreement_counts: dict[float, int]  # by temperature, the sampled answers that equal `answer`
    is_majority_correct: bool
    majority_answer: str = ""
    majority_count: int = 0  # the sampled answers that equal `majority_answer`
    probability: float = float("nan")  # of `answer` at T = 1, if it was recorded
    question_text: str = ""  # not included in Renze and Guven's data
    exam_name: str = ""  # only in Renze and Guven's data
    id: str = ""  # the question's ID in answers.md, or empty if that page does not list it


class Evaluation:
    """The fields of `results` as arrays, and the statistics computed from them.

    Each statistic is computed for every row of `weights` at once. Row 0 is the observed dataset, in
    which every question has weight 1. The other rows are bootstrap resamples, in which a question's
    weight is the number of times that its group was drawn.
    """

    def __init__(self, results: Sequence[QuestionResult]) -> None:
        self.results = results
        self.is_correct = np.array([result.is_correct for result in results])
        self.agreement_counts = {
            temperature: np.array([result.agreement_counts[temperature] for result in results])
            for temperature in results[0].agreement_counts
        }
        self.is_majority_correct = np.array([result.is_majority_correct for result in results])
        self.majority_counts = np.array([result.majority_count for result in results])
        self.probabilities = np.array([result.probability for result in results])
        self.is_accepted = self.agreement_counts[VOTE_TEMPERATURE] >= MIN_AGREEMENT_COUNT
        self.weights = _compute_bootstrap_weights(tuple(result.group for result in results))
        self._auroc_cache: dict[bytes, FloatArray] = {}

    def estimate_abstention_gain(self) -> Estimate:
        """Estimate the accuracy of the answers that the rule accepts, minus that of all answers."""
        accepted_counts = self.weights @ self.is_accepted
        correct_counts = self.weights @ (self.is_correct & self.is_accepted)
        return _build_estimate(
            correct_counts / accepted_counts - self._compute_means(self.is_correct)
        )

    def estimate_voting_gain(self) -> Estimate:
        """Estimate the accuracy of the majority answers, minus that of the greedy answers."""
        majority_accuracies = self._compute_means(self.is_majority_correct)
        return _build_estimate(majority_accuracies - self._compute_means(self.is_correct))

    def estimate_auroc(self, signal: ArrayLike) -> Estimate:
        """Estimate how often a correct answer has a higher `signal` than an incorrect one."""
        return _build_estimate(self._get_aurocs(signal))

    def compare_aurocs(self, signal: ArrayLike, baseline: ArrayLike) -> Estimate:
        """Estimate the AUROC of `signal` minus that of `baseline`, on the same resamples."""
        return _build_estimate(self._get_aurocs(signal) - self._get_aurocs(baseline))

    def _compute_means(self, values: ArrayLike) -> FloatArray:
        totals = self.weights @ np.asarray(values, float)
        return np.asarray(totals / self.weights.sum(axis=1))

    def _get_aurocs(self, signal: ArrayLike) -> FloatArray:
        cache_key = np.asarray(signal, float).tobytes()
        if cache_key not in self._auroc_cache:
            self._auroc_cache[cache_key] = self._compute_aurocs(signal)
        return self._auroc_cache[cache_key]

    def _compute_aurocs(self, signal: ArrayLike) -> FloatArray:
        # One column per distinct value of `signal`, in ascending order.
        has_value = np.equal.outer(signal, np.unique(signal))
        correct_counts = self.weights @ (has_value & self.is_correct[:, None])
        incorrect_counts = self.weights @ (has_value & ~self.is_correct[:, None])
        # A correct answer outranks each incorrect one with a lower value. A tie counts as half.
        outranked_counts = incorrect_counts.cumsum(axis=1) - incorrect_counts / 2
        concordant_counts = (correct_counts * outranked_counts).sum(axis=1)
        pair_counts = correct_counts.sum(axis=1) * incorrect_counts.sum(axis=1)
        return np.asarray(concordant_counts / pair_counts)


@cache
def _compute_bootstrap_weights(groups: tuple[str, ...]) -> FloatArray:
    """Return an array of shape (1 + RESAMPLE_COUNT, len(groups)). Row 0 is all ones."""
    distinct_groups, group_indices = np.unique(groups, return_inverse=True)
    group_count = len(distinct_groups)
    resamples = np.random.default_rng(0).integers(group_count, size=(RESAMPLE_COUNT, group_count))
    draw_counts = [np.bincount(resample, minlength=group_count) for resample in resamples]
    group_weights = np.array([np.ones(group_count), *draw_counts], dtype=np.float64)
    return group_weights.take(group_indices, axis=1)


def _build_estimate(statistics: FloatArray) -> Estimate:
    """Return `statistics[0]`, with the percentile interval of `statistics[1:]`."""
    observed, resampled = statistics[0], statistics[1:]
    bounds = np.quantile(resampled, [(1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2])
    # Rounding stops a bound of 1e-17 from counting as positive. Adding 0.0 turns -0.0 into 0.0.
    return Estimate(*(round(float(value), 12) + 0.0 for value in (observed, *bounds)))
