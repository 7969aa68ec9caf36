"""Generates derivations: the arithmetic steps that reproduce a claim's value without Python.

A claim is a value or assertion in a page's prose, verified against a Python expression.

For [11.2%]{probs[1]}, tracer.py finds the calls in the page's code that the expression depends on,
and formulas.py recomputes each call as `Term` objects. rounding.py finds the lowest sufficient
precision, and renderer.py formats the steps, ending in 7.389 ÷ 65.926 ≈ 0.112 = 11.2%.

Derivations are generated from the code, so they cannot diverge from it.
"""

import ast
from weakref import WeakKeyDictionary

import numpy as np

from docs._analysis.calculator import Term, collect_terms
from docs._hooks.checks.claims import Claim, ClaimKind
from docs._hooks.derivations.errors import (
    DerivationError,
    TooManyTermsError,
    UnsupportedExpressionError,
)
from docs._hooks.derivations.renderer import DerivationRenderer
from docs._hooks.derivations.rounding import round_to_fewest_digits
from docs._hooks.derivations.tracer import ExpressionTracer
from docs._hooks.execution.interpreter import Interpreter
from docs._hooks.failures import Failure

MISSING_DERIVATION_HINT = (
    "Use the calculations that authoring.md#workings lists, or return the value from "
    "docs/_analysis as `explained(value, LocalizedText(es=…, en=…))`"
)

# Each interpreter's derivations (the HTML, or the error), so that a prose edit recomputes none.
_caches: WeakKeyDictionary[Interpreter, dict[tuple[str, ...], str | DerivationError]]
_caches = WeakKeyDictionary()


def build_derivations(
    claims: list[Claim], interpreter: Interpreter
) -> tuple[dict[Claim, str], list[Failure]]:
    """Return the HTML of each claim's derivation, and the failures.

    If the page requires derivations, a numeric claim with no derivation is a failure.
    """
    cache = _caches.setdefault(interpreter, {})
    derivations, failures = {}, []
    for claim in claims:
        if claim.kind not in (ClaimKind.RESULT, ClaimKind.BOOLEAN):
            continue
        cache_key = claim.inline_value.expression, repr(claim.citation), claim.text
        if cache_key not in cache:
            try:
                cache[cache_key] = _render_derivation(claim, interpreter)
            except DerivationError as error:
                # Cache a copy, because the traceback of `error` would retain `interpreter`.
                cache[cache_key] = DerivationError(str(error))
        if isinstance(html_or_error := cache[cache_key], str):
            derivations[claim] = html_or_error
        elif claim.page.requires_derivations and not isinstance(claim.value, bool | str):
            message = f"{claim.text} has no arithmetic steps: {html_or_error}"
            failures.append(
                claim.inline_value.make_failure(f"{message}. {MISSING_DERIVATION_HINT}")
            )
    return derivations, failures


def _render_derivation(claim: Claim, interpreter: Interpreter) -> str:
    result_terms = _trace_results(claim, interpreter)
    _require_same_value(result_terms, claim)
    page = claim.page
    expected = None if isinstance(claim.value, bool | str) else claim.text
    derivation = round_to_fewest_digits(result_terms, expected, page.lang)
    answers_url = "answers/" if page.name == "index" else "../answers/"
    return DerivationRenderer(derivation, expected, page.lang, answers_url).render_html()


def _trace_results(claim: Claim, interpreter: Interpreter) -> list[Term]:
    """Return the final terms: one, or one for each item of a list."""
    tree = ast.parse(claim.inline_value.expression, mode="eval").body
    tracer = ExpressionTracer(interpreter, claim.citation, claim.dependencies)
    try:
        traced = tracer.trace_expression(tree)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # A page may contain any Python, and the formulas expect numbers or flat lists of them.
        raise UnsupportedExpressionError(tree) from error
    results: list[Term] = np.ravel(traced).tolist()
    if not all(isinstance(result, Term) for result in results):
        raise TooManyTermsError
    # Only a computed term has an `instruction`: the sentence that introduces its step.
    if not any(term.instruction for term in collect_terms(results)):
        raise DerivationError(f"`{claim.inline_value.expression}` contains only literals")
    return results


def _require_same_value(results: list[Term], claim: Claim) -> None:
    """Raise DerivationError unless the unrounded `results` equal `claim.value`."""
    values = [result.value for result in results]
    if isinstance(claim.value, bool):
        is_same = all(values)
    elif isinstance(claim.value, str):
        is_same = values == [claim.value]
    else:
        expected = np.ravel(claim.value)
        is_same = len(values) == len(expected) and np.allclose(values, expected, rtol=1e-9, atol=0)
    if not is_same:
        raise DerivationError(f"the steps give {values}, but the page's code gives {claim.value}")
