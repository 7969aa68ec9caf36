"""Generate completions through an OpenAI-compatible server, with concurrent requests.

Probes are test requests that detect which sampling parameters the server applies. The pilot is a
small first batch of requests that detects a misconfigured run early.
"""

import asyncio
import logging
import math
import random
import shlex
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from decoding.protocol.backends import probes
from decoding.protocol.backends.client import (
    MAX_RETRIES,
    ChatClient,
    SettingRejectedError,
    get_failure_limit,
    run_concurrently,
)
from decoding.protocol.backends.reasoning import strip_reasoning
from decoding.protocol.backends.responses import RequestError, RequestRejectedError
from decoding.protocol.config import RunConfig, get_required_capabilities
from decoding.protocol.errors import ProtocolError
from decoding.protocol.question import Question
from decoding.protocol.records import (
    Completion,
    CompletionKey,
    ExcludedSettings,
    ProbeResults,
    QuestionRejection,
    get_timestamp,
)
from decoding.protocol.run_store import RunStore, build_manifest
from decoding.protocol.runs import open_run
from decoding.protocol.text import hash_text

PILOT_SIZE = 8  # requests

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    question: Question
    key: CompletionKey


def generate_completions(
    client: ChatClient,
    questions: Sequence[Question],
    config: RunConfig,
    output_directory: Path,
    concurrency: int,
) -> RunStore:
    """Request the run's missing completions. A later call retries those that fail."""

    async def generate_run() -> RunStore:
        manifest = build_manifest({"model": client.model, "server": client.url}, config, questions)
        async with client:
            served_model = await _identify_model(client, config)
            with open_run(output_directory, manifest, served_model) as run:
                await _CompletionGenerator(client, run, concurrency).generate_missing_completions()
        return run

    return asyncio.run(generate_run())


async def _identify_model(client: ChatClient, config: RunConfig) -> str | None:
    """Return the name of the served model, which determines the completions that are reusable."""
    try:
        response = await client.request_model_response(
            probes.PROBE_MESSAGES, {}, probes.MAX_TOKENS, seed=0
        )
        if response.served_model is None:  # A token-limit error has no model name.
            response = await client.request_model_response(
                probes.PROBE_MESSAGES, {}, config.max_tokens, seed=0
            )
    except RequestError as error:
        is_forbidden = isinstance(error, RequestRejectedError) and error.status == 403
        hint = f". Check the key in {client.api_key_env_var}" if is_forbidden else ""
        raise ProtocolError(f"{error}{hint}") from None
    return response.served_model


class _CompletionGenerator:
    """One attempt to finish a run: the probes, a pilot, and then the remaining requests."""

    def __init__(self, client: ChatClient, run: RunStore, concurrency: int) -> None:
        self.client, self.run, self.config, self.concurrency = client, run, run.config, concurrency
        self.excluded_settings: dict[str, str] = {}
        self.accepted_setting_names: set[str] = set()
        self.rejected_question_ids: set[str] = set()
        self.failed_question_ids: set[str] = set()
        self.last_failure: RequestError | None = None
        self.consecutive_failure_count = 0
        self.max_latency_seconds = 0.0

    async def generate_missing_completions(self) -> None:
        jobs = [Job(question, key) for question, key in self.run.list_missing_completions()]
        settings = self.config.settings
        required_probes = probes.select_probes(settings.values()) if self._needs_probes() else {}
        probe_count = len(required_probes) * probes.DRAW_COUNT
        probe_note = (
            f", {probe_count} of them to see which settings it applies" if probe_count else ""
        )
        request_count = len(jobs) + probe_count
        logger.info(f"Making {request_count:,} requests to {self.client.url}{probe_note}.")
        if required_probes:
            supported_parameters = await probes.run_probes(
                self.client, required_probes, self.concurrency
            )
            self.run.append([ProbeResults(supported_parameters)])
        self.excluded_settings = self._find_ignored_settings()
        self._save_and_validate_settings()

        pilot_jobs, remaining_jobs = _schedule_jobs(
            [job for job in jobs if job.key.setting_name in self.run.active_settings]
        )
        job_count = len(pilot_jobs) + len(remaining_jobs)
        with tqdm(total=job_count, unit="answer", disable=not pilot_jobs) as self.progress:
            await run_concurrently(pilot_jobs, self._process_job, self.concurrency)
            self._save_and_validate_settings()
            self._check_truncation()
            for name, reason in self.excluded_settings.items():
                logger.warning(f"Excluding {name}: {reason}.")
            if self.run.completions or self.rejected_question_ids:
                await self._process_remaining_jobs(remaining_jobs)
        self._save_and_validate_settings()
        self._check_finished()

    def _find_ignored_settings(self) -> dict[str, str]:
        return probes.find_ignored_settings(self.config.settings, self.run.supported_parameters)

    def _needs_probes(self) -> bool:
        """Return whether a required sampling parameter is unprobed, or a probe excluded a setting.

        Probes that excluded a setting are repeated, since the server may have been fixed.
        """
        settings = self.config.settings.values()
        required_capabilities = {
            name for setting in settings for name in get_required_capabilities(setting)
        }
        return bool(
            required_capabilities - self.run.supported_parameters.keys()
            or self._find_ignored_settings()
        )

    async def _process_remaining_jobs(self, jobs: list[Job]) -> None:
        """Process `jobs`, deferring those of questions that have already failed.

        Otherwise one question's consecutive failures would be mistaken for a server outage.
        """
        deferred_jobs: list[Job] = []

        async def process_or_defer(job: Job) -> None:
            if job.question.id in self.failed_question_ids:
                deferred_jobs.append(job)
            else:
                await self._process_job(job)

        await run_concurrently(jobs, process_or_defer, self.concurrency)
        random.shuffle(deferred_jobs)
        await run_concurrently(deferred_jobs, self._process_job, self.concurrency)

    async def _process_job(self, job: Job) -> None:
        question, key = job
        if self.consecutive_failure_count >= get_failure_limit(self.concurrency):
            return
        if (
            question.id not in self.rejected_question_ids
            and key.setting_name not in self.excluded_settings
        ):
            try:
                await self._store_completion_or_rejection(question, key)
                self.consecutive_failure_count = 0
            except SettingRejectedError as error:
                self.excluded_settings[key.setting_name] = str(error)
            except RequestError as error:
                self.failed_question_ids.add(question.id)
                self.last_failure = error
                self.consecutive_failure_count += 1
        self.progress.update()

    async def _store_completion_or_rejection(self, question: Question, key: CompletionKey) -> None:
        try:
            completion = await self._request_completion(question, key)
        except RequestRejectedError as error:
            await self._check_control_request(key.setting_name)
            self.rejected_question_ids.add(question.id)
            if self.run.rejection_reasons.get(question.id) != str(error):
                self.run.append([QuestionRejection(question.id, str(error))])
        else:
            self._check_served_model(completion)
            self.run.append([completion])
        self.accepted_setting_names.add(key.setting_name)

    async def _request_completion(self, question: Question, key: CompletionKey) -> Completion:
        messages, setting = (
            self.config.build_messages(question),
            self.config.settings[key.setting_name],
        )
        for retry_count in range(MAX_RETRIES + 1):
            # The same seed could give the same empty response.
            seed = int(hash_text(f"{question.prompt} {key.draw_index} {retry_count}")[:7], 16)
            start_time = time.monotonic()
            response = await self.client.request_model_response(
                messages, setting, self.config.max_tokens, seed
            )
            self.max_latency_seconds = max(self.max_latency_seconds, time.monotonic() - start_time)
            if (answer := strip_reasoning(response.text)) or response.is_truncated:
                return Completion(
                    *key,
                    answer,
                    is_truncated=response.is_truncated,
                    empty_response_count=retry_count,
                    timestamp=get_timestamp(),
                    served_model=response.served_model,
                )
        raise RequestError("the response was empty")

    async def _check_control_request(self, setting_name: str) -> None:
        """Raise an error if the server also rejects a control prompt with this setting.

        In that case, the question did not cause the rejection.
        """
        setting = self.config.settings[setting_name]
        try:
            await self.client.request_model_response(
                probes.PROBE_MESSAGES, setting, probes.MAX_TOKENS, seed=1
            )
        except RequestRejectedError as error:
            if setting_name in self.accepted_setting_names:
                raise ProtocolError(
                    f"{error}. The server also rejects the control request for {setting_name}; "
                    "rerun the command to resume"
                ) from None
            raise SettingRejectedError(str(error)) from None

    def _check_served_model(self, completion: Completion) -> None:
        if completion.served_model and (
            earlier_models := self.run.served_models - {completion.served_model}
        ):
            raise ProtocolError(
                f"the served model changed from {min(earlier_models)} to "
                f"{completion.served_model}, and a run requires a single model. Rerun the command "
                f"to start a separate run for {completion.served_model}"
            )

    def _save_and_validate_settings(self) -> None:
        """Store the server warnings and excluded settings. Raise an error if too few remain."""
        self.run.add_server_warnings(self.client.list_warnings())
        if self.excluded_settings != self.run.excluded_settings:
            self.run.append([ExcludedSettings(dict(self.excluded_settings))])
        if self.run.has_too_few_settings():
            name = next(name for name in self.config.settings if name in self.excluded_settings)
            raise ProtocolError(f"cannot run {name}: {self.excluded_settings[name]}")

    def _check_truncation(self) -> None:
        """Raise ProtocolError if most responses are truncated, since those cannot be scored."""
        has_received_response = self.max_latency_seconds > 0
        if not (has_received_response and self.run.is_mostly_truncated()):
            return
        max_tokens, suggested_max_tokens = self.config.max_tokens, self.config.suggest_max_tokens()
        options = f"--max-tokens {suggested_max_tokens}"
        expected_latency = self.max_latency_seconds * suggested_max_tokens / max_tokens
        if expected_latency > self.client.timeout:
            options += f" --timeout {60 * math.ceil(expected_latency / 60)}"
        raise ProtocolError(
            f"most responses were truncated at {max_tokens:,} tokens; the model may reason "
            f"before it answers. Run again with {options}"
        )

    def _check_finished(self) -> None:
        missing_count = sum(
            key.setting_name not in self.excluded_settings
            and question.id not in self.rejected_question_ids
            for question, key in self.run.list_missing_completions()
        )
        if missing_count:
            command = shlex.join(["decoding-protocol", "report", str(self.run.directory)])
            raise ProtocolError(
                f"{missing_count:,} answers are missing. The last failure: {self.last_failure}. "
                f"Rerun the command to retry them; `{command}` reports on the stored answers."
            )


def _schedule_jobs(jobs: list[Job]) -> tuple[list[Job], list[Job]]:
    """Split `jobs` into pilot jobs that cover every setting, and the remaining jobs.

    The remaining jobs are grouped by question, in random order, so that the complete questions of
    an interrupted run are a random subset.
    """
    shuffled_jobs = random.sample(jobs, len(jobs))
    pilot_jobs = list({job.key.setting_name: job for job in shuffled_jobs}.values())
    extra_count = max(0, PILOT_SIZE - len(pilot_jobs))
    pilot_jobs += [job for job in shuffled_jobs[:PILOT_SIZE] if job not in pilot_jobs][:extra_count]
    pilot_keys = {key for _, key in pilot_jobs}
    question_ranks = {key.question_id: random.random() for _, key in jobs}
    remaining_jobs = [job for job in jobs if job.key not in pilot_keys]
    return pilot_jobs, sorted(remaining_jobs, key=lambda job: question_ranks[job.key.question_id])
