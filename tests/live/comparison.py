"""Compares `decoding.engines` with the real inference engines, on seeded logits and settings.

Run as a script, it records the results in engines.json. There, a "small" case has fewer than 200
random logits, and a "full" case has a real model's logits at full vocabulary size.
"""

import json
from importlib.metadata import version
from itertools import islice

import numpy as np

from tests.live.real_engines import ENGINE_RUNNERS, PACKAGE_NAME_BY_ENGINE
from tests.support.engine_comparison import verify_and_get_threshold_error
from tests.support.vocabularies import (
    DATA_DIRECTORY,
    LOGITS_FILE_BY_KIND,
    VOCABULARY_SIZES,
    load_real_logits,
)

SYNTHETIC_CASE_COUNT, FULL_VOCABULARY_CASE_COUNT, RECORDED_CASE_COUNT = 1000, 200, 60
# The settings of the worked examples in the site's articles.
ARTICLE_SETTINGS = [
    {"temperature": 0.5, "top_k": 3, "top_p": 0.8},
    {"temperature": 1.0, "top_k": 2, "top_p": 0.7},
]


def generate_cases():
    rng = np.random.default_rng(2027)
    for settings in ARTICLE_SETTINGS:
        yield np.float32([2, 1, 0.5, 0.1]), settings
    for index in range(SYNTHETIC_CASE_COUNT - len(ARTICLE_SETTINGS)):
        logits = rng.normal(0, 2, rng.integers(3, 12 if index < RECORDED_CASE_COUNT else 200))
        if index % 3 == 0:
            logits = logits.round()  # many ties
        if index % 25 == 0:
            logits = np.zeros(10)  # a top_p such as 0.3 then equals a cumulative sum exactly
        yield logits.round(3).astype(np.float32), _generate_settings(rng, len(logits))
    for index in range(FULL_VOCABULARY_CASE_COUNT):
        logits = load_real_logits(
            list(LOGITS_FILE_BY_KIND)[index % 2], VOCABULARY_SIZES[index % 3], seed=index
        )
        yield logits, _generate_settings(rng, 1000)


def _generate_settings(rng, token_count):
    truncations = {
        "top_k": int(rng.integers(1, token_count)),  # mlx-lm rejects k >= vocabulary size
        "top_p": float(rng.choice([0.3, 0.5, 0.8, 0.9, 0.95, round(rng.uniform(0.05, 0.99), 3)])),
        "min_p": float(rng.choice([0.001, 0.05, 0.1, 0.3])),
    }
    enabled_truncations = {name: value for name, value in truncations.items() if rng.random() < 0.6}
    return {"temperature": round(float(rng.uniform(0.3, 2)), 2), **enabled_truncations}


def compare_engine(engine):
    """Assert that the simulation of `engine` matches it, and return its record for engines.json."""
    threshold_errors, recorded_outputs = {"small": [], "full": []}, []
    for logits, settings in generate_cases():
        output_logits = ENGINE_RUNNERS[engine](logits, **settings)
        threshold_errors["full" if len(logits) in VOCABULARY_SIZES else "small"].append(
            verify_and_get_threshold_error(engine, logits, settings, output_logits)
        )
        if len(recorded_outputs) < RECORDED_CASE_COUNT:
            recorded_outputs.append(
                [float(str(x)) if np.isfinite(x) else None for x in output_logits]
            )
    return {
        "version": f"{PACKAGE_NAME_BY_ENGINE[engine]} {version(PACKAGE_NAME_BY_ENGINE[engine])}",
        "cases": {size: len(errors) for size, errors in threshold_errors.items()},
        # The number of cases in which float32 rounding moved a threshold, and the maximum error.
        "rounding": {
            size: int(np.count_nonzero(errors)) for size, errors in threshold_errors.items()
        },
        "largest_gap": max(threshold_errors["small"] + threshold_errors["full"]),
        "answers": recorded_outputs,  # the first cases' output logits, with None for -inf
    }


if __name__ == "__main__":
    recorded_cases = islice(generate_cases(), RECORDED_CASE_COUNT)
    recording = {
        "command": "make record-engines",
        "cases": [
            [[float(str(x)) for x in logits], settings] for logits, settings in recorded_cases
        ],
        "engines": {engine: compare_engine(engine) for engine in ENGINE_RUNNERS},
    }
    (DATA_DIRECTORY / "engines.json").write_text(json.dumps(recording) + "\n", encoding="utf-8")
