"""Expands the `Table: {rows}` of a Markdown table into an inline expression for each value."""

import ast
import re
from typing import Any

from docs._hooks.failures import Span
from docs._hooks.number_format import NUMBER_PATTERNS, get_separator_hint
from docs._hooks.page import InlineExpression

ROW_PATTERN = re.compile(".+")
# The "a \| b" of "| a \| b |"
CELL_PATTERN = re.compile(r"(?<=\|) *((?:\\\||[^|\n])*?) *(?=\|)")
HEADER_LINE_COUNT = 2  # the header row and the delimiter row


def bind_cells(table: InlineExpression, rows: Any) -> dict[InlineExpression, Any]:
    """Return an inline expression, with its value, for each value in the table's cells.

    `rows[i]` has the values of the last `len(rows[i])` cells of row i. Earlier cells are labels.
    """
    source = table.page.source
    row_matches = list(ROW_PATTERN.finditer(source, *table.content_span))[HEADER_LINE_COUNT:]
    if not isinstance(rows, list | dict):
        raise ValueError(f"`{table.expression}` must evaluate to a list or dict, got {rows!r}")
    if len(rows) != len(row_matches):
        raise ValueError(f"expected {len(row_matches)} rows, actual {len(rows)}")

    rows_by_key = rows if isinstance(rows, dict) else dict(enumerate(rows))
    cell_values: dict[InlineExpression, Any] = {}
    for (row_key, row), row_match in zip(rows_by_key.items(), row_matches, strict=True):
        cell_spans = [cell.span(1) for cell in CELL_PATTERN.finditer(source, *row_match.span())]
        if not isinstance(row, list):
            raise ValueError(
                f"row {row_key} must be a sequence, got {row!r}; for one column, write zip(column)"
            )
        if len(row) > len(cell_spans):
            raise ValueError(f"row {row_key} has {len(row)} values for {len(cell_spans)} cells")
        label_count = len(cell_spans) - len(row)
        for column_index, value in enumerate(row):
            expression = _format_cell_expression(table, row_key, column_index)
            cell_values |= _bind_cell(
                table, cell_spans[label_count + column_index], expression, value
            )
    return cell_values


def _bind_cell(
    table: InlineExpression, span: Span, expression: str, value: Any
) -> dict[InlineExpression, Any]:
    """Return the inline expressions of the cell at `span`, with their values.

    A string `value` corresponds to the entire cell, and numbers to the cell's numbers, in order.
    """
    page = table.page
    if value is None:  # The cell is skipped.
        return {}
    if isinstance(value, str):
        return {_make_inline_value(table, span, expression): value}
    if isinstance(value, list):
        values_by_expression = {
            f"{expression}[{index}]": element for index, element in enumerate(value)
        }
    else:
        values_by_expression = {expression: value}
    matches = list(NUMBER_PATTERNS[page.lang].finditer(page.source, *span))
    if len(matches) != len(values_by_expression) or any(
        isinstance(element, bool) for element in values_by_expression.values()
    ):
        text = page.source[slice(*span)]
        message = f"expected «{text}» at line {page.get_line(span[0])}, actual {value}"
        raise ValueError(message + get_separator_hint(text, page.lang))
    return {
        _make_inline_value(table, match.span(), element_expression): element
        for match, (element_expression, element) in zip(
            matches, values_by_expression.items(), strict=True
        )
    }


def _make_inline_value(table: InlineExpression, span: Span, expression: str) -> InlineExpression:
    expected = table.page.source[slice(*span)]
    return InlineExpression(table.page, *span, span, expected, expression, table.citation_key)


def _format_cell_expression(table: InlineExpression, row_key: Any, column_index: int) -> str:
    """Return `rows[1][0]`, or just `logits[1]` if the table is bound to `zip(logits, probs)`."""
    tree = ast.parse(table.expression, mode="eval").body
    match tree:
        case ast.Call(ast.Name("zip"), columns) if ast.Starred not in map(type, columns):
            return ast.unparse(ast.Subscript(columns[column_index], ast.Constant(row_key)))
    return f"{ast.unparse(ast.Subscript(tree, ast.Constant(row_key)))}[{column_index}]"
