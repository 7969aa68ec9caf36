"""Applies the logits processors to one row of logits or probabilities, or to a batch of rows.

A batch of short rows is vectorised, and a batch of long rows is processed one row at a time.
"""

from collections.abc import Callable, Iterable
from math import prod
from typing import Any

import numpy as np

from decoding import _fast_paths as fast_paths
from decoding._types import Floats, Mask, Probs, Seed, Size, UniformVariates
from decoding._validation import validate_rng, validate_size
from decoding.processors import SamplerChain, compute_probs, draw_indices, draw_tokens


def compute_distribution(chain: SamplerChain, logits: Floats) -> Probs:
    """Compute the probabilities after `chain`, with zero for each token that it removed."""
    probs = np.zeros(logits.shape)
    for index in _split_batch(logits):
        candidates = chain(logits[index])
        if candidates.token_ids is None:
            probs[index] = compute_probs(candidates)
        else:
            probs[index][candidates.token_ids] = compute_probs(candidates)
    return probs


def truncate_probs[Number](
    compute_mask: Callable[[Floats, Number], Mask], probs: Floats, k_or_p: Number | None
) -> Probs:
    """Zero `probs` outside the mask, and renormalise. If `k_or_p` is None, only renormalise."""
    truncated_probs = np.zeros(probs.shape)
    for index in _split_batch(probs):
        rows = probs[index]
        if k_or_p is None:
            truncated_probs[index] = _normalise_weights(rows)
        elif rows.ndim == 1:
            (kept_indices,) = compute_mask(rows, k_or_p).nonzero()
            truncated_probs[index][kept_indices] = _normalise_weights(rows[kept_indices])
        else:
            kept_probs = np.where(compute_mask(rows, k_or_p), rows, 0)
            truncated_probs[index] = _normalise_weights(kept_probs)
    return truncated_probs


def sample_logits(chain: SamplerChain, logits: Floats, size: Size, rng: Seed) -> Any:
    """Apply `chain` and draw token ids. `rng` advances only after every row is validated."""
    shape = validate_size(size, logits.shape[:-1])
    if _can_vectorise_draws(logits, shape):
        return draw_tokens(chain(logits), _generate_variates(shape, rng))
    rows = [chain(logits[index]) for index in np.ndindex(logits.shape[:-1])]
    return _draw_row_by_row(draw_tokens, rows, _generate_variates(shape, rng), logits.ndim - 1)


def sample_probs(probs: Floats, size: Size, rng: Seed) -> Any:
    """Draw `size` token ids from each row of `probs`."""
    shape = validate_size(size, probs.shape[:-1])
    variates = _generate_variates(shape, rng)
    if _can_vectorise_draws(probs, shape):
        return draw_indices(probs, variates)
    rows = [probs[index] for index in np.ndindex(probs.shape[:-1])]
    return _draw_row_by_row(draw_indices, rows, variates, probs.ndim - 1)


def _split_batch(rows: Floats) -> Iterable[tuple[int, ...]]:
    """Return the index of each row if the rows are long, or else one index for the entire batch."""
    if rows.ndim > 1 and rows.shape[-1] > fast_paths.MAX_BATCHED_ROW_LENGTH:
        return np.ndindex(rows.shape[:-1])
    return [()]  # In NumPy, an empty index selects the whole array.


def _can_vectorise_draws(rows: Floats, shape: tuple[int, ...]) -> bool:
    """Return whether one vectorised call is faster than a loop, for draws of this `shape`."""
    if rows.ndim == 1:
        return True
    row_length: int = rows.shape[-1]
    draws_per_row = max(prod(shape[rows.ndim - 1 :]), 1)
    return row_length * draws_per_row <= fast_paths.MAX_BATCHED_ROW_LENGTH


def _draw_row_by_row[Row](
    draw: Callable[[Row, UniformVariates], Any],
    rows: list[Row],
    variates: UniformVariates,
    batch_ndim: int,
) -> Any:
    """Call `draw` on each row, with its slice of `variates`. Return the same shape."""
    variates_by_row = np.reshape(variates, (len(rows), *np.shape(variates)[batch_ndim:]))
    token_ids = [
        draw(row, row_variates) for row, row_variates in zip(rows, variates_by_row, strict=True)
    ]
    return np.reshape(token_ids, np.shape(variates))


def _generate_variates(shape: tuple[int, ...], rng: Seed) -> UniformVariates:
    generator = validate_rng(rng)
    return generator.random(shape) if shape else generator.random()


def _normalise_weights(weights: Floats) -> Probs:
    total_weight = weights.sum(axis=-1, keepdims=True, dtype=np.float64)
    return weights.astype(np.float64) / total_weight
