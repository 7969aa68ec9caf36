"""Recommend a setting or a run, from paired tests of accuracy.

An answer is unclear if no scorer could label it right or wrong. A recommendation is made only if it
is valid for any label of the unclear answers.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import compress
from statistics import fmean
from typing import NamedTuple

from decoding.protocol.metrics.estimates import ScoreMatrix, compute_label_fraction
from decoding.protocol.metrics.paired import (
    EQUIVALENCE_MARGIN,
    MIN_GROUPS,
    PairedDifference,
    compare_accuracies,
    compute_difference_ranges,
    list_names_by_finding,
)
from decoding.protocol.question import Question, count_groups
from decoding.protocol.text import join_names

type Differences = dict[str, PairedDifference]

TOO_FEW_GROUPS_MESSAGE = (
    "There are too few questions to tell which setting is best: it takes at least "
    f"{2 * MIN_GROUPS} unrelated ones, half of them held out."
)
EQUIVALENCE_MARGIN_TEXT = f"{100 * EQUIVALENCE_MARGIN:g} points"


class Recommendation(NamedTuple):
    decision: str  # the message for the report
    recommended_names: Sequence[str] = ()  # the settings or the run to use; empty if there is none
    differences: Differences = {}  # noqa: RUF012  (never mutated)
    chosen_name: str | None = None  # the selection split's winner, which may not be recommended
    depends_on_unclear_answers: bool = False  # whether the decision depends on unclear answers


def recommend_setting(
    scores_by_setting: Mapping[str, ScoreMatrix],
    questions: Sequence[Question],
    held_out_mask: Sequence[bool],
) -> Recommendation:
    """Choose among two or more settings on one half of the questions, and test on the other."""
    split_masks = [not is_held_out for is_held_out in held_out_mask], held_out_mask
    group_count = min(count_groups(compress(questions, mask)) for mask in split_masks)
    if not group_count:
        return Recommendation(TOO_FEW_GROUPS_MESSAGE)
    selection_scores, test_scores = (
        {
            name: list(compress(score_matrix, mask))
            for name, score_matrix in scores_by_setting.items()
        }
        for mask in split_masks
    )
    test_questions = list(compress(questions, held_out_mask))

    def evaluate_setting(chosen_name: str) -> Recommendation:
        pairs = {
            name: (test_scores[chosen_name], test_scores[name])
            for name in scores_by_setting
            if name != chosen_name
        }
        return _decide_setting(
            chosen_name,
            list(scores_by_setting),
            compare_accuracies(pairs, test_questions, group_count),
        )

    def measure_selection_accuracy(name: str) -> float:
        return round(
            fmean(
                compute_label_fraction(draw_scores, "right")
                for draw_scores in selection_scores[name]
            ),
            12,
        )

    chosen_name = max(scores_by_setting, key=measure_selection_accuracy)
    recommendation = evaluate_setting(chosen_name)
    if recommendation.depends_on_unclear_answers:
        return recommendation
    # Resolving the unclear answers could also change which setting is chosen.
    for alternative_name in scores_by_setting:
        is_candidate = alternative_name != chosen_name and _could_be_chosen(
            alternative_name, selection_scores
        )
        if (
            is_candidate
            and evaluate_setting(alternative_name).recommended_names
            != recommendation.recommended_names
        ):
            decision = (
                f"No recommendation yet: whether {chosen_name} or {alternative_name} does best "
                "depends on answers that are unclear."
            )
            return recommendation._replace(
                decision=decision, recommended_names=[], depends_on_unclear_answers=True
            )
    return recommendation


def recommend_run(
    pairs: Mapping[str, tuple[ScoreMatrix, ScoreMatrix]], questions: Sequence[Question]
) -> Recommendation:
    """Recommend run A or B, using all questions. Each of `pairs` is (scores of B, scores of A)."""
    differences = compare_accuracies(pairs, questions, count_groups(questions))
    settings_won = {
        "A": list_names_by_finding(differences, "worse"),
        "B": list_names_by_finding(differences, "better"),
    }
    winner = next((run for run in settings_won if settings_won[run]), None)
    recommended_names, depends_on_unclear_answers = [], False
    if list_names_by_finding(differences, "too few"):
        decision = (
            "There are too few questions to tell which run is better: it takes at least "
            f"{MIN_GROUPS} unrelated ones."
        )
    elif settings_won["A"] and settings_won["B"]:
        decision = (
            f"It depends on the setting: A is better under {join_names(settings_won['A'])}, "
            f"and B under {join_names(settings_won['B'])}."
        )
    elif unclear_names := list_names_by_finding(differences, "unclear"):
        depends_on_unclear_answers = True
        winner_note = (
            f" Under {join_names(settings_won[winner])}, {winner} is better." if winner else ""
        )
        decision = (
            f"No recommendation yet: under {join_names(unclear_names)}, it depends on answers "
            f"that are unclear.{winner_note}"
        )
    elif winner:
        recommended_names = [winner]
        decision = f"Use {winner}: it is more accurate under {join_names(settings_won[winner])}."
        if tied_names := list_names_by_finding(differences, "tie"):
            decision += f" They tie under {join_names(tied_names)}."
    elif list_names_by_finding(differences, "inconclusive"):
        uncertainty = _describe_uncertainty(differences, split_count=1)
        decision = f"Not enough questions to tell A from B: {uncertainty}"
    else:
        decision = f"Choose on other grounds: A and B tie, within {EQUIVALENCE_MARGIN_TEXT}."
    return Recommendation(
        decision,
        recommended_names,
        differences,
        depends_on_unclear_answers=depends_on_unclear_answers,
    )


def assume_unclear_is_wrong(score_matrix: ScoreMatrix) -> ScoreMatrix:
    return [
        [score._replace(label="wrong") if score.is_unclear else score for score in draw_scores]
        for draw_scores in score_matrix
    ]


def _could_be_chosen(name: str, scores_by_setting: Mapping[str, ScoreMatrix]) -> bool:
    """Return whether setting `name` could be the most accurate. The earlier setting wins a tie."""
    setting_names = list(scores_by_setting)
    for index, other_name in enumerate(setting_names):
        _, max_differences = compute_difference_ranges(
            scores_by_setting[name], scores_by_setting[other_name]
        )
        max_difference = round(max_differences.mean(), 12)
        if max_difference < 0 or (max_difference == 0 and index < setting_names.index(name)):
            return False
    return True


def _decide_setting(chosen_name: str, names: list[str], differences: Differences) -> Recommendation:
    # The finding "better" means that `chosen_name` is more accurate, so the other setting is worse.
    worse_names = list_names_by_finding(differences, "better")
    recommended_names, depends_on_unclear_answers = [], False
    if list_names_by_finding(differences, "too few"):
        decision = TOO_FEW_GROUPS_MESSAGE
    elif better_names := list_names_by_finding(differences, "worse"):
        decision = (
            f"No setting can be recommended: {chosen_name} did best on one half of the questions, "
            f"and lost to {join_names(better_names)} on the other."
        )
    elif unclear_names := list_names_by_finding(differences, "unclear"):
        depends_on_unclear_answers = True
        decision = (
            f"No recommendation yet: how {chosen_name} compares with {join_names(unclear_names)} "
            "depends on answers that are unclear."
        )
        if worse_names:
            decision += (
                f" Whatever they are, it beat {join_names(worse_names)} on held-out questions."
            )
    elif worse_names:
        recommended_names = [name for name in names if name not in worse_names]
        decision = _describe_best_settings(chosen_name, recommended_names, differences)
    elif list_names_by_finding(differences, "inconclusive"):
        uncertainty = _describe_uncertainty(differences, split_count=2)
        decision = f"Not enough questions to tell: {uncertainty}"
    else:
        decision = f"Choose on other grounds: the settings tie, within {EQUIVALENCE_MARGIN_TEXT}."
    return Recommendation(
        decision, recommended_names, differences, chosen_name, depends_on_unclear_answers
    )


def _describe_best_settings(
    chosen_name: str, recommended_names: list[str], differences: Differences
) -> str:
    worse_names_text = join_names(list_names_by_finding(differences, "better"))
    if recommended_names == [chosen_name]:
        return f"Use {chosen_name}: on held-out questions it beat {worse_names_text}."
    evidence = f"On held-out questions, {chosen_name} beat {worse_names_text}."
    if list_names_by_finding(differences, "inconclusive"):
        return (
            f"Use {join_names(recommended_names, 'or')}. {evidence} There are not enough questions "
            f"to tell the best apart: {_describe_uncertainty(differences, split_count=2)}"
        )
    return (
        f"Use {join_names(recommended_names, 'or')}: they tie, within {EQUIVALENCE_MARGIN_TEXT}. "
        f"{evidence}"
    )


def _describe_uncertainty(differences: Differences, split_count: int) -> str:
    """Describe the largest possible difference, and the question count needed to detect it.

    `split_count` is 2 if only the held-out half of the questions is tested, and 1 if all are.
    """
    inconclusive_differences = [
        differences[name] for name in list_names_by_finding(differences, "inconclusive")
    ]
    max_difference = max(
        max(-difference.pessimistic_test.low, difference.optimistic_test.high)
        for difference in inconclusive_differences
    )
    required_count = split_count * max(
        difference.required_question_count for difference in inconclusive_differences
    )
    rounding_step = 10 ** (len(str(required_count)) - 2)  # two significant digits
    return (
        f"the difference could be up to {math.ceil(100 * max_difference)} points. About "
        f"{rounding_step * math.ceil(required_count / rounding_step):,} questions would detect "
        f"one of {EQUIVALENCE_MARGIN_TEXT}, or rule it out."
    )
