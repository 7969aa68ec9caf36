"""The logits processors, in the order in which `sample` applies them:

    temperature → softmax → top-k → renormalise → top-p → renormalise → min-p → renormalise → draw

A truncation (top-k, top-p or min-p) only removes candidates. Softmax divides by the total of the
remaining ones, so it also renormalises. A setting of None disables its truncation.

Each function is written for one row. Batches and long rows are delegated to _fast_paths.py, which
returns the same results. To add a truncation, see the end of docs/en/reference.md.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from decoding import _fast_paths as fast_paths
from decoding._fast_paths import compute_cumulative_sum, compute_row_max
from decoding._types import Floats, Indices, Mask, Probs, UniformVariates
from decoding._validation import (
    validate_and_compute_max,
    validate_min_p,
    validate_temperature,
    validate_top_k,
    validate_top_p,
)

# For comparisons with a threshold: rounding error can put an equal probability just below it.
TOLERANCE = {np.dtype("float64"): 1e-12, np.dtype("float32"): 1e-6}


@dataclass(slots=True)
class Candidates:
    """The tokens that can still be drawn."""

    logits: Floats
    max_logit: Floats
    temperature: float = 1.0
    # The token id of each logit. None means that the token ids are the indices of `logits`.
    token_ids: Indices | None = None
    cached_weights: Floats | None = None


type SamplerChain = Callable[[Floats], Candidates]


def build_sampler_chain(
    temperature: float, top_k: int | None, top_p: float | None, min_p: float | None
) -> SamplerChain:
    """Validate the settings, and return a function that applies them to logits."""
    temperature = validate_temperature(temperature)
    top_k = validate_top_k(top_k)
    top_p = validate_top_p(top_p)
    min_p = validate_min_p(min_p)

    def apply_chain(logits: Floats) -> Candidates:
        candidates = create_candidates(logits, top_k)
        candidates = apply_temperature(candidates, temperature)
        candidates = apply_top_k(candidates, top_k)
        candidates = apply_top_p(candidates, top_p)
        return apply_min_p(candidates, min_p)

    return apply_chain


def create_candidates(logits: Floats, top_k: int | None = None) -> Candidates:
    """Validate and wrap `logits`. Pass `top_k` only if top-k is the chain's first truncation."""
    if top_k is not None and top_k < len(logits) and fast_paths.is_long_row(logits):
        bucket_maxima = fast_paths.compute_bucket_maxima(logits, top_k)
        max_logit = validate_and_compute_max(bucket_maxima)
        token_ids = fast_paths.find_candidate_indices(logits, bucket_maxima, top_k)
        return Candidates(logits[token_ids], max_logit, 1.0, token_ids)

    return Candidates(logits, validate_and_compute_max(logits))


def apply_temperature(candidates: Candidates, temperature: float) -> Candidates:
    """Set the temperature by which `compute_weights` divides. No candidate is removed."""
    return Candidates(candidates.logits, candidates.max_logit, temperature, candidates.token_ids)


@np.errstate(over="ignore", under="ignore")
def compute_weights(candidates: Candidates) -> Floats:
    """Compute softmax's numerator, exp(z / T), scaled so that the top token's is 1."""
    shifted_logits = candidates.logits - candidates.max_logit  # same softmax, no overflow
    shifted_logits /= candidates.temperature
    return np.exp(shifted_logits, out=shifted_logits)


def compute_probs(candidates: Candidates) -> Probs:
    """Compute softmax: each weight over the total. After a truncation, this renormalises."""
    weights = compute_weights(candidates)
    total_weight = weights.sum(axis=-1, keepdims=True, dtype=np.float64)
    return weights.astype(np.float64) / total_weight


def get_weights(candidates: Candidates) -> Floats:
    """Return the result of `compute_weights`, cached for later truncations and the draw."""
    if candidates.cached_weights is None:
        candidates.cached_weights = compute_weights(candidates)
    return candidates.cached_weights


def apply_top_k(candidates: Candidates, k: int | None) -> Candidates:
    """Keep the k largest logits. The temperature does not affect which those are."""
    if k is None or k >= candidates.logits.shape[-1]:
        return candidates
    return apply_mask(candidates, compute_top_k_mask(candidates.logits, k))


def compute_top_k_mask(scores: Floats, k: int | Indices) -> Mask:
    """Select the k largest logits or probabilities. In a batch, k may be a column of counts."""
    if scores.ndim > 1:
        return fast_paths.compute_batch_top_k_mask(scores, k)
    if fast_paths.is_long_row(scores):
        return fast_paths.compute_top_k_mask(scores, int(k))

    descending_order = (-scores).argsort(kind="stable")  # in a tie, the lower index is first
    mask = np.zeros(len(scores), dtype=bool)
    mask[descending_order[:k]] = True
    return mask


def apply_top_p(candidates: Candidates, p: float | None) -> Candidates:
    """Keep the fewest top tokens whose renormalised probabilities sum to at least p."""
    if p is None:
        return candidates
    weights = get_weights(candidates)
    return apply_mask(candidates, compute_top_p_mask(weights, p, candidates.logits))


def compute_top_p_mask(weights: Floats, p: float, scores: Floats | None = None) -> Mask:
    """Select the top tokens, up to the first at which the cumulative probability reaches p.

    `scores`, if given, set the ranking: near infinite temperature, all `weights` round to one.
    """
    scores = weights if scores is None else scores
    threshold = p - TOLERANCE[weights.dtype]
    if weights.ndim > 1:
        return fast_paths.compute_batch_top_p_mask(weights, threshold, scores)
    if fast_paths.is_long_row(weights):
        return fast_paths.compute_top_p_mask(weights, threshold, scores)

    descending_order = (-scores).argsort(kind="stable")
    cumulative_sum = compute_cumulative_sum(weights[descending_order])
    total_weight = cumulative_sum[-1]
    last_rank = cumulative_sum.searchsorted(threshold * total_weight, side="right")
    mask = np.zeros(len(weights), dtype=bool)
    mask[descending_order[: last_rank + 1]] = True
    return mask


def apply_min_p(candidates: Candidates, p: float | None) -> Candidates:
    """Keep the tokens that are at least p times as likely as the top token."""
    if p is None:
        return candidates
    return apply_mask(candidates, compute_min_p_mask(get_weights(candidates), p))


def compute_min_p_mask(weights: Floats, p: float) -> Mask:
    """Select the weights that are at least p times the largest."""
    # p may be smaller than the tolerance, so here the tolerance is relative.
    min_ratio = p * (1 - TOLERANCE[weights.dtype])
    threshold: Floats = min_ratio * compute_row_max(weights)
    return weights >= threshold


def draw_tokens(candidates: Candidates, u: UniformVariates) -> Any:
    """Draw one token id for each u, a uniform random number in [0, 1)."""
    indices = draw_indices(get_weights(candidates), u)
    return indices if candidates.token_ids is None else candidates.token_ids[indices]


def draw_indices(weights: Floats, u: UniformVariates) -> Any:
    """For each u, find the first index at which the cumulative probability exceeds u."""
    if weights.ndim > 1:
        return fast_paths.draw_from_batch(weights, u)
    if isinstance(u, float) and fast_paths.is_very_long_row(weights):
        return fast_paths.draw_by_blocks(weights, u)
    if fast_paths.has_many_draws(u):
        return fast_paths.draw_by_guide_table(weights, np.asarray(u))

    cumulative_sum = compute_cumulative_sum(weights)
    total_weight = cumulative_sum[-1]
    return cumulative_sum.searchsorted(u * total_weight, side="right")


def apply_mask(candidates: Candidates, mask: Mask) -> Candidates:
    """Remove the candidates for which `mask` is False."""
    logits, token_ids, weights = candidates.logits, candidates.token_ids, candidates.cached_weights
    if logits.ndim > 1:
        # The rows of a batch must keep one length, so a removed token gets -inf (weight 0).
        logits = np.where(mask, logits, -np.inf)
        weights = None if weights is None else weights * mask
    else:
        (kept_indices,) = mask.nonzero()
        logits = logits[kept_indices]
        weights = None if weights is None else weights[kept_indices]
        token_ids = kept_indices if token_ids is None else token_ids[kept_indices]
    return Candidates(logits, candidates.max_logit, candidates.temperature, token_ids, weights)
