"""Compares `decoding.engines` with the output of a real engine."""

import numpy as np

from decoding import engines, softmax

# Candidate bounds on the rounding error of an engine's top-p or min-p threshold, smallest first.
THRESHOLD_ERROR_BOUNDS = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2)


def verify_and_get_threshold_error(engine, logits, settings, engine_output_logits):
    """Assert that `decoding` keeps the same tokens as `engine`, with equal probabilities.

    Return 0, or if float32 rounding moved one of the engine's thresholds, a bound on that error.
    """
    logits = np.asarray(logits, dtype=np.float32).astype(np.float64)
    expected = softmax(np.asarray(engine_output_logits, dtype=np.float64))
    expected_count = np.count_nonzero(expected)
    actual = engines.distribution(logits, engine=engine, **settings)
    threshold_error = 0
    if np.count_nonzero(actual) != expected_count:
        threshold_error = _find_threshold_error_bound(engine, logits, settings, expected_count)
        # The engine "article" is the default sampler chain, whose top-k keeps exactly k tokens.
        actual = engines.distribution(
            logits, engine="article", temperature=settings["temperature"], top_k=expected_count
        )
    # Engines do not specify how ties are broken, so compare the kept logits and not their indices.
    np.testing.assert_array_equal(np.sort(logits[actual > 0]), np.sort(logits[expected > 0]))
    np.testing.assert_allclose(np.sort(actual), np.sort(expected), rtol=5e-5)
    return threshold_error


def _find_threshold_error_bound(engine, logits, settings, expected_count):
    """Return the smallest change to `top_p` and `min_p` that keeps `expected_count` tokens."""

    def count_kept_tokens(offset):
        perturbed_settings = dict(settings)
        if "top_p" in perturbed_settings:
            perturbed_settings["top_p"] = min(perturbed_settings["top_p"] + offset, 1)
        if "min_p" in perturbed_settings:
            perturbed_settings["min_p"] = min(perturbed_settings["min_p"] * (1 - offset), 1)
        return np.count_nonzero(engines.distribution(logits, engine=engine, **perturbed_settings))

    # The error in a float32 sum of n probabilities is at most about n times the unit roundoff.
    max_error = max(len(logits) * 2.0**-24, 1e-6)
    for error in [*(error for error in THRESHOLD_ERROR_BOUNDS if error < max_error), max_error]:
        if count_kept_tokens(-error) <= expected_count <= count_kept_tokens(error):
            return error
    raise AssertionError(
        f"{engine} keeps {expected_count} tokens, decoding {count_kept_tokens(0)}: {settings}"
    )
