"""Find and open the runs in an output directory, and reuse completions between them.

A run is one evaluation of a model on a dataset, stored in a run directory. The served model is the
model name in a server's responses, which can differ from the requested name.
"""

import json
import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from decoding.protocol import run_store
from decoding.protocol.errors import ProtocolError
from decoding.protocol.records import Completion, ProbeResults, RunManifest
from decoding.protocol.run_store import RunStore
from decoding.protocol.text import join_names, measure_common_prefix, truncate_text

# Fields of RunManifest that do not affect the distribution of a completion. `max_tokens` does:
# completions that fit under a lower limit are a biased subset of those under a higher limit.
FIELDS_IGNORED_FOR_REUSE = ("questions", "settings", "draw_count", "versions", "served_model")
REUSE_HINT = "If the model has changed under the same name, run again with another --out."
MAX_PROMPT_EXCERPT_LENGTH = 60

logger = logging.getLogger(__name__)


@contextmanager
def open_run(
    output_directory: Path, manifest: RunManifest, served_model: str | None
) -> Iterator[RunStore]:
    """Create or resume a run, lock it, and copy into it the completions that it can reuse."""
    directory = run_store.create_run_directory(output_directory, manifest)
    # If this run has completions from another served model, use a separate run directory.
    if served_model and not RunStore(directory).served_models <= {served_model}:
        manifest = replace(manifest, served_model=served_model)
        directory = run_store.create_run_directory(output_directory, manifest)
    lock = FileLock(directory / ".lock", blocking=False)
    try:
        lock.acquire()
    except TimeoutError:
        raise ProtocolError(f"{directory}: this run is already in progress") from None
    try:
        run = RunStore(directory)
        if served_model:
            _reuse_completions(run, served_model)
        if completions := run.completions.values():
            total_count = len(run.questions) * len(manifest.settings) * manifest.draw_count
            period = describe_period(completions)
            logger.info(
                f"Reusing {len(completions):,} of {total_count:,} answers, generated {period}."
            )
            logger.info(REUSE_HINT)
        yield run
    finally:
        lock.release()


def _reuse_completions(run: RunStore, served_model: str) -> None:
    """Copy missing completions from runs that sent the same request to the same served model."""
    other_models: set[str] = set()
    for sibling in _load_equivalent_runs(run):
        if sibling.served_models != {served_model}:
            other_models |= sibling.served_models - {served_model}
            continue
        reusable_completions = [
            replace(completion, is_reused=True, served_model=served_model)
            for _, key in run.list_missing_completions()
            if (completion := sibling.completions.get(key))
            and sibling.config.settings[key.setting_name] == run.config.settings[key.setting_name]
        ]
        run.append(reusable_completions)
        if reusable_completions:
            run.add_server_warnings(sibling.server_warnings)
        if sibling.supported_parameters and not run.supported_parameters:
            run.append([ProbeResults(sibling.supported_parameters)])
    if other_models and run.list_missing_completions():
        logger.warning(
            f"The server now serves {served_model}, so the earlier answers of "
            f"{join_names(sorted(other_models))} are not reused: requesting new ones."
        )


def _load_equivalent_runs(run: RunStore) -> Iterator[RunStore]:
    """Yield the sibling runs that differ from `run` only in FIELDS_IGNORED_FOR_REUSE."""
    cleared_fields: dict[str, Any] = dict.fromkeys(FIELDS_IGNORED_FOR_REUSE)
    reuse_key = replace(run.manifest, **cleared_fields)
    for directory in run_store.list_sibling_directories(run.directory):
        try:
            if replace(run_store.read_manifest(directory), **cleared_fields) == reuse_key:
                yield RunStore(directory)
        except (ProtocolError, OSError) as error:
            logger.warning(f"Not reusing another run's answers: {error}")


def find_runs(path: Path, expected_count: int) -> list[RunStore]:
    """Load the run at `path`, or the runs in its subdirectories, oldest first.

    Empty and aborted runs are ignored if there are others. Raise ProtocolError unless exactly
    `expected_count` runs remain.
    """
    if (path / run_store.MANIFEST_FILE).exists():
        runs = [RunStore(path)]
    else:
        runs = list(map(RunStore, run_store.list_run_directories(path)))
        runs = [run for run in runs if run.completions] or runs
        runs = sorted(
            [run for run in runs if not _is_aborted(run)] or runs, key=_get_last_update_time
        )
    if not runs:
        raise ProtocolError(f"{path} is not a run directory: it has no run.json")
    if len(runs) != expected_count:
        details = []
        for run, run_title in zip(runs, describe_runs(runs), strict=True):
            details += [str(run.directory), f"    {run_title}", f"    {_describe_size(run)}"]
        actual_count_text = "1 run" if len(runs) == 1 else f"{len(runs)} runs"
        raise ProtocolError(
            f"{path} contains {actual_count_text}, expected {expected_count}. Choose from:",
            details,
        )
    return runs


def _is_aborted(run: RunStore) -> bool:
    """Return whether `run` stopped because of excluded settings or truncated responses."""
    return run.has_too_few_settings() or run.is_mostly_truncated()


def describe_period(completions: Collection[Completion]) -> str:
    """Return the time range of `completions` as a phrase, such as "on 2027-01-08 12:00"."""
    times = _parse_timestamps(completions)
    if not times:
        return "on unknown dates"
    earliest, latest = _format_time(min(times)), _format_time(max(times))
    if not all(completion.timestamp for completion in completions):
        return f"on unknown dates, and up to {latest}"
    return f"on {earliest}" if earliest == latest else f"between {earliest} and {latest}"


def describe_runs(runs: Sequence[RunStore]) -> list[str]:
    """Return each run's model, prompt and date. Long prompts are quoted from where they differ."""
    prompts = {" ".join(prompt.split()) for run in runs if (prompt := run.config.system_prompt)}
    common_prefix = min(prompts)[: measure_common_prefix(prompts)] if len(prompts) > 1 else ""
    excerpt_start = (
        common_prefix.rfind(" ") + 1 if len(common_prefix) > MAX_PROMPT_EXCERPT_LENGTH / 2 else 0
    )
    run_titles = []
    for run in runs:
        fields = [f"{name}={json.dumps(value)}" for name, value in run.config.extra_body.items()]
        prompt = _describe_prompt(run.config.system_prompt, excerpt_start)
        date = _format_time(_get_last_update_time(run))
        run_titles.append(", ".join([_describe_model(run), *fields, prompt, date]))
    return run_titles


def _describe_model(run: RunStore) -> str:
    name, server = run.manifest.model, run.manifest.server
    if run.served_models - {name}:
        name += f" (served as {join_names(sorted(run.served_models))})"
    return f"{name} at {server}" if server else name


def _describe_prompt(system_prompt: str | None, excerpt_start: int) -> str:
    if not system_prompt:
        return "few-shot prompt" if system_prompt is None else "no system prompt"
    excerpt = truncate_text(
        " ".join(system_prompt.split())[excerpt_start:], MAX_PROMPT_EXCERPT_LENGTH
    )
    return f'prompt "{"..." if excerpt_start else ""}{excerpt}"'


def _describe_size(run: RunStore) -> str:
    return (
        f"{len(run.questions):,} questions, {len(run.completions):,} answers of up to "
        f"{run.config.max_tokens:,} tokens; {', '.join(run.config.settings)}"
    )


def _parse_timestamps(completions: Collection[Completion]) -> list[datetime]:
    timestamps = {completion.timestamp for completion in completions if completion.timestamp}
    return list(map(datetime.fromisoformat, timestamps))


def _get_last_update_time(run: RunStore) -> datetime:
    """Return the time of the last completion or, if there is none, of the log's last change."""
    path = run.log_path if run.log_path.exists() else run.directory
    modification_time = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    return max(_parse_timestamps(run.completions.values()), default=modification_time)


def _format_time(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"
