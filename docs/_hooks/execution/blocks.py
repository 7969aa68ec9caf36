"""Runs one Python code block of a page.

Positions are relative to the block, so a cached result stays valid when the prose is edited.
"""

import ast
import io
import re
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from docs._hooks.execution.builtin_values import to_builtin
from docs._hooks.failures import Edit
from docs._hooks.page import Block
lazy from docs._hooks.execution import figures

if TYPE_CHECKING:  # `dataclass` would resolve a lazy import, which loads matplotlib.
    from docs._hooks.execution.figures import RenderedFigure

# 57.5, -0.6 or 1e-05, but not 57
FLOAT_LITERAL_PATTERN = re.compile(r"-?\d+[.e][\de+-]+")

type Namespace = dict[str, Any]


class BlockError(NamedTuple):
    line_offset: int  # from the opening fence
    message: str
    fix: Edit | None = None  # with offsets in the block's code


@dataclass
class BlockResult:
    errors: list[BlockError] = field(default_factory=list)
    has_execution_error: bool = False
    stdout: str = ""
    figure: RenderedFigure | None = None
    generated_markdown: str = ""

    def add_exception(self, line_offset: int, error: BaseException) -> None:
        description = "".join(traceback.format_exception_only(error)).strip()
        self.errors.append(BlockError(line_offset, f"the block raised {description}"))
        self.has_execution_error = True


def run_block(block: Block, namespace: Namespace, follows_exception: bool) -> BlockResult:
    """Run every statement, even after one fails, so that all independent errors are reported.

    `follows_exception` is whether an earlier block raised, in which case NameErrors are omitted.
    """
    result = BlockResult()
    try:
        statements = ast.parse(block.code).body
    except SyntaxError as error:
        result.errors.append(BlockError(error.lineno or 1, f"SyntaxError: {error.msg}"))
        result.has_execution_error = True
        return result

    last_value = None
    with redirect_stdout(io.StringIO()) as stdout:
        for statement in statements:
            try:
                last_value = _run_statement(statement, block.code, namespace, result)
            except (Exception, SystemExit) as error:
                is_caused_by_earlier_exception = isinstance(error, NameError) and (
                    follows_exception or result.has_execution_error
                )
                if not is_caused_by_earlier_exception:
                    result.add_exception(statement.lineno, error)
                result.has_execution_error = True
    result.stdout = stdout.getvalue()
    if not result.has_execution_error:
        _store_last_value(block, last_value, result)
    return result


def make_node_edit(node: ast.expr, code: str, replacement: str) -> Edit:
    """Return the edit to `code` that replaces `node`."""
    lines = code.encode().splitlines(keepends=True)

    def get_offset(line: int, byte_column: int) -> int:
        return len((b"".join(lines[: line - 1]) + lines[line - 1][:byte_column]).decode())

    start = get_offset(node.lineno, node.col_offset)
    end = get_offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
    return Edit(start, end, replacement)


def _run_statement(
    statement: ast.stmt, code: str, namespace: Namespace, result: BlockResult
) -> Any:
    """Run `statement`. Return its value if it is an expression, and otherwise None."""
    match statement:
        case ast.Expr(value):
            return eval(ast.unparse(value), namespace)
        case ast.Assert():
            if error := _check_assertion(statement, code, namespace):
                result.errors.append(error)
        case _:
            # With optimize=0, an `assert` inside a function runs even under PYTHONOPTIMIZE.
            exec(compile(ast.Module([statement], []), "<page>", "exec", optimize=0), namespace)
    return None


def _check_assertion(assertion: ast.Assert, code: str, namespace: Namespace) -> BlockError | None:
    """Evaluate `assertion`, and return an error if it is false."""
    condition = assertion.test
    if isinstance(condition, ast.Compare):
        details, fix = _check_comparison(condition, code, namespace)
        if not details:
            return None
    elif eval(ast.unparse(condition), namespace):
        return None
    else:
        details, fix = "", None
    if assertion.msg:
        details += f" ({eval(ast.unparse(assertion.msg), namespace)})"
    return BlockError(condition.lineno, f"`assert {ast.unparse(condition)}` failed{details}", fix)


def _check_comparison(
    chain: ast.Compare, code: str, namespace: Namespace
) -> tuple[str, Edit | None]:
    """Return a message suffix and a fix for the first false comparison in `chain`, if any.

    Each operand is evaluated only once, because it may be random.
    """
    left = eval(ast.unparse(chain.left), namespace)
    for operator, right_node in zip(chain.ops, chain.comparators, strict=True):
        right = eval(ast.unparse(right_node), namespace)
        comparison = ast.Compare(ast.Name("left"), [operator], [ast.Name("right")])
        if not eval(ast.unparse(comparison), {"left": left, "right": right}):
            # `make accept` may update `== 57.5`, but not an invariant: `== 0` or `> 0.5`.
            is_fixable = isinstance(operator, ast.Eq) and FLOAT_LITERAL_PATTERN.fullmatch(
                ast.unparse(right_node)
            )
            fix = make_node_edit(right_node, code, repr(to_builtin(left))) if is_fixable else None
            return f": expected {right}, actual {left}", fix
        left = right
    return "", None


def _store_last_value(block: Block, value: Any, result: BlockResult) -> None:
    """Store the block's final `value` in `result` as a figure or as Markdown, or add an error."""
    is_figure = hasattr(value, "savefig")
    if "figure" in block.options and is_figure:
        id_prefix = f"f{block.page.python_blocks.index(block)}-"
        try:
            result.figure = figures.render_figure(value, block.page.lang, id_prefix)
        except Exception as error:  # matplotlib validates some arguments only when it draws.
            result.add_exception(0, error)
    elif "figure" in block.options:
        message = "a `figure` block must end in a matplotlib figure: make its last line `fig`"
        result.errors.append(BlockError(0, f"{message}, with no `plt.show()` or `savefig`"))
    elif "generated" in block.options and isinstance(value, str):
        result.generated_markdown = value
    elif "generated" in block.options:
        result.errors.append(BlockError(0, "a `generated` block must end in a string"))
    elif value is not None:
        hint = "add the option `figure`" if is_figure else "print it, or assign it"
        message = f"this block ends in a value that is not displayed; {hint}"
        result.errors.append(BlockError(0, message))
