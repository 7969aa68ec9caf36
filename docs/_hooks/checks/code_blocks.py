"""Reports each code block's errors, and compares its stdout with its `text output` fence."""

from collections.abc import Iterator
from itertools import zip_longest

from docs._hooks.conversion.converter import Document
from docs._hooks.failures import Edit, Failure
from docs._hooks.page import Block


def check_block_results(document: Document) -> Iterator[Failure]:
    page = document.page
    for block, next_block in zip_longest(page.blocks, page.blocks[1:]):
        result = document.execution.block_results.get(block)
        if result is None:
            continue
        for error in result.errors:
            fix = error.fix and convert_to_page_edit(error.fix, block)
            yield page.make_failure(block.line + error.line_offset, error.message, fix)
        if not result.has_execution_error:
            yield from _check_stdout(block, next_block, result.stdout)


def convert_to_page_edit(code_edit: Edit, block: Block) -> Edit:
    """Convert the offsets of `code_edit` from the block's code to the page's source."""
    code_start = block.content_span[0]
    return code_edit._replace(start=code_start + code_edit.start, end=code_start + code_edit.end)


def _check_stdout(block: Block, next_block: Block | None, stdout: str) -> Iterator[Failure]:
    if next_block and "output" in next_block.options:
        if next_block.code.split() != stdout.split():
            message = f"`text output` fence: expected {next_block.code!r}, actual {stdout!r}"
            yield next_block.make_failure(message, replacement=stdout.rstrip() + "\n")
    elif stdout.strip():
        yield block.make_failure(
            f"this block prints {stdout!r}; add a `text output` fence after it"
        )
