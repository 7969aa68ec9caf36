"""Renders the claims index, which lists each claim with its sentence, expression and code.

A claim is a value or assertion in a page's prose, verified against a Python expression. Its
derivation is the sequence of arithmetic steps that reproduces the value.

The index replaces `<!--claims-->` in a page. Its claims are grouped by page and by section.
"""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from typing import NamedTuple

from docs._hooks.checks.claims import Claim, ClaimKind
from docs._hooks.rendering.html import PageRenderer

CLAIMS_INDEX_COMMENT = "<!--claims-->"
KIND_LABELS = {
    "result": {"es": "resultado", "en": "result"},
    "input": {"es": "dato de entrada", "en": "input"},
    "statement": {"es": "enunciado", "en": "statement"},
    "cited": {"es": "cifra citada", "en": "cited figure"},
    "measured": {"es": "medición", "en": "measurement"},
}
LABELS = {
    "es": {
        "page": "Página",
        "all_pages": "Todas",
        "kind": "Tipo",
        "all_kinds": "Todos",
        "search": "Buscar un número o una palabra",
        "first_section": "Introducción",
        "derivation": "Cómo se obtiene",
        "code": "El código de la página",
        "names": "Nombres declarados, que no se comprueban",
    },
    "en": {
        "page": "Page",
        "all_pages": "All",
        "kind": "Kind",
        "all_kinds": "All",
        "search": "Search for a number or a word",
        "first_section": "Introduction",
        "derivation": "How it is obtained",
        "code": "The page's code",
        "names": "Declared names, which are not checked",
    },
}


class PageClaimsIndex(NamedTuple):
    """One page's part of the index."""

    page_name: str
    title: str
    html: str


def render_claims_of_page(
    renderer: PageRenderer, derivations: dict[Claim, str]
) -> PageClaimsIndex | None:
    """Return the page's part, or None if it has no claims and no `names:` in its front matter."""
    page = renderer.document.page
    if not (renderer.claims or page.names_with_digits):
        return None
    contents = "".join(_render_sections(renderer, derivations))
    title = _strip_markup(renderer.format_as_text(renderer.document.text.title))
    return PageClaimsIndex(
        page.name, title, f'<div class="claims-index" data-page="{page.name}">{contents}</div>'
    )


def render_index(page_indexes: list[PageClaimsIndex], lang: str) -> str:
    parts = [_render_filters(page_indexes, lang)]
    for page_index in page_indexes:
        parts += [
            f'<h2 id="{page_index.page_name}">{escape(page_index.title)}</h2>',
            page_index.html,
        ]
    return "\n".join(parts)


def _render_filters(page_indexes: list[PageClaimsIndex], lang: str) -> str:
    labels = LABELS[lang]
    titles = {"": labels["all_pages"]} | {
        page_index.page_name: page_index.title for page_index in page_indexes
    }
    kinds = {"": labels["all_kinds"]} | {kind: KIND_LABELS[kind][lang] for kind in KIND_LABELS}
    page_options, kind_options = _render_options(titles), _render_options(kinds)
    return (
        '<div class="claims-filters with-scripts">'
        f'<label>{labels["page"]}<select name="page">{page_options}</select></label>'
        f'<label>{labels["kind"]}<select name="kind">{kind_options}</select></label>'
        f'<label>{labels["search"]}<input name="find" type="search"></label>'
        '<div role="status"></div>'
        "</div>"
    )


def _render_options(labels: dict[str, str]) -> str:
    return "".join(f'<option value="{key}">{escape(text)}</option>' for key, text in labels.items())


def _render_sections(renderer: PageRenderer, derivations: dict[Claim, str]) -> Iterator[str]:
    page = renderer.document.page
    labels = LABELS[page.lang]
    titles = {heading.anchor: heading.text for heading in renderer.document.text.headings}
    claims_by_section: dict[str, list[Claim]] = {}
    for claim in renderer.claims.values():
        claims_by_section.setdefault(claim.section, []).append(claim)

    for section, claims in claims_by_section.items():
        if section in titles:
            title = escape(_strip_markup(renderer.format_as_text(titles[section])))
            heading = f'<h3 id="{page.name}--{section}">{title}</h3>'
        else:
            heading = f"<h3>{labels['first_section']}</h3>"
        summary = f'{heading}<span class="claim-count">{len(claims)}</span>'
        yield _render_details(summary, _render_sentences(claims, renderer, derivations))
    if page.python_blocks:
        code_blocks = (
            f'<pre id="{page.name}--code-{block.line}">{escape(block.code)}</pre>'
            for block in page.python_blocks
        )
        yield _render_details(f"<h3>{labels['code']}</h3>", code_blocks)
    if page.names_with_digits:
        yield f"<p>{labels['names']}: {escape('; '.join(page.names_with_digits))}.</p>"


def _render_details(summary: str, contents: Iterable[str]) -> str:
    return f"<details><summary>{summary}</summary>{''.join(contents)}</details>"


def _render_sentences(
    claims: list[Claim], renderer: PageRenderer, derivations: dict[Claim, str]
) -> Iterator[str]:
    for sentence, sentence_claims in groupby(claims, lambda claim: claim.sentence):
        rows = "".join(_render_row(claim, derivations.get(claim)) for claim in sentence_claims)
        html = renderer.format_as_html(sentence)
        yield f'<div class="sentence"><p>{html}</p><ul>{rows}</ul></div>'


def _render_row(claim: Claim, derivation_html: str | None) -> str:
    page = claim.page
    text = _strip_markup(claim.text) if claim.kind is ClaimKind.BOOLEAN else claim.text.strip("`")
    backlink = f'<a href="../{page.unprefixed_url}#{claim.anchor}">{escape(text)}</a>'
    provenance_html = " · ".join(filter(None, [_render_expression(claim), _render_citation(claim)]))
    if derivation_html:  # With JavaScript enabled, a popover shows the derivation instead.
        details = _render_details(LABELS[page.lang]["derivation"], [derivation_html])
        provenance_html += f"<noscript>{details}</noscript>"
    kind_label = KIND_LABELS[claim.kind][page.lang]
    content = f"{backlink} {kind_label}: {provenance_html}"
    return f'<li id="{claim.id}" data-kind="{claim.kind}">{content}</li>'


def _render_expression(claim: Claim) -> str:
    """Return the expression, linked to the code that it uses, and its unrounded value."""
    html = escape(claim.inline_value.expression)
    if claim.block_line:
        html = f'<a href="#{claim.page.name}--code-{claim.block_line}">{html}</a>'
    return html if claim.kind is ClaimKind.BOOLEAN else f"{html} = {escape(repr(claim.value))}"


def _render_citation(claim: Claim) -> str:
    """Return a link to the cited work, or the title and command of a measurement."""
    if not claim.citation:
        return ""
    title = escape(claim.citation.titles[claim.page.lang])
    if claim.citation.url:
        return f'<a href="{escape(claim.citation.url)}">{title}</a>'
    return f"{title} ({escape(claim.citation.command or '')})"


def _strip_markup(text: str) -> str:
    return text.replace("$", "").replace("`", "").replace(r"\tau", "τ")
