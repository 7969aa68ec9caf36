"""The values of real-model.md that come from Renze and Guven's study of GPT-3.5.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
`share(part, whole, ...)` does the same for the fraction `part / whole`.
"""

from typing import NamedTuple

from decoding.protocol.config import DEFAULT_SETTINGS
from docs._analysis import real_model, renze
from docs._analysis import real_model_explanations as explanations
from docs._analysis.explained import explained, share


class StudyMetrics(NamedTuple):
    question_count: int
    accuracy: float
    consistent_error_rate: float  # of questions whose answers all name one wrong option
    failed_call_count: int  # API calls that returned an error
    empty_answer_rate: float


def compute_study_metrics(
    temperature: float, *, high_temperature_exam: bool = False
) -> StudyMetrics:
    """Return the metrics of the ten main exams, or of the one that was also run above T = 1."""
    answer_sets = renze.load_answer_sets(temperature, high_temperature_exam=high_temperature_exam)
    answers = [answer for answer_set in answer_sets for answer in answer_set.answers]
    correct_count = sum(answer_set.answers.count(answer_set.target) for answer_set in answer_sets)
    consistent_error_count = sum(
        answer_set.is_unanimous and answer_set.answers[0] != answer_set.target
        for answer_set in answer_sets
    )
    failed_call_count = sum(answer_set.call_failed for answer_set in answer_sets)
    empty_answer_count = answers.count(renze.EMPTY_ANSWER)
    return StudyMetrics(
        explained(
            len(answer_sets), explanations.STUDY_QUESTION_COUNT.bind(temperature=temperature)
        ),
        share(
            correct_count, len(answers), explanations.STUDY_ACCURACY.bind(temperature=temperature)
        ),
        share(
            consistent_error_count,
            len(answer_sets),
            explanations.STUDY_CONSISTENT_ERROR_RATE.bind(temperature=temperature),
        ),
        explained(
            failed_call_count, explanations.STUDY_FAILED_CALL_COUNT.bind(temperature=temperature)
        ),
        share(
            empty_answer_count,
            len(answers),
            explanations.STUDY_EMPTY_ANSWER_RATE.bind(temperature=temperature),
        ),
    )


def tabulate_model_comparison() -> list[list[tuple[float, float]]]:
    """Return the accuracy and `consistent_error_rate` per setting, each as (SmolLM2, GPT-3.5)."""
    rows = []
    for setting in "greedy", "T=0.3", "T=0.7", "T=1":
        small_model_metrics = real_model.compute_metrics()[setting]
        study_metrics = compute_study_metrics(DEFAULT_SETTINGS[setting].get("temperature", 0))
        accuracies = small_model_metrics.accuracy.value, study_metrics.accuracy
        consistent_error_rates = (
            small_model_metrics.stably_wrong.value,  # the same metric as consistent_error_rate
            study_metrics.consistent_error_rate,
        )
        rows.append([accuracies, consistent_error_rates])
    return rows
