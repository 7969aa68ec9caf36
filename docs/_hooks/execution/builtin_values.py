"""Converts the value of an expression to the built-in types that checks compare and serialise."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from docs._analysis.explained import Explained


def to_builtin(value: Any) -> Any:
    """Return a copy of `value` made of None, str, int, float, bool, list and dict."""
    if isinstance(value, Explained):
        return value.raw_value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if value is None or type(value) in (str, int, float, bool):
        return value
    if isinstance(value, Mapping):
        # A tuple key stays a tuple, because a list is not hashable.
        return {
            key if type(key) is tuple else to_builtin(key): to_builtin(item)
            for key, item in value.items()
        }
    if isinstance(value, Iterable) and not isinstance(value, str | set | frozenset):
        return [to_builtin(item) for item in value]
    raise TypeError(
        f"an expression's value must be a number, boolean, string, list or dict, not {value!r}"
    )
