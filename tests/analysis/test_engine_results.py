"""Tests that the numbers in the explanation of an engine's probability reproduce that value."""

import pytest

from decoding.engines import ENGINES
from docs._analysis import engine_results


@pytest.mark.parametrize("engine", ENGINES)
def test_probability_equals_weight_over_total_in_explanation(engine):
    parameters = {"temperature": 0.5, "top_k": 3, "top_p": 0.9}
    probs = engine_results.compute_probabilities(engine, [2, 1, 0.5, 0.1], **parameters)
    assert probs[1] > 0
    for prob in probs:
        arguments = prob.explanation.arguments
        is_kept = arguments["name"] in arguments["kept"]
        expected = arguments["weight"] / arguments["total"] if is_kept else 0
        assert prob == pytest.approx(expected)
