"""Estimate each setting's accuracy and repeatability, with confidence intervals.

A draw is one of the repeated completions of a question under one setting. An answer is labelled
"unclear" if no scorer could decide between "right" and "wrong". Each metric therefore has a minimum
and a maximum over the possible labels, and each of those has its own confidence interval.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from decoding.protocol.question import Question
from decoding.protocol.scoring.rule import Label
from decoding.protocol.scoring.score import Score
from decoding.protocol.scoring.tokens import tokenize

type DrawScores = Sequence[Score]  # one question's scores under one setting
type ScoreMatrix = Sequence[DrawScores]  # one setting's scores, indexed [question][draw]

CONFIDENCE_LEVEL = 0.95


class Estimate(NamedTuple):
    """A point estimate, with the limits of its confidence interval."""

    value: float
    low: float
    high: float


class SettingMetrics(NamedTuple):
    accuracy: Estimate  # the fraction of answers that are right
    repeatability: Estimate  # the fraction of questions with the same answer in every draw
    stably_wrong: Estimate  # the fraction with the same wrong answer in every draw


def compute_min_metrics(score_matrix: ScoreMatrix, questions: Sequence[Question]) -> SettingMetrics:
    """Return each metric's minimum over all possible labels of the unclear answers."""
    accuracy = [compute_label_fraction(draw_scores, "right") for draw_scores in score_matrix]
    is_repeatable = [_is_repeatable(draw_scores) for draw_scores in score_matrix]
    is_wrong = [compute_label_fraction(draw_scores, "wrong") == 1 for draw_scores in score_matrix]
    metrics = accuracy, is_repeatable, np.logical_and(is_repeatable, is_wrong)
    return SettingMetrics(*(estimate_mean(values, questions) for values in metrics))


def compute_max_metrics(score_matrix: ScoreMatrix, questions: Sequence[Question]) -> SettingMetrics:
    """Return each metric's maximum over all possible labels of the unclear answers."""
    accuracy = [1 - compute_label_fraction(draw_scores, "wrong") for draw_scores in score_matrix]
    may_be_repeatable = [_may_be_repeatable(draw_scores) for draw_scores in score_matrix]
    may_be_wrong = [
        compute_label_fraction(draw_scores, "right") == 0 for draw_scores in score_matrix
    ]
    metrics = accuracy, may_be_repeatable, np.logical_and(may_be_repeatable, may_be_wrong)
    return SettingMetrics(*(estimate_mean(values, questions) for values in metrics))


def compute_label_fraction(draw_scores: DrawScores, label: Label) -> float:
    return [score.label for score in draw_scores].count(label) / len(draw_scores)


def _is_repeatable(draw_scores: DrawScores) -> bool:
    """Return whether all `draw_scores` are known to have the same answer."""
    extracted_answers = {score.extracted_answer for score in draw_scores}
    if len(extracted_answers) == 1 and None not in extracted_answers:
        return True
    answer_texts = {score.answer_text for score in draw_scores}
    return all(answer_texts) and len(set(map(tokenize, answer_texts))) == 1


def _may_be_repeatable(draw_scores: DrawScores) -> bool:
    extracted_answers = {score.extracted_answer for score in draw_scores} - {None}
    final_labels = {score.label for score in draw_scores} - {"unclear"}
    return (len(extracted_answers) <= 1 and len(final_labels) <= 1) or _is_repeatable(draw_scores)


def sum_by_group(
    values: ArrayLike, questions: Sequence[Question]
) -> tuple[NDArray[np.floating], NDArray[np.intp]]:
    """Return each group's sum of `values` (one value per question), and each group's size."""
    indices_by_group: dict[str, int] = {}
    group_indices = [
        indices_by_group.setdefault(question.group, len(indices_by_group)) for question in questions
    ]
    sums = np.bincount(group_indices, np.asarray(values, dtype=float)).astype(float)
    return sums, np.bincount(group_indices)


def estimate_mean(values: ArrayLike, questions: Sequence[Question]) -> Estimate:
    """Return the mean of one value per question, each between 0 and 1, with its interval.

    The interval is clustered by `question.group`, since the variants of a question are correlated.
    About two pseudo-groups are added at each extreme, as Agresti and Coull do for a proportion, so
    that outcomes which were not observed still widen the interval.
    """
    sums, sizes = sum_by_group(values, questions)
    mean, z = sums.sum() / sizes.sum(), NormalDist().inv_cdf((1 + CONFIDENCE_LEVEL) / 2)
    weights = np.append(np.ones(len(sizes)), [z**2 / 2] * 2)
    sums = np.append(sums, [0, sizes.mean()])
    padded_sizes = np.append(sizes, [sizes.mean()] * 2)
    centre = weights @ sums / (weights @ padded_sizes)
    margin = z * np.sqrt(weights @ (sums - centre * padded_sizes) ** 2) / (weights @ padded_sizes)
    estimate = np.clip([mean, centre - margin, centre + margin], 0, 1)
    # Rounding removes floating-point error, and adding 0.0 converts -0.0 to 0.0.
    return Estimate(*(estimate.round(12) + 0.0).tolist())
