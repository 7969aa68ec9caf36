"""Migrate the files of versions 0.1.0 to 0.3.0. All code for those formats is in this module.

Logs are converted as they are read, and never rewritten, so one log can mix several formats.
A CSV export lists a run's answers, with their labels in the column "mark". An override is a label
that the user edited there. The judge is the grader model.
"""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from decoding.protocol.backends.reasoning import strip_reasoning
from decoding.protocol.question import Question, get_question_id
from decoding.protocol.records import Override
from decoding.protocol.scoring import csv_exports
from decoding.protocol.scoring.lexicon import ALTERNATIVES_AND_NEGATIONS
from decoding.protocol.scoring.rule import Label, match_answer
from decoding.protocol.scoring.tokens import normalize_words

type LogEntry = dict[str, Any]

# How 0.2.0 and 0.3.0 recorded a served model other than the requested one
SERVED_MODEL_NOTE_PATTERN = re.compile(r"The server calls the model (?:that answered )?(.*)\.")
HEADER_0_1_0 = b"question,accepted,held_out,setting,draw,answer,right"
# The file names that 0.2.0 generated, such as answers.csv or answers-2.csv
EXPORT_NAME_0_2_0_PATTERN = re.compile(r"answers(-\d+)?\.csv")


def migrate_run_log(requested_model: str, entries: Iterator[Any]) -> Iterator[LogEntry]:
    served_models, has_old_completions = [], False
    for entry in entries:
        match entry:
            case [prompt, dict(answers_by_setting)]:  # 0.1.0 wrote one line per question.
                has_old_completions = True
                for setting, answers in answers_by_setting.items():
                    for draw_index, answer in enumerate(answers):
                        key = {
                            "sample_id": get_question_id(prompt),
                            "setting": setting,
                            "draw": draw_index,
                        }
                        yield key | {"answer": answer}
            case {"question": prompt, "answer": answer}:
                has_old_completions = True
                if "time" not in entry:  # 0.2.0 stripped fewer reasoning markers.
                    answer = strip_reasoning(answer)
                yield entry | {"sample_id": get_question_id(prompt), "answer": answer}
            case {"declined": dict(reasons)}:  # why the server rejected each prompt
                for prompt, reason in reasons.items():
                    yield {"sample_id": get_question_id(prompt), "declined": reason}
            case {"applies": results}:  # whether the server supports each sampling parameter
                # Drop None, which may mean that the capability probe's request failed.
                yield {
                    "supports": {key: results[key] for key in results if results[key] is not None}
                }
            case {"notes": notes}:
                matches = {note: SERVED_MODEL_NOTE_PATTERN.fullmatch(note) for note in notes}
                served_models += [match[1] for match in matches.values() if match]
                yield {"notes": [note for note, match in matches.items() if not match]}
            case _:
                yield entry
    if has_old_completions:
        yield {"served_models": served_models or [requested_model]}


def migrate_grade_log(entries: Iterator[Any]) -> Iterator[LogEntry]:
    """Yield the entries of judgements.jsonl in the current format.

    0.3.0 sent the judge no context, so its grades apply only to questions that have no context.
    """
    for entry in entries:
        match entry:
            case {"question": _, "mark": "unclear", "said": ""}:  # an unparsable response
                continue
            case {"question": text}:
                yield entry | {"sample_id": get_question_id(text)}
            case _:
                yield entry


def migrate_override_log(
    questions: Sequence[Question], entries: Iterator[Any]
) -> Iterator[LogEntry]:
    """Yield the entries of corrections.jsonl in the current format.

    0.3.0 stored no targets with an override, so they are taken from `questions`.
    """
    questions_by_prompt = {question.prompt: question for question in questions}
    for entry in entries:
        if "question" in entry:
            question = questions_by_prompt[entry["question"]]
            yield entry | {"sample_id": question.id, "solutions": question.targets}
        else:
            yield entry


def is_obsolete_export(path: Path) -> bool:
    """Return whether `path` is an archived export, or one of 0.1.0, which had no overrides."""
    return path.name.startswith(("marks-0.1.0", "marks-0.2.0")) or _is_0_1_0_export(path)


def convert_legacy_exports(
    rows_by_path: Mapping[Path, list[csv_exports.ExportRow]],
) -> list[Override]:
    """Return overrides for the labels in 0.2.0 exports that differ from the rule-based scorer's.

    Those exports do not record which labels the user edited, so any "right" or "wrong" label may be
    an edit.
    """
    old_paths = _list_0_2_0_exports(rows_by_path)
    generated_paths = [path for path in old_paths if EXPORT_NAME_0_2_0_PATTERN.fullmatch(path.name)]
    user_copies = [[path] for path in old_paths if path not in generated_paths]
    overrides = []
    # A file with any other name is a copy saved by the user, so it takes precedence. The index is
    # used as the override's time, which is therefore earlier than any real timestamp.
    for precedence, paths in enumerate([generated_paths, *user_copies]):
        labels: dict[tuple[Question, str], set[Label]] = defaultdict(set)
        for row in (row for path in paths for row in rows_by_path[path]):
            if row.exported_label is None and row.current_label in ("right", "wrong"):
                labels[row.question, row.answer].add(row.current_label)
        for (question, answer), distinct_labels in labels.items():
            label = (
                distinct_labels.pop()
                if len(distinct_labels) == 1
                else _infer_edited_label(question, answer)
            )
            differs_from_scorer = label != match_answer(question, answer).label
            if differs_from_scorer or precedence:
                override_label = label if differs_from_scorer else None
                overrides.append(
                    Override(
                        question.id, question.targets, answer, override_label, "0.2.0", precedence
                    )
                )
    return overrides


def archive_legacy_exports(
    directory: Path, rows_by_path: Mapping[Path, list[csv_exports.ExportRow]]
) -> None:
    """Rename or copy the exports of older versions, before answers.csv is overwritten."""
    answers_path = directory / csv_exports.ANSWERS_FILE
    if answers_path.exists() and _is_0_1_0_export(answers_path):
        answers_path.rename(_find_unused_path(directory, "marks-0.1.0"))
    for path in sorted(_list_0_2_0_exports(rows_by_path), key=lambda path: path != answers_path):
        # Copy answers.csv instead of moving it, so that the next export preserves the user's
        # columns.
        archive_file = shutil.copy2 if path == answers_path else shutil.move
        archive_file(path, _find_unused_path(directory, "marks-0.2.0"))


def _is_0_1_0_export(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(1000).strip().endswith(HEADER_0_1_0)


def _list_0_2_0_exports(rows_by_path: Mapping[Path, list[csv_exports.ExportRow]]) -> list[Path]:
    """Return the paths of 0.2.0 exports, whose row ids do not include the exported label."""
    return [
        path for path, rows in rows_by_path.items() if any(not row.exported_label for row in rows)
    ]


def _infer_edited_label(question: Question, answer: str) -> Label:
    """Return the user's label for an answer that is "right" in one row and "wrong" in another.

    In 0.2.0, editing one row overrode every row with that answer, so the unedited rows have the
    label of that version's scorer, which accepted an answer only if it contained a target, and
    neither an "or" nor a negation.
    """
    normalized_answer = normalize_words(answer)
    has_target = any(
        f" {normalize_words(target)} " in f" {normalized_answer} " for target in question.targets
    )
    was_right = has_target and ALTERNATIVES_AND_NEGATIONS.isdisjoint(normalized_answer.split())
    return "wrong" if was_right else "right"


def _find_unused_path(directory: Path, stem: str) -> Path:
    names = (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv" for number in count(1))
    return next(directory / name for name in names if not (directory / name).exists())
