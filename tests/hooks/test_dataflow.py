"""Tests for the static analysis that finds which statements of a page an expression depends on."""

import ast

import pytest

from docs._hooks.execution import dataflow


@pytest.mark.parametrize(
    ("code", "expected_names"),
    [
        ("[p * t for p in probs]", {"t", "probs"}),
        ("p * sum(p for p in probs)", {"p", "sum", "probs"}),
        ("[p for p in p]", {"p"}),
        ("lambda x, t=t: x / t", {"t"}),
        ("def f(x):\n    y = x * t\n    probs[0] = y", {"t", "probs"}),
        ("def f():\n    global t\n    t = t + 1", {"t"}),
    ],
)
def test_local_variable_shadows_a_name_only_in_its_own_scope(code, expected_names):
    assert dataflow.find_read_names(ast.parse(code)) == expected_names


@pytest.mark.parametrize("code", ["a, b = b, a", "a, *b = 1, 2"])
def test_tuple_assignment_is_not_split_if_that_changes_its_meaning(code):
    assert [statement.code for statement in dataflow.parse_statements([code])] == [code]
