"""Read and write a run directory, which stores one evaluation of a model on a dataset.

run.json describes the requests, and answers.jsonl logs the completions. A draw is one of the
repeated completions of a question under one setting.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from decoding.protocol import files, migrations
from decoding.protocol.config import FEW_SHOT_PROMPT, RunConfig, SamplingParams
from decoding.protocol.question import Question
from decoding.protocol.records import (
    RUN_SCHEMAS,
    Completion,
    CompletionKey,
    ExcludedSettings,
    ProbeResults,
    QuestionRejection,
    RunManifest,
    RunRecord,
    ServedModels,
    ServerWarnings,
    StoredQuestion,
)
from decoding.protocol.scoring.score import Answer
from decoding.protocol.text import hash_text

type AnswersBySetting = dict[str, list[str]]  # one question's answers, by setting

MANIFEST_FILE = "run.json"
MAX_TRUNCATED_FRACTION = 0.75


def build_manifest(
    model_metadata: Mapping[str, Any], config: RunConfig, questions: Sequence[Question]
) -> RunManifest:
    """Return the contents of run.json.

    `model_metadata` has the key "model", and either "server" or both "revision" and "versions".
    """
    return RunManifest(
        **model_metadata,
        settings={name: dict(setting) for name, setting in config.settings.items()},
        draw_count=config.draw_count,
        max_tokens=config.max_tokens,
        few_shot_prompt=None if config.is_chat else FEW_SHOT_PROMPT,
        system_prompt=config.system_prompt,
        extra_body=dict(config.extra_body) or None,
        questions=list(map(_dump_question, questions)),
    )


def create_run_directory(output_directory: Path, manifest: RunManifest) -> Path:
    """Return the directory named by the hash of `manifest`, creating it if necessary."""
    manifest_json = json.dumps(files.dump_record(manifest, exclude_none=True), indent=1) + "\n"
    directory = output_directory / f"run-{hash_text(manifest_json)[:12]}"
    directory.mkdir(parents=True, exist_ok=True)
    manifest_path = directory / MANIFEST_FILE
    if not manifest_path.exists() or manifest_path.read_text(encoding="utf-8") != manifest_json:
        files.write_text_atomically(manifest_path, manifest_json)
    return directory


def list_run_directories(output_directory: Path) -> list[Path]:
    return sorted(path.parent for path in output_directory.glob(f"run-*/{MANIFEST_FILE}"))


def list_sibling_directories(directory: Path) -> list[Path]:
    resolved_path = directory.resolve()
    return [
        sibling
        for sibling in list_run_directories(resolved_path.parent)
        if sibling != resolved_path
    ]


def read_manifest(directory: Path) -> RunManifest:
    return files.read_record(directory / MANIFEST_FILE, RunManifest)


def list_questions(manifest: RunManifest) -> list[Question]:
    return [Question(*fields) for fields in manifest.questions]


def _dump_question(question: Question) -> StoredQuestion:
    required_fields = question.text, question.targets, question.group
    if question.choices:
        return *required_fields, question.context, question.choices
    return (*required_fields, question.context) if question.context else required_fields


class RunStore:
    """The state of a run, loaded from answers.jsonl. All writes go through `append`."""

    def __init__(self, directory: Path) -> None:
        self.directory, self.log_path = directory, directory / "answers.jsonl"
        self.manifest = manifest = read_manifest(directory)
        self.questions = list_questions(manifest)
        self.config = RunConfig(
            manifest.settings,
            manifest.draw_count,
            manifest.max_tokens,
            manifest.system_prompt,
            manifest.extra_body or {},
        )
        self.completions: dict[CompletionKey, Completion] = {}
        self.served_models: set[str] = set()
        self.server_warnings: list[str] = []
        # Whether the server applies each parameter: None if inconclusive, absent if not probed.
        self.supported_parameters: dict[str, bool | None] = {}
        self.excluded_settings: dict[str, str] = {}  # reasons, by setting
        self.rejection_reasons: dict[str, str] = {}  # the server's error messages, by question id
        migrate = partial(migrations.migrate_run_log, manifest.model)
        for record in files.read_records(self.log_path, RUN_SCHEMAS, migrate):
            self._apply_record(record)

    def append(self, records: Iterable[RunRecord]) -> None:
        new_records = list(records)
        files.append_records(self.log_path, new_records)
        for record in new_records:
            self._apply_record(record)

    def add_server_warnings(self, warnings: Iterable[str]) -> None:
        if new_warnings := [warning for warning in warnings if warning not in self.server_warnings]:
            self.append([ServerWarnings(new_warnings)])

    @property
    def active_settings(self) -> dict[str, SamplingParams]:
        settings = self.config.settings
        return {name: settings[name] for name in settings if name not in self.excluded_settings}

    def has_too_few_settings(self) -> bool:
        """Return whether excluding settings has left fewer than two that can be compared."""
        # Unless the capability probes confirmed that the server applies the temperature, confirming
        # it from the answers requires two distinct temperatures.
        temperatures = {setting.get("temperature") for setting in self.active_settings.values()}
        is_confirmed = self.supported_parameters.get("temperature")
        usable_count = len(self.active_settings if is_confirmed else temperatures)
        return bool(self.excluded_settings) and usable_count < 2

    def is_answer_truncated(self, completion: Completion) -> bool:
        """Return whether `completion` is a truncated chat response.

        A few-shot completion starts with the answer, so truncation removes only the text after it.
        """
        return self.config.is_chat and bool(completion.is_truncated)

    def is_mostly_truncated(self) -> bool:
        truncated_count = sum(map(self.is_answer_truncated, self.completions.values()))
        return truncated_count > MAX_TRUNCATED_FRACTION * len(self.completions)

    def list_completion_keys(self, question: Question) -> list[CompletionKey]:
        setting_names, draw_indices = self.config.settings, range(self.config.draw_count)
        return [
            CompletionKey(question.id, name, draw_index)
            for name in setting_names
            for draw_index in draw_indices
        ]

    def list_missing_completions(self) -> list[tuple[Question, CompletionKey]]:
        """Return the question and key of each completion that is not logged yet."""
        pairs = (
            (question, key)
            for question in self.questions
            for key in self.list_completion_keys(question)
        )
        return [(question, key) for question, key in pairs if key not in self.completions]

    def iter_answers(self) -> Iterator[tuple[Completion, Answer]]:
        """Yield each completion with its `Answer`, ordered by question, setting and draw."""
        for question in self.questions:
            for key in self.list_completion_keys(question):
                if completion := self.completions.get(key):
                    is_truncated = self.is_answer_truncated(completion)
                    yield completion, Answer(question, completion.answer, is_truncated)

    def list_answers(self) -> list[AnswersBySetting]:
        """Return each question's logged answer texts, by setting."""
        answers: dict[str, AnswersBySetting] = {
            question.id: {name: [] for name in self.config.settings} for question in self.questions
        }
        for completion, _ in self.iter_answers():
            answers[completion.question_id][completion.setting_name].append(completion.answer)
        return list(answers.values())

    def _apply_record(self, record: RunRecord) -> None:
        match record:
            case Completion():
                self.completions[record.key] = record
                if record.served_model:
                    self.served_models.add(record.served_model)
            case ServedModels():
                self.served_models.update(record.served_models)
            case ServerWarnings():
                self.server_warnings = list(dict.fromkeys([*self.server_warnings, *record.notes]))
            case ProbeResults():
                self.supported_parameters |= record.supported_parameters
            case ExcludedSettings():
                self.excluded_settings = record.reasons
            case QuestionRejection():
                self.rejection_reasons[record.question_id] = record.reason
