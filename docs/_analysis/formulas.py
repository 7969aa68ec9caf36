"""Closed-form results quoted in the articles, each with its derivation.

A derivation is the list of steps that reproduces a value on a pocket calculator. A `Term` is an
operand or the result of a step, and an instruction is the sentence that introduces a step.
"""

import math

from docs._analysis import calculator
from docs._analysis.calculator import Operation, Term, calculate_term, set_derivation
from docs._analysis.explained import LocalizedText


def _round_up(value: float) -> int:
    """Return the ceiling, ignoring floating-point error: 3.0000000000000004 gives 3, not 4."""
    return math.ceil(round(value, 9))


COMBINATIONS = Operation("{} nCr {}", lambda n, k: math.comb(round(n), round(k)))
PRODUCT_OF_THREE = Operation("{} × {} × {}", lambda *factors: math.prod(factors))
LOGARITHM = Operation("ln({})", math.log)
LOGARITHM_OF_INVERSE = Operation("ln(1 ÷ {})", lambda x: math.log(1 / x))
CEILING = Operation("{}", _round_up, result_symbol="→")

COUNT_COMBINATIONS_INSTRUCTION = LocalizedText(
    es="Cuenta de cuántas maneras puede salir en {success_count} de los {draw_count} sorteos, con "
    "la tecla nCr:",
    en="Count the ways for it to come out in {success_count} of the {draw_count} draws, with the "
    "nCr key:",
)
ALL_SUCCESSES_INSTRUCTION = LocalizedText(
    es="En cada una, el token tiene que salir {success_count} veces (^ es la tecla xʸ):",
    en="In each of them, the token must come out {success_count} times (^ is the xʸ key):",
)
SINGLE_FAILURE_INSTRUCTION = LocalizedText(
    es="La probabilidad de que en un sorteo salga otro token es:",
    en="The chance that a draw gives some other token is:",
)
ALL_FAILURES_INSTRUCTION = LocalizedText(
    es="Y tiene que salir otro en los {failure_count} sorteos restantes:",
    en="And some other token must come out in the remaining {failure_count} draws:",
)
LOGARITHM_OF_ODDS_INSTRUCTION = LocalizedText(
    es="Calcula el logaritmo natural de la ventaja que buscas, con la tecla ln:",
    en="Take the natural logarithm of the odds that you want, with the ln key:",
)
LOGARITHM_OF_RATIO_INSTRUCTION = LocalizedText(
    es="Haz lo mismo con 1/r, donde r es la probabilidad del rival dividida por la del favorito:",
    en="Do the same for 1/r, where r is the rival's probability divided by the leader's:",
)
ROUND_UP_INSTRUCTION = LocalizedText(es="Redondea hacia arriba:", en="Round up to a whole number:")


def _derive_binomial_probability(success_count: Term, draw_count: Term, probability: Term) -> Term:
    failure_count = Term(draw_count.value - success_count.value)
    counts = {
        "success_count": success_count.value,
        "draw_count": draw_count.value,
        "failure_count": failure_count.value,
    }
    combination_count = calculate_term(
        COUNT_COMBINATIONS_INSTRUCTION.bind(**counts), COMBINATIONS, draw_count, success_count
    )
    all_successes_prob = calculate_term(
        ALL_SUCCESSES_INSTRUCTION.bind(**counts), calculator.POWER, probability, success_count
    )
    failure_prob = calculate_term(
        SINGLE_FAILURE_INSTRUCTION, calculator.SUBTRACT, Term(1), probability
    )
    all_failures_prob = calculate_term(
        ALL_FAILURES_INSTRUCTION.bind(**counts), calculator.POWER, failure_prob, failure_count
    )
    return calculate_term(
        calculator.MULTIPLY_INSTRUCTION,
        PRODUCT_OF_THREE,
        combination_count,
        all_successes_prob,
        all_failures_prob,
    )


@set_derivation(_derive_binomial_probability)
def compute_binomial_probability(success_count: int, draw_count: int, probability: float) -> float:
    """Return the probability that exactly `success_count` of `draw_count` draws give a token."""
    failure_count = draw_count - success_count
    return (
        math.comb(draw_count, success_count)
        * probability**success_count
        * (1 - probability) ** failure_count
    )


def _derive_required_exponent(ratio: Term, odds: Term) -> Term:
    numerator = calculate_term(LOGARITHM_OF_ODDS_INSTRUCTION, LOGARITHM, odds)
    denominator = calculate_term(LOGARITHM_OF_RATIO_INSTRUCTION, LOGARITHM_OF_INVERSE, ratio)
    quotient = calculate_term(
        calculator.DIVIDE_INSTRUCTION, calculator.DIVIDE, numerator, denominator
    )
    return calculate_term(ROUND_UP_INSTRUCTION, CEILING, quotient)


@set_derivation(_derive_required_exponent)
def compute_required_exponent(ratio: float, odds: float) -> int:
    """Return the smallest integer m for which (1 / `ratio`) ** m reaches `odds`.

    `ratio` is a token's probability divided by the top token's, strictly between 0 and 1.
    """
    return _round_up(math.log(odds) / math.log(1 / ratio))
