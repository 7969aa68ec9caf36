"""Faster equivalents of the functions in processors.py, for batches and long rows.

The reference implementations there sort entire rows and take cumulative sums, and NumPy is slow at
both. tests/library/test_fast_paths.py compares each fast path with its reference implementation.

`scores` are logits or probabilities, `weights` are unnormalised probabilities, and `u` is a uniform
random number in [0, 1), or an array with one for each draw.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decoding._types import Floats, Indices, Mask, UniformVariates

# The input sizes at which the fast paths are selected. They affect speed, never a result.
LONG_ROW_THRESHOLD = 256
VERY_LONG_ROW_THRESHOLD = 512
MAX_SHORT_ROW_LENGTH = 64
LARGE_BATCH_SIZE = 2048  # in logits
MAX_BATCHED_ROW_LENGTH = 2048  # longer rows of a batch are processed one at a time
LARGE_DRAW_COUNT = 2**16

MIN_BUCKET_COUNT = 2048  # for `compute_bucket_maxima`
BLOCK_SIZE = 512  # weights per block, for `_accumulate_blocks`
GUIDE_TABLE_SIZE = 2**16  # multiplying by a power of two is exact


def is_long_row(scores: Floats) -> bool:
    return scores.ndim == 1 and scores.size > LONG_ROW_THRESHOLD


def is_very_long_row(scores: Floats) -> bool:
    return scores.ndim == 1 and scores.size > VERY_LONG_ROW_THRESHOLD


def has_many_short_rows(scores: Floats) -> bool:
    return scores.size > LARGE_BATCH_SIZE and scores.shape[-1] <= MAX_SHORT_ROW_LENGTH


def has_many_draws(u: UniformVariates) -> bool:
    return not isinstance(u, float) and u.size > LARGE_DRAW_COUNT


def compute_row_max(scores: Floats) -> Any:
    """Return `scores.max(axis=-1, keepdims=True)`, or a scalar for a single row."""
    if scores.ndim == 1:
        return scores[scores.argmax()]
    if has_many_short_rows(scores):
        scores = np.asfortranarray(scores)  # NumPy then works on whole columns, not row by row
    return scores.max(axis=-1, keepdims=True)


def compute_cumulative_sum(weights: Floats) -> NDArray[np.float64]:
    """Return `weights.cumsum(axis=-1)`, in float64."""
    if weights.ndim == 1 or not has_many_short_rows(weights):
        return np.add.accumulate(weights.astype(np.float64), -1)
    # `cumsum` has a fixed overhead for each row, so add entire columns instead.
    cumulative_sum = weights.astype(np.float64, order="F")
    for previous_column, column in pairwise(cumulative_sum.T):
        column += previous_column
    return cumulative_sum


def compute_bucket_maxima(scores: Floats, k: int) -> Floats:
    """Split a row into at least k interleaved buckets, and return each one's maximum."""
    length = len(scores)
    bucket_count = min(length, max(8 * k, MIN_BUCKET_COUNT))
    remainder = length % bucket_count
    bucket_maxima: Floats = np.maximum.reduce(scores[remainder:].reshape(-1, bucket_count))
    if remainder:
        leading_maxima = bucket_maxima[:remainder]
        np.maximum(leading_maxima, scores[:remainder], out=leading_maxima)
    return bucket_maxima


def find_candidate_indices(scores: Floats, bucket_maxima: Floats, k: int) -> Indices:
    """Find a small superset of the indices of the k largest scores. Reorders `bucket_maxima`.

    The k-th largest bucket maximum is a lower bound on the k-th largest score.
    """
    bucket_maxima.partition(-k)
    is_candidate: Mask = scores >= bucket_maxima[-k]
    (candidate_indices,) = is_candidate.nonzero()
    return candidate_indices


def compute_top_k_mask(scores: Floats, k: int) -> Mask:
    """Compute top-k of a long row. A lower bound excludes most tokens before the selection."""
    k = min(k, len(scores))
    candidate_indices = find_candidate_indices(scores, compute_bucket_maxima(scores, k), k)
    return _select_top_k(scores, candidate_indices, k)


def compute_top_p_mask(weights: Floats, threshold: float, scores: Floats) -> Mask:
    """Compute top-p of a long row. If the large weights alone reach `threshold`, sort only them."""
    threshold = max(threshold, 0.0)
    total_weight = float(weights.sum(dtype=np.float64))
    target_sum = threshold * total_weight
    tail_sum = (1 - threshold) * total_weight

    # The first cutoff is a heuristic that suits most real rows. The second guarantees that the sum
    # of the excluded weights is less than `tail_sum`. The third is a fallback for rounding error.
    for cutoff in (tail_sum / 512, tail_sum / len(weights), 0):
        (candidate_indices,) = (weights >= cutoff).nonzero()
        candidate_weights = weights[candidate_indices]
        if candidate_weights.sum(dtype=np.float64) > target_sum:
            break

    candidate_weights.sort()
    descending_weights = candidate_weights[::-1]
    cumulative_block_sums = _accumulate_blocks(descending_weights)
    last_rank = _search_blocks(descending_weights, cumulative_block_sums, target_sum)
    return _select_top_k(scores, candidate_indices, last_rank + 1)


def compute_batch_top_k_mask(scores: Floats, k: int | Indices) -> Mask:
    """Compute top-k of a batch from each row's k-th largest score. `argsort` is much slower."""
    row_length = scores.shape[-1]
    k_by_row = np.empty((*scores.shape[:-1], 1), dtype=np.intp)
    k_by_row[...] = min(k, row_length) if isinstance(k, int) else k
    row_ends = np.arange(row_length, scores.size + 1, row_length).reshape(k_by_row.shape)
    kth_scores = np.sort(scores).take(row_ends - k_by_row)  # indices into the flattened batch
    mask: Mask = scores >= kth_scores
    if np.count_nonzero(mask) == k_by_row.sum():
        return mask

    # Some row has a tie at its k-th score, so drop the excess, from the highest index down.
    excess_counts = mask.sum(axis=-1, keepdims=True) - k_by_row
    is_tied = scores == kth_scores
    ties_from_end = is_tied[..., ::-1].cumsum(axis=-1)[..., ::-1]
    mask[is_tied & (ties_from_end <= excess_counts)] = False
    return mask


def compute_batch_top_p_mask(weights: Floats, threshold: float, scores: Floats) -> Mask:
    """Compute top-p of a batch as top-k, with the k at which each row reaches `threshold`."""
    cumulative_sum = compute_cumulative_sum(np.sort(weights)[..., ::-1])
    total_weight = cumulative_sum[..., -1:]
    last_ranks = (cumulative_sum <= threshold * total_weight).sum(axis=-1, keepdims=True)
    return compute_batch_top_k_mask(scores, last_ranks + 1)


def draw_by_blocks(weights: Floats, u: float) -> Any:
    """Draw once from a very long row, without a cumulative sum of the whole row."""
    cumulative_block_sums = _accumulate_blocks(weights)
    return _search_blocks(weights, cumulative_block_sums, u * cumulative_block_sums[-1])


def draw_by_guide_table(weights: Floats, u: NDArray[np.float64]) -> Indices:
    """Draw many times from one row, mostly by table lookup.

    The table divides [0, 1) into equal intervals, and stores the index drawn at the start of each.
    Only a u beyond that index's cumulative probability needs a binary search.
    """
    cumulative_sum = weights.cumsum(dtype=np.float64)
    total_weight = cumulative_sum[-1]
    interval_starts = np.arange(GUIDE_TABLE_SIZE) / GUIDE_TABLE_SIZE
    guide_table = cumulative_sum.searchsorted(interval_starts * total_weight, side="right")

    indices = guide_table[(u * GUIDE_TABLE_SIZE).astype(np.intp)]
    needs_search = cumulative_sum[indices] <= u * total_weight
    target_sums = u[needs_search] * total_weight
    indices[needs_search] = cumulative_sum.searchsorted(target_sums, side="right")
    return indices


def draw_from_batch(weights: Floats, u: UniformVariates) -> Any:
    """Draw from every row at once. `u.shape` is the batch shape, then each row's draw shape."""
    cumulative_sum = compute_cumulative_sum(weights)
    draw_axes = tuple(range(weights.ndim - 1, np.ndim(u)))
    cumulative_sum = np.expand_dims(cumulative_sum, draw_axes)
    total_weight = cumulative_sum[..., -1:]
    exceeds_u = cumulative_sum > np.asarray(u)[..., None] * total_weight
    return exceeds_u.argmax(axis=-1)


def _select_top_k(scores: Floats, candidate_indices: Indices, k: int) -> Mask:
    """Select the k largest scores of a row, given `candidate_indices` that include them all."""
    mask = np.zeros(len(scores), dtype=bool)
    if len(candidate_indices) == k:
        mask[candidate_indices] = True
        return mask
    candidate_scores = scores[candidate_indices]
    kth_score = np.partition(candidate_scores, -k)[-k]
    is_kept = candidate_scores > kth_score
    missing_count = k - np.count_nonzero(is_kept)
    (tied_indices,) = (candidate_scores == kth_score).nonzero()
    is_kept[tied_indices[:missing_count]] = True
    mask[candidate_indices] = is_kept
    return mask


def _accumulate_blocks(weights: Floats) -> NDArray[np.float64]:
    """Compute the cumulative sum at the end of each block. `sum` is much faster than `cumsum`."""
    block_starts = np.arange(0, len(weights), BLOCK_SIZE)
    block_sums: NDArray[np.float64] = np.add.reduceat(weights, block_starts, dtype=np.float64)
    return block_sums.cumsum()


def _search_blocks(
    weights: Floats, cumulative_block_sums: NDArray[np.float64], target_sum: float
) -> Any:
    """Find the first index where the cumulative sum exceeds `target_sum`. Find its block first."""
    block_index = cumulative_block_sums[:-1].searchsorted(target_sum, side="right")
    start = block_index * BLOCK_SIZE
    remaining_sum = target_sum - (cumulative_block_sums[block_index - 1] if block_index else 0)
    cumulative_sum = weights[start : start + BLOCK_SIZE].cumsum(dtype=np.float64)
    # Rounding error must not take the search past the last nonzero weight.
    last_nonzero_index = cumulative_sum.argmax()
    return start + cumulative_sum[:last_nonzero_index].searchsorted(remaining_sum, side="right")
