"""Renders the data files of answers.md, the page that lists every recorded model answer.

Each model has a JSON file for the page's script and a CSV file to download. An answer's label is
"right", "wrong" or "unclear". An abstention rule rejects an answer whose confidence is too low.
"""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from decoding.protocol.question import Question, compute_held_out_mask
from decoding.protocol.run_store import AnswersBySetting
from decoding.protocol.scoring.rule import Label
from decoding.protocol.text import escape_cell
from docs._analysis import abstention, recording
from docs._analysis.abstention import format_setting
from docs._analysis.abstention_statistics import QuestionResult
from docs._analysis.agreement import DRAW_COUNT, MIN_AGREEMENT_COUNT
from docs._analysis.recording import LabelsBySetting, detect_language

# The filename stem of each recorded run's files. widgets/answers.js uses the same names.
FILE_STEM_BY_RUN = {
    recording.SMALL_MODEL_RUN: "answers",
    recording.LARGE_MODEL_RUN: "answers-large",
}
# A public format: `accepted` is the targets, `draw` the answer's index and `mark` its label.
CSV_COLUMNS = ["question", "language", "accepted", "held_out", "setting", "draw", "answer", "mark"]
MAJORITY_SETTING = format_setting(abstention.AGREEMENT_TEMPERATURE)


class ScoredQuestion(NamedTuple):
    question: Question
    is_held_out: bool
    answers: AnswersBySetting
    labels: LabelsBySetting
    result: QuestionResult  # has the confidence of each abstention rule


def render_data_files() -> dict[str, str]:
    """Return the text of each file, keyed by its path in the site."""
    files = {}
    for run_name, stem in FILE_STEM_BY_RUN.items():
        scored_questions = list(_load_scored_questions(run_name))
        files[f"assets/data/{stem}.json"] = _render_json(scored_questions)
        files[f"assets/data/{stem}.csv"] = _render_csv(scored_questions)
    return files


def _load_scored_questions(run_name: str) -> Iterator[ScoredQuestion]:
    questions, answers = recording.load_run(run_name)
    labels = recording.compute_labels(run_name)
    results = abstention.evaluate_run(run_name).results
    for fields in zip(
        questions, compute_held_out_mask(questions), answers, labels, results, strict=True
    ):
        yield ScoredQuestion(*fields)


def _render_json(scored_questions: list[ScoredQuestion]) -> str:
    """Return JSON whose schema is the type `Recording` in widgets/answers-selection.js."""
    records = [
        {
            "id": result.id,
            "group": question.group,
            "lang": detect_language(question.text),
            "split": "held-out" if is_held_out else "tuning",
            "text": question.text,
            "targets": question.targets,
            "sampleSets": [
                _count_distinct_answers(setting, answers[setting], labels[setting])
                for setting in answers
            ],
            "predictions": _collect_predictions(result, answers, labels),
        }
        for question, is_held_out, answers, labels, result in scored_questions
    ]
    settings = list(scored_questions[0].answers)
    document = {"settings": settings, "rules": _describe_abstention_rules(), "questions": records}
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def _count_distinct_answers(
    setting: str, sampled_answers: list[str], labels: list[Label]
) -> dict[str, object]:
    """Count the distinct answers of one question and setting, most frequent first."""
    counts = Counter(zip(sampled_answers, labels, strict=True))
    return {
        "setting": setting,
        "answers": [[answer, label, count] for (answer, label), count in counts.most_common()],
        "areAllEqual": recording.are_equal_when_normalized(sampled_answers),
    }


def _describe_abstention_rules() -> dict[str, dict[str, object]]:
    """Return each rule's kind, input settings and confidence threshold, keyed by rule name."""
    count_limits = {"threshold": MIN_AGREEMENT_COUNT, "maxConfidence": DRAW_COUNT}
    probability_limits = {"threshold": MIN_AGREEMENT_COUNT / DRAW_COUNT, "maxConfidence": 1}
    agreement_rules = {
        name: {
            "kind": "agreement",
            "settings": ["greedy", format_setting(temperature)],
            **count_limits,
        }
        for temperature, name in abstention.AGREEMENT_RULE_NAMES.items()
    }
    return agreement_rules | {
        abstention.MAJORITY_RULE_NAME: {
            "kind": "majority",
            "settings": [MAJORITY_SETTING],
            **count_limits,
        },
        abstention.PROBABILITY_RULE_NAME: {
            "kind": "probability",
            "settings": ["greedy"],
            **probability_limits,
        },
    }


def _collect_predictions(
    result: QuestionResult, answers: AnswersBySetting, labels: LabelsBySetting
) -> dict[str, object]:
    """Return, by rule name, the answer that the rule tests, with its label and confidence."""
    greedy_prediction = {"answer": result.answer, "label": labels["greedy"][0]}
    majority_index = answers[MAJORITY_SETTING].index(result.majority_answer)
    majority_prediction = {
        "answer": result.majority_answer,
        "label": labels[MAJORITY_SETTING][majority_index],
    }
    agreement_predictions = {
        name: {**greedy_prediction, "confidence": result.agreement_counts[temperature]}
        for temperature, name in abstention.AGREEMENT_RULE_NAMES.items()
    }
    return agreement_predictions | {
        abstention.MAJORITY_RULE_NAME: {**majority_prediction, "confidence": result.majority_count},
        abstention.PROBABILITY_RULE_NAME: {**greedy_prediction, "confidence": result.probability},
    }


def _render_csv(scored_questions: list[ScoredQuestion]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(CSV_COLUMNS)
    for question, is_held_out, answers, labels, _ in scored_questions:
        targets = escape_cell("|".join(question.targets))
        lang = detect_language(question.text)
        question_cells = [escape_cell(question.text), lang, targets, int(is_held_out)]
        for setting in answers:
            scored_answers = zip(answers[setting], labels[setting], strict=True)
            for answer_index, (answer, label) in enumerate(scored_answers):
                writer.writerow(
                    [*question_cells, setting, answer_index, escape_cell(answer), label]
                )
    # Excel decodes a CSV file as UTF-8 only if it starts with a byte order mark.
    return "\ufeff" + output.getvalue()
