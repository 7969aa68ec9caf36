"""Load a dataset: map the columns of a CSV, JSON Lines or .xlsx file to questions."""

import logging
import re
from ast import literal_eval
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from decoding.protocol.errors import ProtocolError
from decoding.protocol.question import Question, count_groups
from decoding.protocol.scoring.tokens import normalize_words
from decoding.protocol.tables import Cell, Row, Table, read_table
from decoding.protocol.text import join_names, truncate_text

MAX_BYTES = 10_000_000
MAX_QUESTIONS = 5_000
MAX_LISTED_ROWS = 20
# The accepted headings of each column role
COLUMN_NAMES = {
    "question": ("question", "pregunta"),
    "answer": ("answer", "respuesta"),
    "group": ("group", "grupo"),
    "context": ("context", "contexto"),
    "choices": ("choices", "options", "opciones"),
}
# Names that public datasets use. If a file has none of a role's COLUMN_NAMES, the first of these
# that it has is used.
FALLBACK_COLUMN_NAMES = {
    "question": ("problem", "query", "prompt", "input", "questions", "preguntas"),
    "answer": (
        *("answers", "respuestas", "correct answers", "correct answer", "best answer"),
        *("solutions", "solution", "soluciones", "solucion", "target"),
        *("respuesta correcta", "answer key", "answerkey", "label"),
    ),
}
# "a", "choice0", "option b" or "opcion 2"
CHOICE_COLUMN_PATTERN = re.compile(r"[a-z]|(?:choice|option|opcion) ?(?:[a-z]|\d\d?)")
# 'Lima' or "Lima"
QUOTED_STRING_PATTERN = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
# ['Lima', 'Ciudad de los Reyes'], which NumPy writes without the comma
STRING_LIST_PATTERN = re.compile(rf"\[(?:(?:{QUOTED_STRING_PATTERN})[,\s]*)+\]")
# A "|" whose next parenthesis is a closing one, as in "P(A|B)"
PIPE_BEFORE_PARENTHESIS_PATTERN = re.compile(r"\|[^()]*\)")
# "1,000" or "$2,50 each"
NUMBER_WITH_COMMA_PATTERN = re.compile(r"\D?\d+,\d+\b.*")
# The last line of a worked solution: "#### 42"
FINAL_ANSWER_PATTERN = re.compile(r"(?:^|\s)#### *(\S.*)\Z")

logger = logging.getLogger(__name__)

# One way for a multiple-choice target to identify options: (target, choices) -> option indices
type Notation = Callable[[str, Sequence[str]], list[int]]


class UnusableRowError(Exception):
    """A row cannot become a question. The rest of the file may still be usable."""


class ColumnLayout(NamedTuple):
    indices: dict[str, int]  # column indices, by role (a key of COLUMN_NAMES)
    choice_indices: list[int]
    column_count: int
    target_separators: str  # each character is a separator


def load_dataset(path: Path) -> list[Question]:
    """Read the questions of a file, and log the rows and columns that are not used."""
    table = _ensure_header(path, read_table(path, MAX_BYTES, _is_header))
    if len(table.rows) > MAX_QUESTIONS:
        raise ProtocolError(
            f"{path}: {len(table.rows):,} rows exceed the limit of {MAX_QUESTIONS:,}"
        )
    columns = _find_columns(path, table.normalized_headings)
    min_cell_count = min((len(row.cells) for row in table.rows), default=0)
    raw_questions, skip_reasons = {}, {}
    for row in table.rows:
        try:
            _check_unquoted_commas(row, columns, min_cell_count)
            raw_questions[row.line_number] = _parse_row(row, columns)
        except UnusableRowError as error:
            skip_reasons[row.line_number] = str(error)

    notation = _detect_notation(
        path, [raw_question for raw_question in raw_questions.values() if raw_question.choices]
    )
    questions, line_numbers_by_prompt = [], dict[str, int]()
    for line_number, raw_question in raw_questions.items():
        try:
            question = (
                _convert_targets_to_letters(raw_question, notation)
                if raw_question.choices
                else raw_question
            )
            first_line_number = line_numbers_by_prompt.setdefault(question.prompt, line_number)
            if first_line_number != line_number:
                raise UnusableRowError(f"it repeats the question of line {first_line_number}")
            questions.append(question)
        except UnusableRowError as error:
            skip_reasons[line_number] = str(error)

    _report_skipped_rows(path, skip_reasons, len(table.rows))
    if count_groups(questions) < 2:
        raise ProtocolError(
            f"{path}: expected at least 2 groups of questions, got {count_groups(questions)}. Rows "
            "with the same question form one group, unless a column named group separates them"
        )
    _report_unused_columns(table, columns)
    return questions


def _get_column_names(role: str) -> tuple[str, ...]:
    return COLUMN_NAMES[role] + FALLBACK_COLUMN_NAMES.get(role, ())


def _is_header(names: Sequence[str]) -> bool:
    return all(set(names) & set(_get_column_names(role)) for role in ("question", "answer"))


def _ensure_header(path: Path, table: Table) -> Table:
    """Return `table` with a header, or raise ProtocolError if it has none.

    A header is generated for the layout of the MMLU dataset: a question, its options, and the
    letter of the correct option.
    """
    if _is_header(table.normalized_headings):
        return table
    first_row_cells = table.raw_headings or (table.rows[0].cells if table.rows else [])
    option_letters = list(ascii_uppercase[: max(0, len(first_row_cells) - 2)])
    last_column_cells = [str(row.cells[-1]).strip() for row in table.rows]
    if (
        not table.raw_headings
        and len(option_letters) > 1
        and set(last_column_cells) <= set(option_letters)
    ):
        return Table(["question", *option_letters, "answer"], table.rows)
    raise ProtocolError(
        f"{path}: expected CSV, JSON Lines or .xlsx with the columns question and answer (or "
        f"pregunta and respuesta), got {truncate_text(', '.join(map(str, first_row_cells)), 80)!r}"
    )


def _find_columns(path: Path, names: Sequence[str]) -> ColumnLayout:
    indices = {}
    for role, standard_names in COLUMN_NAMES.items():
        if len(role_names := [name for name in names if name in standard_names]) > 1:
            raise ProtocolError(f"{path}: expected one {role} column, got {role_names}")
        if matches := [name for name in _get_column_names(role) if name in names]:
            indices[role] = names.index(matches[0])
    choice_names = [name for name in names if CHOICE_COLUMN_PATTERN.fullmatch(name)]
    choice_names.sort(key=lambda name: (len(name), name))  # "choice10" follows "choice9"
    # A one-letter column is an option only in the sequence A, B, C..., so x and y are not.
    choice_names = [
        name
        for letter, name in zip(ascii_uppercase.lower(), choice_names, strict=False)
        if len(name) > 1 or name == letter
    ]
    choice_indices = list(map(names.index, choice_names)) if len(choice_names) > 1 else []
    # Under a plural heading such as "answers", a semicolon also separates targets.
    separators = "|;" if names[indices["answer"]].endswith("s") else "|"
    return ColumnLayout(indices, choice_indices, len(names), separators)


def _check_unquoted_commas(row: Row, columns: ColumnLayout, min_cell_count: int) -> None:
    """Reject a row in which an unquoted comma has shifted text into the next column."""
    hint = "put quotes around each cell that contains the delimiter"
    if any(str(cell).strip() for cell in row.cells[columns.column_count :]):
        raise UnusableRowError(
            f"expected at most {columns.column_count} cells, got {len(row.cells)}; {hint}"
        )
    if len(row.cells) == min_cell_count or '"' in row.raw_text:
        return
    # `row` is longer than the shortest row: a comma may have shifted text into an optional column.
    # If the row's delimiters have no space after them, a comma with a space is probably prose.
    has_unspaced_comma = re.search(r",\S", row.raw_text)
    for index, (left_cell, right_cell) in enumerate(pairwise(map(str, row.cells))):
        joined_text, joined_number = f"{left_cell}, {right_cell}", f"{left_cell},{right_cell}"
        if (
            has_unspaced_comma
            and right_cell
            and joined_text in row.raw_text
            and left_cell[-1:] not in "?.!:"
        ):
            raise UnusableRowError(f"a comma splits {joined_text!r}; {hint}")
        is_answer = index == columns.indices["answer"]
        if (
            is_answer
            and joined_number in row.raw_text
            and NUMBER_WITH_COMMA_PATTERN.fullmatch(joined_number)
        ):
            raise UnusableRowError(f"a comma splits {joined_number!r}; {hint}")


def _parse_row(row: Row, columns: ColumnLayout) -> Question:
    """Return the row's question, with its targets still in the file's notation."""
    padded_cells = [*row.cells, *[""] * columns.column_count]
    cells = {role: padded_cells[index] for role, index in columns.indices.items()}
    text = _parse_text(cells["question"], "question")
    if not text:
        raise UnusableRowError("the question is empty")
    choices = _parse_choices(
        cells.get("choices") or [padded_cells[i] for i in columns.choice_indices]
    )
    answer_cell = _convert_label_to_letter(cells["answer"], cells.get("choices", ""), len(choices))
    targets = _parse_targets(answer_cell, columns.target_separators, choices)
    if not (targets if choices else any(map(normalize_words, targets))):
        raise UnusableRowError("the answer has no letter or digit")
    group = " ".join(_parse_text(cells.get("group", ""), "group").split())
    passages = cells.get("context", "")
    passages = passages if isinstance(passages, list) else [passages]
    context = "\n\n".join(_parse_text(passage, "context") for passage in passages)
    question = Question(text, targets, group, context, choices)
    return replace(question, group=group or question.text_with_choices)


def _parse_text(cell: Cell, role: str) -> str:
    """Strip the whitespace around a cell, except the indentation of multi-line text."""
    if not isinstance(cell, str):
        raise UnusableRowError(f"expected text as the {role}, got {truncate_text(str(cell), 60)}")
    return cell.rstrip().lstrip("\n") if "\n" in cell.strip() else cell.strip()


def _parse_list(cell: Cell, separators: str, role: str) -> list[str]:
    """Return the items of a JSON list, of a list literal, or of text split at `separators`."""
    if isinstance(cell, list):
        return [_parse_text(item, role) for item in cell]
    text = _parse_text(cell, role)
    if STRING_LIST_PATTERN.fullmatch(text):
        with suppress(SyntaxError, ValueError):
            return [literal_eval(item).strip() for item in re.findall(QUOTED_STRING_PATTERN, text)]
    if text.startswith("|") and text.count("|") > 1:  # |x| is an absolute value
        return [text]
    split_indices = [
        index
        for index, char in enumerate(text)
        if char in separators and not _is_parenthesized_pipe(text, index)
    ]
    return [
        text[start + 1 : end].strip() for start, end in pairwise([-1, *split_indices, len(text)])
    ]


def _is_parenthesized_pipe(text: str, index: int) -> bool:
    """Return True at the "|" of "P(A|B)", but not of "a) Cat|b) Cod"."""
    if not PIPE_BEFORE_PARENTHESIS_PATTERN.match(text, index):
        return False
    return text.count("(", 0, index) > text.count(")", 0, index)


def _parse_choices(cell: Cell) -> tuple[str, ...]:
    if isinstance(cell, dict):  # {"text": [...], "label": [...]} or {"A": ..., "B": ...}
        cell = cell.get("text", [cell[key] for key in sorted(cell)])
    elif isinstance(cell, str) and re.fullmatch(r"\[[-\d.,\s]+\]", cell):  # [1, 2.5]
        cell = list(re.findall(r"[-\d.]+", cell))
    choices = _parse_list(cell, "|", "option")
    while choices and not choices[-1]:
        choices.pop()
    if not all(choices):
        raise UnusableRowError(f"option number {choices.index('') + 1} is empty")
    if len(choices) == 1 or len(choices) > len(ascii_uppercase):
        raise UnusableRowError(f"expected 2 to {len(ascii_uppercase)} options, got {len(choices)}")
    return tuple(choices)


def _convert_label_to_letter(answer_cell: Cell, choices_cell: Cell, choice_count: int) -> Cell:
    """Return the option's letter if `choices_cell` labels it `answer_cell`, else `answer_cell`.

    Labels can differ between rows: the ARC dataset has both "A" to "D" and "1" to "4".
    """
    labels = choices_cell.get("label") if isinstance(choices_cell, dict) else None
    if isinstance(labels, list) and answer_cell in labels[:choice_count]:
        return f"({ascii_uppercase[labels.index(answer_cell)]})"  # "A" could be an option's text.
    return answer_cell


def _parse_targets(cell: Cell, separators: str, choices: Sequence[str]) -> tuple[str, ...]:
    if isinstance(cell, str):
        if cell.strip() in choices:
            return (cell.strip(),)
        if final_answer := FINAL_ANSWER_PATTERN.search(cell.strip()):
            cell = final_answer[1]
    targets = (" ".join(item.split()) for item in _parse_list(cell, separators, "answer"))
    return tuple(filter(None, targets))


def _find_choices_by_letter(target: str, choices: Sequence[str]) -> list[int]:
    """Return the index of the option in a `target` such as "B", "(b)" or "B. Mercury", if any."""
    if not (match := re.fullmatch(r"\(?([A-Za-z])(?:[.):]\s*(.*))?", target)):
        return []
    index = ascii_uppercase.index(match[1].upper())
    return [index] if index < len(choices) and match[2] in (None, "", choices[index]) else []


def _find_choices_by_text(target: str, choices: Sequence[str]) -> list[int]:
    exact_indices = [index for index, text in enumerate(choices) if text == target]
    return exact_indices or [
        index for index, text in enumerate(choices) if text.lower() == target.lower()
    ]


def _find_choices_by_index(first_index: int, target: str, choices: Sequence[str]) -> list[int]:
    numbers = enumerate(range(first_index, first_index + len(choices)))
    return [index for index, number in numbers if target in (f"{number}", f"{number}.0")]


NOTATIONS: dict[str, Notation] = {
    "letters": _find_choices_by_letter,
    "the options' text": _find_choices_by_text,
    "indices from 0": partial(_find_choices_by_index, 0),
    "indices from 1": partial(_find_choices_by_index, 1),
}


def _detect_notation(path: Path, raw_questions: Sequence[Question]) -> Notation:
    """Return the notation that resolves the most targets.

    Raise ProtocolError if tied notations resolve a target to different options.
    """
    selections = {
        name: [
            notation(target, question.choices)
            for question in raw_questions
            for target in question.targets
        ]
        for name, notation in NOTATIONS.items()
    }
    match_counts = {name: sum(map(bool, selection)) for name, selection in selections.items()}
    best_names = [name for name in NOTATIONS if match_counts[name] == max(match_counts.values())]
    for target_selections in zip(*(selections[name] for name in best_names), strict=True):
        if len({tuple(indices) for indices in target_selections if indices}) > 1:
            raise ProtocolError(
                f"{path}: the answers are ambiguous: they could be {join_names(best_names, 'or')}. "
                "Write each as its option's letter, or as in 'B. Mercury'"
            )
    return NOTATIONS[best_names[0]]


def _convert_targets_to_letters(raw_question: Question, notation: Notation) -> Question:
    letters = []
    for target in raw_question.targets:
        # A numeric target could be an index or an option's text, so only `notation` resolves it.
        fallbacks = () if target.isdecimal() else (_find_choices_by_letter, _find_choices_by_text)
        selections = (
            find_choices(target, raw_question.choices) for find_choices in (notation, *fallbacks)
        )
        if not (indices := next(filter(None, selections), None)):
            raise UnusableRowError(f"the answer {truncate_text(target, 60)!r} matches no option")
        letters += [ascii_uppercase[index] for index in indices]
    return replace(raw_question, targets=tuple(dict.fromkeys(letters)))


def _report_skipped_rows(path: Path, skip_reasons: Mapping[int, str], row_count: int) -> None:
    if not skip_reasons:
        return
    lines = [
        f"  line {line}: {skip_reasons[line]}" for line in sorted(skip_reasons)[:MAX_LISTED_ROWS]
    ]
    if len(skip_reasons) > MAX_LISTED_ROWS:
        lines.append(f"  and {len(skip_reasons) - MAX_LISTED_ROWS:,} more")
    if len(skip_reasons) > row_count / 2:
        summary = f"{path}: {len(skip_reasons):,} of {row_count:,} rows are unusable:"
        raise ProtocolError(summary, details=lines)
    for line in f"Skipping {len(skip_reasons):,} of {row_count:,} rows of {path}:", *lines:
        logger.warning(line)


def _report_unused_columns(table: Table, columns: ColumnLayout) -> None:
    used_indices = {*columns.indices.values(), *columns.choice_indices}
    unused_names = [
        name or "(no name)"
        for index, name in enumerate(table.normalized_headings)
        if index not in used_indices
        and any(any(row.cells[index : index + 1]) for row in table.rows)
    ]
    if unused_names:
        hint = (
            " For a system prompt, use --system." if {"system", "sistema"} & {*unused_names} else ""
        )
        logger.warning(f"These columns are not used: {', '.join(unused_names)}.{hint}")
