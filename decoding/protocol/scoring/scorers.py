"""The scorers, in order of precedence: user override, truncation, rule-based matcher and judge.

The judge is the grader model. "rule" is the stored name of the matcher. No scorer has side effects.
"""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from decoding.protocol.records import JudgeId
from decoding.protocol.run_store import RunStore
from decoding.protocol.scoring.grades import GradeLog
from decoding.protocol.scoring.overrides import OverrideLog
from decoding.protocol.scoring.rule import match_answer
from decoding.protocol.scoring.score import Answer, Score, Scorer, create_score


class ScoredRun(NamedTuple):
    run: RunStore
    scores: dict[Answer, Score]
    overrides: OverrideLog
    grades: GradeLog
    exact_match: bool  # --exact-match: an answer that contains no target is wrong
    judge_failure: str | None = None

    def get_used_judge(self) -> JudgeId | None:
        is_used = any(score.scorer == "judge" for score in self.scores.values())
        return self.grades.judge if is_used else None

    def list_ungraded_answers(self) -> list[Answer]:
        """Return the untruncated answers that neither the matcher nor the judge has labelled."""
        return [
            answer
            for answer, score in self.scores.items()
            if score.is_unclear and score.scorer == "rule" and not answer.is_truncated
        ]


def score_completions(
    run: RunStore, overrides: OverrideLog, grades: GradeLog, *, exact_match: bool
) -> ScoredRun:
    """Score each distinct answer of a run."""
    scorers: list[Scorer] = [
        partial(score_by_override, overrides),
        score_truncated_answer,
        partial(score_by_matcher, exact_match=exact_match),
        partial(score_by_judge, grades),
    ]
    answers = dict.fromkeys(answer for _, answer in run.iter_answers())
    scores = {answer: apply_scorers(scorers, answer) for answer in answers}
    return ScoredRun(run, scores, overrides, grades, exact_match)


def apply_scorers(scorers: Iterable[Scorer], answer: Answer) -> Score:
    scores = (scorer(answer) for scorer in scorers)
    return next(filter(None, scores), None) or create_score(answer, "unclear", "rule")


def score_by_override(overrides: OverrideLog, answer: Answer) -> Score | None:
    override = overrides.find_override(answer)
    if override is None or override.label is None:
        return None
    return create_score(answer, override.label, override.author)


def score_truncated_answer(answer: Answer) -> Score | None:
    """Score a truncated response as unclear, since the missing text could change its answer."""
    return create_score(answer, "unclear", "rule") if answer.is_truncated else None


def score_by_matcher(answer: Answer, *, exact_match: bool = False) -> Score | None:
    """Return the matcher's score if it is final, or else None.

    With `exact_match`, the targets list every accepted form, so an answer without one is wrong.
    """
    match = match_answer(answer.question, answer.text)
    if match.is_final:
        return create_score(answer, match.label, "rule")
    if exact_match and not match.contains_target:
        return create_score(answer, "wrong", "rule")
    return None


def score_by_judge(grades: GradeLog, answer: Answer) -> Score | None:
    grade = grades.find_grade(answer)
    return create_score(answer, grade.label, "judge", grade.extracted_answer) if grade else None
