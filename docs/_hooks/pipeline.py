"""Processes one page in five stages: parse, execute, convert, check and render.

A claim is a value or assertion in a page's prose, verified against a Python expression. Its
derivation is the sequence of arithmetic steps that reproduces the value.
"""

from html import escape
from typing import Any

from docs._hooks.artifacts.font import find_formula_characters
from docs._hooks.artifacts.search import extract_sections
from docs._hooks.checks import check_page
from docs._hooks.checks.claims import Claim
from docs._hooks.checks.snapshots import FigureSnapshot
from docs._hooks.checks.translation_parity import extract_structure
from docs._hooks.conversion.converter import Document, convert_page
from docs._hooks.derivations import build_derivations
from docs._hooks.execution.executor import execute_page
from docs._hooks.execution.interpreter import Interpreter
from docs._hooks.failures import Failure
from docs._hooks.parser import parse_page
from docs._hooks.rendering.claim_records import build_claim_record
from docs._hooks.rendering.claims_index import render_claims_of_page
from docs._hooks.rendering.html import PageRenderer
from docs._hooks.rendering.ipynb import export_notebook
from docs._hooks.worker_messages import PageRequest, PageResult


class PagePipeline:
    """Caches each page's interpreter, so that unchanged code blocks are not executed again."""

    def __init__(self) -> None:
        self._interpreters: dict[str, Interpreter] = {}

    def process_page(self, request: PageRequest) -> PageResult:
        page = parse_page(request.path, request.page_source)
        execution = execute_page(page, request.citations, self._interpreters.get(page.path))
        self._interpreters[page.path] = execution.interpreter
        document = convert_page(page, execution, request.settings, request.has_run_buttons)
        claims, failures = check_page(document, request.example_logits)
        derivations, derivation_failures = build_derivations(claims, execution.interpreter)
        failures += derivation_failures
        return render_page(document, claims, derivations, failures, request.has_run_buttons)


def render_page(
    document: Document,
    claims: list[Claim],
    derivations: dict[Claim, str],
    failures: list[Failure],
    has_run_buttons: bool,
) -> PageResult:
    page, rendered_text = document.page, document.text
    renderer = PageRenderer(document, claims)
    html = renderer.render_html(has_run_buttons)
    figures = [document.execution.block_results[block].figure for block in page.figure_blocks]
    return PageResult(
        path=page.path,
        failures=failures,
        front_matter=page.front_matter,
        title=renderer.substitute_escaped_values(escape(rendered_text.title, quote=False)),
        html=html,
        toc_tokens=_render_toc(document.toc_tokens, renderer),
        anchors=rendered_text.element_ids | {claim.anchor for claim in claims},
        links=rendered_text.links,
        structure=extract_structure(document, claims),
        figures=[
            FigureSnapshot(block.line, figure.snapshot_lines if figure else [])
            for block, figure in zip(page.figure_blocks, figures, strict=True)
        ],
        claim_records=[
            build_claim_record(claim, renderer, derivations.get(claim)) for claim in claims
        ],
        claims_index=render_claims_of_page(renderer, derivations),
        search_sections=extract_sections(html, page.url),
        formula_characters=find_formula_characters(
            formula[1] for formula in rendered_text.formulas
        ),
        python_blocks=[block.code for block in page.python_blocks],
        notebook=export_notebook(page, claims) if page.is_notebook else None,
    )


def _render_toc(tokens: list[dict[str, Any]], renderer: PageRenderer) -> list[dict[str, Any]]:
    return [
        {
            "level": token["level"],
            "id": token["id"],
            "name": renderer.substitute_escaped_values(token["name"]),
            "children": _render_toc(token["children"], renderer),
        }
        for token in tokens
    ]
