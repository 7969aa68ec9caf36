"""Tests the statistics of doubt.md, the page on when to abstain, against their definitions.

The agreement rule accepts a greedy answer if enough sampled answers to its question equal it,
and rejects it otherwise. Its gain is the accepted answers' accuracy minus that of all answers.
"""

import numpy as np
import pytest

from docs._analysis import abstention, abstention_figure, recording
from docs._analysis.abstention_results import ModelResults
from docs._analysis.abstention_statistics import Evaluation, QuestionResult
from docs._analysis.agreement import DRAW_COUNT, MIN_AGREEMENT_COUNT


def build_evaluation(agreement_counts, is_correct, groups=None):
    groups = range(len(agreement_counts)) if groups is None else groups
    results = [
        QuestionResult(
            group,
            answer="a",
            is_correct=correct,
            agreement_counts=dict.fromkeys(abstention.TEMPERATURES, count),
            is_majority_correct=correct,
            id=group,
        )
        for group, correct, count in zip(
            map(str, groups), is_correct, agreement_counts, strict=True
        )
    ]
    return Evaluation(results)


@pytest.fixture
def correlated_data():
    """Return agreement counts with many ties, and a correctness mask that correlates with them."""
    rng = np.random.default_rng(0)
    agreement_counts = rng.integers(DRAW_COUNT + 1, size=200)
    return agreement_counts, rng.random(200) < 0.2 + 0.06 * agreement_counts


def test_auroc_equals_fraction_of_concordant_pairs(correlated_data):
    agreement_counts, is_correct = correlated_data
    signs = np.sign(np.subtract.outer(agreement_counts[is_correct], agreement_counts[~is_correct]))
    auroc = build_evaluation(agreement_counts, is_correct).estimate_auroc(agreement_counts)
    assert auroc.value == pytest.approx((signs.mean() + 1) / 2)


def test_abstention_gain_includes_answers_at_threshold(correlated_data):
    agreement_counts, is_correct = correlated_data
    gain = build_evaluation(agreement_counts, is_correct).estimate_abstention_gain()
    is_accepted = agreement_counts >= MIN_AGREEMENT_COUNT
    assert gain.value == pytest.approx(is_correct[is_accepted].mean() - is_correct.mean())
    assert 0 < gain.low < gain.value < gain.high


def test_abstention_gain_interval_contains_zero_for_shuffled_signal(correlated_data):
    agreement_counts, is_correct = correlated_data
    shuffled_counts = np.random.default_rng(1).permutation(agreement_counts)
    gain = build_evaluation(shuffled_counts, is_correct).estimate_abstention_gain()
    assert gain.low < 0 < gain.high


def test_abstention_gain_interval_is_unchanged_when_questions_repeat_within_group(correlated_data):
    expected = build_evaluation(*correlated_data).estimate_abstention_gain()
    tripled_data = [np.tile(array, 3) for array in correlated_data]
    tripled_evaluation = build_evaluation(*tripled_data, groups=[*range(200)] * 3)
    assert tripled_evaluation.estimate_abstention_gain() == pytest.approx(expected)


def test_majority_answer_ignores_blanks_and_breaks_ties_by_order():
    assert abstention.find_majority_answer(["", "", "", "b", "A", "a", "B"], str.lower) == "b"
    assert abstention.find_majority_answer(["", ""], str.lower) == ""


@pytest.mark.parametrize("run_name", [recording.SMALL_MODEL_RUN, recording.LARGE_MODEL_RUN])
def test_greedy_probability_matches_frequency_in_sampled_answers(run_name):
    """Detect a stale file: the probabilities and the sampled answers are recorded separately."""
    _, run_answers = recording.load_run(run_name)
    agreement_counts = np.array(
        [answers["T=1"].count(answers["greedy"][0]) for answers in run_answers]
    )
    probs = abstention.evaluate_run(run_name).probabilities
    binomial_variance = DRAW_COUNT * probs * (1 - probs)
    assert np.mean((agreement_counts - DRAW_COUNT * probs) ** 2) < 1.5 * np.mean(binomial_variance)


def test_accepted_accuracy_has_explanation_and_answer_filters():
    evaluation = build_evaluation([9, 5, 4, 7], [True, False, True, True])
    rule = ModelResults("Tiny", evaluation, {"model": "large"}).apply_agreement_rule()
    accuracy = rule.compute_accuracy()
    assert accuracy == 2 / 3
    assert "2 of the 3 answers that passed" in accuracy.explanation.translate("en")
    expected_filters = {"model": "large", "rule": "agreement-1", "min": "5", "show": "passed-right"}
    assert accuracy.answer_filters == expected_filters


def test_accepted_accuracy_has_no_answer_filters_when_model_filters_are_none():
    model = ModelResults("External", build_evaluation([9, 2], [True, False]), filters=None)
    assert model.apply_agreement_rule().compute_accuracy().answer_filters is None


def test_widget_error_rate_is_zero_when_no_answer_reaches_threshold():
    evaluation = build_evaluation([3, 1], [False, True])
    for curve in abstention_figure.build_widget_input(evaluation, lang="en")["curves"]:
        assert [point["coverage"] for point in curve] == [1, 1, 0.5, 0.5, *[0] * 7]
        assert [point["errorRate"] for point in curve] == [0.5, 0.5, 1, 1, *[0] * 7]
