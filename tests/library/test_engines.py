"""Tests `decoding.engines`, which simulates inference engines, against real engines' outputs.

It also tests each field of `Engine`. The engine named "article" is the library's default chain.
"""

import inspect
import json
import tomllib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import decoding
from decoding import engines
from tests.library.cases import generate_cases
from tests.support.engine_comparison import verify_and_get_threshold_error
from tests.support.vocabularies import DATA_DIRECTORY

LOGITS = [2, 1, 0.5, 0.1]
RECORDING = json.loads((DATA_DIRECTORY / "engines.json").read_bytes())


def replay_recording(engine, simulated_engine):
    """Assert that `simulated_engine` reproduces the recorded outputs of `engine`.

    Return each case's threshold rounding error, which is 0 for an exact match.
    """
    outputs = RECORDING["engines"][engine]["answers"]  # output logits, with None for -inf
    return [
        verify_and_get_threshold_error(
            simulated_engine, logits, settings, [-np.inf if x is None else x for x in output]
        )
        for (logits, settings), output in zip(RECORDING["cases"], outputs, strict=True)
    ]


@pytest.mark.parametrize("engine", ["transformers", "llama.cpp", "mlx-lm"])
def test_recorded_outputs_match_only_the_same_simulated_engine(engine):
    assert replay_recording(engine, engine) == [0] * 60
    for other_engine in engines.ENGINES.keys() - {engine}:
        with pytest.raises(AssertionError):
            replay_recording(engine, other_engine)


def test_recording_has_the_locked_engine_versions():
    lock = tomllib.loads((DATA_DIRECTORY.parents[2] / "uv.lock").read_text(encoding="utf-8"))
    locked_versions = {f"{package['name']} {package['version']}" for package in lock["package"]}
    for engine_recording in RECORDING["engines"].values():
        assert engine_recording["version"] in locked_versions


def test_article_engine_matches_decoding_distribution():
    for logits, settings in generate_cases():
        actual = engines.distribution(logits, engine="article", **settings)
        assert_allclose(actual, decoding.distribution(logits, **settings), rtol=1e-12)


@pytest.mark.parametrize(
    ("engine", "settings", "kept_count"),
    [
        ("sglang", {"top_k": 2, "top_p": 0.7}, 2),
        ("sglang", {"top_k": 2, "top_p": 0.99}, 2),
        ("vllm", {"top_k": 2, "top_p": 0.7}, 1),
        ("vllm", {"min_p": 0.3, "top_p": 0.7}, 1),
        ("article", {"min_p": 0.3, "top_p": 0.7}, 2),
        ("article", {"min_p": np.exp(-1.5)}, 3),
        ("article", {"min_p": 1}, 1),
        ("article", {"min_p": 0}, 4),
        ("llama.cpp", {}, 4),
        ("mlx-lm", {"temperature": 0}, 1),
        ("sglang", {"temperature": 0, "top_p": 0.9}, 1),
        ("vLLM", {"top_k": 0}, 4),
        ("vllm", {"top_k": -1}, 4),
        ("SGLang", {"top_k": -1}, 4),
        ("transformers", {"top_k": 0}, 4),
        ("transformers", {"top_p": 0}, 1),
        ("llama.cpp", {"top_k": np.int32(-5), "top_p": 1, "min_p": 0}, 4),
        ("llama.cpp", {"top_p": 0}, 1),
        ("mlx-lm", {"top_k": 0, "top_p": 0.0, "min_p": 0.0}, 4),
    ],
)
def test_distribution_keeps_expected_token_count(engine, settings, kept_count):
    assert np.count_nonzero(engines.distribution(LOGITS, engine=engine, **settings)) == kept_count


def test_vllm_clamps_temperature_to_its_minimum():
    actual = engines.distribution([0.01, 0], engine="vllm", temperature=1e-4)
    assert_allclose(actual, decoding.softmax([1, 0]))


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_stages_follow_engine_order_and_end_in_distribution(engine):
    batch = np.random.default_rng(0).normal(size=(2, 3, 100)).astype(np.float16)
    settings = {"engine": engine, "temperature": 0.7, "top_k": 9, "top_p": 0.8, "min_p": 0.1}
    probs_by_step = engines.stages(batch, **settings)
    assert tuple(probs_by_step) == engines.ENGINES[engine].order
    assert_array_equal(probs_by_step.popitem()[1], engines.distribution(batch, **settings))
    # With no arguments, no token is removed: the truncations in `Engine.defaults` are not applied.
    assert engines.distribution(batch, engine=engine).all()


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_distribution_of_batch_matches_its_rows(engine):
    for logits, settings in generate_cases(60):
        rows = [logits, logits[::-1], logits.round()]
        expected = [engines.distribution(row, engine=engine, **settings) for row in rows]
        assert_allclose(engines.distribution(rows, engine=engine, **settings), expected, rtol=1e-14)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"engine": "ollama"}, "one of article, transformers, llama.cpp, .*sglang, got 'ollama'"),
        ({"engine": "transformers", "temperature": 0}, "greedy"),
        ({"engine": "vllm", "temperature": -1}, "temperature .* got -1"),
        ({"engine": "vllm", "top_k": -2}, "top_k .* got -2"),
        ({"engine": "vllm", "top_p": 0}, "top_p .* got 0"),
        ({"engine": "sglang", "top_k": 0}, "top_k .* got 0"),
        ({"engine": "transformers", "top_k": -1}, "top_k .* got -1"),
        ({"engine": "article", "top_k": 0}, "top_k .* got 0"),
        ({"engine": "vllm", "min_p": 1.5}, "min_p must be from 0 to 1, got 1.5"),
    ],
)
def test_distribution_rejects_settings_that_engine_rejects(settings, message):
    with pytest.raises(ValueError, match=message):
        engines.distribution(LOGITS, **settings)


@pytest.mark.parametrize("function", [engines.distribution, engines.stages])
def test_misspelt_keyword_error_suggests_correct_keyword(function):
    with pytest.raises(TypeError, match=rf"^{function.__name__}\(\).*Did you mean 'temperature'"):
        function([2, 1], engine="vllm", temprature=1)


@pytest.mark.parametrize("function", [engines.distribution, engines.stages])
def test_signature_lists_every_setting_with_its_default(function):
    parameters = inspect.signature(function).parameters
    defaults = {name: parameters[name].default for name in engines.Settings._fields}
    assert defaults == engines.Settings()._asdict()


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_engine_behaviour_does_not_depend_on_its_name(engine, monkeypatch):
    monkeypatch.setitem(engines.ENGINES, "copy", engines.ENGINES[engine])

    def get_probs_or_error(name, settings):
        try:
            return engines.distribution(LOGITS, engine=name, **settings).tolist()
        except ValueError as error:
            return str(error)

    for settings in ({"top_k": 0}, {"top_k": -1}, {"top_p": 0}, {"temperature": 0}):
        assert get_probs_or_error("copy", settings) == get_probs_or_error(engine, settings)
