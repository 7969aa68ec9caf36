"""Tests for the paired t-test: agreement with SciPy, and error rates on recorded data.

The recording is the site's stored evaluation of a real model. It has 120 groups, each one question
in two languages. A setting is a named set of sampling parameters, such as "greedy" or "T=1". A
score matrix has one setting's scores, by question and then by draw.
"""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from decoding.protocol.config import DEFAULT_SETTINGS
from decoding.protocol.metrics.estimates import compute_label_fraction
from decoding.protocol.metrics.paired import adjust_p_values, run_paired_t_test
from decoding.protocol.metrics.recommendation import recommend_setting
from decoding.protocol.question import Question
from decoding.protocol.scoring.score import Score
from docs._analysis import recording
from tests.protocol.fake_model import make_questions

SCORES_BY_CORRECTNESS = {
    True: Score("Lima", label="right", extracted_answer="lima"),
    False: Score("Quito", label="wrong", extracted_answer="quito"),
}


def test_paired_t_test_equals_scipy_on_group_means():
    accuracies_a, accuracies_b = np.random.default_rng(0).random((2, 15, 2))
    questions = [Question(f"q{index}", ("Lima",), f"g{index // 2}") for index in range(30)]
    expected = stats.ttest_rel(accuracies_a.mean(axis=1), accuracies_b.mean(axis=1))
    _, *actual = run_paired_t_test((accuracies_a - accuracies_b).ravel(), questions)
    assert actual == pytest.approx([*expected.confidence_interval(), expected.pvalue])


def test_adjust_p_values_follows_holms_definition():
    assert adjust_p_values([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert adjust_p_values([0.9, 0.6]) == [1, 1]


@pytest.mark.parametrize("differences", [[0] * 20, [0.1] * 20, [0] * 19 + [0.1]])
def test_equal_differences_get_the_clopper_pearson_margin(differences):
    t_test = run_paired_t_test(differences, make_questions(20))
    expected_margin = stats.binomtest(0, 20).proportion_ci().high
    assert t_test.high - t_test.value == pytest.approx(expected_margin)
    assert t_test.p > 0.05


def test_small_constant_difference_is_significant_with_enough_questions():
    assert run_paired_t_test([0.1] * 60, make_questions(60)).low > 0


@cache
def load_recorded_scores():
    """Return each setting's scored draws, by group and then by language."""
    labels_by_group = {}
    for question, labels in zip(recording.load_run()[0], recording.compute_labels(), strict=True):
        labels_by_group.setdefault(question.group, []).append(labels)
    return {
        name: [
            [
                [SCORES_BY_CORRECTNESS[label == "right"] for label in labels[name]]
                for labels in group
            ]
            for group in labels_by_group.values()
        ]
        for name in DEFAULT_SETTINGS
    }


def compute_accuracies(setting):
    """Return the recorded accuracies of `setting`, with shape (groups, languages)."""
    return np.array(
        [
            [compute_label_fraction(draw_scores, "right") for draw_scores in group]
            for group in load_recorded_scores()[setting]
        ]
    )


def make_paired_questions(group_count):
    """Return two questions for each of `group_count` groups."""
    return [Question(f"q{index}", ("Lima",), f"g{index // 2}") for index in range(2 * group_count)]


@pytest.mark.parametrize("group_count", [20, 60])
@pytest.mark.parametrize("other_setting", list(DEFAULT_SETTINGS)[1:])
def test_interval_covers_the_recorded_difference(group_count, other_setting):
    differences, questions = (
        compute_accuracies("greedy") - compute_accuracies(other_setting),
        make_paired_questions(group_count),
    )
    resamples = np.random.default_rng(1).choice(differences, size=(2000, group_count))
    t_tests = [run_paired_t_test(values.ravel(), questions) for values in resamples]
    coverage = np.mean([t_test.low <= differences.mean() <= t_test.high for t_test in t_tests])
    print(f"mean difference {differences.mean():.3f}, coverage {coverage:.3f}")
    assert 0.92 <= coverage <= 0.98


def simulate_recommendations(make_scores, trial_count):
    """Yield `trial_count` recommendations, each on 40 resampled groups, of which 20 are held out.

    `make_scores(group_indices, rng)` returns the score matrix of each setting for those groups.
    """
    rng, questions, held_out_mask = (
        np.random.default_rng(2),
        make_paired_questions(40),
        [False] * 40 + [True] * 40,
    )
    for _ in range(trial_count):
        yield recommend_setting(
            make_scores(rng.integers(120, size=40), rng), questions, held_out_mask
        )


@pytest.mark.parametrize("settings", [["greedy", "T=1"], list(DEFAULT_SETTINGS)])
def test_power_is_at_least_80_percent_with_40_groups(settings):
    def make_scores(group_indices, _):
        recorded_scores = load_recorded_scores()
        return {
            name: [scores for index in group_indices for scores in recorded_scores[name][index]]
            for name in settings
        }

    differences = [
        recommendation.differences.get("T=1")
        for recommendation in simulate_recommendations(make_scores, 300)
    ]
    # "better" means that the chosen setting is significantly more accurate than T=1.
    power = np.mean(
        [difference is not None and difference.finding == "better" for difference in differences]
    )
    print(f"power {power:.3f}")
    assert power >= 0.8


@pytest.mark.parametrize(("setting_count", "draw_count"), [(2, 10), (6, 10), (6, 1)])
def test_false_recommendation_rate_is_within_alpha(setting_count, draw_count):
    """All settings have the same true accuracy, so every recommendation is a false positive."""
    accuracies = compute_accuracies("T=1")

    def make_scores(group_indices, rng):
        question_accuracies = accuracies[group_indices].reshape(80, 1)
        is_correct = rng.random((setting_count, 80, draw_count)) < question_accuracies
        return {
            str(setting_index): [
                [SCORES_BY_CORRECTNESS[is_draw_correct] for is_draw_correct in row]
                for row in score_matrix
            ]
            for setting_index, score_matrix in enumerate(is_correct.tolist())
        }

    false_positive_rate = np.mean(
        [
            bool(recommendation.recommended_names)
            for recommendation in simulate_recommendations(make_scores, 400)
        ]
    )
    print(f"false positive rate {false_positive_rate:.3f}")
    assert false_positive_rate <= 0.05
