"""Exports a page with `notebook: true` as a downloadable .ipynb file.

Each claim (an inline value bound to a Python expression) is exported as its text alone.
"""

import re

lazy import nbformat

from docs._hooks.checks.claims import Claim
from docs._hooks.failures import Edit, apply_edits
from docs._hooks.page import Page
from docs._hooks.version import expand_version

KERNEL_SPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}

# Markup that does not work in Jupyter, and is removed from Markdown cells.
HEADING_ANCHOR_PATTERN = re.compile(r" \{#[\w-]+\}")  # ## Title {#anchor}
DOWNLOAD_LINK_PATTERN = re.compile(r"<a [^>]* download>.*?</a>\n*")  # <a href="…" download>…</a>
PAGE_LINK_PATTERN = re.compile(r"\[(?P<text>[^\[\]]*)\]\([\w-]+\.md[^)]*\)")  # [text](page.md?t=2)


def export_notebook(page: Page, claims: list[Claim]) -> str:
    edits = _make_standard_markdown_edits(page, claims)
    cells = []
    prose_start = page.body_start
    for block in page.python_blocks:
        cells.append(_make_markdown_cell(apply_edits(page.source, edits, prose_start, block.start)))
        cells.append(nbformat.v4.new_code_cell(block.code.strip()))
        prose_start = block.end
    cells.append(_make_markdown_cell(apply_edits(page.source, edits, prose_start)))

    cells = [cell for cell in cells if cell.source]
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"  # The default is random, and the build must be reproducible.
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL_SPEC})
    return str(nbformat.writes(notebook))


def _make_standard_markdown_edits(page: Page, claims: list[Claim]) -> list[Edit]:
    """Return the edits that remove expressions, `Caption:` labels, alt text and output fences."""
    edits = [Edit(claim.inline_value.start, claim.inline_value.end, claim.text) for claim in claims]
    edits += [Edit(table.content_span[1], table.end, "") for table in page.tables]
    for block in page.blocks:
        if "output" in block.options:
            edits.append(Edit(block.start, block.end, ""))
        elif block.caption_span and block.alt_span:
            edits.append(Edit(block.end, block.caption_span[0], "\n\n"))
            edits.append(Edit(block.caption_span[1], block.alt_span[1], ""))
    return edits


def _make_markdown_cell(text: str) -> nbformat.NotebookNode:
    text = HEADING_ANCHOR_PATTERN.sub("", text)
    text = DOWNLOAD_LINK_PATTERN.sub("", text)
    text = PAGE_LINK_PATTERN.sub(r"\g<text>", text)
    cell: nbformat.NotebookNode = nbformat.v4.new_markdown_cell(expand_version(text).strip())
    return cell
