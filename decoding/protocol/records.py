"""The schemas of the files in a run directory, which stores one evaluation of a model.

An alias is a field's key in the file. The judge is the model that grades answers, and an override
is a label that the user set by editing a CSV export.
"""

import sys
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field

from decoding.protocol.scoring.rule import Label

# Interning saves memory, since thousands of records repeat the same strings.
InternedStr = Annotated[str, AfterValidator(sys.intern)]
QuestionId = Annotated[InternedStr, Field(alias="sample_id")]
Targets = Annotated[tuple[str, ...], Field(alias="solutions")]
# text, targets, group, and then the context and the choices if there are any
type StoredQuestion = (
    tuple[str, tuple[str, ...], str]
    | tuple[str, tuple[str, ...], str, str]
    | tuple[str, tuple[str, ...], str, str, tuple[str, ...]]
)


@dataclass(frozen=True, kw_only=True)
class RunManifest:
    """The schema of run.json. Field order is fixed, since its hash names the run directory."""

    model: str
    server: str | None = None
    revision: str | None = None  # of a local model
    versions: dict[str, str] | None = None  # of the libraries that ran a local model
    # The model name that the server reports. Set only to avoid the directory of a run that has the
    # same manifest but another served model.
    served_model: str | None = None
    settings: dict[str, dict[str, Any]]
    draw_count: Annotated[int, Field(alias="draws")]
    max_tokens: int
    few_shot_prompt: Annotated[str | None, Field(alias="prompt")] = None
    system_prompt: Annotated[str | None, Field(alias="system")] = None
    extra_body: Annotated[dict[str, Any] | None, Field(alias="fields")] = None  # from --field
    questions: Annotated[list[StoredQuestion], Field(alias="questions")]


class CompletionKey(NamedTuple):
    question_id: str
    setting_name: str
    draw_index: int  # the index among the repeated completions of this question and setting


@dataclass(frozen=True, slots=True)
class Completion:
    question_id: QuestionId
    setting_name: Annotated[InternedStr, Field(alias="setting")]
    draw_index: Annotated[int, Field(alias="draw")]
    answer: InternedStr  # the response text, without the reasoning
    is_truncated: Annotated[bool | None, Field(alias="cut")] = None  # None if it is not known
    # The number of empty responses that were retried before this completion
    empty_response_count: Annotated[int, Field(alias="blanks")] = 0
    timestamp: Annotated[InternedStr | None, Field(alias="time")] = None
    is_reused: Annotated[bool, Field(alias="reused")] = False  # copied from another run
    served_model: InternedStr | None = None

    @property
    def key(self) -> CompletionKey:
        return CompletionKey(self.question_id, self.setting_name, self.draw_index)


@dataclass(frozen=True)
class ServerWarnings:
    notes: list[str]


@dataclass(frozen=True)
class ServedModels:
    """The model names that the server reported for legacy completions, which do not store one."""

    served_models: list[str]


@dataclass(frozen=True)
class ProbeResults:
    """Whether the server applies each parameter, or None if its probes were inconclusive."""

    supported_parameters: Annotated[dict[str, bool | None], Field(alias="supports")]


@dataclass(frozen=True)
class ExcludedSettings:
    """The reason why each excluded setting cannot run. Supersedes earlier records of this type."""

    reasons: Annotated[dict[str, str], Field(alias="left_out")]


@dataclass(frozen=True)
class QuestionRejection:
    """A question for which the server rejected the request or filtered the response."""

    question_id: QuestionId
    reason: Annotated[str, Field(alias="declined")]


class JudgeId(NamedTuple):
    model: str
    server: str


@dataclass(frozen=True)
class JudgeSelection:
    """Selects the calibrated judge whose grades are used for scoring."""

    judge: JudgeId


@dataclass(frozen=True)
class Grade:
    """A judge's label for one answer."""

    judge: JudgeId
    question_id: QuestionId
    targets: Targets
    answer: str
    label: Annotated[Label, Field(alias="mark")]
    extracted_answer: Annotated[str, Field(alias="said")]  # empty if the judge extracted none


@dataclass(frozen=True)
class Override:
    question_id: QuestionId
    targets: Targets
    answer: str
    label: Annotated[Label | None, Field(alias="mark")]  # None retracts earlier overrides
    author: Annotated[str, Field(alias="by")]
    modification_time: Annotated[float, Field(alias="time")]  # of the edited CSV export


@dataclass(frozen=True)
class ExportCheckpoint:
    """A CSV export's hash when it was last read or written, and its imported edits by row id."""

    filename: Annotated[str, Field(alias="sheet")]
    digest: str
    imported_edits: Annotated[dict[str, Label | None], Field(alias="taken")]


type RunRecord = (
    Completion | ServerWarnings | ServedModels | ProbeResults | ExcludedSettings | QuestionRejection
)
type GradeRecord = Grade | JudgeSelection
type OverrideRecord = Override | ExportCheckpoint

# Each mapping is from a discriminator key to a schema. A log line is parsed with the schema of the
# first key that it contains.
RUN_SCHEMAS: dict[str, type[RunRecord]] = {
    "notes": ServerWarnings,
    "served_models": ServedModels,
    "supports": ProbeResults,
    "left_out": ExcludedSettings,
    "declined": QuestionRejection,
    "answer": Completion,
}
GRADE_SCHEMAS: dict[str, type[GradeRecord]] = {"answer": Grade, "judge": JudgeSelection}
OVERRIDE_SCHEMAS: dict[str, type[OverrideRecord]] = {"sheet": ExportCheckpoint, "answer": Override}


def get_timestamp() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")
