"""Checks each inline value, such as `[82.8%]{probs[0]}`, against its Python expression.

A claim is an inline value that passes. In the rendered prose, each inline value is represented by a
placeholder character (see markers.py). A widget is an interactive chart.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from docs._hooks.checks import boolean_claims, values
from docs._hooks.citations import CITATIONS_PATH, Citation
from docs._hooks.conversion.converter import Document
from docs._hooks.conversion.rendered_text import CELL_SEPARATOR
from docs._hooks.execution import dataflow
from docs._hooks.execution.dataflow import PythonStatement
from docs._hooks.failures import Failure
from docs._hooks.markers import CODE_SPAN_PATTERN, PLACEHOLDER_PATTERN
from docs._hooks.page import InlineExpression, Page

# Final punctuation and a space, unless a lowercase letter or a digit follows, as in "p. 4"
SENTENCE_BOUNDARY_PATTERN = re.compile(r"([.?!][”»)]?) (?=[^a-záéíóúüñ\d])")


class ClaimKind(StrEnum):
    RESULT = "result"  # computed by the page's code
    INPUT = "input"  # a literal in the page's code
    BOOLEAN = "statement"  # prose bound to a boolean expression that is True
    CITED = "cited"  # a value from a published source
    MEASURED = "measured"  # a value from one of the project's benchmarks


@dataclass(frozen=True, eq=False)
class Claim:
    inline_value: InlineExpression
    section: str  # the anchor of its section
    position: int  # among the section's inline values, starting at 1
    sentence: str  # with the placeholders and the formula and code delimiters of markers.py
    kind: ClaimKind
    value: Any
    text: str  # the displayed text: `inline_value.expected` with typographic spaces and minus signs
    citation: Citation | None  # the entry of docs/_sources.yml that it cites
    dependencies: list[PythonStatement]  # the Python statements that its expression depends on

    @property
    def page(self) -> Page:
        return self.inline_value.page

    @property
    def anchor(self) -> str:
        """The claim's element id in its page, such as "softmax--3"."""
        return f"{self.section}--{self.position}"

    @property
    def id(self) -> str:
        """The claim's element id in the page that lists all claims, such as "index--softmax--3"."""
        return f"{self.page.name}--{self.anchor}"

    @property
    def block_line(self) -> int | None:
        """The source line of the code block that contains the last of `dependencies`."""
        if not self.dependencies:
            return None
        return self.page.python_blocks[self.dependencies[-1].block_index].line


def check_claims(document: Document) -> tuple[list[Claim], list[Failure]]:
    """Return a claim for each inline value that passes, and the failures of the others."""
    execution = document.execution
    sentences = _find_sentences(document.text.prose)
    inline_values = [
        inline_value
        for inline_value in execution.inline_values
        if inline_value.placeholder in sentences
    ]
    failures = [
        *_check_values_in_code_spans(document, inline_values),
        *_report_expression_errors(document, inline_values),
    ]
    used_statements = _find_used_statements(document, inline_values)

    claims = []
    counts_by_section: Counter[str] = Counter()
    for inline_value in inline_values:
        section = document.text.placeholder_sections[inline_value.placeholder]
        counts_by_section[section] += 1
        if inline_value not in execution.actual_values:
            continue
        citation, value = (
            execution.get_citation(inline_value),
            execution.actual_values[inline_value],
        )
        try:
            kind, dependencies = _classify_expression(inline_value, citation, document)
            if kind is ClaimKind.INPUT:
                _require_used_input(inline_value, dependencies, used_statements)
            if isinstance(value, bool):
                boolean_claims.validate_claim(inline_value, execution)
                kind, text = ClaimKind.BOOLEAN, inline_value.expected
            else:
                # A literal must match exactly. A computed or measured value may be rounded.
                is_exact = kind is not ClaimKind.RESULT and not (citation and citation.results_path)
                text = values.validate_and_format_value(inline_value, value, is_exact)
        except values.ValueMismatchError as error:
            failures.append(inline_value.make_failure(str(error), error.replacement))
        except ValueError as error:
            failures.append(inline_value.make_failure(str(error)))
        else:
            position, sentence = counts_by_section[section], sentences[inline_value.placeholder]
            claims.append(
                Claim(
                    inline_value,
                    section,
                    position,
                    sentence,
                    kind,
                    value,
                    text,
                    citation,
                    dependencies,
                )
            )
    return claims, failures


def find_placeholders_outside_code(prose: str) -> set[str]:
    """Return the placeholders in `prose`, except those in code spans, which are syntax examples."""
    return set(re.findall(PLACEHOLDER_PATTERN, CODE_SPAN_PATTERN.sub("", prose)))


def _find_sentences(prose: str) -> dict[str, str]:
    """Return the sentence of each placeholder outside code spans. A table's row is one sentence."""
    placeholders_outside_code = find_placeholders_outside_code(prose)
    sentences: dict[str, str] = {}
    for paragraph in prose.split("\n"):
        is_table_row = CELL_SEPARATOR in paragraph
        split_paragraph = (
            paragraph if is_table_row else SENTENCE_BOUNDARY_PATTERN.sub(r"\1\n", paragraph)
        )
        for sentence in split_paragraph.split("\n"):
            placeholders = placeholders_outside_code.intersection(sentence)
            sentences |= dict.fromkeys(placeholders, sentence.strip())
    return sentences


def _check_values_in_code_spans(
    document: Document, values_outside_code: list[InlineExpression]
) -> Iterator[Failure]:
    """Reject an inline value in a code span if it evaluates, because it would appear verified."""
    for inline_value in document.execution.inline_values:
        is_in_code_span = (
            inline_value not in values_outside_code
            and inline_value.placeholder in document.text.prose
        )
        if (
            is_in_code_span
            and document.page.python_blocks
            and inline_value in document.execution.actual_values
        ):
            message = "a claim cannot be between backticks; write [`value`]{expression}"
            yield inline_value.make_failure(message)


def _report_expression_errors(
    document: Document, inline_values: list[InlineExpression]
) -> Iterator[Failure]:
    """Yield a failure for each expression that raised.

    The NameErrors that follow an exception in a code block are reported as one failure.
    """
    page, execution = document.page, document.execution
    name_error_expressions = []
    for inline_value in [*inline_values, *page.tables, *page.widget_inputs]:
        error = execution.errors.get(inline_value)
        if error and execution.interpreter.has_execution_error and "NameError" in error:
            name_error_expressions.append(inline_value)
        elif error:
            yield inline_value.make_failure(error)
    if name_error_expressions:
        first_expression = min(name_error_expressions, key=lambda inline_value: inline_value.start)
        error_count = len(name_error_expressions)
        message = f"{error_count} expression(s) from this line on depend on a failed block"
        yield first_expression.make_failure(message)


def _classify_expression(
    inline_value: InlineExpression, citation: Citation | None, document: Document
) -> tuple[ClaimKind, list[PythonStatement]]:
    """Return the expression's `ClaimKind`, and the Python statements that it depends on."""
    tree = _parse_expression(inline_value)
    read_names = dataflow.find_read_names(tree)
    cited_names = read_names & citation.values.keys() if citation else set()
    if citation and citation.results_path:
        if not cited_names:
            raise ValueError(f"`{inline_value.expression}` uses no key of {citation.results_path}")
        return ClaimKind.MEASURED, []

    all_statements = document.execution.interpreter.statements
    dependencies = dataflow.find_dependencies(read_names - cited_names, all_statements)
    for name in sorted(read_names - cited_names):
        _require_single_assignment(name, dependencies, document.page)
    has_call = any(isinstance(node, ast.Call) for node in ast.walk(tree))
    if not (dependencies or cited_names or has_call):
        message = f"`{inline_value.expression}` uses nothing that this page's code defines"
        raise ValueError(f"{message}: compute the value, or cite it from {CITATIONS_PATH}")
    if not dataflow.is_literal(tree, dependencies):
        return ClaimKind.RESULT, dependencies
    if citation is None:
        return ClaimKind.INPUT, dependencies
    if not cited_names:
        location = f"under the `figures` key of {citation.key!r} in {CITATIONS_PATH}"
        raise ValueError(
            f"`{inline_value.expression}` is a literal; define the cited value {location}"
        )
    return ClaimKind.MEASURED if citation.command else ClaimKind.CITED, dependencies


def _require_single_assignment(name: str, dependencies: list[PythonStatement], page: Page) -> None:
    """Raise ValueError if `dependencies` assign `name` more than once, or in a loop."""
    assignments = [
        statement
        for statement in dependencies
        if name in statement.assigned_names and not statement.is_import
    ]
    is_in_loop = any(isinstance(statement.node, ast.For | ast.While) for statement in assignments)
    if len(assignments) > 1 or is_in_loop:
        last_assignment = assignments[-1]
        line = page.python_blocks[last_assignment.block_index].line + last_assignment.node.lineno
        raise ValueError(
            f"`{name}` is used in a claim, but line {line} rebinds it; assign to a new name there"
        )


def _find_used_statements(
    document: Document, inline_values: list[InlineExpression]
) -> set[PythonStatement]:
    """Return the statements that a calculation in a block, claim, link or widget depends on."""
    page, execution = document.page, document.execution
    all_statements = execution.interpreter.statements
    # For each statement and expression: the names that it reads, and whether it is only literals
    name_usages = [(statement.read_names, statement.is_literal) for statement in all_statements]
    for inline_value in [*inline_values, *page.link_parameters, *page.widget_inputs]:
        if inline_value in execution.actual_values:
            tree = _parse_expression(inline_value)
            is_literal = inline_value in inline_values and dataflow.contains_only_literals(tree)
            name_usages.append((dataflow.find_read_names(tree), is_literal))

    used_statements: set[PythonStatement] = set()
    for names, is_literal in set(name_usages):
        dependencies = dataflow.find_dependencies(names, all_statements)
        if not (is_literal and all(statement.is_literal for statement in dependencies)):
            used_statements.update(dependencies)
    return used_statements


def _require_used_input(
    inline_value: InlineExpression,
    dependencies: list[PythonStatement],
    used_statements: set[PythonStatement],
) -> None:
    """Raise ValueError if `inline_value` depends on a constant that no calculation uses.

    Such a claim would appear verified, although it only compares a literal with itself.
    """
    if any(
        statement.constant_assignment and statement not in used_statements
        for statement in dependencies
    ):
        message = (
            f"`{inline_value.expression}` is a literal that no calculation uses: compute or cite it"
        )
        raise ValueError(message)


def _parse_expression(inline_value: InlineExpression) -> ast.expr:
    return ast.parse(inline_value.expression, mode="eval").body
