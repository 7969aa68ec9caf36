"""Compute all the metrics of one run, or of a comparison between two runs.

A run is one evaluation of a model on a dataset. An answer is unclear if no scorer could label it
right or wrong. The judge is the grader model.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from decoding.protocol.errors import ProtocolError
from decoding.protocol.metrics.agreement import AgreementCurve, compute_agreement_curve
from decoding.protocol.metrics.estimates import (
    ScoreMatrix,
    SettingMetrics,
    compute_label_fraction,
    compute_max_metrics,
    compute_min_metrics,
)
from decoding.protocol.metrics.recommendation import (
    Recommendation,
    assume_unclear_is_wrong,
    recommend_run,
    recommend_setting,
)
from decoding.protocol.metrics.results import Results, find_possibly_ignored_settings
from decoding.protocol.question import Question, count_groups
from decoding.protocol.run_store import RunStore
from decoding.protocol.text import join_names


class MetricRange(NamedTuple):
    """A setting's lowest and highest metrics over all possible labels of its unclear answers."""

    min_metrics: SettingMetrics
    max_metrics: SettingMetrics
    unclear_fraction: float


class RunMetrics(NamedTuple):
    results: Results
    settings: dict[str, MetricRange]
    # For each setting that the server may have ignored, the parameter that is not known to apply
    unverified_capability_by_setting: dict[str, str]
    recommendation: Recommendation
    # The decision if every unclear answer is wrong, or None if it does not depend on those answers
    pessimistic_decision_text: str | None
    agreement: AgreementCurve | str  # a string is the reason why there is no curve
    # For each question with no right answer, its most common answer, if that is labelled wrong
    always_wrong_answers: dict[Question, str]


class ComparisonMetrics(NamedTuple):
    runs: dict[str, Results]  # "A" and "B"
    shared_question_count: int
    settings: dict[str, tuple[MetricRange, MetricRange]]
    recommendation: Recommendation
    pessimistic_decision_text: str | None


def compute_metrics(results: Results) -> RunMetrics:
    questions, scores_by_setting = results.questions, results.scores_by_setting
    unverified_capability_by_setting = find_possibly_ignored_settings(results)
    compared_scores = {
        name: score_matrix
        for name, score_matrix in scores_by_setting.items()
        if name not in unverified_capability_by_setting
    }
    if error_message := _find_run_error(results.run) or _find_settings_error(
        results, unverified_capability_by_setting
    ):
        recommendation = Recommendation(error_message)
    else:
        recommendation = recommend_setting(compared_scores, questions, results.held_out_mask)
    pessimistic_decision_text = None
    if recommendation.depends_on_unclear_answers:
        resolved_scores = {
            name: assume_unclear_is_wrong(score_matrix)
            for name, score_matrix in compared_scores.items()
        }
        pessimistic_decision_text = recommend_setting(
            resolved_scores, questions, results.held_out_mask
        ).decision
    return RunMetrics(
        results,
        {
            name: _compute_metric_range(score_matrix, questions)
            for name, score_matrix in scores_by_setting.items()
        },
        unverified_capability_by_setting,
        recommendation,
        pessimistic_decision_text,
        compute_agreement_curve(scores_by_setting, results.run.active_settings, questions),
        _find_always_wrong_answers(results),
    )


def check_comparable(run_a: RunStore, run_b: RunStore) -> None:
    """Raise ProtocolError if the runs cannot be compared. Call before any billable grading."""
    if run_a.directory.samefile(run_b.directory):
        raise ProtocolError(f"{run_a.directory} cannot be compared with itself")
    _find_shared_questions(run_a.questions, run_b.questions)
    _pair_settings(run_a, run_b)


def compute_comparison_metrics(results_a: Results, results_b: Results) -> ComparisonMetrics:
    questions = _find_shared_questions(results_a.questions, results_b.questions)
    pairs = {
        name: (
            _select_scores(results_b, name_in_b, questions),
            _select_scores(results_a, name_in_a, questions),
        )
        for name, (name_in_a, name_in_b) in _pair_settings(results_a.run, results_b.run).items()
    }
    recommendation, pessimistic_decision_text = recommend_run(pairs, questions), None
    if error_message := _find_run_error(results_a.run) or _find_run_error(results_b.run):
        recommendation = Recommendation(error_message, differences=recommendation.differences)
    if recommendation.depends_on_unclear_answers:
        resolved_pairs = {
            name: (assume_unclear_is_wrong(matrix_b), assume_unclear_is_wrong(matrix_a))
            for name, (matrix_b, matrix_a) in pairs.items()
        }
        pessimistic_decision_text = recommend_run(resolved_pairs, questions).decision
    settings = {
        name: (
            _compute_metric_range(matrix_a, questions),
            _compute_metric_range(matrix_b, questions),
        )
        for name, (matrix_b, matrix_a) in pairs.items()
    }
    runs = {"A": results_a, "B": results_b}
    return ComparisonMetrics(
        runs, len(questions), settings, recommendation, pessimistic_decision_text
    )


def _compute_metric_range(score_matrix: ScoreMatrix, questions: Sequence[Question]) -> MetricRange:
    return MetricRange(
        compute_min_metrics(score_matrix, questions),
        compute_max_metrics(score_matrix, questions),
        fmean(compute_label_fraction(draw_scores, "unclear") for draw_scores in score_matrix),
    )


def _find_run_error(run: RunStore) -> str | None:
    """Return the reason why the completions of `run` allow no recommendation, or None."""
    if len(run.served_models) > 1:
        return (
            f"No verdict: {run.directory.name} mixes the answers of "
            f"{join_names(sorted(run.served_models))}. Rerun the command to start a new run."
        )
    if run.is_mostly_truncated():
        return (
            "No verdict: most responses were truncated. Rerun the command with --max-tokens "
            f"{run.config.suggest_max_tokens()}."
        )
    return None


def _find_settings_error(
    results: Results, unverified_capability_by_setting: Mapping[str, str]
) -> str | None:
    """Return the reason why the settings of the run cannot be compared, or None."""
    run = results.run
    if len(run.config.settings) == 1:
        (setting_name,) = run.config.settings
        return (
            f"Only {setting_name} was run, so there is no setting to choose. "
            "To test another model or prompt, run it too, and use `decoding-protocol compare`."
        )
    # `supported_parameters` has a key for every probed parameter, even an unsupported one.
    if unprobed_names := [
        name
        for name in unverified_capability_by_setting
        if unverified_capability_by_setting[name] not in run.supported_parameters
    ]:
        return (
            f"No verdict yet: the capability probes for {join_names(unprobed_names)} are missing. "
            "Rerun the command to send them."
        )
    if len(results.scores_by_setting) - len(unverified_capability_by_setting) < 2:
        return "No verdict: the server is not known to apply enough of these settings."
    return None


def _find_always_wrong_answers(results: Results) -> dict[Question, str]:
    always_wrong_answers = {}
    for question, *score_lists in zip(
        results.questions, *results.scores_by_setting.values(), strict=True
    ):
        score_counts = Counter(score for draw_scores in score_lists for score in draw_scores)
        ((most_common_score, _),) = score_counts.most_common(1)
        if most_common_score.label == "wrong" and all(
            score.label != "right" for score in score_counts
        ):
            always_wrong_answers[question] = most_common_score.answer_text
    return always_wrong_answers


def _find_shared_questions(
    questions_a: Sequence[Question], questions_b: Sequence[Question]
) -> list[Question]:
    """Return the questions with the same prompt and targets in both runs."""
    targets_in_b = {question.id: set(question.targets) for question in questions_b}
    shared_questions = [
        question
        for question in questions_a
        if targets_in_b.get(question.id) == set(question.targets)
    ]
    if count_groups(shared_questions) < 2:
        raise ProtocolError(
            f"the runs share {count_groups(shared_questions)} question groups with equal prompts "
            "and targets, expected at least 2: use the same dataset for both"
        )
    return shared_questions


def _pair_settings(run_a: RunStore, run_b: RunStore) -> dict[str, tuple[str, str]]:
    """Return pairs of setting names, (name in A, name in B), keyed by display name.

    If the runs have no setting in common, one run must have a single setting, which is paired with
    every setting of the other.
    """
    names_a, names_b = list(run_a.active_settings), list(run_b.active_settings)
    if shared_names := [name for name in names_a if name in names_b]:
        return {name: (name, name) for name in shared_names}
    if min(len(names_a), len(names_b)) != 1:
        raise ProtocolError("these runs have no setting in common: add one, with --setting")
    return {" / ".join(pair): pair for pair in product(names_a, names_b)}


def _select_scores(results: Results, setting: str, questions: Sequence[Question]) -> ScoreMatrix:
    question_ids = (question.id for question in results.questions)
    scores_by_id = dict(zip(question_ids, results.scores_by_setting[setting], strict=True))
    return [scores_by_id[question.id] for question in questions]
