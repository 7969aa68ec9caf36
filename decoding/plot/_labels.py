"""Validates a chart's input, selects the tokens that it shows, and formats their labels."""

from collections.abc import Iterable, Sequence
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike

from decoding._types import Floats, Probs
from decoding._validation import check_argument, validate_count, validate_logits
from decoding.formatting import number

type Names = Sequence[str] | None

MAX_BARS = len(ascii_uppercase)
MAX_LABEL_LENGTH = 20
OTHERS_LABEL = {"es": "otros {}", "en": "{} others"}


def validate_logit_vector(logits: ArrayLike) -> Floats:
    vector = validate_logits(logits)
    check_argument(vector.ndim == 1, "logits", "be a 1-D array", f"shape {vector.shape}")
    return vector


def validate_prob_vector(probs: ArrayLike, name: str = "probs") -> Probs:
    """Validate a vector of probabilities. Its sum may be less than 1, if the tail is omitted."""
    vector: Probs = np.ma.filled(np.ma.asarray(probs, dtype=float), 0)
    is_vector = vector.ndim == 1 and vector.size > 0
    check_argument(is_vector, name, "be a non-empty 1-D array", f"shape {vector.shape}")
    check_argument(((vector >= 0) & (vector <= 1)).all(), name, "be from 0 to 1", vector)
    return vector


def build_labels(names: Names, token_count: int, token_ids: Iterable[int]) -> list[str]:
    """Label `token_ids` with `names`. The default is letters, or ids for more than 26 tokens."""
    if names is None:
        use_letters = token_count <= MAX_BARS
        return [ascii_uppercase[index] if use_letters else f"#{index}" for index in token_ids]
    if isinstance(names, str):
        raise TypeError(f"names must be a list of names, got {names!r}")
    check_argument(len(names) == token_count, "names", f"have length {token_count}", len(names))
    name_list = list(names)  # a pandas Series is indexed by label, not by position
    return [format_label(name_list[index]) for index in token_ids]


def format_label(name: object) -> str:
    """Shorten `name` to one line, quote it if it is blank, and escape matplotlib's mathtext."""
    text = "".join(_escape_unprintable(character) for character in str(name))
    if not text.strip():
        text = repr(text)
    if len(text) > MAX_LABEL_LENGTH:
        text = text[: MAX_LABEL_LENGTH - 1] + "…"
    return text.replace("$", r"\$")


def merge_tail(rows: Floats, names: Names, max_bars: int, lang: str) -> tuple[Floats, list[str]]:
    """Sum the smallest columns into one, so that at most `max_bars` remain. Also return labels."""
    token_count = rows.shape[1]
    if token_count <= validate_count("bars", max_bars, minimum=2):
        return rows, build_labels(names, token_count, range(token_count))
    descending_order = np.argsort(-rows.max(axis=0), kind="stable")
    head_ids, tail_ids = np.split(descending_order, [max_bars - 1])
    merged_rows = np.column_stack([rows[:, head_ids], rows[:, tail_ids].sum(axis=1)])
    tail_label = OTHERS_LABEL[lang].format(number(len(tail_ids), lang=lang))
    return merged_rows, [*build_labels(names, token_count, head_ids), tail_label]


def _escape_unprintable(character: str) -> str:
    return character if character.isprintable() else character.encode("unicode_escape").decode()
