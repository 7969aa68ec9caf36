"""Loads three models' answers for doubt.md, the page on when to abstain from answering.

The agreement rule accepts a greedy answer if enough sampled answers to its question equal it,
and rejects it otherwise. Commit b8dee1d preregistered the rule and its evaluation.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from decoding.protocol.metrics.agreement import VOTE_TEMPERATURE
from decoding.protocol.question import Question
from decoding.protocol.run_store import AnswersBySetting
from decoding.protocol.scoring.rule import match_answer
from decoding.protocol.scoring.tokens import normalize_words
from docs._analysis import recording, renze
from docs._analysis.abstention_statistics import Evaluation, QuestionResult
from docs._analysis.agreement import count_agreeing_answers

AGREEMENT_TEMPERATURE = VOTE_TEMPERATURE  # at which the agreement rule samples by default
LOW_TEMPERATURE = 0.3  # for comparison
TEMPERATURES = AGREEMENT_TEMPERATURE, LOW_TEMPERATURE

# The abstention rules' names: the values of the query parameter `rule` of answers.md.
AGREEMENT_RULE_NAMES = {temperature: f"agreement-{temperature:g}" for temperature in TEMPERATURES}
MAJORITY_RULE_NAME = "majority"
PROBABILITY_RULE_NAME = "probability"


def format_setting(temperature: float) -> str:
    """Return the name of the recorded setting that samples at `temperature`, such as "T=0.3"."""
    return f"T={temperature:g}"


def find_majority_answer(sampled_answers: Sequence[str], normalize: Callable[[str], str]) -> str:
    """Return the most frequent non-blank answer, the earliest on a tie, or "" if all are blank."""
    counts = Counter(map(normalize, sampled_answers))
    return max(
        filter(normalize, sampled_answers), key=lambda answer: counts[normalize(answer)], default=""
    )


@cache
def evaluate_run(run_name: str) -> Evaluation:
    """Evaluate the recorded `decoding.protocol` run named `run_name`."""
    questions, answers = recording.load_run(run_name)
    stem = run_name + recording.GREEDY_PROBABILITIES_SUFFIX
    probabilities = recording.load_json(stem)["probabilities"]
    return Evaluation(list(map(_build_run_result, questions, answers, probabilities, strict=True)))


@cache
def evaluate_renze_study() -> Evaluation:
    """Evaluate GPT-3.5 on Renze and Guven's data, taking the first answer at T = 0 as greedy."""
    answer_sets_by_temperature = [
        renze.load_answer_sets(temperature) for temperature in (0, *TEMPERATURES)
    ]
    indexed_answer_sets = enumerate(zip(*answer_sets_by_temperature, strict=True))
    return Evaluation(
        [_build_renze_result(index, *answer_sets) for index, answer_sets in indexed_answer_sets]
    )


def _build_run_result(
    question: Question, answers: AnswersBySetting, probability: float
) -> QuestionResult:
    greedy_answer = answers["greedy"][0]
    sampled_answers = {
        temperature: answers[format_setting(temperature)] for temperature in TEMPERATURES
    }
    majority_answer = find_majority_answer(sampled_answers[AGREEMENT_TEMPERATURE], normalize_words)
    return QuestionResult(
        group=question.group,
        question_text=question.text,
        answer=greedy_answer,
        is_correct=match_answer(question, greedy_answer).label == "right",
        agreement_counts={
            temperature: count_agreeing_answers(
                greedy_answer, sampled_answers[temperature], normalize_words
            )
            for temperature in sampled_answers
        },
        is_majority_correct=match_answer(question, majority_answer).label == "right",
        majority_answer=majority_answer,
        majority_count=count_agreeing_answers(
            majority_answer, sampled_answers[AGREEMENT_TEMPERATURE], normalize_words
        ),
        probability=probability,
        id=recording.get_question_id(question),
    )


def _build_renze_result(
    index: int, greedy_set: renze.AnswerSet, *sampled_sets: renze.AnswerSet
) -> QuestionResult:
    """Combine one question's answers at T = 0 and at each of TEMPERATURES."""
    greedy_answer = _extract_option(greedy_set.answers[0])
    sampled_answers = {answer_set.temperature: answer_set.answers for answer_set in sampled_sets}
    majority_answer = find_majority_answer(sampled_answers[AGREEMENT_TEMPERATURE], _extract_option)
    return QuestionResult(
        group=str(index),
        exam_name=greedy_set.exam_name,
        answer=greedy_answer,
        is_correct=greedy_answer == greedy_set.target,
        agreement_counts={
            temperature: count_agreeing_answers(
                greedy_answer, sampled_answers[temperature], _extract_option
            )
            for temperature in sampled_answers
        },
        is_majority_correct=majority_answer == greedy_set.target,
        majority_answer=majority_answer,
        majority_count=count_agreeing_answers(
            majority_answer, sampled_answers[AGREEMENT_TEMPERATURE], _extract_option
        ),
    )


def _extract_option(answer: str) -> str:
    """Return the option letter of an answer in Renze and Guven's data, or "" if it has none."""
    return answer.strip(renze.EMPTY_ANSWER + renze.NO_OPTION)
