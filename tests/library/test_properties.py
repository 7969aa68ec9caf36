"""Seeded property tests of the sampler. `oracle` is a high-precision implementation of it."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from decoding import distribution, draw, keep_min_p, keep_top_k, keep_top_p, sample, softmax, temper
from tests.library.cases import generate_cases
from tests.support import oracle
from tests.support.vocabularies import load_real_logits


def test_cases_cover_every_combination_of_truncations_on_short_and_long_rows():
    combinations = {
        (len(logits) > 500, *(value is None for value in settings.values()))
        for logits, settings in generate_cases(60)
    }
    assert len(combinations) == 2 * 2**3


def test_distribution_and_separate_steps_match_oracle():
    for logits, settings in generate_cases():
        expected = oracle.compute_distribution(logits, **settings)
        assert_allclose(distribution(logits, **settings), expected, rtol=1e-12)
        stepwise_probs = keep_top_k(
            softmax(logits, temperature=settings["temperature"]), k=settings["top_k"]
        )
        stepwise_probs = keep_min_p(
            keep_top_p(stepwise_probs, p=settings["top_p"]), p=settings["min_p"]
        )
        assert_allclose(stepwise_probs, expected, rtol=1e-12)


def test_batch_results_match_row_results():
    rng = np.random.default_rng(3)
    for seed, (logits, settings) in enumerate(generate_cases(60)):
        batch = rng.permuted(np.tile(logits, (2, 2, 1)), axis=-1)
        rows, size = batch.reshape(4, -1), [None, 3, (2, 200)][seed % 3]
        probs = np.reshape([distribution(row, **settings) for row in rows], batch.shape)
        assert_allclose(distribution(batch, **settings), probs, rtol=1e-14)
        stepwise_probs = keep_top_k(
            softmax(batch, temperature=settings["temperature"]), k=settings["top_k"]
        )
        stepwise_probs = keep_min_p(
            keep_top_p(stepwise_probs, p=settings["top_p"]), p=settings["min_p"]
        )
        assert_allclose(stepwise_probs, probs, rtol=1e-12)
        row_rng = np.random.default_rng(seed)
        tokens = np.array([sample(row, size=size, rng=row_rng, **settings) for row in rows])
        tokens = tokens.reshape(2, 2, *tokens.shape[1:])
        assert_array_equal(sample(batch, size=size, rng=seed, **settings), tokens, strict=True)
        assert_array_equal(draw(probs, size=size, rng=seed), tokens, strict=True)


def test_distribution_of_float32_matches_oracle_within_its_precision():
    for logits, settings in generate_cases():
        float32_logits = logits.astype(np.float32)
        expected = oracle.compute_distribution(float32_logits, **settings)
        assert_allclose(distribution(float32_logits, **settings), expected, rtol=2e-5, atol=1e-37)


@pytest.mark.parametrize("logits_kind", ["low_entropy", "high_entropy"])
def test_distribution_of_real_logits_matches_oracle(logits_kind):
    logits = load_real_logits(logits_kind).astype(float)
    settings = {"temperature": 1.5, "top_p": 0.95}
    expected = oracle.compute_distribution(logits, **settings)
    assert_allclose(distribution(logits, **settings), expected, rtol=1e-12)


def test_distribution_is_normalised_shift_invariant_and_monotonic():
    for logits, settings in generate_cases():
        probs = distribution(logits, **settings)
        assert probs.sum() == pytest.approx(1, abs=1e-12)
        assert_allclose(distribution(logits + 1024, **settings), probs, rtol=1e-9)
        assert (np.diff(probs[np.argsort(-logits, kind="stable")]) <= 0).all()


def test_temper_of_softmax_equals_softmax_at_that_temperature():
    for logits, settings in generate_cases():
        temperature = settings["temperature"]
        expected = softmax(logits, temperature=temperature)
        assert_allclose(temper(softmax(logits), temperature=temperature), expected, rtol=1e-11)


def test_draw_returns_first_token_whose_cumulative_probability_exceeds_uniform_variate():
    for seed, (logits, settings) in enumerate(generate_cases()):
        probs = distribution(logits, **settings)
        expected = [np.argmax(probs.cumsum() > u) for u in np.random.default_rng(seed).random(8)]
        rng = np.random.default_rng(seed)
        assert_array_equal([sample(logits, rng=rng, **settings) for _ in range(8)], expected)
        assert_array_equal(sample(logits, size=8, rng=seed, **settings), expected)
        assert_array_equal(draw(probs, size=8, rng=seed), expected)


def passes_chi_squared_test(tokens, probs):
    """Test at the 0.1% level, with rare tokens merged into bins of equal probability."""
    max_bin_count = 50
    preceding_mass = probs.cumsum() - probs
    _, bin_by_token = np.unique((preceding_mass * max_bin_count).astype(int), return_inverse=True)
    expected = np.bincount(bin_by_token, probs) * len(tokens)
    observed = np.bincount(bin_by_token[tokens], minlength=len(expected))[expected > 0]
    statistic = ((observed - expected[expected > 0]) ** 2 / expected[expected > 0]).sum()
    p_value = mpmath.gammainc((len(observed) - 1) / 2, statistic / 2, regularized=True)
    return probs[tokens].all() and p_value > 0.001


@pytest.mark.parametrize("top_p", [None, 0.95])
@pytest.mark.parametrize("top_k", [None, 40])
@pytest.mark.parametrize("temperature", [0.8, 1.5])
def test_sample_frequencies_fit_distribution(temperature, top_k, top_p):
    settings = {"temperature": temperature, "top_k": top_k, "top_p": top_p}
    for logits in (np.array([2, 1, 0.5, 0.1]), load_real_logits("high_entropy")):
        probs = distribution(logits, **settings)
        assert passes_chi_squared_test(sample(logits, size=100_000, rng=3, **settings), probs)
        if len(logits) == 4:  # Only a batch of short rows has a separate, vectorised code path.
            batch_tokens = sample(np.tile(logits, (1000, 1)), rng=4, **settings)
            assert passes_chi_squared_test(batch_tokens, probs)
        perturbed_settings = settings | {"temperature": 1.1 * temperature}
        assert not passes_chi_squared_test(
            sample(logits, size=100_000, rng=3, **perturbed_settings), probs
        )
