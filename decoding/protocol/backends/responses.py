"""Parse a chat completion server's HTTP response into a model response or a typed error."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from decoding.protocol.errors import ProtocolError
from decoding.protocol.text import truncate_text

MAX_MESSAGE_LENGTH = 600
COMPLETE_FINISH_REASONS = ("stop", "stop_sequence", "end_turn", "eos", "eos_token")
TRUNCATED_FINISH_REASONS = ("length", "model_length", "max_tokens", "model_context_window_exceeded")
# "Could not finish the message because max_tokens or model output limit was reached"
TOKENS_EXHAUSTED_PATTERN = re.compile(r"(?i)(?:max_\w*tokens|output limit) (?:was|were) reached")
# "insufficient_quota" or "Your credit balance is too low". "quota" alone may be a rate limit.
CREDIT_EXHAUSTED_PATTERN = re.compile(
    r"(?i)insufficient[_ ](?:quota|credit|balance|funds)|credit balance|billing[_ ]hard[_ ]limit"
    r"|\b(?:no|out of|more|enough) credits?\b"
)


class RequestError(Exception):
    """A request failed. A retry may succeed."""


class RateLimitError(RequestError):
    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds


class RequestRejectedError(RequestError):
    """The server rejected this request. `status` is None if it filtered the generated text."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ModelResponse(NamedTuple):
    text: str
    reasoning: str
    is_truncated: bool
    served_model: str | None  # None if the response was an error
    is_ollama: bool = False


class ContentPart(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel, coerce_numbers_to_str=True):
    content: str | list[ContentPart] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class Choice(BaseModel):
    message: Message | None = None
    finish_reason: str | None = "stop"  # Minimal servers omit the key; null means unfinished.
    error: Any = None


class ChatCompletion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    model: str | None = None
    system_fingerprint: Any = None


class HttpResponse(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: Any


def parse_response(
    response: HttpResponse, requested_model: str, api_key_env_var: str
) -> ModelResponse:
    """Return the model's response.

    Raise RequestError if only this request failed, or ProtocolError if every request will fail.
    """
    if response.status != 200:
        return _parse_error(response, api_key_env_var)
    try:
        completion = ChatCompletion.model_validate(response.body)
    except ValidationError:
        if isinstance(response.body, dict) and response.body.get("error"):
            return _parse_error(response, api_key_env_var)
        raise RequestError(
            f"the response is not a chat completion: {_format_excerpt(response.body)}"
        ) from None
    choice = completion.choices[0]
    if error := choice.error or response.body.get("error"):
        return _parse_error(response._replace(body=error), api_key_env_var)
    reason = str(choice.finish_reason).lower()
    if reason.startswith("content_filter"):
        raise RequestRejectedError(
            f"the server filtered its response (finish_reason {choice.finish_reason})"
        )
    if reason not in COMPLETE_FINISH_REASONS + TRUNCATED_FINISH_REASONS:
        raise RequestError(f"the response is incomplete (finish_reason {choice.finish_reason})")
    message = choice.message or Message()
    content = message.content or message.refusal or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    return ModelResponse(
        content,
        reasoning=str(message.reasoning_content or message.reasoning or ""),
        is_truncated=reason in TRUNCATED_FINISH_REASONS,
        served_model=completion.model or requested_model,
        is_ollama=completion.system_fingerprint == "fp_ollama",
    )


def _parse_error(response: HttpResponse, api_key_env_var: str) -> ModelResponse:
    """Raise the error in `response`, or return a truncated response for a token-limit error."""
    status, error = response.status, response.body
    if isinstance(error, dict):
        error = error.get("error") or error
    message = f"the server returned {status}: {_format_excerpt(_get_error_message(error))}"
    if status == 200:  # A gateway reports the upstream HTTP status as the error's code.
        code = str(error.get("code")) if isinstance(error, dict) else ""
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
    if TOKENS_EXHAUSTED_PATTERN.search(str(error)):
        return ModelResponse("", "", is_truncated=True, served_model=None)
    if status == 402 or CREDIT_EXHAUSTED_PATTERN.search(str(error)):
        raise ProtocolError(f"{message}. Add credit, and rerun the command to resume")
    if status == 401:
        raise ProtocolError(f"{message}. Check the key in {api_key_env_var}")
    if status in (404, 405) or status < 400:
        raise ProtocolError(f"{message}. Check the model name and the base URL (usually /v1)")
    if status == 429:
        raise RateLimitError(message, _parse_retry_after(response.headers))
    raise (
        RequestRejectedError(message, status)
        if status in (400, 403, 413, 422)
        else RequestError(message)
    )


def _get_error_message(error: Any) -> Any:
    match error:
        case {"message": message, "metadata": {"raw": upstream_error}}:
            return f"{message}: {upstream_error}"
        case {"message": message} | [{"error": {"message": message}}]:
            return message
    return error


def _parse_retry_after(headers: Mapping[str, str]) -> float | None:
    for name, units_per_second in ("retry-after-ms", 1000), ("retry-after", 1):
        with suppress(KeyError, ValueError):
            return float(headers[name]) / units_per_second
    return None


def _format_excerpt(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return truncate_text(" ".join(text.split()).rstrip("."), MAX_MESSAGE_LENGTH)
