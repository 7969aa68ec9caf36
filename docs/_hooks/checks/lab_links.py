"""Checks the links to the lab, the interactive sampling page.

A link's query must be valid. If the linking page defines logits other than the lab's defaults
(`example_logits`), the query must specify them.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from decoding import engines
from docs._hooks.conversion.converter import Document
from docs._hooks.execution.builtin_values import to_builtin
from docs._hooks.failures import Edit, Failure
from docs._hooks.page import Page
from docs._hooks.paths import ROOT

# The lab's JavaScript validates queries against the same file.
LAB_LIMITS = json.loads((ROOT / "docs/assets/widgets/limits.json").read_bytes())
# The library's keyword for each query key that is a sampling parameter.
PARAMETER_NAMES = {"t": "temperature", "k": "top_k", "p": "top_p", "minp": "min_p"}
DEFAULT_ENGINE = "article"  # the sampler chain that the articles describe
MAX_SEED = 2**53 - 1  # JavaScript's Number.MAX_SAFE_INTEGER
MAX_LINKED_LOGITS = 100  # A longer list is a full vocabulary, too large for a URL.

# lab/?t=2, or ../lab/#?t=2 for a long query
LAB_URL_PATTERN = re.compile(r"(?!.*//)(.*/)?lab/#?\?")
# In a page's source, the start of a lab link whose query has neither `logits` nor `prompt`
SOURCE_URL_WITHOUT_LOGITS_PATTERN = re.compile(
    r"""lab(\.md|/)#?\?(?![^\s)>"]*\b(logits|prompt)=)"""
)

type Query = dict[str, str]


def check_lab_links(document: Document, example_logits: list[float]) -> Iterator[Failure]:
    page, errors = document.page, document.execution.errors
    failed_parameters = [parameter for parameter in page.link_parameters if parameter in errors]
    for link in document.text.links:
        # A parameter whose expression failed is still in the URL as `{expression}`.
        unresolved_parameters = [
            parameter for parameter in failed_parameters if parameter.expected in link.url
        ]
        if unresolved_parameters:
            for parameter in unresolved_parameters:
                yield parameter.make_failure(errors[parameter])
            continue
        if not LAB_URL_PATTERN.match(link.url):
            continue
        parts = urlsplit(link.url)
        query_string = parts.query or parts.fragment.removeprefix("?")
        query = dict(parse_qsl(query_string, keep_blank_values=True))
        try:
            _validate_query(query, example_logits or [0])
        except (ValueError, TypeError) as error:
            yield page.make_failure(link.line, f"the lab would reject ?{query_string}: {error}")
            continue
        if not query.keys() & {"logits", "prompt"} and _has_custom_logits(document, example_logits):
            message = "this link opens the example's logits, not this page's; add `logits={logits}`"
            yield page.make_failure(link.line, message, _make_logits_edit(page, link.line))


def _make_logits_edit(page: Page, line: int) -> Edit | None:
    """Return the edit that adds `logits` to the first lab link on `line` that lacks it.

    `make accept` iterates, so it fixes any other links on that line in later iterations.
    """
    for match in SOURCE_URL_WITHOUT_LOGITS_PATTERN.finditer(page.source):
        if page.get_line(match.start()) == line:
            return Edit(match.end(), match.end(), "logits={logits}&")
    return None


def _has_custom_logits(document: Document, example_logits: list[float]) -> bool:
    """Return whether the page's `logits` is a short list that differs from `example_logits`."""
    # The fence option `example` marks a block whose logits must equal `example_logits`.
    if any("example" in block.options for block in document.page.python_blocks):
        return False
    with suppress(TypeError):  # `to_builtin` does not support the type of `logits`.
        logits = to_builtin(document.execution.interpreter.namespace.get("logits"))
        is_number_list = isinstance(logits, list) and all(
            type(logit) in (int, float) for logit in logits
        )
        return is_number_list and len(logits) <= MAX_LINKED_LOGITS and logits != example_logits
    return False


def _validate_query(query: Query, default_logits: list[float]) -> None:
    if unknown_keys := query.keys() - LAB_LIMITS["keys"]:
        raise ValueError(f"{min(unknown_keys)!r} is not one of {LAB_LIMITS['keys']}")
    logits = default_logits
    if "logits" in query:
        logits = [float(logit) for logit in query["logits"].split(",")]
    parameters = {
        PARAMETER_NAMES[key]: _parse_number(key, query[key])
        for key in query.keys() & PARAMETER_NAMES
    }
    engines.distribution(logits, engine=query.get("engine", DEFAULT_ENGINE), **parameters)

    token_count = _get_vocabulary_size(query["prompt"]) if "prompt" in query else len(logits)
    integer_ranges = {
        "greedy": (0, 1),
        "seed": (0, MAX_SEED),
        "n": (1, LAB_LIMITS["maxSampleCount"]),  # the sample count
        "true": (0, token_count - 1),  # the index of the correct token
    }
    for key, (minimum, maximum) in integer_ranges.items():
        if key not in query or (key, query[key]) == ("true", "none"):
            continue
        if not query[key].isdecimal() or not minimum <= int(query[key]) <= maximum:
            raise ValueError(
                f"{key} must be an integer from {minimum} to {maximum}; got {query[key]!r}"
            )


def _parse_number(key: str, text: str) -> Any:
    """Parse `text` as an int if it is only digits, as top-k requires, and otherwise as a float."""
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        message = f"{key} must be a number with '.' as the decimal separator"
        raise ValueError(f"{message}, or an expression in braces; got {text!r}") from None


def _get_vocabulary_size(prompt_id: str) -> int:
    """Return the number of logits in the data file that was recorded for `prompt_id`."""
    logit_files = {file.stem: file for file in ROOT.glob("docs/assets/data/*.f32")}
    if prompt_id not in logit_files:
        raise ValueError(f"prompt must be one of {sorted(logit_files)}")
    return logit_files[prompt_id].stat().st_size // 4  # Each logit is a 32-bit float.
