"""Write a report's files and the CSV exports of scores into the directory of their run.

In an export, the column "mark" is the label, "by" the scorer, "times" the number of completions
with that answer, and "cut" the truncation flag. The judge is the grader model, and the scorer
"rule" is the rule-based matcher.
"""

from collections import Counter
from collections.abc import Iterator

from decoding.protocol import files
from decoding.protocol.question import Question, compute_held_out_mask
from decoding.protocol.records import Completion
from decoding.protocol.report.layout import Report
from decoding.protocol.scoring import csv_exports
from decoding.protocol.scoring.score import Answer
from decoding.protocol.scoring.scorers import ScoredRun, score_by_matcher

type Row = tuple[Question, dict[str, str]]


def write_report(report: Report) -> None:
    for name, text in report.file_contents.items():
        files.write_text_atomically(report.directory / name, text)


def write_scores(scored_run: ScoredRun) -> None:
    """Save the overrides and grades that the run uses, and then overwrite its CSV exports."""
    run, scores = scored_run.run, scored_run.scores
    scored_run.overrides.save_overrides(scores)
    scored_run.grades.copy_sibling_grades(
        answer for answer in scores if scores[answer].scorer == "judge"
    )
    pairs = zip(run.questions, compute_held_out_mask(run.questions), strict=True)
    held_out_ids = {question.id for question, is_held_out in pairs if is_held_out}
    first_completions: dict[Answer, Completion] = {}
    completion_counts: Counter[Answer] = Counter()

    def format_row(completion: Completion, answer: Answer) -> Row:
        score, is_truncated = scores[answer], completion.is_truncated
        return answer.question, {
            "held_out": str(int(completion.question_id in held_out_ids)),
            "setting": completion.setting_name,
            "draw": str(completion.draw_index),
            "answer": answer.text,
            "mark": score.label,
            "by": score.scorer,
            "times": str(completion_counts[answer]),
            "cut": "" if is_truncated is None else str(int(is_truncated)),
            "id": csv_exports.compute_answer_id(completion, answer),
            "revision": scored_run.overrides.get_revision(answer),
        }

    def iter_review_rows() -> Iterator[Row]:
        for answer in sorted(scores, key=lambda answer: not scores[answer].is_unclear):
            is_final_by_matcher = scores[answer].scorer == "rule" and not scores[answer].is_unclear
            depends_on_exact_match = scored_run.exact_match and not score_by_matcher(answer)
            if (
                not is_final_by_matcher
                or depends_on_exact_match
                or scored_run.overrides.find_stale_override(answer)
            ):
                yield format_row(first_completions[answer], answer)

    for completion, answer in run.iter_answers():
        first_completions.setdefault(answer, completion)
        completion_counts[answer] += 1
    rows_by_path = {
        run.directory / csv_exports.ANSWERS_FILE: (
            format_row(*pair) for pair in run.iter_answers()
        ),
        run.directory / csv_exports.REVIEW_FILE: iter_review_rows(),
    }
    for path, rows in rows_by_path.items():
        csv_exports.write_export(
            path, rows, has_context=any(question.context for question in run.questions)
        )
        scored_run.overrides.record_export(path)
