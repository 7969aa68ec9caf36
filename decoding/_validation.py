"""Argument validation. Every error names the argument, the requirement and the value.

A `validate_*` function returns the value that processors.py needs. `check_*` functions only raise.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf, isfinite, prod
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from decoding._fast_paths import compute_row_max
from decoding._types import Floats, Seed, Size

MAX_DRAWS = 100_000_000
SUM_TOLERANCE = 0.001

_ARRAY_REQUIREMENT = (
    "be real numbers convertible to a NumPy array (for a tensor, use .detach().float().cpu())"
)


def check_argument(condition: object, name: str, requirement: str, value: object) -> None:
    """Raise ValueError if `condition` is false, as in "top_k must be at least 1, got 0"."""
    if not condition:
        raise ValueError(f"{name} must {requirement}, got {value}")


def check_type(name: str, value: object, types: type | tuple[type, ...], description: str) -> None:
    """Raise TypeError unless `value` is an instance of `types`. Always reject a bool or a str."""
    if isinstance(value, (bool, str)) or not isinstance(value, types):
        raise TypeError(f"{name} must be {description}, got {value!r}")


def check_number(name: str, value: object) -> None:
    if type(value) is not float:  # fast path: `isinstance` with an abstract class is slow
        check_type(name, value, (int, Real), "a number")


def check_finite(name: str, value: float) -> None:
    check_number(name, value)
    check_argument(isfinite(value), name, "be finite", value)


def validate_integer(name: str, value: Any) -> int:
    if type(value) is not int:
        check_type(name, value, Integral, "an integer")
    return int(value)


def validate_count(name: str, value: object, minimum: int = 1) -> int:
    count = validate_integer(name, value)
    if count < minimum:
        raise ValueError(f"{name} must be at least {minimum}, got {value}")
    return count


def convert_logits(values: ArrayLike) -> Floats:
    """Validate the type and shape only. `validate_and_compute_max` checks the values."""
    return _convert_to_floats("logits", values, masked_value=-inf)


def validate_and_compute_max(logits: Floats) -> Any:
    """Return each row's maximum. Raise ValueError if a row has a NaN or +inf, or is all -inf."""
    max_logit = compute_row_max(logits)
    # If any row's maximum is not finite, `argmax` of the magnitudes selects such a row.
    extreme_logit = max_logit if logits.ndim == 1 else max_logit.flat[abs(max_logit).argmax()]
    if not isfinite(extreme_logit):
        if extreme_logit == -inf:
            raise ValueError("logits must have a finite value, got a row that is all -inf")
        raise ValueError(f"logits must be finite or -inf, got {extreme_logit}")
    return max_logit


def validate_logits(values: ArrayLike) -> Floats:
    logits = convert_logits(values)
    validate_and_compute_max(logits)
    return logits


def validate_probs(values: ArrayLike) -> Floats:
    probs = _convert_to_floats("probs", values, masked_value=0)
    min_prob = probs.min()
    check_argument(min_prob >= 0, "probs", "be non-negative", min_prob)
    row_sums = probs.sum(axis=-1, dtype=np.float64, keepdims=True)
    farthest_sum = row_sums.flat[abs(row_sums - 1).argmax()]
    deviation = abs(farthest_sum - 1) - 1e-12  # so that rounding does not reject a sum of 0.999
    requirement = f"sum to 1 within {SUM_TOLERANCE}"
    check_argument(deviation <= SUM_TOLERANCE, "probs", requirement, f"a sum of {farthest_sum}")
    return probs


def validate_temperature(value: float) -> float:
    check_number("temperature", value)
    if 1e-30 < float(value) < 1e30:  # well within the range of float32
        return float(value)
    description = f"{value}; for the top token, use greedy" if value == 0 else value
    check_argument(0 < value < inf, "temperature", "be finite and greater than 0", description)
    # NumPy casts a Python float to the logits' dtype, and float32 could round `value` to 0 or inf.
    return np.float64(value)


def validate_top_k(value: int | None, name: str = "top_k") -> int | None:
    return None if value is None else validate_count(name, value)


def validate_top_p(value: float | None, name: str = "top_p") -> float | None:
    """Return the top-p threshold, or None (disabled) for 1, which keeps every token."""
    if value is None:
        return None
    check_number(name, value)
    check_argument(0 < value <= 1, name, "be greater than 0 and at most 1", value)
    return None if value == 1 else _convert_threshold(value)


def validate_min_p(value: float | None, name: str = "min_p") -> float | None:
    """Return the min-p threshold, or None (disabled) for 0, which keeps every token."""
    if value is None:
        return None
    check_number(name, value)
    check_argument(0 <= value <= 1, name, "be from 0 to 1", value)
    return None if value == 0 else _convert_threshold(value)


def count_previous_tokens(seen: Iterable[int], vocabulary_size: int) -> Mapping[int, int]:
    """Validate `seen`, the previous token ids or their counts by id, and return the counts."""
    check_type("seen", seen, Iterable, "a list of token ids")
    check_argument(
        not hasattr(seen, "columns"), "seen", "be one column of token ids", "a DataFrame"
    )
    if get_series_labels(seen) is not None:
        seen = _convert_seen_series(seen)
    elif hasattr(seen, "tolist"):  # the items of a tensor are tensors, not integers
        seen = seen.tolist()
    counts = Counter(validate_count("seen", token_id, minimum=0) for token_id in seen)
    if isinstance(seen, Mapping):
        for token_id in counts:
            counts[token_id] = validate_count(f"seen[{token_id}]", seen[token_id], minimum=0)
    max_token_id = max(counts, default=0)
    check_argument(
        max_token_id < vocabulary_size, "seen", f"be less than {vocabulary_size}", max_token_id
    )
    return counts


def validate_size(size: Size, batch_shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return the shape of all the draws: `batch_shape` followed by `size`."""
    if size is None:
        return batch_shape
    lengths = size if isinstance(size, tuple) else (size,)
    shape = batch_shape + tuple(validate_count("size", length, minimum=0) for length in lengths)
    check_argument(prod(shape) <= MAX_DRAWS, "size", f"request at most {MAX_DRAWS:,} draws", shape)
    return shape


def validate_rng(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"rng must be a non-negative integer or a Generator, got {rng!r}"
        ) from None


def get_series_labels(values: Any) -> list[Any] | None:
    """Return the index of a pandas Series, or None for any other type, without importing pandas."""
    is_series = hasattr(values, "iloc") and values.ndim == 1
    return list(values.index) if is_series else None


def _convert_seen_series(series: Any) -> Iterable[int]:
    """Convert a pandas Series of token ids to a list, or one of counts by token id to a dict."""
    labels, values = list(series.index), series.tolist()
    if series.name == "count":  # the name that `value_counts` gives its result
        return dict(zip(labels, values, strict=True))
    # A named index suggests counts from `groupby`. A filtered column of token ids has an unnamed,
    # non-default index, but still has its column name.
    has_default_index = labels == list(range(len(labels)))
    has_name = series.name is not None
    contains_token_ids = series.index.name is None and (has_default_index or has_name)
    requirement = "be a list of token ids (.tolist()) or a dict of their counts (.to_dict())"
    check_argument(contains_token_ids, "seen", requirement, "an ambiguous Series")
    return list(values)


def _convert_threshold(value: float) -> float:
    """Convert to float64, and subtract the maximum rounding error: np.float32(0.8) exceeds 0.8."""
    if isinstance(value, np.floating) and value.itemsize < 8:
        return float(value) * (1 - float(np.finfo(value).epsneg))
    return float(value)


def _convert_to_floats(name: str, values: ArrayLike, masked_value: float) -> Floats:
    """Convert to float32 or float64, with `masked_value` wherever a NumPy mask is set."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length: {error}") from None
    except (TypeError, RuntimeError) as error:  # a tensor in bfloat16, on a GPU or with a gradient
        raise TypeError(f"{name} must {_ARRAY_REQUIREMENT}: {error}") from None
    if array.dtype.kind not in "fiu":  # floats, integers and unsigned integers
        raise TypeError(f"{name} must {_ARRAY_REQUIREMENT}, got {array.dtype}")
    if array.ndim == 0 or array.size == 0:
        raise ValueError(f"{name} must contain at least one token, got shape {array.shape}")

    fits_float32 = array.dtype.kind == "f" and array.itemsize <= 4
    floats: Floats = array.astype(np.float32 if fits_float32 else np.float64, copy=False)
    if array is not values and _has_mask(values, array.ndim):
        return np.where(_collect_masks(values, array.ndim), masked_value, floats)
    return floats


def _has_mask(values: ArrayLike, ndim: int) -> bool:
    """Return whether `values`, or any of its rows, is a masked array. `np.asarray` drops masks."""
    if ndim > 1 and isinstance(values, (list, tuple)):
        return any(_has_mask(item, ndim - 1) for item in values)
    return np.ma.isMaskedArray(values)


def _collect_masks(values: Any, ndim: int) -> ArrayLike:
    """Return the mask of `values`. `np.ma.asarray` drops the masks inside nested lists."""
    if ndim > 1 and isinstance(values, (list, tuple)):
        return np.array([_collect_masks(item, ndim - 1) for item in values])
    return np.ma.getmaskarray(values)
