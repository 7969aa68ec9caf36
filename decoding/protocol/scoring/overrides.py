"""Store the user's overrides in corrections.jsonl.

An override is a label that the user set by editing the column "mark" of a CSV export. Siblings are
the directories of the other runs in the same output directory.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from decoding.protocol import files, migrations, run_store
from decoding.protocol.errors import ProtocolError
from decoding.protocol.records import OVERRIDE_SCHEMAS, ExportCheckpoint, Override, OverrideRecord
from decoding.protocol.scoring import csv_exports
from decoding.protocol.scoring.score import Answer
from decoding.protocol.text import hash_text

LOG_FILE = "corrections.jsonl"
WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")


class OverrideLog:
    """The overrides of a run and of its siblings, including CSV edits not yet imported."""

    def __init__(self, directory: Path, siblings: Iterable[Path] = ()) -> None:
        self._local_overrides = _DirectoryOverrides(directory)
        self.notes = self._local_overrides.list_notes()
        overrides = []
        for sibling in siblings:
            try:
                sibling_overrides = _DirectoryOverrides(sibling)
            except (ProtocolError, OSError) as error:
                self.notes.append(f"Another run's overrides are not used: {error}.")
            else:
                overrides += (
                    sibling_overrides.logged_overrides + sibling_overrides.unimported_overrides
                )
                self.notes += sibling_overrides.list_notes()
        overrides += (
            self._local_overrides.logged_overrides + self._local_overrides.unimported_overrides
        )
        # Overrides in chronological order, by (question id, answer text)
        self._histories: dict[tuple[str, str], list[Override]] = defaultdict(list)
        for override in sorted(overrides, key=lambda override: override.modification_time):
            self._histories[override.question_id, override.answer].append(override)

    def find_override(self, answer: Answer) -> Override | None:
        """Return the latest override whose targets are all still accepted."""
        targets = set(answer.question.targets)
        history = reversed(self._get_history(answer))
        return next((override for override in history if targets >= set(override.targets)), None)

    def find_stale_override(self, answer: Answer) -> Override | None:
        """Return an override that no longer applies because one of its targets was removed."""
        history = self._get_history(answer)
        return (
            history[-1]
            if history and history[-1].label and not self.find_override(answer)
            else None
        )

    def get_revision(self, answer: Answer) -> str:
        """Return a hash of the latest override, which distinguishes new exports from old copies."""
        history = self._get_history(answer)
        return (
            hash_text(f"{history[-1].modification_time} {history[-1].label}")[:4] if history else ""
        )

    def save_overrides(self, answers: Iterable[Answer]) -> None:
        """Append the unlogged overrides of `answers` to this run's log, and archive old exports."""
        logged_overrides = set(self._local_overrides.logged_overrides)
        overrides = dict.fromkeys(
            override for answer in answers for override in self._get_history(answer)
        )
        unlogged_overrides = [
            override for override in overrides if override not in logged_overrides
        ]
        files.append_records(
            self._local_overrides.log_path,
            [*unlogged_overrides, *self._local_overrides.changed_checkpoints],
        )
        migrations.archive_legacy_exports(
            self._local_overrides.directory, self._local_overrides.rows_by_changed_path
        )

    def record_export(self, path: Path) -> None:
        """Log the hash of the new export at `path`, so that it is not scanned for edits."""
        if (
            checkpoint := self._local_overrides.read_checkpoint(path)
        ) != self._local_overrides.checkpoints_by_filename.get(path.name):
            files.append_records(self._local_overrides.log_path, [checkpoint])

    def _get_history(self, answer: Answer) -> list[Override]:
        return self._histories.get((answer.question.id, answer.text), [])


class _DirectoryOverrides:
    """The logged and unimported overrides of one run directory. Loading has no side effects."""

    def __init__(self, directory: Path) -> None:
        self.directory, self.log_path = directory, directory / LOG_FILE
        questions = run_store.list_questions(run_store.read_manifest(directory))
        migrate = partial(migrations.migrate_override_log, questions)
        records: list[OverrideRecord] = [
            *files.read_records(self.log_path, OVERRIDE_SCHEMAS, migrate)
        ]
        self.logged_overrides = [record for record in records if isinstance(record, Override)]
        self.checkpoints_by_filename = {
            record.filename: record for record in records if isinstance(record, ExportCheckpoint)
        }

        # Names that start with a dot or a tilde are a spreadsheet's lock files.
        paths = sorted(path for path in directory.iterdir() if path.name[0] not in ".~")
        self.ignored_file_names = [
            path.name for path in paths if path.suffix.lower() in WORKBOOK_SUFFIXES
        ]
        self.rows_by_changed_path: dict[Path, list[csv_exports.ExportRow]] = {}
        self.changed_checkpoints: list[ExportCheckpoint] = []
        self._read_changed_exports([path for path in paths if path.suffix.lower() == ".csv"])
        self.unimported_overrides = [
            *migrations.convert_legacy_exports(self.rows_by_changed_path),
            *self._collect_edits(),
        ]

    def read_checkpoint(self, path: Path) -> ExportCheckpoint:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        previous_checkpoint = self.checkpoints_by_filename.get(path.name)
        return ExportCheckpoint(
            path.name,
            digest,
            dict(previous_checkpoint.imported_edits) if previous_checkpoint else {},
        )

    def list_notes(self) -> list[str]:
        if not self.ignored_file_names:
            return []
        return [
            f"Not read in {self.directory.name}: {', '.join(self.ignored_file_names)}; overrides "
            "are read only from a CSV file with the columns mark and id."
        ]

    def _read_changed_exports(self, paths: Iterable[Path]) -> None:
        answers_by_id: dict[str, Answer] = {}
        for path in paths:
            checkpoint = self.read_checkpoint(path)
            if checkpoint == self.checkpoints_by_filename.get(
                path.name
            ) or migrations.is_obsolete_export(path):
                continue
            answers_by_id = answers_by_id or {
                csv_exports.compute_answer_id(completion, answer): answer
                for completion, answer in run_store.RunStore(self.directory).iter_answers()
            }
            if (rows := csv_exports.read_export(path, answers_by_id)) is None:
                self.ignored_file_names.append(path.name)
            else:
                self.rows_by_changed_path[path] = rows
                self.changed_checkpoints.append(checkpoint)
                self.checkpoints_by_filename[path.name] = checkpoint

    def _collect_edits(self) -> Iterator[Override]:
        """Yield one override per newly edited answer.

        A label takes precedence over an emptied cell. Two different labels raise ProtocolError.
        """
        # (question id, answer text) -> (edited row, modification time of its file)
        edits: dict[tuple[str, str], tuple[csv_exports.ExportRow, float]] = {}
        for path, rows in self.rows_by_changed_path.items():
            edit_time, imported_edits = (
                path.stat().st_mtime,
                self.checkpoints_by_filename[path.name].imported_edits,
            )
            for row in rows:
                if not row.exported_label or row.current_label == imported_edits.get(
                    row.id, row.exported_label
                ):
                    continue
                imported_edits[row.id] = row.current_label
                earlier_row, _ = edits.setdefault((row.question.id, row.answer), (row, edit_time))
                if earlier_row.current_label is None:
                    edits[row.question.id, row.answer] = row, edit_time
                elif row.current_label not in (None, earlier_row.current_label):
                    raise ProtocolError(
                        f"{row.location}: label {row.current_label!r} conflicts with "
                        f"{earlier_row.current_label!r} at {earlier_row.location}"
                    )
        for row, edit_time in edits.values():
            yield Override(
                row.question.id,
                row.question.targets,
                row.answer,
                row.current_label,
                "user",
                edit_time,
            )
