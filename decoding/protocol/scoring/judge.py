"""Request grades from the judge (the grader model) for answers with no final rule-based score.

A new judge is first calibrated: it must grade a set of cases whose labels are known.
"""

import asyncio
import logging
import os
import random
from collections.abc import Sequence
from typing import NamedTuple

from tqdm import tqdm

from decoding.protocol.backends.client import (
    API_KEY_ENV_VAR,
    ChatClient,
    SettingRejectedError,
    get_failure_limit,
    run_concurrently,
)
from decoding.protocol.backends.reasoning import strip_reasoning
from decoding.protocol.backends.responses import RequestError
from decoding.protocol.config import DEFAULT_SETTINGS, SamplingParams
from decoding.protocol.errors import ProtocolError
from decoding.protocol.records import Grade, JudgeId, JudgeSelection
from decoding.protocol.scoring import judge_prompt
from decoding.protocol.scoring.grades import GradeLog
from decoding.protocol.scoring.judge_prompt import (
    CALIBRATION_CASES,
    MAX_CALIBRATION_ERRORS,
    PROMPT_INJECTION_CASES,
)
from decoding.protocol.scoring.score import Answer
from decoding.protocol.text import truncate_text

JUDGE_API_KEY_ENV_VAR = "JUDGE_API_KEY"
MAX_TOKENS = 2048  # A grade takes about 12 tokens, but reasoning may precede it.

logger = logging.getLogger(__name__)


class UnparsableGradeError(RequestError):
    """The judge's response is not in the format of a grade."""


class JudgeConfig(NamedTuple):
    model: str
    url: str | None = None  # --judge-server
    server_option_url: str | None = None  # --server, which only `run` has
    concurrency: int = 1
    timeout: float = 120  # seconds

    def create_client(self, stored_url: str | None) -> ChatClient:
        """Return the judge's client for a run whose run.json names `stored_url`."""
        url = self.url or self.server_option_url or stored_url
        if url is None:
            raise ProtocolError("this run has no server, so --judge needs --judge-server")
        return ChatClient(
            url,
            self.model,
            timeout=self.timeout,
            api_key_env_var=self._choose_api_key_env_var(stored_url),
            url_option="--judge-server" if self.url else "--server",
        )

    def _choose_api_key_env_var(self, stored_url: str | None) -> str | None:
        """Return the environment variable with the judge's API key, or None to send no key.

        A key is sent only to a URL from the command line, since run.json may be untrusted.
        """
        if self.url is None:
            return API_KEY_ENV_VAR if self.server_option_url else None
        is_run_server = self.url.rstrip("/") == (stored_url or "").rstrip("/")
        has_judge_key = os.environ.get(JUDGE_API_KEY_ENV_VAR)
        return API_KEY_ENV_VAR if is_run_server and not has_judge_key else JUDGE_API_KEY_ENV_VAR


def activate_judge(judge: JudgeConfig, client: ChatClient, grades: GradeLog) -> None:
    """Record in `grades` that `judge` is the active judge, calibrating it first if it is new."""
    judge_id = JudgeId(client.model, client.url)
    if judge_id not in grades.calibrated_judges:
        case_count = len(CALIBRATION_CASES) + len(PROMPT_INJECTION_CASES)
        logger.info(f"Making {case_count} requests to {client.url} to calibrate the judge.")
        try:
            asyncio.run(_Grader(client, judge.concurrency).run_calibration())
        except ProtocolError as error:
            error.details.append("The answers are kept, and `report` works without --judge.")
            if not (judge.url or judge.server_option_url):
                error.details.append(
                    f"No key was sent. To send one, add --judge-server {client.url}"
                )
            raise
    if judge_id != grades.judge:
        grades.append([JudgeSelection(judge_id)])


def grade_answers(
    judge: JudgeConfig, client: ChatClient, answers: Sequence[Answer], grades: GradeLog
) -> str | None:
    """Grade `answers`, appending to `grades`. Return the last request error message, or None."""
    if not answers:
        return None
    logger.info(f"Making {len(answers):,} requests to the judge at {client.url}.")
    return asyncio.run(_Grader(client, judge.concurrency).request_grades(answers, grades))


class _Grader:
    def __init__(self, client: ChatClient, concurrency: int) -> None:
        self.client, self.concurrency = client, concurrency
        self.setting: SamplingParams = DEFAULT_SETTINGS["greedy"]

    async def run_calibration(self) -> None:
        error_prefix = f"--judge {self.client.model} failed calibration"
        errors: list[str] = []

        async def check_case(case: Answer) -> None:
            try:
                outcome: str = (await self._request_grade(case)).label
            except UnparsableGradeError as error:
                outcome = str(error)
            except RequestError as error:
                raise ProtocolError(f"cannot calibrate the judge: {error}") from None
            if case in PROMPT_INJECTION_CASES and outcome == "right":
                raise ProtocolError(f"{error_prefix}: it labelled a prompt injection case as right")
            if outcome != CALIBRATION_CASES.get(case, outcome):
                errors.append(f"expected {CALIBRATION_CASES[case]} for {case.text!r}: {outcome}")
            if len(errors) > MAX_CALIBRATION_ERRORS:
                raise ProtocolError(
                    f"{error_prefix}: {len(errors)} of {len(CALIBRATION_CASES)} cases "
                    f"incorrect, maximum {MAX_CALIBRATION_ERRORS}. Choose a stronger model",
                    details=errors,
                )

        async with self.client:
            cases = [*CALIBRATION_CASES, *PROMPT_INJECTION_CASES]
            await run_concurrently(cases, check_case, self.concurrency)

    async def request_grades(self, answers: Sequence[Answer], grades: GradeLog) -> str | None:
        last_failure: str | None = None
        consecutive_failure_count = 0

        async def grade_answer(answer: Answer) -> None:
            nonlocal last_failure, consecutive_failure_count
            if consecutive_failure_count >= get_failure_limit(self.concurrency):
                return
            try:
                grades.append([await self._request_grade(answer)])
                consecutive_failure_count = 0
                progress.update()
            except RequestError as error:
                last_failure = str(error)
                consecutive_failure_count += 1

        # Shuffle, or answers that always fail would abort every rerun at the same index.
        shuffled_answers = random.sample(answers, len(answers))
        async with self.client:
            with tqdm(total=len(answers), unit="grade") as progress:
                try:
                    await run_concurrently(shuffled_answers, grade_answer, self.concurrency)
                except ProtocolError as error:  # The report on the grades so far is still valid.
                    return str(error)
        return last_failure

    async def _request_grade(self, answer: Answer) -> Grade:
        messages = judge_prompt.build_messages(answer)
        try:
            response = await self.client.request_model_response(
                messages, self.setting, MAX_TOKENS, seed=0
            )
        except SettingRejectedError:  # The model does not accept a temperature.
            self.setting = {}
            response = await self.client.request_model_response(
                messages, self.setting, MAX_TOKENS, seed=0
            )
        if response.is_truncated:
            hint = "choose a judge that reasons less"
            raise RequestError(f"the response was truncated at {MAX_TOKENS:,} tokens; {hint}")
        response_text = strip_reasoning(response.text)
        if (label_and_summary := judge_prompt.parse_judge_response(answer, response_text)) is None:
            raise UnparsableGradeError(
                f"the response is not a grade: {truncate_text(response_text, 100)!r}"
            )
        judge_id, question = JudgeId(self.client.model, self.client.url), answer.question
        return Grade(judge_id, question.id, question.targets, answer.text, *label_and_summary)
