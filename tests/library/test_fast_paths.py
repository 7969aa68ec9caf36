"""Tests that the fast paths return the same results as the reference code in processors.py."""

from math import inf, nan

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from decoding import _fast_paths, distribution, draw, processors, sample, softmax
from decoding._fast_paths import (
    BLOCK_SIZE,
    LARGE_DRAW_COUNT,
    LONG_ROW_THRESHOLD,
    MAX_BATCHED_ROW_LENGTH,
    MAX_SHORT_ROW_LENGTH,
    MIN_BUCKET_COUNT,
)
from tests.support.vocabularies import load_real_logits

RANDOM_LOGITS = np.random.default_rng(0).normal(0, 3, 5 * MIN_BUCKET_COUNT + 7)
BUCKET_INDICES = np.arange(len(RANDOM_LOGITS)) % MIN_BUCKET_COUNT
LOGITS_BY_CASE = {
    "shortest long row": RANDOM_LOGITS[: LONG_ROW_THRESHOLD + 1],
    "ties": RANDOM_LOGITS.round(),
    "all equal": np.zeros(5000),
    "ascending": np.sort(RANDOM_LOGITS),
    "top tokens in one bucket": np.where(BUCKET_INDICES == 3, 50, RANDOM_LOGITS),
    "mostly masked": np.where(RANDOM_LOGITS > 8, RANDOM_LOGITS, -inf),
    "real": load_real_logits("high_entropy"),
}
parametrize_long_rows = pytest.mark.parametrize(
    "logits", LOGITS_BY_CASE.values(), ids=LOGITS_BY_CASE
)

SIZE_THRESHOLD_NAMES = ["LONG_ROW_THRESHOLD", "VERY_LONG_ROW_THRESHOLD", "LARGE_DRAW_COUNT"]
FAST_PATH_NAMES = [
    "find_candidate_indices",
    "compute_top_k_mask",
    "compute_top_p_mask",
    "draw_by_blocks",
    "draw_by_guide_table",
]


def call_without_fast_paths(function, *args, **kwargs):
    with pytest.MonkeyPatch.context() as patch:
        for name in SIZE_THRESHOLD_NAMES:
            patch.setattr(_fast_paths, name, inf)
        return function(*args, **kwargs)


def assert_distribution_matches_reference(logits, **settings):
    expected = call_without_fast_paths(distribution, logits, **settings)
    assert_allclose(distribution(logits, **settings), expected, rtol=1e-14)


def test_fast_paths_are_not_called_when_input_is_small_or_they_are_disabled(monkeypatch):
    for name in FAST_PATH_NAMES:
        monkeypatch.setattr(_fast_paths, name, lambda *_: pytest.fail("called a fast path"))
    settings = {"top_k": 3, "top_p": 0.9, "min_p": 0.1}
    sample([2, 1, 0.5, 0.1], size=1000, **settings)
    sample(RANDOM_LOGITS[:LONG_ROW_THRESHOLD], **settings)
    call_without_fast_paths(sample, RANDOM_LOGITS, top_k=3000, top_p=0.999999)
    call_without_fast_paths(sample, RANDOM_LOGITS, size=2 * LARGE_DRAW_COUNT)


@parametrize_long_rows
def test_top_k_of_long_row_matches_reference(logits):
    for k in (1, 2, 40, LONG_ROW_THRESHOLD, LONG_ROW_THRESHOLD + 1, 3000, len(logits), 10**30):
        assert_distribution_matches_reference(logits, top_k=k)
        assert_distribution_matches_reference(logits, top_k=k, top_p=0.9, min_p=0.1)


@pytest.mark.parametrize("function", [sample, distribution])
# Index 0 is in the remainder: the first len(logits) % MIN_BUCKET_COUNT logits.
@pytest.mark.parametrize("index", [0, MIN_BUCKET_COUNT + 5, -1])
@pytest.mark.parametrize("invalid_logit", [nan, inf])
def test_top_k_of_long_row_rejects_invalid_logit_at_any_index(function, index, invalid_logit):
    logits = RANDOM_LOGITS.copy()
    logits[index] = invalid_logit
    for k in (1, 40):
        with pytest.raises(ValueError, match=f"logits must be finite or -inf, got {invalid_logit}"):
            function(logits, top_k=k)


def test_top_k_of_long_row_rejects_fully_masked_row():
    with pytest.raises(ValueError, match="logits must have a finite value"):
        sample(np.full(5000, -inf), top_k=40)


@parametrize_long_rows
@pytest.mark.parametrize("temperature", [0.3, 4, 1e300])
def test_top_p_of_long_row_matches_reference(logits, temperature):
    for p in (1e-15, 0.3, 0.95, 0.999999):
        assert_distribution_matches_reference(logits, temperature=temperature, top_p=p)


@pytest.mark.parametrize(
    "shape",
    [
        (3, 1),
        (5, 7),
        (600, 4),
        (4, 10, MAX_SHORT_ROW_LENGTH),
        (40, MAX_SHORT_ROW_LENGTH + 1),
        (2, MAX_BATCHED_ROW_LENGTH),
        (2, 2, MAX_BATCHED_ROW_LENGTH + 1),
    ],
)
@pytest.mark.parametrize("has_ties", [False, True])
def test_batch_matches_reference_on_each_row(shape, has_ties):
    batch = np.resize(RANDOM_LOGITS.round() if has_ties else RANDOM_LOGITS, shape)
    if has_ties:
        maskable_logits = batch[..., 1:]
        maskable_logits[maskable_logits < -2] = -inf
    rows = batch.reshape(-1, shape[-1])
    for settings in (
        {"top_k": 2},
        {"top_k": 10**30},
        {"temperature": 2, "top_p": 0.8},
        {"temperature": 1e300, "top_p": 0.55},
        {"top_k": 9, "top_p": 0.95, "min_p": 0.1},
    ):
        expected = [call_without_fast_paths(distribution, row, **settings) for row in rows]
        assert_allclose(distribution(batch, **settings).reshape(rows.shape), expected, rtol=1e-14)
        rng = np.random.default_rng(1)
        expected = [call_without_fast_paths(sample, row, rng=rng, **settings) for row in rows]
        assert_array_equal(sample(batch, rng=1, **settings).ravel(), expected)


@parametrize_long_rows
def test_draws_from_long_row_match_reference(logits):
    probs = softmax(logits, temperature=2)
    expected = call_without_fast_paths(draw, probs, size=2 * LARGE_DRAW_COUNT, rng=1)
    assert_array_equal(draw(probs, size=2 * LARGE_DRAW_COUNT, rng=1), expected)
    rng = np.random.default_rng(1)
    assert_array_equal([draw(probs, rng=rng) for _ in range(60)], expected[:60])


@pytest.mark.parametrize("size", [None, 5, (2, 3)])
def test_draws_from_batch_match_draws_from_its_rows(size):
    batch = softmax(np.resize(RANDOM_LOGITS, (50, 7)))
    rng = np.random.default_rng(1)
    expected = [draw(row, size=size, rng=rng) for row in batch]
    assert_array_equal(draw(batch, size=size, rng=1), expected)


def test_zero_weight_is_never_drawn_when_uniform_variate_is_on_a_boundary():
    rng = np.random.default_rng(2)
    for _ in range(20):
        weights = np.zeros(24 * BLOCK_SIZE)
        weights[np.arange(1, 23) * BLOCK_SIZE + 7] = rng.random(22)
        boundaries = np.unique(weights.cumsum() / weights.sum())
        # `u` is the uniform random number of a draw: test each boundary and its adjacent floats.
        u = np.ravel([boundaries, np.nextafter(boundaries, 0), np.nextafter(boundaries, 1)])
        u = u[u < 1]
        assert weights[[processors.draw_indices(weights, scalar_u) for scalar_u in u]].all()
        assert weights[processors.draw_indices(weights, u)].all()
        assert weights[processors.draw_indices(weights, np.resize(u, LARGE_DRAW_COUNT + 1))].all()
