"""Tests `generate`, the autoregressive loop, with fake models."""

from itertools import islice

import numpy as np
import pytest

from decoding import generate, sample

LOGITS = [2, 1, 0.5, 0.1]


def predict_successor(context):
    """Return logits whose top token is the last token of `context` plus 1, modulo 4."""
    return np.roll([9.0, 0, 0, 0], context[-1] + 1)


def test_generate_passes_prompt_and_generated_tokens_to_model():
    contexts, prompt = [], [3, 0]

    def record_and_predict(context):
        contexts.append(context)
        return predict_successor(context)

    assert list(generate(record_and_predict, prompt, max_tokens=3, greedy=True)) == [1, 2, 3]
    assert contexts == [(3, 0), (3, 0, 1), (3, 0, 1, 2)]
    assert prompt == [3, 0]


def test_generate_yields_stop_token_last_and_ignores_it_in_prompt():
    tokens = generate(predict_successor, [2], max_tokens=9, stop={2}, greedy=True)
    assert list(tokens) == [3, 0, 1, 2]


def test_generate_does_not_call_model_when_max_tokens_is_zero():
    assert list(generate(pytest.fail, [0], max_tokens=0)) == []


@pytest.mark.parametrize("max_tokens", [None, 10**30])
def test_generate_is_lazy_when_max_tokens_is_unbounded(max_tokens):
    assert len(list(islice(generate(predict_successor, [0], max_tokens=max_tokens), 500))) == 500


def test_generate_rejects_logits_passed_as_model():
    with pytest.raises(TypeError, match="next_logits must be a function"):
        next(generate(LOGITS, [0], max_tokens=1))


@pytest.mark.parametrize(
    "settings", [{}, {"temperature": 3}, {"top_k": 2}, {"top_p": 0.9}, {"min_p": 0.3}]
)
@pytest.mark.parametrize("create_rng", [int, np.random.default_rng])
def test_generate_advances_rng_at_each_step(settings, create_rng):
    tokens = list(generate(lambda _: LOGITS, [], max_tokens=60, rng=create_rng(7), **settings))
    assert tokens == sample(LOGITS, size=60, rng=7, **settings).tolist()
    assert len(set(tokens)) > 1


def test_generate_greedy_selects_top_token_when_margin_is_tiny():
    assert set(generate(lambda _: [0, 1e-9, 0], [], max_tokens=30, greedy=True)) == {1}


@pytest.mark.parametrize(
    ("logits", "settings", "error_type", "message"),
    [
        (LOGITS, {"max_tokens": -1}, ValueError, "max_tokens must be at least 0, got -1"),
        (LOGITS, {"max_tokens": 2.5}, TypeError, "max_tokens must be an integer, got 2.5"),
        (LOGITS, {"max_tokens": 1, "temperature": 0}, ValueError, "greedy"),
        (LOGITS, {"max_tokens": 1, "stop": 0}, TypeError, "stop must be a collection .* got 0"),
        (LOGITS, {"max_tokens": 1, "stop": "."}, TypeError, "stop must be .* got '.'"),
        (LOGITS, {"max_tokens": 1, "stop": [0, "."]}, TypeError, "stop must contain token ids"),
        (LOGITS, {"max_tokens": 1, "rng": -1}, ValueError, "rng must be .* got -1"),
        ([LOGITS, LOGITS], {"max_tokens": 1}, ValueError, r"1-D array, got shape \(2, 4\)"),
        ([1, np.nan], {"max_tokens": 1, "greedy": True}, ValueError, "got nan"),
    ],
)
def test_generate_error_names_the_invalid_argument(logits, settings, error_type, message):
    with pytest.raises(error_type, match=message):
        list(generate(lambda _: logits, [0], **settings))
