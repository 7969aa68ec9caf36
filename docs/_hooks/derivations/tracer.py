"""Traces an expression back through its page's code, and recomputes it as arithmetic steps.

Each step is a `Term`, and the sequence is a derivation. For `probs[1]`, the tracer finds
`probs = decoding.softmax(logits)`, derives that call, and selects the second result. Tracing stops
at a literal, or at an `Explained` value, which carries a description of how it was computed.
"""

import ast
import inspect
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

import decoding
from docs._analysis import calculator
from docs._analysis.calculator import Operation, Term, calculate_term, sum_terms
from docs._analysis.explained import Explained, LocalizedText
from docs._hooks.citations import Citation
from docs._hooks.derivations import formulas, instructions
from docs._hooks.derivations.errors import TooManyTermsError, UnsupportedExpressionError
from docs._hooks.execution.dataflow import PythonStatement
from docs._hooks.execution.interpreter import Interpreter

BINARY_OPERATORS = {
    ast.Add: (instructions.ADD, calculator.ADD),
    ast.Sub: (instructions.SUBTRACT, calculator.SUBTRACT),
    ast.Mult: (calculator.MULTIPLY_INSTRUCTION, calculator.MULTIPLY),
    ast.Div: (calculator.DIVIDE_INSTRUCTION, calculator.DIVIDE),
    ast.Pow: (instructions.POWER, calculator.POWER),
}
COMPARISON_OPERATORS = {
    ast.Lt: (instructions.COMPARE, calculator.LESS_THAN),
    ast.LtE: (instructions.COMPARE, calculator.LESS_OR_EQUAL),
    ast.Gt: (instructions.COMPARE, calculator.GREATER_THAN),
    ast.GtE: (instructions.COMPARE, calculator.GREATER_OR_EQUAL),
    ast.Eq: (None, calculator.EQUAL),  # With no instruction, "2 = 2" is verified but not shown.
}

type Traced = Any  # a Term, a list or an array of them, or a (lazily derived) VocabularySoftmax


@dataclass
class ExpressionTracer:
    interpreter: Interpreter
    citation: Citation | None
    statements: list[PythonStatement]  # the statements that the expression depends on
    # The variables of the function or comprehension that is being traced
    local_terms: dict[str, Term] = field(default_factory=dict)
    traced_names: dict[str, Traced] = field(default_factory=dict)  # a cache, so no step repeats

    @property
    def local_values(self) -> dict[str, Any]:
        return {name: term.value for name, term in self.local_terms.items()}

    def trace_expression(self, node: ast.expr) -> Traced:
        return self._trace_with_value(node, self._evaluate_node(node))

    def _evaluate_node(self, node: ast.expr) -> Any:
        if not self.local_terms:
            return self.interpreter.evaluate_expression(ast.unparse(node), self.citation)
        return eval(
            ast.unparse(node), self.interpreter.get_scope(self.citation) | self.local_values
        )

    def _trace_with_value(self, node: ast.expr, value: Any) -> Traced:
        """Trace `node`. `value` is passed in because re-evaluating a random draw changes it."""
        if isinstance(node, ast.Name):
            return self._trace_name(node, value)
        if _is_explained(value):
            return _make_leaf_term(value, node)
        match node:
            case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):  # -0.5
                return _make_leaf_term(value, node, is_literal=True)
            case ast.Attribute(owner) if inspect.ismodule(self._evaluate_node(owner)):  # math.pi
                return _make_leaf_term(value, node, is_literal=True)
            case ast.List(items) | ast.Tuple(items):  # [*pair, 0]
                return [term for item in items for term in self._trace_list_item(item)]
            case ast.ListComp(item, [ast.comprehension(ast.Name(name), iterable, [])]):
                tracers = [
                    self._create_nested_tracer({name: term}) for term in self._trace_list(iterable)
                ]
                return [tracer.trace_expression(item) for tracer in tracers]
            case ast.Subscript(container, index):  # probs[:k]
                return self._trace_subscript(container, index)
            case ast.BinOp(left, ast.MatMult(), right) if ast.compare(left, right):  # probs @ probs
                return formulas.derive_collision_probability(self._trace_list(left))
            case ast.BinOp(left, operator, right) if type(operator) in BINARY_OPERATORS:
                return _broadcast_operation(
                    *BINARY_OPERATORS[type(operator)], *map(self.trace_expression, (left, right))
                )
            case ast.Compare(_, operators) if {*map(type, operators)} <= {*COMPARISON_OPERATORS}:
                return self._trace_comparison(node)
            case ast.BoolOp(ast.And(), conditions):
                return [
                    term
                    for condition in conditions
                    for term in np.ravel(self.trace_expression(condition))
                ]
            case ast.Call(ast.Attribute(array, "sum"), [], []):
                return sum_terms(instructions.SUM, self._trace_list(array))
            case ast.Call(ast.Attribute(array, "tolist"), [], []):
                return self.trace_expression(array)
            case ast.Call(_, _, keywords) if all(keyword.arg for keyword in keywords):
                return self._trace_call(node, value)
        raise UnsupportedExpressionError(node)

    def _trace_call(self, call: ast.Call, value: Any) -> Traced:
        """Trace `call`. To support another function, derive it in formulas.py and add a case."""
        kwargs = {str(keyword.arg): self._evaluate_node(keyword.value) for keyword in call.keywords}
        function = self._evaluate_node(call.func)
        match function, call.args:
            case decoding.softmax | decoding.distribution, [logits]:
                return self._trace_distribution(call, logits, kwargs)
            case decoding.temper, [probs]:
                return formulas.derive_temper(self._trace_list(probs), **kwargs)
            case decoding.keep_top_k, [probs]:
                return formulas.derive_top_k(self._trace_list(probs), **kwargs)
            case decoding.keep_top_p, [probs]:
                return formulas.derive_top_p(self._trace_list(probs), **kwargs)
            case decoding.keep_min_p, [probs]:
                return formulas.derive_min_p(self._trace_list(probs), **kwargs)

            case _ if kwargs:  # The functions below are supported only without keywords.
                raise UnsupportedExpressionError(call)

            case _, arguments if hasattr(function, "derive"):  # See `calculator.set_derivation`.
                return function.derive(*map(self.trace_expression, arguments))
            case np.array, [items]:
                return self.trace_expression(items)
            case np.add, [_, _] as operands:
                return _broadcast_operation(
                    instructions.ADD, calculator.ADD, *map(self.trace_expression, operands)
                )
            case np.exp, [exponents] if np.ndim(value) == 1:
                return formulas.derive_exponentials(self._trace_list(exponents))
            case np.allclose, [_, _] as operands:
                operation = calculator.EQUAL_WHEN_ROUNDED
                return _broadcast_operation(
                    instructions.COMPARE, operation, *map(self.trace_expression, operands)
                )
            case np.count_nonzero, [probs]:
                return formulas.derive_nonzero_count(self._trace_list(probs))
            case np.bincount, [ast.Name(tokens)] if (seed := self._find_seed(tokens)) is not None:
                instruction = instructions.SIMULATED_COUNTS.bind(draw_count=value.sum(), seed=seed)
                return formulas.make_constant_terms(value.tolist(), instruction)
            case np.sort, [ast.Call(ast.Attribute(_, "random"))]:  # np.sort(rng.random(10))
                instruction = instructions.RANDOM_VALUES.bind(size=len(value))
                return formulas.make_constant_terms(value.tolist(), instruction)
            case _, [items] if function is len:
                return formulas.derive_length(self._trace_list(items))
        return self._trace_page_function(call)

    def _trace_distribution(
        self, call: ast.Call, logits: ast.expr, kwargs: dict[str, Any]
    ) -> Traced:
        logit_values = np.asarray(self._evaluate_node(logits), float)
        temperature = kwargs.get("temperature", 1)
        keyword_names = {name for name, value in kwargs.items() if value is not None}
        truncation_names = keyword_names - {"temperature"}
        is_supported = truncation_names <= {"top_k", "top_p", "min_p"}
        if logit_values.size <= formulas.MAX_LIST_LENGTH and is_supported:
            probs = formulas.derive_softmax(self._trace_list(logits), temperature)
            probs = formulas.derive_top_k(probs, kwargs.get("top_k"))
            probs = formulas.derive_top_p(probs, kwargs.get("top_p"))
            return formulas.derive_min_p(probs, kwargs.get("min_p"))
        if logit_values.ndim == 1 and not truncation_names:
            return formulas.VocabularySoftmax(logit_values, temperature)
        raise UnsupportedExpressionError(call)

    def _trace_page_function(self, call: ast.Call) -> Traced:
        """Trace a call to a page-defined function of scalars whose body is a single `return`."""
        match self._find_assignments(ast.unparse(call.func)):
            case [
                ast.FunctionDef(args=signature, body=[ast.Return(ast.expr() as return_expression)])
            ]:
                parameter_names = [parameter.arg for parameter in signature.args]
                arguments = [self.trace_expression(argument) for argument in call.args]
                are_scalars = all(type(argument) is Term for argument in arguments)
                if are_scalars and len(parameter_names) == len(arguments):
                    variables = dict(zip(parameter_names, arguments, strict=True))
                    return self._create_nested_tracer(variables).trace_expression(return_expression)
        raise UnsupportedExpressionError(call)

    def _trace_name(self, node: ast.Name, value: Any) -> Traced:
        if node.id in self.local_terms:
            return self.local_terms[node.id]
        if node.id not in self.traced_names:
            match self._find_assignments(node.id):
                case [ast.Assign([ast.Name()], expression)]:
                    global_tracer = replace(self, local_terms={})
                    self.traced_names[node.id] = global_tracer._trace_with_value(expression, value)
                case [] | [ast.ImportFrom()]:  # defined by `self.citation`, or imported
                    self.traced_names[node.id] = _make_leaf_term(value, node, is_literal=True)
                case _:
                    self.traced_names[node.id] = _make_leaf_term(value, node)
        return self.traced_names[node.id]

    def _trace_list(self, node: ast.expr) -> list[Term]:
        """Trace an expression whose value must be a flat, non-empty list."""
        traced = _reject_vocabulary_softmax(self.trace_expression(node))
        if np.ndim(traced) != 1 or len(traced) == 0:
            raise UnsupportedExpressionError(node)
        return list(traced)

    def _trace_list_item(self, item: ast.expr) -> list[Traced]:
        if isinstance(item, ast.Starred):
            return self._trace_list(item.value)
        return [self.trace_expression(item)]

    def _trace_subscript(self, container: ast.expr, index: ast.expr) -> Traced:
        # np.s_[…] returns its index, including any slice, as a value.
        scope = self.interpreter.get_scope(self.citation) | self.local_values | {"np": np}
        subscript = ast.Subscript(ast.Attribute(ast.Name("np"), "s_"), index)
        index_value = eval(ast.unparse(subscript), scope)
        traced = self.trace_expression(container)
        if not isinstance(traced, formulas.VocabularySoftmax):
            traced = np.array(traced, dtype=object)
        return traced[index_value]

    def _trace_comparison(self, chain: ast.Compare) -> list[Term]:
        """Return a term for each comparison in a chain such as `low < middle <= high`."""
        sides = [self.trace_expression(side) for side in [chain.left, *chain.comparators]]
        terms: list[Term] = []
        for operator, operands in zip(chain.ops, pairwise(sides), strict=True):
            comparisons = _broadcast_operation(*COMPARISON_OPERATORS[type(operator)], *operands)
            terms += np.ravel(comparisons).tolist()
        return terms

    def _create_nested_tracer(self, variables: dict[str, Term]) -> ExpressionTracer:
        return replace(self, local_terms=self.local_terms | variables)

    def _find_assignments(self, name: str) -> list[ast.stmt]:
        """Return the statements that assign or append to `name`."""
        return [
            statement.node
            for statement in self.statements
            if name in statement.assigned_names | statement.appended_names
        ]

    def _find_seed(self, name: str) -> int | None:
        """Return the seed of `name = decoding.sample(…, rng=seed)`."""
        match self._find_assignments(name):
            case [ast.Assign(_, ast.Call(function, _, keywords))]:
                if self._evaluate_node(function) is decoding.sample:
                    seeds = (
                        self._evaluate_node(keyword.value)
                        for keyword in keywords
                        if keyword.arg == "rng"
                    )
                    return next((seed for seed in seeds if isinstance(seed, int)), None)
        return None


def _broadcast_operation(
    instruction: LocalizedText | None, operation: Operation, *operands: Traced
) -> Traced:
    """Apply a binary `operation` elementwise, with NumPy's broadcasting."""
    ufunc = np.frompyfunc(partial(calculate_term, instruction, operation), nin=2, nout=1)
    return ufunc(*map(_reject_vocabulary_softmax, operands))


def _reject_vocabulary_softmax(traced: Traced) -> Traced:
    if isinstance(traced, formulas.VocabularySoftmax):
        raise TooManyTermsError
    return traced


def _is_explained(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(map(_is_explained, value))
    return isinstance(value, Explained)


def _make_leaf_term(value: Any, node: ast.expr, is_literal: bool = False) -> Traced:
    """Return the initial term or terms for `value`, which must be a literal or `Explained`."""
    if isinstance(value, list | tuple) and len(value) <= formulas.MAX_LIST_LENGTH:
        return [_make_leaf_term(item, node, is_literal) for item in value]
    if isinstance(value, Explained):
        explanation, filters = value.explanation, value.answer_filters
        if value.fraction:
            operands = map(Term, value.fraction)
            return calculate_term(explanation, calculator.DIVIDE, *operands, answer_filters=filters)
        return Term(value.raw_value, explanation, answer_filters=filters)
    if is_literal and type(value) in (int, float):
        return Term(value)
    raise UnsupportedExpressionError(node)
