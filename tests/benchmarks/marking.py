"""Measures how often the scorers agree with reference labels, against a substring baseline.

The input has the columns question, solutions (separated by |), answer and label (right or wrong).
The grades of the judge (the grader model) are stored, so an interrupted benchmark resumes.

    python -m tests.benchmarks.marking evouna.csv --questions 30 --save evouna \
        --judge SmolLM3-3B --judge-server http://localhost:8000/v1
"""

import argparse
import json
from collections import Counter
from functools import partial
from pathlib import Path

from decoding.protocol.cli import parse_positive_int
from decoding.protocol.commands import configure_logging
from decoding.protocol.dataset import MAX_BYTES
from decoding.protocol.errors import ProtocolError
from decoding.protocol.question import Question
from decoding.protocol.scoring.csv_exports import LABELS
from decoding.protocol.scoring.grades import GradeLog
from decoding.protocol.scoring.judge import JudgeConfig, activate_judge, grade_answers
from decoding.protocol.scoring.score import Answer
from decoding.protocol.scoring.scorers import apply_scorers, score_by_judge, score_by_matcher
from decoding.protocol.scoring.tokens import normalize_words
from decoding.protocol.tables import read_table
from decoding.protocol.text import hash_text
from tests.benchmarks.results import RESULTS_DIRECTORY, save_results

COLUMNS = ("question", "solutions", "answer", "label")


def load_labelled_answers(path):
    """Return an (`Answer`, reference label) pair for each row of the file."""
    table = read_table(path, MAX_BYTES, lambda names: set(COLUMNS) <= set(names))
    if not set(COLUMNS) <= set(table.normalized_headings) or not table.rows:
        raise ProtocolError(f"{path}: expected rows with the columns {', '.join(COLUMNS)}")
    examples = []
    for row in table.rows:
        cells = dict(zip(table.normalized_headings, map(str, row.cells), strict=False))
        question_text, solutions, answer_text, label = (
            cells.get(name, "").strip() for name in COLUMNS
        )
        targets = tuple(filter(normalize_words, solutions.split("|")))
        if not targets or LABELS.get(label.lower()) not in ("right", "wrong"):
            message = "'solutions' must not be empty, and 'label' must be right or wrong"
            raise ProtocolError(f"{path}, line {row.line_number}: {message}")
        examples.append(
            (Answer(Question(question_text, targets, ""), answer_text), LABELS[label.lower()])
        )
    return examples


def select_questions(examples, question_count):
    """Keep the answers to the first `question_count` questions, in hash order.

    In that order, the first half of the EVOUNA dataset is held out: only the second half was used
    for tuning.
    """
    all_texts = {answer.question.text for answer, _ in examples}
    selected_texts = sorted(all_texts, key=hash_text)[:question_count]
    return [(answer, label) for answer, label in examples if answer.question.text in selected_texts]


def label_by_substring_match(answer):
    padded_text = f" {normalize_words(answer.text)} "
    is_contained = any(
        f" {normalize_words(target)} " in padded_text for target in answer.question.targets
    )
    return "right" if is_contained else "wrong"


def label_by_scorers(scorers, answer):
    return apply_scorers(scorers, answer).label


def count_outcomes(examples, get_label):
    """Count the answers by "predicted label/reference label", such as "unclear/right"."""
    counts = Counter(f"{get_label(answer)}/{label}" for answer, label in examples)
    return dict(sorted(counts.items()))


def run_judge(examples, judge, grades_directory):
    grades_directory.mkdir(parents=True, exist_ok=True)
    grades, client = GradeLog(grades_directory), judge.create_client(stored_url=None)
    activate_judge(judge, client, grades)
    ungraded_answers = {
        answer
        for answer, _ in examples
        if not (score_by_matcher(answer) or grades.find_grade(answer))
    }
    if failure := grade_answers(judge, client, list(ungraded_answers), grades):
        print(f"Answers without a grade count as unclear. The last failure: {failure}")
    return grades


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--questions",
        dest="question_count",
        type=parse_positive_int,
        help="number of questions to evaluate",
    )
    parser.add_argument("--save", metavar="NAME", help="save the counts in marking.json as NAME")
    parser.add_argument("--judge", required=True)
    parser.add_argument("--judge-server", required=True)
    parser.add_argument(
        "--keep", dest="grades_directory", type=Path, default=Path("protocol-results", "marking")
    )
    args = parser.parse_args()
    configure_logging()

    all_examples = load_labelled_answers(args.data)
    examples = select_questions(all_examples, args.question_count)
    grades = run_judge(
        examples, JudgeConfig(args.judge, args.judge_server, timeout=900), args.grades_directory
    )
    labellers = {
        "containment": label_by_substring_match,
        "rule": partial(label_by_scorers, [score_by_matcher]),
        "judge": partial(label_by_scorers, [score_by_matcher, partial(score_by_judge, grades)]),
    }
    for name, get_label in labellers.items():
        agreement_count = sum(
            (get_label(answer) == "right") == (label == "right") for answer, label in examples
        )
        example_count = len(examples)
        print(
            f"{name:<12}agrees with {agreement_count} of {example_count}: "
            f"{agreement_count / example_count:.1%}"
        )
    if args.save:
        results = json.loads((RESULTS_DIRECTORY / "marking.json").read_bytes())
        results[args.save] = {
            "judge_model": args.judge,
            "questions": len({answer.question.text for answer, _ in examples}),
            # The rule-based matcher on every example, not only the selected ones
            "rule_on_all": count_outcomes(all_examples, labellers["rule"]),
            **{name: count_outcomes(examples, get_label) for name, get_label in labellers.items()},
        }
        save_results("marking", results)


if __name__ == "__main__":
    try:
        main()
    except (ProtocolError, OSError) as error:
        raise SystemExit(str(error)) from None
