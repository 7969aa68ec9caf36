"""A client for OpenAI-compatible chat completions, with retries and adaptive parameters."""

import asyncio
import json
import logging
import os
import re
import ssl
import time
from asyncio import sleep
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from ipaddress import ip_address
from typing import Any, Self
from urllib.parse import urlsplit

lazy import openai  # slow to import, and the `report` command needs it only with --judge

from decoding.protocol.backends.parameters import RequestParameterAdapter
from decoding.protocol.backends.responses import (
    HttpResponse,
    ModelResponse,
    RateLimitError,
    RequestError,
    RequestRejectedError,
    parse_response,
)
from decoding.protocol.config import SamplingParams
from decoding.protocol.errors import ProtocolError

type Messages = list[dict[str, str]]

API_KEY_ENV_VAR = "OPENAI_API_KEY"
MAX_RETRIES = 3
MAX_RATE_LIMIT_RETRIES = 10
MAX_BACKOFF_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 600
MAX_CONSECUTIVE_FAILURES = 8
MIN_SECRET_LENGTH = 12
OLLAMA_WARNING = (
    "Unless its Modelfile says otherwise, Ollama applies top_k = 40 to every setting and, before "
    "version 0.32.10, a repeat penalty of 1.1."
)
NO_TEMPERATURE_HINT = "If the model takes no temperature, use --setting default"

logger = logging.getLogger(__name__)


class SettingRejectedError(ProtocolError):
    """The server does not accept a setting."""


class ChatClient:
    def __init__(
        self,
        url: str,
        model: str,
        *,
        timeout: float,
        api_key_env_var: str | None = API_KEY_ENV_VAR,
        url_option: str = "--server",
        extra_body: Mapping[str, Any] | None = None,
    ) -> None:
        """Create a client. `timeout` is in seconds per request.

        `api_key_env_var` is the environment variable with the API key, or None to send no key.
        `url_option` is the command-line option that error messages cite for `url`. `extra_body`
        has fields to add to every request.
        """
        self.api_key_env_var = api_key_env_var or API_KEY_ENV_VAR
        self.url = _validate_url(url, url_option, self.api_key_env_var)
        self.model, self.timeout, self.extra_body = model, timeout, extra_body or {}
        self._api_key = os.environ.get(api_key_env_var, "").strip() if api_key_env_var else ""
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise ProtocolError(f"{api_key_env_var} must contain only printable ASCII")
        self._sends_openai_headers = api_key_env_var == API_KEY_ENV_VAR
        self._defaults = RequestParameterAdapter()
        self._accepted_field_sets: list[Mapping[str, Any]] = []
        self._is_ollama = False
        self._logged_wait_end_time = 0.0

    async def __aenter__(self) -> Self:
        # A redirect could send the request body to another host.
        options: dict[str, Any] = {"follow_redirects": False}
        try:
            # Bypass proxies for a loopback URL, but still use SSL_CERT_FILE and SSL_CERT_DIR.
            if _is_loopback(self.url):
                options |= {"trust_env": False, "verify": ssl.create_default_context()}
            http_client = openai.DefaultAsyncHttpxClient(**options)
        except (ImportError, ValueError, OSError) as error:
            raise ProtocolError(f"cannot use the proxy or certificate variables: {error}") from None
        self._client = openai.AsyncOpenAI(
            base_url=self.url,
            api_key=self._api_key or "none",
            # The SDK's timeout restarts with each chunk, so `_send_request` enforces one.
            timeout=None,
            max_retries=0,
            http_client=http_client,
            default_headers=None if self._sends_openai_headers else self._omit_openai_headers(),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    def list_warnings(self) -> list[str]:
        """Return warnings about default parameters that this server rejects or applies."""
        return [*self._defaults.list_warnings(), *([OLLAMA_WARNING] if self._is_ollama else [])]

    async def request_model_response(
        self, messages: Messages, setting: SamplingParams, max_tokens: int, seed: int
    ) -> ModelResponse:
        """Request one response. If the server rejects a default parameter, retry without it.

        The default parameters are `seed` and the neutral values, such as top_p=1, that accompany
        `setting` to override the server's own defaults.
        """
        omits_defaults = False
        while True:
            sampling_fields = self._defaults.translate_setting(setting)
            explicit_fields = {
                self._defaults.max_tokens_name: max_tokens,
                **sampling_fields,
                **self.extra_body,
            }
            default_values = (
                {} if omits_defaults or not setting else self._defaults.get_request_parameters(seed)
            )
            default_fields = {
                name: value for name, value in default_values.items() if name not in explicit_fields
            }
            fields = default_fields | explicit_fields
            # Record only whether there is a seed, since its value varies between requests.
            field_set = fields | {"seed": "seed" in fields}
            try:
                response = await self._send_with_retries(messages, fields)
            except RequestRejectedError as error:
                if error.status in (None, 403) or field_set in self._accepted_field_sets:
                    raise  # No request field caused it. A status of None means filtered output.
                rejected_names = _find_mentioned_names(fields, str(error))
                if self._defaults.drop_rejected_parameters(
                    rejected_names, str(error), default_fields, sampling_fields
                ):
                    continue
                self._check_explicit_fields(rejected_names, sampling_fields, error)
                has_accepted_temperature = any(
                    "temperature" in accepted_fields
                    for accepted_fields in self._accepted_field_sets
                )
                if rejected_names or has_accepted_temperature or not default_fields:
                    raise
                omits_defaults = True  # The error names no field, so any default may be the cause.
            else:
                if omits_defaults:
                    self._defaults.drop_all_parameters()
                if field_set not in self._accepted_field_sets:
                    self._accepted_field_sets.append(field_set)
                self._is_ollama |= response.is_ollama
                return response

    def _check_explicit_fields(
        self, rejected_names: set[str], sampling_fields: SamplingParams, error: Exception
    ) -> None:
        if name := next((name for name in sampling_fields if name in rejected_names), None):
            hint = f". {NO_TEMPERATURE_HINT}" if name == "temperature" else ""
            message = f"cannot set {name} to {sampling_fields[name]}, since {error}{hint}"
            raise SettingRejectedError(message) from None
        if name := next((name for name in self.extra_body if name in rejected_names), None):
            raise ProtocolError(f"cannot send --field {name}, since {error}") from None

    async def _send_with_retries(
        self, messages: Messages, fields: Mapping[str, Any]
    ) -> ModelResponse:
        failure_count = rate_limit_count = 0
        while True:
            try:
                response = await self._send_request(
                    {"model": self.model, "messages": messages, **fields}
                )
                return parse_response(response, self.model, self.api_key_env_var)
            except RequestRejectedError:
                raise
            except RateLimitError as error:
                if rate_limit_count == MAX_RATE_LIMIT_RETRIES:
                    raise
                await self._wait_for_rate_limit(error, rate_limit_count)
                rate_limit_count += 1
            except RequestError:
                if failure_count == MAX_RETRIES:
                    raise
                await sleep(2**failure_count / 2)
                failure_count += 1

    async def _wait_for_rate_limit(self, error: RateLimitError, retry_count: int) -> None:
        delay_seconds = error.retry_after or min(2**retry_count, MAX_BACKOFF_SECONDS)
        if not delay_seconds <= MAX_RETRY_AFTER_SECONDS:
            raise ProtocolError(
                f"{error}. Rerun the command after {delay_seconds:,.0f} s to resume"
            )
        # Log one message per wait, however many concurrent requests are rate-limited.
        if time.monotonic() >= self._logged_wait_end_time:
            self._logged_wait_end_time = time.monotonic() + delay_seconds
            logger.info(f"Waiting {delay_seconds:g} s for a rate limit, since {error}.")
        await sleep(delay_seconds)

    async def _send_request(self, body: Mapping[str, Any]) -> HttpResponse:
        try:
            async with asyncio.timeout(self.timeout):
                response_text = await self._client.post("chat/completions", body=body, cast_to=str)
            return HttpResponse(200, {}, self._parse_body(response_text, is_error=False))
        except openai.APIStatusError as error:
            error_body = self._parse_body(error.response.text, is_error=True)
            return HttpResponse(error.status_code, error.response.headers, error_body)
        except TimeoutError:
            hint = "increase --timeout, or decrease --parallel"
            raise RequestError(f"no response within {self.timeout:g} s ({hint})") from None
        except openai.APIConnectionError as error:
            raise RequestError(f"cannot reach {self.url} ({error.__cause__ or error})") from None

    def _parse_body(self, text: str, *, is_error: bool) -> Any:
        """Parse JSON, or return `text` if it is not JSON. The API key is redacted."""
        with suppress(ValueError, RecursionError):
            # The round trip decodes escapes, so that an escaped key is redacted too, and replaces
            # unpaired surrogates.
            unescaped_bytes = json.dumps(json.loads(text), ensure_ascii=False).encode(
                errors="replace"
            )
            text = unescaped_bytes.decode()
        text = self._redact_key(text, is_error)
        with suppress(ValueError, RecursionError):
            return json.loads(text)
        return text

    def _redact_key(self, text: str, is_error: bool) -> str:
        """Replace the API key in `text` with "[key]".

        A short or alphabetic key is redacted only in errors, since it may be an ordinary word in a
        completion.
        """
        if len(self._api_key) >= MIN_SECRET_LENGTH and not self._api_key.isalpha():
            return text.replace(self._api_key, "[key]")
        if is_error and self._api_key:
            # Match a whole word, unless it is a JSON member name.
            return re.sub(rf'(?<!\w){re.escape(self._api_key)}(?!\w|":)', "[key]", text)
        return text

    def _omit_openai_headers(self) -> dict[str, Any]:
        """Return header overrides that remove the headers derived from OPENAI_* variables.

        The SDK adds those headers by default, and they may contain another server's credentials.
        """
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        header_names = [line.partition(":")[0].strip() for line in lines if ":" in line]
        header_names = [name for name in header_names if name.lower() != "authorization"]
        omitted_headers = dict.fromkeys(
            [*header_names, "OpenAI-Organization", "OpenAI-Project"], openai.Omit()
        )
        return {**omitted_headers, "Authorization": f"Bearer {self._api_key or 'none'}"}


async def run_concurrently[Item](
    items: Iterable[Item], process_item: Callable[[Item], Awaitable[None]], concurrency: int
) -> None:
    """Process `concurrency` items at a time. The first exception cancels the rest."""
    item_iterator = iter(items)

    async def run_worker() -> None:
        for item in item_iterator:
            await process_item(item)

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(concurrency):
                workers.create_task(run_worker())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def get_failure_limit(concurrency: int) -> int:
    """Return how many consecutive failures mean that the server is down."""
    return max(MAX_CONSECUTIVE_FAILURES, 2 * concurrency)


def _find_mentioned_names(names: Iterable[str], message: str) -> set[str]:
    """Return the `names` that occur in `message`. top_p also matches "top-p", "top p", "topP"."""
    patterns = {name: re.escape(name).replace("_", "[-_ ]?") for name in names}
    return {name for name in patterns if re.search(rf"(?i)\b{patterns[name]}\b", message)}


def _is_loopback(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def _validate_url(url: str, option: str, api_key_env_var: str) -> str:
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if "@" in url or "?" in url:  # The URL is written to run.json.
        raise ProtocolError(
            f"{option} takes no password or query: put the key in {api_key_env_var}"
        )
    if not is_valid or not url.isprintable():
        raise ProtocolError(f"{option} needs a URL like http://localhost:9931/v1, got {url!r}")
    return url.strip().rstrip("/").removesuffix("/chat/completions")
