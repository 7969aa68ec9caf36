"""Selective prediction by agreement: accept an answer only if enough sampled answers match it.

A draw is one of the repeated completions of a question. The votes are the draws of the setting
with no truncation whose temperature is closest to VOTE_TEMPERATURE. The judge is the grader model.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from decoding.protocol.config import SamplingParams
from decoding.protocol.metrics.estimates import Estimate, ScoreMatrix, estimate_mean
from decoding.protocol.question import Question
from decoding.protocol.scoring.score import Score
from decoding.protocol.scoring.tokens import tokenize

VOTE_TEMPERATURE = 1.0
# The maximum fraction of votes that cannot be compared with the answer. Above it, the curve would
# measure differences in phrasing instead of meaning.
MAX_UNKNOWN_FRACTION = 0.05


class AgreementPoint(NamedTuple):
    min_votes: int  # the number of draws that must agree with the answer
    coverage: float  # the fraction of questions with at least `min_votes` agreeing draws
    # An unclear answer is one that no scorer could label as right or wrong.
    pessimistic_accuracy: Estimate  # on those questions, if every unclear answer is wrong
    optimistic_accuracy: Estimate  # on those questions, if every unclear answer is right


class AgreementCurve(NamedTuple):
    answer_setting: str  # the setting whose first draw is the answer
    vote_setting: str  # the setting whose draws are compared with the answer
    points: list[AgreementPoint]


def compute_agreement_curve(
    scores_by_setting: Mapping[str, ScoreMatrix],
    settings: Mapping[str, SamplingParams],
    questions: Sequence[Question],
) -> AgreementCurve | str:
    """Return accuracy against coverage, or a message that explains why it cannot be computed."""
    temperature_distances = {
        name: abs(setting.get("temperature", VOTE_TEMPERATURE) - VOTE_TEMPERATURE)
        for name, setting in settings.items()
        if set(setting) <= {"temperature"}
    }
    if not temperature_distances:
        return (
            "To see whether agreement finds errors, add a temperature with no truncation, "
            "or default."
        )
    vote_setting = min(temperature_distances, key=temperature_distances.__getitem__)
    # Without greedy decoding, the first draw is the answer and only the others vote.
    answer_setting, first_vote_index = ("greedy", 0) if "greedy" in settings else (vote_setting, 1)
    answer_scores = [draw_scores[0] for draw_scores in scores_by_setting[answer_setting]]
    votes = [
        [
            _compare_answers(answer_score, vote_score)
            for vote_score in draw_scores[first_vote_index:]
        ]
        for answer_score, draw_scores in zip(
            answer_scores, scores_by_setting[vote_setting], strict=True
        )
    ]
    if not any(votes):
        return "To see whether agreement finds errors, ask for more draws."
    if sum(question_votes.count(None) for question_votes in votes) > MAX_UNKNOWN_FRACTION * sum(
        map(len, votes)
    ):
        return (
            "Agreement cannot be measured yet: many answers differ in wording, and it takes a "
            "judge to tell whether they say the same."
        )
    agreeing_counts, points = [question_votes.count(True) for question_votes in votes], []
    for min_votes in sorted(set(agreeing_counts)):
        mask = [count >= min_votes for count in agreeing_counts]
        accepted_scores = list(compress(answer_scores, mask))
        accepted_questions = list(compress(questions, mask))
        pessimistic_accuracy = estimate_mean(
            [score.label == "right" for score in accepted_scores], accepted_questions
        )
        optimistic_accuracy = estimate_mean(
            [score.label != "wrong" for score in accepted_scores], accepted_questions
        )
        points.append(
            AgreementPoint(
                min_votes,
                len(accepted_scores) / len(answer_scores),
                pessimistic_accuracy,
                optimistic_accuracy,
            )
        )
    return AgreementCurve(answer_setting, vote_setting, points)


def _compare_answers(score: Score, other_score: Score) -> bool | None:
    """Return whether two answers are equivalent, or None if that cannot be determined."""
    if score.answer_text and tokenize(score.answer_text) == tokenize(other_score.answer_text):
        return True
    if score.extracted_answer is not None and other_score.extracted_answer is not None:
        return (
            bool(score.extracted_answer) and score.extracted_answer == other_score.extracted_answer
        )
    return False if {score.label, other_score.label} == {"right", "wrong"} else None
