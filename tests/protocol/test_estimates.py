"""Tests for the evaluation metrics and their confidence intervals.

The metrics are, in order: accuracy, repeatability (the fraction of questions with the same answer
in every draw) and the fraction with the same wrong answer in every draw. A setting is a named set
of sampling parameters, such as "greedy" or "T=1".
"""

import numpy as np
import pytest

from decoding.protocol.backends import local
from decoding.protocol.config import DEFAULT_SETTINGS, RunConfig
from decoding.protocol.metrics.estimates import (
    compute_max_metrics,
    compute_min_metrics,
    estimate_mean,
)
from decoding.protocol.scoring.score import Score
from tests.protocol.fake_model import FakeModel, make_questions


def test_fake_model_metrics_match_analytic_values(tmp_path):
    probs = np.array([0.91, 0.91, 0.91, 0.3] * 15)
    questions = make_questions(len(probs), probs)
    answers = local.generate_completions(
        FakeModel(), questions, RunConfig(), tmp_path
    ).list_answers()
    # The fake model's two tokens: "v" is correct, and "n" is incorrect.
    scores = {"v": Score("v", "right", "v"), "n": Score("n", "wrong", "n")}
    metrics = {
        setting: compute_min_metrics(
            [
                [scores[text] for text in answers_by_setting[setting]]
                for answers_by_setting in answers
            ],
            questions,
        )
        for setting in DEFAULT_SETTINGS
    }
    assert [estimate.value for estimate in metrics["greedy"]] == [0.75, 1, 0.25]
    for setting, temperature in {"T=0.3": 0.3, "T=0.7": 0.7, "T=1": 1, "T=1.5": 1.5}.items():
        accuracy = 1 / (1 + (1 / probs - 1) ** (1 / temperature))
        # The default configuration has 10 draws. Accuracy uses each draw as an observation, and the
        # other two metrics have one observation for each question.
        expected_metrics = accuracy, accuracy**10 + (1 - accuracy) ** 10, (1 - accuracy) ** 10
        for actual, expected, observation_count in zip(
            metrics[setting], expected_metrics, (10, 1, 1), strict=True
        ):
            standard_error = np.sqrt(
                (expected * (1 - expected)).mean() / (observation_count * len(probs))
            )
            assert actual.value == pytest.approx(expected.mean(), abs=3.5 * standard_error)
    # Top-p 0.9 removes "n" for the 45 questions where "v" has probability 0.91.
    top_p_answers = [
        set(answers_by_setting["T=1 p=0.9"])
        for answers_by_setting, p in zip(answers, probs, strict=True)
        if p > 0.9
    ]
    assert top_p_answers == [{"v"}] * 45


# Scores for a question whose target is Lima: Score(answer, label, extracted answer).
LIMA, IT_IS_LIMA = Score("Lima", "right", "lima"), Score("It is Lima", "right", "lima")
QUITO, IT_IS_QUITO = Score("Quito", "wrong", "quito"), Score("It is Quito", "wrong", "quito")
MAYBE, MAYBE_UPPERCASE = (
    Score("Well, maybe", "unclear", None),
    Score("WELL, MAYBE!", "unclear", None),
)
INCOMPLETE = Score("", "unclear", None)


@pytest.mark.parametrize(
    ("scores", "expected_minima", "expected_maxima"),
    [
        ([LIMA, IT_IS_LIMA], [1, 1, 0], [1, 1, 0]),
        ([QUITO, IT_IS_QUITO], [0, 1, 1], [0, 1, 1]),
        ([QUITO, Score("Cusco", "wrong", "cusco")], [0, 0, 0], [0, 0, 0]),
        ([LIMA, Score("Not sure", "wrong", None)], [0.5, 0, 0], [0.5, 0, 0]),
        ([LIMA, MAYBE], [0.5, 0, 0], [1, 1, 0]),
        ([QUITO, MAYBE], [0, 0, 0], [0.5, 1, 1]),
        ([MAYBE, MAYBE_UPPERCASE], [0, 1, 0], [1, 1, 1]),
        ([INCOMPLETE, INCOMPLETE], [0, 0, 0], [1, 1, 1]),
    ],
)
def test_metric_ranges_compare_extracted_answers_and_widen_when_unclear(
    scores, expected_minima, expected_maxima
):
    assert [
        estimate.value for estimate in compute_min_metrics([scores], make_questions(1))
    ] == expected_minima
    assert [
        estimate.value for estimate in compute_max_metrics([scores], make_questions(1))
    ] == expected_maxima


@pytest.mark.parametrize(
    ("question_count", "true_mean"), [(60, 0.6), (12, 0.05), (5, 0.9), (30, 0.02)]
)
def test_interval_covers_true_mean_with_few_questions(question_count, true_mean):
    rng, questions = np.random.default_rng(1), make_questions(question_count)
    simulated_datasets = (
        rng.binomial(10, rng.beta(true_mean, 1 - true_mean, size=(300, question_count))) / 10
    )
    estimates = [estimate_mean(values, questions) for values in simulated_datasets]
    assert np.mean([low <= true_mean <= high for _, low, high in estimates]) > 0.93


def test_estimate_mean_returns_agresti_coull_interval_clustered_by_question():
    questions, values = make_questions(100), [0, 1] * 50
    assert estimate_mean(values, questions) == pytest.approx((0.5, 0.4038, 0.5962), abs=1e-4)
    assert estimate_mean([0] * 12, questions[:12]) == pytest.approx((0, 0, 0.2820), abs=1e-4)
    assert estimate_mean(values * 2, questions * 2) == estimate_mean(values, questions)
