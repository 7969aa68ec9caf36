"""The types of an answer and of its score. A target is an accepted answer to a question."""

from collections.abc import Callable
from typing import NamedTuple

from decoding.protocol.question import Question
from decoding.protocol.scoring.rule import Label, extract_answer

# The `extracted_answer` of every right answer, so that they all compare equal.
RIGHT_ANSWER_SENTINEL = "(a target)"


class Answer(NamedTuple):
    """The input of a scorer. Completions with equal `Answer` values are scored once."""

    question: Question
    text: str
    is_truncated: bool = False


class Score(NamedTuple):
    """A scorer's result for one answer: its label, and the text used to compare two answers."""

    answer_text: str  # empty if the answer is truncated, since the full text is unknown
    label: Label  # "unclear" if no scorer could decide between "right" and "wrong"
    extracted_answer: str | None  # the answer in canonical form, or None if extraction failed
    scorer: str = "rule"

    @property
    def is_unclear(self) -> bool:
        return self.label == "unclear"


type Scorer = Callable[[Answer], Score | None]  # None defers to the next scorer.


def create_score(
    answer: Answer, label: Label, scorer: str, judge_extracted_answer: str = ""
) -> Score:
    """Return the score of `answer` with `label`.

    `judge_extracted_answer`, from the grader model, is used if rule-based extraction fails.
    """
    extracted_answer = None
    if label == "right":
        extracted_answer = RIGHT_ANSWER_SENTINEL
    elif label == "wrong":
        extracted_answer = extract_answer(answer.question, answer.text)
        if extracted_answer is None and judge_extracted_answer:
            extracted_answer = (
                extract_answer(answer.question, judge_extracted_answer)
                or judge_extracted_answer.casefold()
            )
    return Score("" if answer.is_truncated else answer.text, label, extracted_answer, scorer)
