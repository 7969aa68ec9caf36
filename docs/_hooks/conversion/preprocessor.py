"""Rewrites a page's source as standard Markdown, with the markers that markers.py defines.

Expressions in links and in the inputs of widgets (interactive charts) are replaced by their values.
Inline values and figures are replaced by placeholder characters.
"""

import json
import re
from html import escape
from typing import Any
from urllib.parse import quote

from docs._hooks.conversion.line_markers import make_line_marker_edits
from docs._hooks.execution.executor import Execution
from docs._hooks.execution.run_buttons import find_runnable_blocks
from docs._hooks.failures import Edit, apply_edits
from docs._hooks.markers import BOOLEAN_CLAIM_START, make_line_marker
from docs._hooks.page import Block, Page
from docs._hooks.parser import FENCE_OPTIONS_BY_LANGUAGE

FIGURE_TEMPLATE = """

<figure markdown="span"><svg class="chart" viewBox="{view_box}" role="img" \
aria-label="{alt}">{placeholder}</svg>
<figcaption markdown="span">{caption}</figcaption></figure>"""
# A self-contained code example in generated Markdown, such as the API reference's.
GENERATED_EXAMPLE_PATTERN = re.compile(
    r"^```\{ \.python \.example \}\n(?P<code>.*?)^```$", re.M | re.S
)


def preprocess_page(page: Page, execution: Execution, has_run_buttons: bool) -> str:
    """Return the Markdown for the parser. Hidden blocks and `Table:` lines are removed."""
    # `Table:` and `Alt:` lines are replaced below, so they must not get a line marker.
    replaced_line_ends = {table.end for table in page.tables}
    replaced_line_ends |= {block.alt_span[1] for block in page.blocks if block.alt_span}
    edits = [edit for edit in make_line_marker_edits(page) if edit.end not in replaced_line_ends]
    for parameter in page.link_parameters:
        if parameter in execution.actual_values:
            value = _format_query_value(execution.actual_values[parameter])
            edits.append(Edit(*parameter.content_span, value))
    for table in page.tables:
        # Remove the `Table: {expression}` line that follows the table.
        table_expression_start = page.source.rindex("Table:", table.start, table.end)
        replacement = table.placeholder if table in execution.errors else ""
        edits.append(Edit(table_expression_start, table.end, replacement))
    for widget in page.widget_inputs:
        edits.append(
            Edit(*widget.content_span, escape(json.dumps(execution.actual_values.get(widget))))
        )
    for inline_value in execution.inline_values:
        is_boolean_claim = isinstance(execution.actual_values.get(inline_value), bool)
        text = (
            BOOLEAN_CLAIM_START + page.source[slice(*inline_value.content_span)]
            if is_boolean_claim
            else ""
        )
        edits.append(Edit(inline_value.start, inline_value.end, text + inline_value.placeholder))

    has_run_buttons = has_run_buttons and not page.is_notebook
    runnable_blocks = _select_runnable_blocks(page) if has_run_buttons else []
    for block in page.blocks:
        if "generated" in block.options and block in execution.block_results:
            markdown = _format_generated_block(block, execution, has_run_buttons)
        else:
            markdown = _format_code_block(block, is_runnable=block in runnable_blocks)
        edits.append(_make_block_edit(block, markdown, execution, edits))
    return apply_edits(page.source, edits, page.body_start)


def is_visible(block: Block) -> bool:
    """Return whether the page shows the block's code. Only notebooks show `figure` blocks."""
    hidden_options = {"hidden", "generated"} | (set() if block.page.is_notebook else {"figure"})
    return not block.options & hidden_options


def _select_runnable_blocks(page: Page) -> list[Block]:
    visible_blocks = list(filter(is_visible, page.python_blocks))
    runnable_flags = find_runnable_blocks([block.code for block in visible_blocks])
    return [
        block
        for block, is_runnable in zip(visible_blocks, runnable_flags, strict=True)
        if is_runnable
    ]


def _format_code_block(block: Block, is_runnable: bool) -> str:
    """Return `block` as a Markdown fence, or "" if it is hidden.

    The scripts in assets/runner select blocks by these classes: "shares-namespace" means that
    the block depends on the preceding ones. `data-line` is the block's source line.
    """
    if not is_visible(block):
        return ""
    classes = [block.language if block.language in FENCE_OPTIONS_BY_LANGUAGE else "text"]
    if is_runnable:
        classes += ["runnable", "shares-namespace"]
    if "output" in block.options:
        classes += ["output", "no-copy"]
    attributes = f'.{" .".join(classes)} data-line="{block.line}"'
    return f"`````{{ {attributes} }}\n{block.code}{block.indent}`````"


def _format_generated_block(block: Block, execution: Execution, has_run_buttons: bool) -> str:
    def add_run_button(example: re.Match[str]) -> str:
        (is_runnable,) = find_runnable_blocks([example["code"]])
        return example[0].replace(".python", ".python .runnable", 1) if is_runnable else example[0]

    markdown = execution.block_results[block].generated_markdown
    if has_run_buttons:
        markdown = GENERATED_EXAMPLE_PATTERN.sub(add_run_button, markdown)
    return f'<div class="generated" data-line="{block.line}" markdown>\n\n{markdown}\n\n</div>'


def _make_block_edit(block: Block, markdown: str, execution: Execution, edits: list[Edit]) -> Edit:
    """Return the edit that replaces `block` with `markdown`.

    For a figure, the edit also replaces the caption and the alt text, with `edits` applied to them.
    """
    block_result = execution.block_results.get(block)
    if not (block_result and block.caption_span and block.alt_span):
        return Edit(block.start, block.end, markdown)
    source = block.page.source
    caption = apply_edits(source, edits, *block.caption_span).replace("\n", " ")
    alt = apply_edits(source, edits, *block.alt_span).replace("\n", " ")
    figure_html = FIGURE_TEMPLATE.format(
        view_box=block_result.figure.view_box if block_result.figure else "0 0 1 0",
        alt=_escape_markdown(alt) + make_line_marker(block.page.get_line(block.alt_span[1])),
        placeholder=block.placeholder,
        caption=caption,
    )
    return Edit(block.start, block.alt_span[1], markdown + figure_html)


def _escape_markdown(text: str) -> str:
    """Replace each character that is special in Markdown or HTML with a character reference."""
    return re.sub(r"""[<>&"*_`|\\!$\[\]]""", lambda match: f"&#{ord(match[0])};", text)


def _format_query_value(value: Any) -> str:
    match value:
        case list():
            return ",".join(_format_query_value(item) for item in value)
        case int():
            return str(int(value))  # True becomes 1.
        case float():
            return f"{value:.12g}".replace("+", "")  # In a query string, + means a space.
        case _:
            return quote(str(value), safe="")
