"""Read and write JSON records, so that a full disk or a killed process corrupts no file."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from pydantic import TypeAdapter, ValidationError

from decoding.protocol.errors import ProtocolError

type Migration = Callable[[Iterator[Any]], Iterator[dict[str, Any]]]

_get_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@contextmanager
def open_atomic_writer(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Open a temporary file that replaces `path` only if it is written in full."""
    temporary_path = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with temporary_path.open("w", encoding=encoding, newline="") as file:
            yield file
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_text_atomically(path: Path, text: str) -> None:
    with open_atomic_writer(path) as file:
        file.write(text)


def dump_record(record: object, *, exclude_none: bool = False) -> Any:
    return _get_adapter(type(record)).dump_python(record, by_alias=True, exclude_none=exclude_none)


def read_record[Record](path: Path, schema: type[Record]) -> Record:
    try:
        record: Record = _get_adapter(schema).validate_python(json.loads(path.read_bytes()))
    except ValueError as error:
        raise ProtocolError(f"cannot parse {path}: {_describe_error(error)}") from None
    return record


def append_records(log_path: Path, records: Iterable[object]) -> None:
    lines = "".join(json.dumps(dump_record(record)) + "\n" for record in records)
    if not lines:
        return
    with log_path.open("a+b") as log:
        # An interrupted write leaves a partial line, which must not merge with the next one.
        log.seek(max(0, log.tell() - 1))
        if log.read(1) not in (b"", b"\n"):
            log.seek(0)
            log.truncate(log.read().rfind(b"\n") + 1)
        log.write(lines.encode())


def read_records[Record](
    log_path: Path, schemas: Mapping[str, type[Record]], migrate: Migration
) -> Iterator[Record]:
    """Yield a log's records, migrated to the current schemas. Skip a partial last line.

    Each entry is parsed with the schema of the first key of `schemas` that it contains.
    """
    line_number = 0

    def parse_lines() -> Iterator[Any]:
        nonlocal line_number
        with log_path.open("rb") as log:
            for line in log:
                line_number += 1
                if line.endswith(b"\n"):
                    yield json.loads(line)

    try:
        for entry in migrate(parse_lines()) if log_path.exists() else ():
            # If no key matches, use the last schema, whose validation error lists a missing key.
            schema = next(
                (schemas[key] for key in schemas if key in entry), [*schemas.values()][-1]
            )
            yield _get_adapter(schema).validate_python(entry)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        message = f"cannot parse {log_path}, line {line_number}: {_describe_error(error)}"
        raise ProtocolError(message) from None


def _describe_error(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first_error = error.errors()[0]
        return f"key {'.'.join(map(str, first_error['loc']))!r}: {first_error['msg']}"
    return f"missing key {error}" if isinstance(error, KeyError) else str(error)
