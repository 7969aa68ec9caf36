"""Tests `decoding.engines` and `penalise` against transformers, llama.cpp and mlx-lm.

The engine named "article" is the library's default sampler chain.
"""

import inspect

import mlx.core as mx
import numpy as np
import pytest
import torch
import transformers
from mlx_lm import sample_utils

import decoding
from decoding import engines
from tests.live import comparison, real_engines
from tests.support.engine_comparison import verify_and_get_threshold_error

LOGITS = np.float32([1, 2, 0.5, 0.1])


@pytest.mark.parametrize("engine", real_engines.ENGINE_RUNNERS)
def test_distribution_matches_real_engine(engine, capsys):
    record = comparison.compare_engine(engine)
    del record["answers"]  # the output logits, which are too long to print
    with capsys.disabled():
        print(f"\n{record}")
    assert sum(record["cases"].values()) >= 1000


@pytest.mark.parametrize(
    ("real_engine", "other_engine"),
    [("transformers", "article"), ("llama.cpp", "article"), ("mlx-lm", "llama.cpp")],
)
def test_comparison_fails_with_conventions_of_another_engine(
    real_engine, other_engine, monkeypatch
):
    monkeypatch.setitem(engines.ENGINES, real_engine, engines.ENGINES[other_engine])
    with pytest.raises(AssertionError):
        comparison.compare_engine(real_engine)


def test_greedy_at_zero_matches_real_engines():
    with pytest.raises(ValueError, match="strictly positive"):
        real_engines.run_transformers(LOGITS, temperature=0.0)
    llama_logits = real_engines.run_llama(LOGITS, temperature=0.0)
    assert np.isfinite(llama_logits).tolist() == [False, True, False, False]
    mlx_sampler = real_engines.build_mlx_sampler(temperature=0)
    assert mlx_sampler(mx.array(np.tile(LOGITS, (50, 1)))).tolist() == [1] * 50
    greedy_flags = [engines.ENGINES[name].greedy_at_zero for name in real_engines.ENGINE_RUNNERS]
    assert greedy_flags == [False, True, True]


def test_defaults_match_real_engines():
    expected = transformers.GenerationConfig._get_default_generation_params()
    assert not expected["do_sample"]
    assert (expected["top_p"], expected.get("min_p")) == (1, None)
    actual = engines.ENGINES["transformers"].defaults
    assert actual == (expected["temperature"], expected["top_k"], None, None)

    expected = inspect.signature(sample_utils.make_sampler).parameters
    actual = engines.ENGINES["mlx-lm"].defaults
    names = ("temp", "top_k", "top_p", "min_p")
    assert [expected[name].default for name in names] == [value or 0 for value in actual]


@pytest.mark.parametrize("engine", real_engines.ENGINE_RUNNERS)
@pytest.mark.parametrize(
    "parameter", [{"top_k": 0}, {"top_k": -1}, {"top_p": 0.0}, {"top_p": 1.0}, {"min_p": 0.0}]
)
def test_boundary_parameter_value_matches_real_engine(engine, parameter):
    settings = {"temperature": 1.0, **parameter}
    try:
        expected = real_engines.ENGINE_RUNNERS[engine](LOGITS, **settings)
    except ValueError:
        with pytest.raises(ValueError, match=next(iter(parameter))):
            engines.distribution(LOGITS, engine=engine, **settings)
    else:
        assert verify_and_get_threshold_error(engine, LOGITS, settings, expected) == 0


def generate_penalty_cases():
    """Yield (logits, previous token ids, repetition penalty)."""
    rng = np.random.default_rng(15)
    for _ in range(200):
        logits = rng.normal(0, 3, rng.integers(2, 60)).round(rng.choice([0, 3])).astype(np.float32)
        yield logits, rng.integers(len(logits), size=rng.integers(1, 40)), rng.uniform(0.5, 2)


def test_repetition_penalty_matches_transformers():
    for logits, previous_token_ids, repetition in generate_penalty_cases():
        processor = transformers.RepetitionPenaltyLogitsProcessor(float(repetition))
        expected = processor(
            torch.from_numpy(previous_token_ids)[None], torch.from_numpy(logits)[None]
        )[0]
        actual = decoding.penalise(
            logits, torch.from_numpy(previous_token_ids), repetition=repetition
        )
        np.testing.assert_allclose(actual, expected, rtol=1e-6)


def test_combined_penalties_match_llama_cpp():
    for logits, previous_token_ids, repetition in generate_penalty_cases():
        penalties = {"repetition": repetition, "frequency": 0.3, "presence": repetition - 1}
        expected = real_engines.run_llama_penalties(
            logits, previous_token_ids.tolist(), **penalties
        )
        np.testing.assert_allclose(
            decoding.penalise(logits, previous_token_ids, **penalties), expected, atol=1e-5
        )


@pytest.mark.parametrize(
    "tensor", [torch.tensor(LOGITS, dtype=torch.bfloat16), torch.tensor(LOGITS, requires_grad=True)]
)
def test_conversion_suggested_in_tensor_error_works(tensor):
    with pytest.raises(TypeError, match=r"logits .* \.detach\(\)\.float\(\)\.cpu\(\)"):
        next(decoding.generate(lambda _: tensor, [], max_tokens=1))
    assert decoding.greedy(tensor.detach().float().cpu()) == 1
