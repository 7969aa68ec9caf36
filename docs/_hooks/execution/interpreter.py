"""Runs a page's code blocks, and evaluates its inline expressions in the resulting namespace.

`mkdocs serve` reuses an interpreter until the page's code changes.
"""

import ast
import io
import pickle
from collections.abc import Iterator
from contextlib import chdir, nullcontext, redirect_stdout, suppress
from types import FunctionType
from typing import Any

import numpy as np

from docs._hooks.citations import Citation
from docs._hooks.execution import dataflow
from docs._hooks.execution.blocks import BlockResult, Namespace, run_block
from docs._hooks.execution.builtin_values import to_builtin
from docs._hooks.page import Page
from docs._hooks.paths import ROOT
lazy from docs._hooks.execution import figures

# Variables of these types are pickled, in order to detect mutation.
SNAPSHOT_TYPES = (list, dict, set, tuple, str, int, float, np.ndarray, np.generic)
# Reading these advances their state, so an expression's value would depend on evaluation order.
STATEFUL_TYPES = (Iterator, np.random.Generator)


class ExpressionError(Exception):
    """An inline expression has no usable value."""


class Interpreter:
    """Runs the blocks of `page` once, and evaluates each expression once in their namespace."""

    def __init__(self, page: Page) -> None:
        self.namespace: Namespace = {"__name__": "__main__"}
        self.block_results: list[BlockResult] = []
        self.statements = dataflow.parse_statements(block.code for block in page.python_blocks)
        self._code_cache_key = _get_code_cache_key(page)
        self._value_cache: dict[tuple[str, str], Any] = {}
        self._is_namespace_modified = False

        initial_snapshots: dict[str, bytes | None] = {}
        style = figures.use_site_style() if page.figure_blocks else nullcontext()
        with chdir(ROOT), np.printoptions(), style:  # Restores global state for the next page.
            for block in page.python_blocks:
                self.block_results.append(
                    run_block(block, self.namespace, self.has_execution_error)
                )
                for name in self.namespace.keys() - initial_snapshots.keys():
                    initial_snapshots[name] = self._take_snapshot(name)
        self._snapshots = {name: self._take_snapshot(name) for name in initial_snapshots}
        # For each variable that a later block changed, its value after the block that defined it.
        self._initial_values = {
            name: pickle.loads(snapshot)
            for name, snapshot in initial_snapshots.items()
            if snapshot and snapshot != self._snapshots[name]
        }

    @property
    def has_execution_error(self) -> bool:
        return any(result.has_execution_error for result in self.block_results)

    def is_reusable_for(self, page: Page) -> bool:
        """Return whether running the blocks of `page` would recreate this interpreter's state."""
        return self._code_cache_key == _get_code_cache_key(page) and not self._is_namespace_modified

    def get_scope(self, citation: Citation | None) -> Namespace:
        """Return the names that are visible to an expression that cites `citation`."""
        if citation and citation.results_path:
            return dict(citation.values)  # Benchmark results exclude the page's namespace.
        return self.namespace | (citation.values if citation else {})

    def evaluate_expression(self, expression: str, citation: Citation | None = None) -> Any:
        """Return the memoised value of `expression`. Exceptions propagate."""
        cache_key = expression, repr(citation)
        if cache_key not in self._value_cache:
            value = self._evaluate_uncached(expression, citation)
            self._value_cache[cache_key] = list(value) if isinstance(value, Iterator) else value
        return self._value_cache[cache_key]

    def evaluate_inline(self, expression: str, citation: Citation | None) -> Any:
        """Return the value of `expression` in built-in types.

        Raise ExpressionError if it raises, has side effects, or depends on its position in the
        page.
        """
        try:
            read_names = dataflow.find_read_names(ast.parse(expression, mode="eval"))
            read_names |= self._find_function_globals(read_names)
            self._reject_stateful_names(read_names)
            is_cached = (expression, repr(citation)) in self._value_cache
            try:
                value = to_builtin(self.evaluate_expression(expression, citation))
            finally:  # `expression` may modify a variable and then raise.
                if not is_cached and "(" in expression:  # Only a call can mutate a variable.
                    self._reject_side_effects(expression, read_names)
        except ExpressionError:
            raise
        except (Exception, SystemExit) as error:
            message = f"`{expression}` raised {type(error).__name__}: {error}"
            if citation and isinstance(error, NameError):
                message += f"; the source {citation.key} defines {list(citation.values)}"
            raise ExpressionError(message) from error
        self._reject_changed_value(expression, citation, read_names, value)
        return value

    def _evaluate_uncached(self, expression: str, citation: Citation | None) -> Any:
        with chdir(ROOT), redirect_stdout(io.StringIO()):
            return eval(expression, self.get_scope(citation))

    def _take_snapshot(self, name: str) -> bytes | None:
        value = self.namespace.get(name)
        if isinstance(value, SNAPSHOT_TYPES) and name != "__builtins__":
            with suppress(pickle.PicklingError, AttributeError, TypeError):
                return pickle.dumps(value)
        return None

    def _find_function_globals(self, names: frozenset[str]) -> set[str]:
        """Return the global names read by the page-defined functions that `names` depend on."""
        if not any(isinstance(self.namespace.get(name), FunctionType) for name in names):
            return set()
        dependencies = dataflow.find_dependencies(names, self.statements)
        functions = [
            statement for statement in dependencies if isinstance(statement.node, ast.FunctionDef)
        ]
        return {name for function in functions for name in function.read_names}

    def _reject_stateful_names(self, names: frozenset[str]) -> None:
        for name in sorted(names):
            if isinstance(self.namespace.get(name), STATEFUL_TYPES):
                hint = "compute the value in a block, or make it a list"
                raise ExpressionError(
                    f"`{name}` is a stateful iterator or random generator; {hint}"
                )

    def _reject_side_effects(self, expression: str, names: frozenset[str]) -> None:
        for name in sorted(names):
            previous_snapshot, current_snapshot = (
                self._snapshots.get(name),
                self._take_snapshot(name),
            )
            # Equal values can have different pickles, so a difference is confirmed with `repr`.
            if (
                previous_snapshot
                and current_snapshot != previous_snapshot
                and repr(pickle.loads(previous_snapshot)) != repr(self.namespace[name])
            ):
                self._is_namespace_modified = True
                self._snapshots[name] = current_snapshot
                self._value_cache.clear()  # Otherwise a repeat of `expression` would pass.
                raise ExpressionError(f"`{expression}` modifies `{name}`; do that in a block")

    def _reject_changed_value(
        self, expression: str, citation: Citation | None, names: frozenset[str], value: Any
    ) -> None:
        """Raise ExpressionError if `value` differs from the result with `_initial_values`."""
        if not names & self._initial_values.keys():
            return
        final_namespace = dict(self.namespace)
        self.namespace.update(self._initial_values)  # Page-defined functions share this dict.
        try:
            initial_value = to_builtin(self._evaluate_uncached(expression, citation))
        except Exception:  # `expression` cannot be evaluated with the initial values.
            return
        finally:
            self.namespace.clear()
            self.namespace.update(final_namespace)
        if repr(initial_value) != repr(value):  # Unlike `==`, this treats NaN as equal to NaN.
            message = f"`{expression}` changes on this page, from {initial_value} to {value}"
            raise ExpressionError(message)


def _get_code_cache_key(page: Page) -> list[tuple[str, frozenset[str]]]:
    return [(block.code, block.options) for block in page.python_blocks]
