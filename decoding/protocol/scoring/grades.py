"""Cache the grades of each judge (grader model) in judgements.jsonl, to avoid repeated requests."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from decoding.protocol import files, migrations
from decoding.protocol.errors import ProtocolError
from decoding.protocol.records import GRADE_SCHEMAS, Grade, GradeRecord, JudgeId
from decoding.protocol.scoring.score import Answer

LOG_FILE = "judgements.jsonl"

logger = logging.getLogger(__name__)


class GradeLog:
    """The grades of a run and of the other runs (`siblings`) in its output directory.

    Only the grades of `judge` are used. It is the judge of the last record read or appended.
    """

    def __init__(self, directory: Path, siblings: Iterable[Path] = ()) -> None:
        self.log_path = directory / LOG_FILE
        self.judge: JudgeId | None = None
        # The judges that have passed a test on answers with known labels. Only they have records.
        self.calibrated_judges: set[JudgeId] = set()
        # The key is (judge, question id, answer text).
        self._grades: dict[tuple[JudgeId, str, str], list[Grade]] = defaultdict(list)
        sibling_logs = [path for sibling in siblings if (path := sibling / LOG_FILE).exists()]
        for log_path in sorted(sibling_logs, key=lambda path: path.stat().st_mtime):
            try:
                self._index_records(_read_log(log_path))
            except (ProtocolError, OSError) as error:
                logger.warning(f"Not reusing another run's judgements: {error}")
        local_records = _read_log(self.log_path)
        self._stored_records = set(local_records)
        self._index_records(local_records)

    def find_grade(self, answer: Answer) -> Grade | None:
        """Return the latest grade of `answer` for its current targets, or None.

        A "right" grade for a subset of the targets also applies, since adding a target cannot make
        an answer wrong.
        """
        if self.judge is None:
            return None
        targets = set(answer.question.targets)
        for grade in reversed(self._grades.get((self.judge, answer.question.id, answer.text), [])):
            if set(grade.targets) == targets or (
                grade.label == "right" and targets > {*grade.targets}
            ):
                return grade
        return None

    def append(self, records: list[GradeRecord]) -> None:
        files.append_records(self.log_path, records)
        self._stored_records.update(records)
        self._index_records(records)

    def copy_sibling_grades(self, answers: Iterable[Answer]) -> None:
        """Copy the siblings' grades for `answers` into this run, so that it is self-contained."""
        grades = dict.fromkeys(filter(None, map(self.find_grade, answers)))
        self.append([grade for grade in grades if grade not in self._stored_records])

    def _index_records(self, records: Iterable[GradeRecord]) -> None:
        for record in records:
            self.judge = record.judge
            self.calibrated_judges.add(record.judge)
            if isinstance(record, Grade):
                self._grades[record.judge, record.question_id, record.answer].append(record)


def _read_log(log_path: Path) -> list[GradeRecord]:
    return list(files.read_records(log_path, GRADE_SCHEMAS, migrations.migrate_grade_log))
