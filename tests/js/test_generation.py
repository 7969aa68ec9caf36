"""Compares the JavaScript port of `decoding.generate` with the library.

Both sample from the recorded token trees, in which each node lists the top candidate tokens after
one prefix. A path is the index of the candidate chosen at each step.
"""

import math

import numpy as np
import pytest

import decoding
from docs._analysis.generation import TREE_NAMES, load_tree

pytestmark = pytest.mark.parametrize("tree_name", TREE_NAMES)

# The evaluate_js fixture imports these modules of docs/assets.
JS_MODULE_PATHS = ["widgets/generation/tree"]
RUN_COUNT = 100  # Must equal RUN_COUNT in tree.js.

GENERATE_TEXTS_JS = """({ root, cases }) => {
  const { generateText } = createGenerator({ root });
  return cases.map(({ settings, seed, prefix }) => {
    const { steps, isTruncated } = generateText(settings, seed, prefix);
    return {
      path: steps.map((step) => step.chosenIndex),
      probs: steps.map((step) => step.probs),
      probability: computeTextProbability(steps),
      isTruncated,
    };
  });
}"""
COUNT_TEXTS_JS = "({ root, cases }) => cases.map(createGenerator({ root }).countDistinctTexts)"


def sample_settings(rng):
    """Return random sampler settings that the widget's controls allow."""
    return {
        "temperature": int(rng.integers(1, 61)) / 20,
        "topK": int(rng.choice([1, 2, 3], p=[0.1, 0.3, 0.6])),
        "topP": int(rng.integers(1, 100)) / 100 if rng.random() < 0.5 else None,
        "greedy": bool(rng.random() < 0.1),
    }


def sample_prefix(tree, rng):
    """Return a path of random candidates, chosen uniformly."""
    prefix = []
    while (node := tree.get_node(prefix)) and rng.random() < 0.6:
        prefix.append(int(rng.integers(len(node))))
    return prefix


def is_truncated(tree, path):
    """Return True if the recording has no node after `path`. A complete text has an empty node."""
    return not tree.is_text_complete(path)


def convert_to_kwargs(settings):
    return {
        "temperature": settings["temperature"],
        "top_k": settings["topK"],
        "top_p": settings["topP"],
    }


def test_generate_text_matches_library(evaluate_js, tree_name, lang):
    tree, rng = load_tree(tree_name, lang=lang), np.random.default_rng(0)
    cases = [
        {"settings": sample_settings(rng), "seed": seed, "prefix": sample_prefix(tree, rng)}
        for seed in rng.integers(1_000_000, size=250).tolist()
    ]
    results = evaluate_js(GENERATE_TEXTS_JS, {"root": tree.root, "cases": cases})
    for case, actual in zip(cases, results, strict=True):
        kwargs, is_greedy = convert_to_kwargs(case["settings"]), case["settings"]["greedy"]
        generator = np.random.default_rng(case["seed"])
        generator.random(len(case["prefix"]))  # A forced token consumes one random number.
        path = tree.generate_path(case["prefix"], greedy=is_greedy, rng=generator, **kwargs)
        assert actual["path"] == path, case
        assert actual["isTruncated"] == is_truncated(tree, path)

        logits = [tree.get_logits(path[:step]) for step in range(len(path))]
        probs = decoding.distribution(logits, **({"top_k": 1} if is_greedy else kwargs))
        np.testing.assert_allclose(actual["probs"], probs, rtol=1e-10, err_msg=str(case))
        probability = math.prod(row[index] for row, index in zip(probs, path, strict=True))
        assert actual["probability"] == pytest.approx(probability, rel=1e-9, abs=1e-300)


def test_count_distinct_texts_matches_library(evaluate_js, tree_name, lang):
    tree = load_tree(tree_name, lang=lang)
    all_settings = [
        {"temperature": 1, "topK": 3, "topP": None, "greedy": True},
        {"temperature": 0.2, "topK": 3, "topP": None, "greedy": False},
        {"temperature": 1, "topK": 3, "topP": 0.8, "greedy": False},
        {"temperature": 2.5, "topK": 2, "topP": None, "greedy": False},
    ]
    results = evaluate_js(COUNT_TEXTS_JS, {"root": tree.root, "cases": all_settings})
    for settings, actual in zip(all_settings, results, strict=True):
        kwargs = convert_to_kwargs(settings) | {"greedy": settings["greedy"]}
        paths = [tuple(tree.generate_path(rng=seed, **kwargs)) for seed in range(RUN_COUNT)]
        truncated_paths = [path for path in paths if is_truncated(tree, path)]
        has_duplicates = len(set(truncated_paths)) < len(truncated_paths)
        is_lower_bound = has_duplicates and not settings["greedy"]
        assert actual == {"textCount": len(set(paths)), "isLowerBound": is_lower_bound}
