"""Runs a page's Python code block in the browser, on Pyodide. assets/runner/worker.js calls it."""

import ast
import io
import linecache
import os
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

MAX_OUTPUT_LENGTH = 10_000  # characters
MAX_VALUE_LENGTH = 300  # characters printed for each variable
BLOCK_FILENAME = "<block>"
DATA_DIRECTORY = Path("docs/assets/data")

type Namespace = dict[str, Any]
type Outcome = dict[str, Any]  # worker.js documents its keys.


class OutputLimitError(BaseException):
    """Ends a run that exceeds MAX_OUTPUT_LENGTH. A block's `except Exception` does not catch it."""


class OutputStream(io.TextIOBase):
    """Passes each write to `on_output` unbuffered, so that a stopped run keeps its output."""

    def __init__(self, on_output: Callable[[str], None]) -> None:
        self.on_output = on_output
        self.length = 0

    def write(self, text: str) -> int:
        remaining_length = MAX_OUTPUT_LENGTH - self.length
        if accepted_text := text[:remaining_length]:
            self.on_output(accepted_text)
            self.length += len(accepted_text)
        if len(text) > remaining_length:
            raise OutputLimitError
        return len(text)


def run_block(
    preceding_sources: list[str], source: str, on_output: Callable[[str], None]
) -> Outcome:
    """Run `preceding_sources` and then `source` in a new namespace, and return the outcome."""
    namespace: Namespace = {"__name__": "__main__"}
    output = OutputStream(on_output)
    sys.stdin = io.StringIO()
    # These context managers restore NumPy's settings and the warning filters after the run.
    with np.printoptions(), np.errstate(), warnings.catch_warnings():
        for index, preceding_source in enumerate(preceding_sources):
            try:
                _execute_silently(preceding_source, f"<block {index + 1}>", namespace)
            except BaseException as error:
                return {"kind": "preceding-error", "blockIndex": index} | _serialise_error(error)
        try:
            with redirect_stdout(output), redirect_stderr(output):
                tree = _parse_source(source, BLOCK_FILENAME)
                _execute_interactively(tree, namespace)
                if not output.length:
                    _print_assigned_variables(tree, namespace)
        except OutputLimitError:
            return {"kind": "output-limit"}
        except BaseException as error:
            return {"kind": "error"} | _serialise_error(error)
    assert_count = sum(isinstance(statement, ast.Assert) for statement in tree.body)
    return {"kind": "done", "assertCount": assert_count}


def install_data_loader(download_file: Callable[[str], Any]) -> None:
    """Download each file of DATA_DIRECTORY when a block first opens it.

    `download_file` takes a file name, and returns an ArrayBuffer, or None if there is no such file.
    """
    paths_being_written: set[Path] = set()

    def handle_audit_event(event: str, args: tuple[Any, ...]) -> None:
        if event != "open" or not isinstance(args[0], str | os.PathLike):
            return
        path = Path(args[0])
        if path.parent != DATA_DIRECTORY or path.exists() or path in paths_being_written:
            return
        try:
            content = download_file(path.name)
        except Exception:  # Pyodide wraps every JavaScript error in one exception type.
            raise ConnectionError(f"cannot download {path}") from None
        if content:
            paths_being_written.add(path)  # Writing the file raises another "open" event.
            path.write_bytes(content.to_bytes())
            paths_being_written.remove(path)

    DATA_DIRECTORY.mkdir(parents=True)
    sys.addaudithook(handle_audit_event)


def _parse_source(source: str, filename: str) -> ast.Module:
    # Tracebacks read their source lines from this cache.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    return ast.parse(source, filename)


def _execute_silently(source: str, filename: str, namespace: Namespace) -> None:
    """Run a preceding block for its definitions only, with output and assertions disabled.

    The assertions check the page's original values. If the user has edited a logit, they would fail
    and prevent the later blocks from running.
    """
    code = compile(_parse_source(source, filename), filename, "exec", optimize=1)
    with (
        open(os.devnull, "w", encoding="utf-8") as null_stream,
        redirect_stdout(null_stream),
        redirect_stderr(null_stream),
    ):
        exec(code, namespace)


def _execute_interactively(tree: ast.Module, namespace: Namespace) -> None:
    """Run `tree`. As in the REPL, a final expression statement prints its value."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            _add_assertion_message(node)
    ast.fix_missing_locations(tree)
    exec(compile(ast.Module(tree.body[:-1], []), BLOCK_FILENAME, "exec"), namespace)
    last_statements = tree.body[-1:]
    if last_statements and isinstance(last_statements[0], ast.Expr):
        exec(compile(ast.Interactive(last_statements), BLOCK_FILENAME, "single"), namespace)
    else:
        exec(compile(ast.Module(last_statements, []), BLOCK_FILENAME, "exec"), namespace)


def _add_assertion_message(assertion: ast.Assert) -> None:
    """Make `assert total == 3` fail with its left operand's actual value, as in "total = 4"."""
    if isinstance(assertion.test, ast.Compare) and not assertion.msg:
        left_operand = assertion.test.left
        label = ast.Constant(f"{ast.unparse(left_operand)} = ")
        # The operand may be random, so its value is stored, under a name that no block can use.
        assertion.test.left = ast.NamedExpr(ast.Name("@left", ast.Store()), left_operand)
        value = ast.FormattedValue(ast.Name("@left", ast.Load()), conversion=-1)
        assertion.msg = ast.JoinedStr([label, value])


def _print_assigned_variables(tree: ast.Module, namespace: Namespace) -> None:
    """Print the variables that `tree` assigns at its top level, except functions and modules."""
    targets = [
        node
        for statement in tree.body
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign)
        for target in (
            statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        )
        for node in ast.walk(target)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    for name in dict.fromkeys(target.id for target in targets):
        if name in namespace and not isinstance(namespace[name], FunctionType | ModuleType):
            with np.printoptions(precision=3):
                print(f"{name} = {_truncate_text(str(namespace[name]), MAX_VALUE_LENGTH)}")


def _serialise_error(error: BaseException) -> dict[str, str]:
    """Return the type of `error`, and its traceback with only the frames of the page's blocks."""
    traceback_exception = traceback.TracebackException.from_exception(error)
    block_frames = [
        frame for frame in traceback_exception.stack if frame.filename.startswith("<block")
    ]
    traceback_exception.stack = traceback.StackSummary.from_list(block_frames)
    traceback_text = _truncate_text(
        "".join(traceback_exception.format(chain=False)), MAX_OUTPUT_LENGTH
    )
    return {"errorType": type(error).__name__, "traceback": traceback_text}


def _truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[:max_length]}…"
