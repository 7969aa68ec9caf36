"""The agreement rule: accept a greedy answer if enough sampled answers equal it, or abstain."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

DRAW_COUNT = 10  # answers sampled per question, with no truncation
MIN_AGREEMENT_COUNT = 5  # how many of them must equal the greedy answer


class CoveragePoint(NamedTuple):
    threshold: float  # the lowest confidence at which a question is answered
    coverage: float  # the fraction of questions whose confidence is at least `threshold`
    accuracy: float  # the fraction of those questions whose answer is correct


def count_agreeing_answers(
    answer: str, sampled_answers: Iterable[str], normalize: Callable[[str], str]
) -> int:
    """Count the `sampled_answers` that equal `answer` after `normalize`, or 0 if it is blank."""
    normalized_answer = normalize(answer)
    if not normalized_answer:
        return 0
    return list(map(normalize, sampled_answers)).count(normalized_answer)


def compute_coverage_curve(confidence: ArrayLike, is_correct: ArrayLike) -> list[CoveragePoint]:
    """Return one point per distinct confidence. Both arguments have one value per question."""
    confidences, correct_mask = np.asarray(confidence), np.asarray(is_correct, dtype=bool)
    answered_masks = {
        threshold: confidences >= threshold for threshold in np.unique(confidences).tolist()
    }
    return [
        CoveragePoint(threshold, float(mask.mean()), float(correct_mask[mask].mean()))
        for threshold, mask in answered_masks.items()
    ]
