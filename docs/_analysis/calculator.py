"""The expression graph of a derivation: the steps that reproduce a value on a pocket calculator.

The site shows a value's derivation when a reader clicks that value. A function that pages call can
supply its derivation with `@set_derivation`; formulas.py has examples.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from docs._analysis.explained import AnswerFilters, LocalizedText


class Operation(NamedTuple):
    """The arithmetic operation or comparison on one line of a derivation."""

    template: str  # the line's format string, with a {} for each operand
    apply: Callable[..., Any]
    result_symbol: str = ""  # if set, replaces the = or ≈ before the result


ADD = Operation("{} + {}", operator.add)
SUBTRACT = Operation("{} − {}", operator.sub)
MULTIPLY = Operation("{} × {}", operator.mul)
DIVIDE = Operation("{} ÷ {}", operator.truediv)
POWER = Operation("{}^{}", math.pow)
EXP = Operation("exp({})", math.exp)

# The `Term.instruction` of a product or a quotient that needs no more specific sentence.
MULTIPLY_INSTRUCTION = LocalizedText(es="Multiplica:", en="Multiply:")
DIVIDE_INSTRUCTION = LocalizedText(es="Divide:", en="Divide:")

# A comparison is displayed without a result, and must be true.
LESS_THAN = Operation("{} < {}", operator.lt)
LESS_OR_EQUAL = Operation("{} ≤ {}", operator.le)
GREATER_THAN = Operation("{} > {}", operator.gt)
GREATER_OR_EQUAL = Operation("{} ≥ {}", operator.ge)
EQUAL = Operation("{} = {}", operator.eq)
# The operands of this comparison are rounded for display, so that they appear identical.
EQUAL_WHEN_ROUNDED = Operation("{} = {}", math.isclose)
COMPARISONS = {LESS_THAN, LESS_OR_EQUAL, GREATER_THAN, GREATER_OR_EQUAL, EQUAL, EQUAL_WHEN_ROUNDED}


@dataclass(frozen=True, eq=False)
class Term:
    """A number in a derivation: the result of `operation` on `operands`, or else a constant.

    A constant with no `instruction` is a literal, which has no line in the derivation.
    """

    value: Any  # with no intermediate rounding
    instruction: LocalizedText | None = None  # the sentence that introduces this term's line
    operation: Operation | None = None
    operands: tuple[Term, ...] = ()
    prerequisites: tuple[Term, ...] = ()  # other terms that must be shown before this one
    may_round_to_zero: bool = False  # an addend that is shown as 0 if it is negligible
    answer_filters: AnswerFilters | None = None  # the URL query of this term's link to answers.md
    creation_index: int = field(default_factory=count().__next__)


def calculate_term(
    instruction: LocalizedText | None, operation: Operation, *operands: Term, **term_fields: Any
) -> Term:
    """Return the term that results from applying `operation` to `operands`."""
    value = operation.apply(*(operand.value for operand in operands))
    return Term(value, instruction, operation, operands, **term_fields)


def sum_terms(instruction: LocalizedText, terms: Sequence[Term], **term_fields: Any) -> Term:
    operation = Operation(" + ".join(["{}"] * len(terms)), lambda *values: math.fsum(values))
    return calculate_term(instruction, operation, *terms, **term_fields)


def collect_terms(final_terms: list[Term]) -> list[Term]:
    """Return `final_terms` and all the terms that they depend on, in order of creation."""
    visited: set[Term] = set()
    pending = list(final_terms)
    while pending:
        term = pending.pop()
        if term not in visited:
            visited.add(term)
            pending += term.operands + term.prerequisites
    return sorted(visited, key=lambda term: term.creation_index)


def set_derivation[F: Callable[..., Any]](derive: Callable[..., Term]) -> Callable[[F], F]:
    """Return a decorator that stores `derive` as the attribute `derive` of a function.

    `derive` takes that function's positional arguments as terms, and returns its result as a term.
    """

    def attach_derivation(function: F) -> F:
        vars(function)["derive"] = derive
        return function

    return attach_derivation
