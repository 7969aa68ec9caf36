"""Checks that every `example` code block defines the same logits.

The page that `extra.example_page` names in mkdocs.yml defines the reference values.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress

from docs._hooks.checks.code_blocks import convert_to_page_edit
from docs._hooks.execution.blocks import make_node_edit
from docs._hooks.failures import Failure
from docs._hooks.page import Block, Page


def read_example_logits(page: Page) -> list[float]:
    """Return the page's first `logits = [...]`, or an empty list if it has none."""
    nodes = [node for block in page.python_blocks if (node := _find_logits_node(block))]
    with suppress(IndexError, ValueError):
        return list(ast.literal_eval(nodes[0]))
    return []


def check_example_blocks(page: Page, example_logits: list[float]) -> Iterator[Failure]:
    for block in page.python_blocks:
        if "example" not in block.options:
            continue
        node = _find_logits_node(block)
        if node is None:
            yield block.make_failure("an `example` block needs a line `logits = [...]`")
        elif (block_logits := ast.unparse(node)) != str(example_logits):
            message = (
                f"the block has logits {block_logits}, but the example page has {example_logits}"
            )
            fix = convert_to_page_edit(make_node_edit(node, block.code, str(example_logits)), block)
            yield page.make_failure(
                block.line + node.lineno, message, fix if example_logits else None
            )


def _find_logits_node(block: Block) -> ast.List | None:
    """Return the list in the block's `logits = [...]`."""
    with suppress(SyntaxError):  # `run_block` reports syntax errors.
        for node in ast.walk(ast.parse(block.code)):
            if isinstance(node, ast.Assign) and "logits" in map(ast.unparse, node.targets):
                return next(
                    (child for child in ast.walk(node) if isinstance(child, ast.List)), None
                )
    return None
