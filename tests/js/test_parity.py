"""Tests that the JavaScript port matches `decoding` in probabilities, samples and formatting."""

import json
import math

import numpy as np
import pytest

import decoding
from decoding import engines
from decoding.formatting import LANGUAGES, number, percent
from tests.support.checkout import ROOT

# The evaluate_js fixture imports these modules of docs/assets.
JS_MODULE_PATHS = ["widgets/decoding", "widgets/state", "shared/format"]
STATE_KEYS = {"temperature": "temperature", "top_k": "topK", "top_p": "topP", "min_p": "minP"}
CASES_PER_ENGINE = 400

# Applies each case to a store (widgets/state.js), and returns the values that the store computes.
RUN_CASES_JS = """(cases) => cases.map(({ logits, ...settings }) => {
  const store = createStore(logits.map(Number));
  let result;
  store.subscribe(({ ranking, steps, finalDistribution, visibleTokenIds, computeRowProbs }) => {
    const countSamples = createSampleCounter(ranking.computeProbs(finalDistribution));
    const uniforms = generateUniforms(settings.seed, settings.sampleCount).sort();
    result = {
      steps: steps.map(({ name, after }) => [name, ranking.computeProbs(after)]),
      counts: logits.map((_, tokenId) => countSamples(uniforms, tokenId)),
      collisionProb: ranking.computeCollisionProb(finalDistribution),
      visibleTokenIds,
      rowTexts: computeRowProbs(finalDistribution).map(formatPercent),
    };
  });
  store.setState(settings);
  return result;
})"""


def generate_logits(rng):
    token_count = rng.choice([1, 2, 3, 4, 5, 8, 10, 11, 40, 120])
    logits = [
        rng.normal(size=token_count) * rng.choice([0.1, 1, 5, 300]),
        rng.integers(-2, 3, token_count) / 2,  # tied logits
        np.full(token_count, rng.normal()),
        -math.log(2) * rng.integers(0, 5, token_count),  # cumulative sums that are exact fractions
    ][rng.integers(4)]
    if rng.random() < 0.2:
        logits[rng.permutation(token_count)[: token_count // 2]] = -np.inf
    return logits


def generate_case(rng, engine):
    """Return random `(logits, engine, settings, seed, sample_count)`."""
    logits = generate_logits(rng)
    extreme_temperature = rng.choice([5e-324, 1e-308, 1e-9, 0.004, 1e6, 1e300])
    settings = {"temperature": rng.choice([1, 0.5, rng.uniform(0.05, 3), extreme_temperature])}
    if rng.random() < 0.6:
        settings["top_k"] = int(rng.integers(1, len(logits) + 2))
    # Boundary values: `top_p` equals a cumulative probability, and `min_p` a ratio to the top
    # probability, in the distribution with or without temperature and top-k.
    probs = decoding.distribution(logits, **[{}, settings][rng.integers(2)])
    sorted_probs = np.sort(probs[probs > 0])[::-1]
    if rng.random() < 0.7:
        boundary = min(1, rng.choice(sorted_probs.cumsum()))
        settings["top_p"] = rng.choice([boundary, boundary, rng.uniform(0.01, 1), 1e-15, 1])
    if rng.random() < 0.5:
        boundary = max(1e-9, rng.choice(sorted_probs) / sorted_probs[0])
        settings["min_p"] = rng.choice([boundary, boundary, rng.random(), 0, 1])
    seed = int(rng.integers(2 ** int(rng.choice([4, 32, 53]))))
    return logits, engine, settings, seed, int(rng.choice([1, 100, 357]))


def assert_matches_library(evaluate_js, lang, cases):
    states = [
        {"logits": [json.dumps(logit) for logit in logits.tolist()], "engine": engine}
        | {STATE_KEYS[name]: value for name, value in settings.items()}
        | {"seed": seed, "sampleCount": sample_count}
        for logits, engine, settings, seed, sample_count in cases
    ]
    for case, actual in zip(cases, evaluate_js(RUN_CASES_JS, states), strict=True):
        logits, engine, settings, seed, sample_count = case
        steps = engines.stages(logits, engine=engine, **settings)
        assert [key for key, _ in actual["steps"]] == [STATE_KEYS[step] for step in steps], case
        for (_, actual_probs), expected_probs in zip(actual["steps"], steps.values(), strict=True):
            assert np.allclose(actual_probs, expected_probs, rtol=1e-12, atol=1e-300), case
        probs = list(steps.values())[-1]
        samples = decoding.draw(probs, size=sample_count, rng=seed)
        assert actual["counts"] == np.bincount(samples, minlength=len(probs)).tolist(), case
        assert actual["collisionProb"] == pytest.approx(probs @ probs, rel=1e-12), case

        token_ids = actual["visibleTokenIds"]
        row_probs = probs[token_ids].tolist()
        if len(token_ids) < len(probs):
            row_probs.append(np.delete(probs, token_ids).sum())
        # If a kept token's probability underflows, NumPy returns 0 but JavaScript shows "<0.1%".
        untruncated_probs = decoding.softmax(logits, temperature=settings["temperature"])
        has_underflow = (untruncated_probs[np.isfinite(logits)] == 0).any()
        for prob, text in zip(row_probs, actual["rowTexts"], strict=True):
            accepted_probs = [0, 1e-9] if prob == 0 and has_underflow else [prob]
            assert text in [percent(value, lang=lang) for value in accepted_probs], case


@pytest.mark.parametrize("engine", engines.ENGINES)
def test_store_matches_library_on_random_cases(evaluate_js, lang, engine):
    rng = np.random.default_rng([LANGUAGES.index(lang), *engine.encode()])
    cases = [generate_case(rng, engine) for _ in range(CASES_PER_ENGINE)]
    assert_matches_library(evaluate_js, lang, cases)


def test_store_matches_library_on_full_vocabulary(evaluate_js, lang):
    logits = np.fromfile(ROOT / f"docs/assets/data/australia-{lang}.f32", "<f4").astype(float)
    settings = {"temperature": 1.5, "top_k": 20_000, "top_p": 0.95, "min_p": 1e-5}
    cases = [(logits, engine, settings, 7, 10_000) for engine in ("mlx-lm", "vllm")]
    assert_matches_library(evaluate_js, lang, cases)


def test_engine_names_match_library(evaluate_js):
    assert evaluate_js("() => Object.keys(ENGINES)") == list(engines.ENGINES)


def test_sampling_defaults_match_limits_file(evaluate_js):
    limits = json.loads((ROOT / "docs/assets/widgets/limits.json").read_bytes())
    assert evaluate_js("() => SAMPLING_DEFAULTS") == limits["defaults"]


def test_generate_uniforms_matches_numpy_bit_for_bit(evaluate_js):
    seeds = [0, 1, 7, 2**31, 2**32 - 1, 2**32, 1_700_000_000_000, 2**53 - 1]
    streams = evaluate_js("(seeds) => seeds.map((seed) => [...generateUniforms(seed, 500)])", seeds)
    assert streams == [np.random.default_rng(seed).random(500).tolist() for seed in seeds]


def test_number_formatting_matches_library(evaluate_js, lang):
    rounding_boundaries = [
        0.0625,
        0.0005,
        0.9995,
        0.1235,
        1.005,
        2.675,
        0.25,
        0.5,
        9999.5,
        9999.95,
        49152,
    ]
    relative_offsets = [-1e-11, -1e-15, 0, 1e-15, 1e-11]
    near_boundaries = [
        boundary * (1 + offset) for boundary in rounding_boundaries for offset in relative_offsets
    ]
    values = [0, 1, 1e-300, 1 - 1e-13, 1 - 1e-11, *near_boundaries, *np.arange(2001) / 2000]
    fractions = [value for value in values if value <= 1]
    actual = evaluate_js("(fractions) => fractions.map(formatPercent)", fractions)
    assert actual == [percent(fraction, lang=lang) for fraction in fractions]

    argument_lists = [
        (sign * value, digits)
        for value in [*values, 2**53 - 1]
        for sign in (1, -1)
        for digits in range(3)
    ]
    actual = evaluate_js(
        "(argumentLists) => argumentLists.map((args) => formatNumber(...args))", argument_lists
    )
    assert actual == [number(value, lang=lang, digits=digits) for value, digits in argument_lists]
