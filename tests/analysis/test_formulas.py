"""Tests each closed-form function against its derivation: the arithmetic steps shown for it.

A step's instruction is the sentence that introduces it, such as "Multiply:".
"""

import pytest

from docs._analysis import calculator, formulas


@pytest.mark.parametrize(
    ("function", "args", "expected_instruction"),
    [
        (formulas.compute_binomial_probability, (20, 100, 0.2), calculator.MULTIPLY_INSTRUCTION),
        (formulas.compute_required_exponent, (0.9, 1000), calculator.DIVIDE_INSTRUCTION),
        # The quotient of the logarithms is 3.0000000000000004.
        (formulas.compute_required_exponent, (0.2, 125), calculator.DIVIDE_INSTRUCTION),
    ],
)
def test_derivation_matches_function_and_has_expected_instruction(
    function, args, expected_instruction
):
    final_term = function.derive(*map(calculator.Term, args))
    assert final_term.value == pytest.approx(function(*args))
    instructions = [term.instruction for term in calculator.collect_terms([final_term])]
    assert expected_instruction in instructions
