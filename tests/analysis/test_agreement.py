"""Tests the count of sampled answers that equal a greedy answer, and the coverage curve."""

import pytest

from decoding.protocol.scoring.tokens import normalize_words
from docs._analysis.agreement import compute_coverage_curve, count_agreeing_answers


def test_count_agreeing_answers_ignores_case_accents_and_punctuation():
    sampled_answers = ["bogota.", "BOGOTÁ", "Lima", "Bogotá or Lima", ""]
    assert count_agreeing_answers("Bogotá", sampled_answers, normalize_words) == 2


@pytest.mark.parametrize("answer", ["", " ", "..."])
def test_count_agreeing_answers_returns_zero_when_answer_is_blank(answer):
    assert count_agreeing_answers(answer, [answer] * 10, normalize_words) == 0


def test_coverage_curve_has_one_point_per_distinct_confidence():
    points = compute_coverage_curve([9, 2, 9, 5], [True, False, False, True])
    assert points == [(2, 1, 0.5), (5, 0.75, pytest.approx(2 / 3)), (9, 0.5, 0.5)]
