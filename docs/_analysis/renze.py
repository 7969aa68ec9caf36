"""GPT-3.5's answers to multiple-choice exams, as published by Matthew Renze and Erhan Guven.

The credit and the licence are in renze-guven-answers.LICENSE.txt, next to the data.
"""

import csv
from functools import cache
from typing import NamedTuple

from docs._analysis.recording import DATA_DIRECTORY

EMPTY_ANSWER = "-"
NO_OPTION = "?"  # an answer that names no multiple-choice option
HIGH_TEMPERATURE_EXAM = "comprehensive"  # the only exam that was also run above T = 1


class AnswerSet(NamedTuple):
    """The ten answers that were sampled for one question at one temperature."""

    exam_name: str
    temperature: float
    target: str  # the letter of the correct option
    answers: str  # one character per answer: an option's letter, EMPTY_ANSWER or NO_OPTION
    call_failed: bool  # True if the single API call for all ten answers returned an error

    @property
    def is_unanimous(self) -> bool:
        """True if all `answers` name the same option, rather than EMPTY_ANSWER or NO_OPTION."""
        return len(set(self.answers)) == 1 and self.answers[0] not in (EMPTY_ANSWER, NO_OPTION)


@cache
def load_answer_sets(
    temperature: float, *, high_temperature_exam: bool = False
) -> tuple[AnswerSet, ...]:
    """Load only HIGH_TEMPERATURE_EXAM if `high_temperature_exam`, else the other ten exams."""
    with (DATA_DIRECTORY / "renze-guven-answers.csv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file)
    return tuple(
        AnswerSet(exam_name, temperature, target, answers, call_failed == "1")
        for exam_name, _, row_temperature, target, answers, call_failed in rows
        if float(row_temperature) == temperature
        and (exam_name == HIGH_TEMPERATURE_EXAM) == high_temperature_exam
    )
