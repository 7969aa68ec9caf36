"""Read CSV, JSON Lines and .xlsx files as rows of cells."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import chardet
lazy import openpyxl

from decoding.protocol.errors import ProtocolError
from decoding.protocol.scoring.tokens import normalize_words

# Only JSON Lines has lists and objects. Numbers are strings, to preserve their exact digits.
type Cell = str | list[Cell] | dict[str, Cell]
type HeaderPredicate = Callable[[Sequence[str]], bool]

MAX_HEADER_LINE = 100  # A title and notes may precede the header.
MAX_WORKSHEET_ROWS = 1_048_576  # the limit of the .xlsx format
DELIMITERS = ",;\t"
ZIP_SIGNATURE = b"PK\x03\x04"  # An .xlsx file is a ZIP archive.
# An object or an array of objects. A leading comment or code fence is invalid, but matches so that
# the error is about JSON instead of CSV.
JSON_START_PATTERN = re.compile(r"\s*(?:(?:#|//|```).*+\s*+)*+(?:\[\s*)?\{")
# Multipliers of chardet's confidence. Text with few accents fits several code pages almost equally,
# and Windows-1252 is by far the most common.
ENCODING_PRIORS: dict[str | None, float] = {"Windows-1252": 1.1}


class Row(NamedTuple):
    line_number: int
    cells: Sequence[Cell]  # a short row has fewer cells than there are columns
    raw_text: str = ""  # empty unless the file is CSV


class Table(NamedTuple):
    raw_headings: list[str]  # empty if no header row was found
    rows: list[Row]

    @property
    def normalized_headings(self) -> list[str]:
        return list(map(normalize_heading, self.raw_headings))


def normalize_heading(heading: Cell) -> str:
    """Drop case, accents and punctuation: "Opción_A" becomes "opcion a"."""
    return normalize_words(str(heading))


def read_text(path: Path, max_bytes: int) -> str:
    return _decode_text(path, _read_bytes(path, max_bytes))


def read_table(path: Path, max_bytes: int, is_header: HeaderPredicate) -> Table:
    """Return the non-empty rows below the first one whose normalised cells pass `is_header`.

    The content determines the format. If there is no header, all the rows are returned.
    """
    file_bytes = _read_bytes(path, max_bytes)
    if file_bytes.startswith(ZIP_SIGNATURE):
        return _read_workbook(path, file_bytes, max_bytes, is_header)
    text = _decode_text(path, file_bytes)
    if JSON_START_PATTERN.match(text):
        return _read_json(path, text)
    return _read_csv(path, text, is_header)


def _read_bytes(path: Path, max_bytes: int) -> bytes:
    with path.open("rb") as file:
        file_bytes = file.read(max_bytes + 1)
    _check_size(path, len(file_bytes), max_bytes, "the file")
    return file_bytes


def _check_size(path: Path, byte_count: int, max_bytes: int, subject: str) -> None:
    if byte_count > max_bytes:
        raise ProtocolError(f"{path}: {subject} is larger than the limit of {max_bytes:,} bytes")


def _decode_text(path: Path, file_bytes: bytes) -> str:
    # The excluded encodings are subsets of ASCII, so they would reinterpret text such as "~{ab~}".
    candidates = chardet.detect_all(
        file_bytes,
        ignore_threshold=True,
        max_bytes=len(file_bytes) + 1,
        prefer_superset=True,
        exclude_encodings=["hz", "utf-7"],
    )
    best_candidate = max(
        candidates,
        key=lambda candidate: (
            candidate["confidence"] * ENCODING_PRIORS.get(candidate["encoding"], 1)
        ),
    )
    if (encoding := best_candidate["encoding"]) is None:
        raise ProtocolError(f"{path}: expected text or an .xlsx workbook, got other binary data")
    if not encoding.lower().startswith("utf"):
        _check_single_encoding(path, file_bytes)
    try:
        text = file_bytes.decode(encoding)
    except UnicodeDecodeError as error:
        raise ProtocolError(f"{path}: {error}; save the file as UTF-8") from None
    return io.StringIO(unicodedata.normalize("NFC", text), newline=None).read()


def _check_single_encoding(path: Path, file_bytes: bytes) -> None:
    """Reject a mostly UTF-8 file with some lines in another encoding: no codec decodes both."""
    non_ascii_lines = {
        line_number: line
        for line_number, line in enumerate(file_bytes.splitlines(), 1)
        if not line.isascii()
    }
    invalid_line_numbers = [
        line_number
        for line_number, line in non_ascii_lines.items()
        if "\ufffd" in line.decode(errors="replace")
    ]
    if 0 < len(invalid_line_numbers) <= len(non_ascii_lines) / 2:
        raise ProtocolError(
            f"{path}, line {invalid_line_numbers[0]}: this line is not in UTF-8, and others are; "
            "re-enter its non-ASCII characters, and save the file as UTF-8"
        )


def _read_csv(path: Path, text: str, is_header: HeaderPredicate) -> Table:
    lines = io.StringIO(text).readlines()
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    for index, line in enumerate(lines[:MAX_HEADER_LINE]):
        for delimiter in DELIMITERS:
            headings = next(csv.reader([line], delimiter=delimiter))
            if is_header(list(map(normalize_heading, headings))):
                return _split_header(_parse_csv(path, lines, index, delimiter), is_header)
    delimiter = max(DELIMITERS, key=lambda char: len(next(csv.reader(lines, delimiter=char), [])))
    return Table([], _drop_empty_rows(_parse_csv(path, lines, 0, delimiter)))


def _parse_csv(path: Path, lines: list[str], start_index: int, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(
        lines[start_index:], delimiter=delimiter, skipinitialspace=True, strict=True
    )
    row_start = start_index
    try:
        for cells in reader:
            row_end = start_index + reader.line_num
            yield Row(row_start + 1, cells, "".join(lines[row_start:row_end]))
            row_start = row_end
    except csv.Error as error:
        message = f"{path}, line {row_start + 1}: check the quotes in this row ({error})"
        raise ProtocolError(message) from None


def _read_json(path: Path, text: str) -> Table:
    """Read JSON Lines or a JSON array. An item's 1-based position is its line number."""
    if text.lstrip().startswith("["):
        values = dict(enumerate(_parse_json(text, f"{path}: expected a JSON array"), start=1))
    else:
        values = {
            line_number: _parse_json(
                line, f"{path}, line {line_number}: expected one JSON object per line"
            )
            for line_number, line in enumerate(text.split("\n"), start=1)
            if line.strip()
        }
    records = {
        line_number: value if isinstance(value, dict) else {}
        for line_number, value in values.items()
    }
    headings = list(dict.fromkeys(key for record in records.values() for key in record))
    rows = [
        Row(line_number, [record.get(heading, "") for heading in headings])
        for line_number, record in records.items()
    ]
    return Table(headings, rows)


def _parse_json(text: str, error_prefix: str) -> Cell:
    try:
        return _convert_json(json.loads(text, parse_int=str, parse_float=str))
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"{error_prefix} ({error})") from None


def _convert_json(value: Any) -> Cell:
    match value:
        case list():
            return list(map(_convert_json, value))
        case dict():
            return {key: _convert_json(item) for key, item in value.items()}
        case bool():
            return json.dumps(value)
        case str():  # A JSON escape can produce an unpaired surrogate, which UTF-8 cannot encode.
            return unicodedata.normalize("NFC", value.encode(errors="replace").decode())
        case _:  # null or NaN
            return ""


def _read_workbook(
    path: Path, file_bytes: bytes, max_bytes: int, is_header: HeaderPredicate
) -> Table:
    """Read the first worksheet that has a header, or else the first worksheet."""
    try:
        with zipfile.ZipFile(io.BytesIO(file_bytes)) as archive:
            expanded_size = sum(member.file_size for member in archive.infolist())
        _check_size(path, expanded_size, max_bytes, "the decompressed workbook")
        # openpyxl warns about styles and extensions that it ignores.
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(
                io.BytesIO(file_bytes), read_only=True, data_only=True
            )
            tables = [
                _split_header(_parse_worksheet(path, worksheet, max_bytes), is_header)
                for worksheet in workbook.worksheets
            ]
        return next((table for table in tables if table.raw_headings), tables[0])
    except ProtocolError:
        raise
    except Exception as error:  # Each malformed part of a workbook raises a different type.
        raise ProtocolError(f"{path}: cannot read it as an .xlsx workbook ({error})") from None


def _parse_worksheet(path: Path, worksheet: Any, max_bytes: int) -> Iterator[Row]:
    worksheet.reset_dimensions()  # Some programs store incorrect dimensions.
    # Shared strings and sparse rows can expand far beyond the file size, so `max_bytes` also limits
    # the size of the equivalent CSV text.
    csv_size = 0
    for row_number, cells in enumerate(islice(worksheet.iter_rows(), MAX_WORKSHEET_ROWS), start=1):
        texts = [unicodedata.normalize("NFC", _format_workbook_cell(cell)) for cell in cells]
        csv_size += len(texts) + sum(map(len, texts))
        _check_size(path, csv_size, max_bytes, "the worksheet's text")
        yield Row(row_number, texts)


def _format_workbook_number(value: float, number_format: str) -> str:
    """Format `value`, as a percentage if `number_format` contains a percent sign.

    The sign multiplies `value` by 100, unless it is literal text (quoted or backslash-escaped).
    """
    if "%" not in number_format:
        return f"{value:.15g}"
    is_scaled = "%" in re.sub(r'"[^"]*"|\\.', "", number_format)
    return f"{100 * value if is_scaled else value:.15g}%"


def _format_workbook_cell(cell: Any) -> str:
    match cell.value:
        case value if value is None or cell.data_type == "e":  # "e" is an error, such as #N/A
            return ""
        case bool(value):
            return json.dumps(value)
        case int(value) | float(value):
            return _format_workbook_number(value, cell.number_format)
        case datetime() as value if value.time() == time.min:
            return value.date().isoformat()
        case time() as value if not value.second:
            return value.isoformat(timespec="minutes")
        case value:
            return str(value)


def _split_header(all_rows: Iterable[Row], is_header: HeaderPredicate) -> Table:
    rows = _drop_empty_rows(all_rows)
    for index, header in enumerate(rows[:MAX_HEADER_LINE]):
        names = list(map(normalize_heading, header.cells))
        if is_header(names):
            # Concatenated files repeat their header.
            body = [row for row in rows[index + 1 :] if not _repeats_header(row, names)]
            return Table([str(cell).strip() for cell in header.cells], body)
    return Table([], rows)


def _repeats_header(row: Row, names: Sequence[str]) -> bool:
    pairs = zip(row.cells, names, strict=False)
    return len(row.cells) > 1 and all(normalize_heading(cell) == name for cell, name in pairs)


def _drop_empty_rows(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if any(str(cell).strip() for cell in row.cells)]
