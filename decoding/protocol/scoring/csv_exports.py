"""Read and write the CSV exports of a run's scores, which the user can edit.

answers.csv has one row per completion, and review.csv one per distinct answer that has no final
rule-based score. The column "mark" is the label, "accepted" the targets, "by" the scorer, "times"
the number of completions with that answer, and "cut" the truncation flag.

A row's id identifies its answer, since a spreadsheet may convert a text such as 1/2 to a date. The
format is `<answer id>-<label code><revision>`. The label code, the first letter of the exported
label, makes an edit detectable in any copy of the file. The revision changes with each user
override of that answer.
"""

import csv
import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from decoding.protocol import files
from decoding.protocol.errors import ProtocolError
from decoding.protocol.question import Question
from decoding.protocol.records import Completion
from decoding.protocol.scoring.rule import Label
from decoding.protocol.scoring.score import Answer
from decoding.protocol.tables import Table, read_table
from decoding.protocol.text import escape_cell, truncate_text

ANSWERS_FILE, REVIEW_FILE = "answers.csv", "review.csv"
COLUMNS = {
    ANSWERS_FILE: (
        *("question", "accepted", "held_out", "setting", "draw", "answer", "mark", "cut", "id"),
        *("context", "by"),
    ),
    REVIEW_FILE: ("question", "accepted", "answer", "mark", "by", "times", "cut", "id", "context"),
}
LABELS: dict[str, Label] = {
    **{"right": "right", "wrong": "wrong", "unclear": "unclear"},
    **{"correcta": "right", "incorrecta": "wrong", "dudosa": "unclear"},
}
LABELS_BY_FIRST_LETTER: dict[str, Label] = {"r": "right", "w": "wrong", "u": "unclear"}
# Truncates the question, targets and context cells in each row of a question except its first.
MAX_REPEATED_CELL_LENGTH = 200


class ExportRow(NamedTuple):
    location: str  # the path and line number, for error messages
    id: str
    question: Question
    answer: str
    current_label: Label | None  # None if the cell is empty
    exported_label: Label | None  # the label at export time, from the row id


def compute_answer_id(completion: Completion, answer: Answer) -> str:
    """Return the hash part of a row id. The prefix "x" prevents parsing as a number."""
    digest = _hash_prompt(answer.question.prompt).copy()
    suffix = f"\n{completion.setting_name}\n{completion.draw_index}\n{completion.answer}"
    digest.update(suffix.encode(errors="surrogatepass"))
    return f"x{digest.hexdigest()[:12]}"


@lru_cache(maxsize=1)  # The completions of a question are consecutive, and its prompt may be long.
def _hash_prompt(prompt: str) -> hashlib._Hash:
    return hashlib.sha256(prompt.encode(errors="surrogatepass"))


def read_export(path: Path, answers_by_id: Mapping[str, Answer]) -> list[ExportRow] | None:
    """Return the rows of an export, or None if `path` lacks the columns "mark" and "id"."""
    table = _read_table(path)
    if not table.raw_headings:
        if path.name in COLUMNS:
            raise ProtocolError(f"{path}: expected the columns mark and id")
        return None
    names, rows = table.normalized_headings, []
    for row in table.rows:
        cells, location = (
            dict(zip(names, row.cells, strict=False)),
            f"{path}, line {row.line_number}",
        )
        row_id, label_text = (str(cells.get(name, "")).strip().lower() for name in ("id", "mark"))
        answer_id, _, suffix = row_id.partition("-")
        if (answer := answers_by_id.get(answer_id)) is None:
            raise ProtocolError(f"{location}: unknown answer id {answer_id!r} for this run")
        if label_text and label_text not in LABELS:
            raise ProtocolError(
                f"{location}: column mark must be right, wrong or unclear, got {label_text!r}"
            )
        labels = LABELS.get(label_text), LABELS_BY_FIRST_LETTER.get(suffix[:1])
        rows.append(ExportRow(location, row_id, answer.question, answer.text, *labels))
    return rows


def write_export(
    path: Path, rows: Iterable[tuple[Question, dict[str, str]]], *, has_context: bool
) -> None:
    """Write `rows` with their questions' texts, preserving the columns that the user added."""
    columns = [name for name in COLUMNS[path.name] if has_context or name != "context"]
    user_headings, user_cells = _read_user_columns(path, columns)
    shortened_cells_by_question_id: dict[str, dict[str, str]] = {}
    with files.open_atomic_writer(path, encoding="utf-8-sig") as file:  # Excel needs the BOM.
        writer = csv.writer(file)
        writer.writerow([*columns, *user_headings])
        for question, cells in rows:
            if (question_cells := shortened_cells_by_question_id.get(question.id)) is None:
                question_cells, shortened_cells_by_question_id[question.id] = _format_question(
                    question
                )
            row = cells | question_cells
            row["answer"], row["setting"] = escape_cell(row["answer"]), escape_cell(row["setting"])
            row["id"] = f"{cells['id']}-{cells['mark'][0]}{cells['revision']}"
            user_row_cells = user_cells.get(cells["id"], [""] * len(user_headings))
            writer.writerow([*(row[name] for name in columns), *user_row_cells])


def _format_question(question: Question) -> tuple[dict[str, str], dict[str, str]]:
    """Return a question's cells for its first row, and for its later rows."""
    texts = {
        "question": question.text_with_choices,
        "accepted": "|".join(question.formatted_targets),
        "context": question.context,
    }
    return (
        {name: escape_cell(text) for name, text in texts.items()},
        {
            name: escape_cell(truncate_text(text, MAX_REPEATED_CELL_LENGTH))
            for name, text in texts.items()
        },
    )


def _read_table(path: Path) -> Table:
    # No size limit applies, since every export must be readable.
    return read_table(path, path.stat().st_size, _is_header)


def _is_header(names: Sequence[str]) -> bool:
    return "mark" in names and "id" in names


def _read_user_columns(
    path: Path, standard_columns: Collection[str]
) -> tuple[list[str], dict[str, list[str]]]:
    """Return the headings of the user's columns, and their cells by the id of the row's answer."""
    if not path.exists():
        return [], {}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        if set(file.readline().strip().split(",")) <= set(standard_columns):
            return [], {}
    table = _read_table(path)
    names = [name.replace(" ", "_") for name in table.normalized_headings]
    user_column_indices = [
        index for index, name in enumerate(names) if name not in standard_columns
    ]
    cells_by_id = {}
    for row in table.rows:
        cells = [*map(str, row.cells), *[""] * len(names)]
        answer_id = cells[names.index("id")].strip().lower().partition("-")[0]
        cells_by_id[answer_id] = [cells[index] for index in user_column_indices]
    return [table.raw_headings[index] for index in user_column_indices], cells_by_id
