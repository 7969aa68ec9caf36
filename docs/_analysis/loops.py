"""Repetition loops in recorded greedy continuations, with and without penalties.

The parameter `penalty_name` is "none", "repetition", "frequency" or "presence".

`explained` attaches to a value the text that the site shows when a reader clicks that value.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from docs._analysis import recording
from docs._analysis.explained import LocalizedText, explained

NGRAM_SIZE = 8  # A text counts as a loop if an n-gram of this many tokens occurs twice.

RECORDED_PARAMETER_TEMPLATE = LocalizedText(
    es="Una de las condiciones de la prueba, tal como quedó grabada en loops.json.",
    en="One of the conditions of the test, as recorded in loops.json.",
)
LOOP_COUNT_TEMPLATE = LocalizedText(
    es="En {value} de los {text_count} textos voraces sale dos veces un mismo tramo de "
    "{ngram_size} tokens.",
    en="In {value} of the {text_count} greedy texts, the same stretch of {ngram_size} tokens comes "
    "twice.",
)


@cache
def _load_recording() -> Any:
    return recording.load_json("loops")


def get_prompts() -> list[str]:
    return list(_load_recording()["openings"])


def get_continuations(penalty_name: str) -> list[dict[str, Any]]:
    """Return each prompt's continuation, as its token IDs ("tokens") and its "text"."""
    return list(_load_recording()["texts"][penalty_name])


def count_prompts() -> int:
    return explained(len(get_prompts()), RECORDED_PARAMETER_TEMPLATE)


def get_max_tokens() -> int:
    return explained(int(_load_recording()["max_tokens"]), RECORDED_PARAMETER_TEMPLATE)


def get_penalty_value(penalty_name: str) -> float:
    penalty_arguments = _load_recording()["penalties"][penalty_name]  # as in {"frequency": 0.5}
    return explained(float(penalty_arguments[penalty_name]), RECORDED_PARAMETER_TEMPLATE)


def has_repeated_ngram(token_ids: Sequence[int]) -> bool:
    starts = range(len(token_ids) - NGRAM_SIZE + 1)
    ngrams = [tuple(token_ids[start : start + NGRAM_SIZE]) for start in starts]
    return len(set(ngrams)) < len(ngrams)


def count_loops(penalty_name: str) -> int:
    """Count the continuations under `penalty_name` that repeat an n-gram."""
    continuations = get_continuations(penalty_name)
    loop_count = sum(has_repeated_ngram(continuation["tokens"]) for continuation in continuations)
    return explained(
        loop_count, LOOP_COUNT_TEMPLATE.bind(text_count=len(continuations), ngram_size=NGRAM_SIZE)
    )


def get_excerpt(prompt: str, penalty_name: str, sentence_count: int) -> str:
    """Return `prompt` and the first `sentence_count` sentences of its continuation."""
    prompt_index = get_prompts().index(prompt)
    continuation: str = get_continuations(penalty_name)[prompt_index]["text"]
    return prompt + ".".join(continuation.split(".")[:sentence_count])
