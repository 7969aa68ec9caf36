"""Executes a page, and maps each code block and inline expression to its result."""

from dataclasses import dataclass, field
from typing import Any

from docs._hooks.citations import CITATIONS_PATH, Citation
from docs._hooks.execution import tables
from docs._hooks.execution.blocks import BlockResult
from docs._hooks.execution.interpreter import ExpressionError, Interpreter
from docs._hooks.page import Block, InlineExpression, Page


@dataclass
class Execution:
    """The result of `execute_page`."""

    interpreter: Interpreter
    citations: dict[str, Citation]  # the citable entries of docs/_sources.yml, by key
    block_results: dict[Block, BlockResult]
    # `Page.inline_values`, and one for each value in a table that has a `Table:` expression
    inline_values: list[InlineExpression]
    actual_values: dict[InlineExpression, Any] = field(default_factory=dict)
    errors: dict[InlineExpression, str] = field(default_factory=dict)  # for failed expressions

    def get_citation(self, inline_value: InlineExpression) -> Citation | None:
        return self.citations.get(inline_value.citation_key or "")


def execute_page(
    page: Page, citations: dict[str, Citation], cached_interpreter: Interpreter | None
) -> Execution:
    """Run the page's blocks and evaluate its expressions.

    `cached_interpreter`, from the page's last run, is reused if it has run identical blocks.
    """
    interpreter = cached_interpreter
    if not (interpreter and interpreter.is_reusable_for(page)):
        interpreter = Interpreter(page)
    block_results = dict(zip(page.python_blocks, interpreter.block_results, strict=True))
    execution = Execution(interpreter, citations, block_results, list(page.inline_values))

    for inline_value in [
        *page.inline_values,
        *page.tables,
        *page.widget_inputs,
        *page.link_parameters,
    ]:
        citation = execution.get_citation(inline_value)
        try:
            if inline_value.citation_key and not citation:
                raise ExpressionError(
                    f"no source {inline_value.citation_key!r} in {CITATIONS_PATH}"
                )
            if citation and not inline_value.expression:
                raise ExpressionError(
                    f"the expression must name a cited value: one of {[*citation.values]}"
                )
            execution.actual_values[inline_value] = interpreter.evaluate_inline(
                inline_value.expression, citation
            )
        except ExpressionError as error:
            execution.errors[inline_value] = str(error)

    for table in page.tables:
        if table in execution.actual_values:
            _add_table_cells(table, execution)
    execution.inline_values.sort(key=lambda inline_value: inline_value.start)
    return execution


def _add_table_cells(table: InlineExpression, execution: Execution) -> None:
    try:
        cell_values = tables.bind_cells(table, execution.actual_values[table])
    except ValueError as error:
        execution.errors[table] = f"this table cannot be checked: {error}"
    else:
        execution.inline_values += cell_values.keys()
        execution.actual_values |= cell_values
