"""Replaces each placeholder in a page's HTML with its claim, formula or figure.

A placeholder is a private-use character that replaces an inline value or a figure during Markdown
conversion. A claim is a value or assertion in a page's prose, verified against a Python
expression. An unlinkable placeholder is in an attribute, or in an element that cannot contain <a>.
"""

import re
from html import escape, unescape

from docs._hooks.checks.claims import Claim, ClaimKind, find_placeholders_outside_code
from docs._hooks.conversion.converter import Document
from docs._hooks.conversion.mathml import FormulaError, convert_to_mathml
from docs._hooks.markers import (
    CODE_DELIMITER,
    CODE_SPAN_PATTERN,
    FORMULA_DELIMITER,
    FORMULA_SPAN_PATTERN,
    PLACEHOLDER_PATTERN,
    substitute_markers,
)

BOOLEAN_CLAIM_LABELS = {"es": "Enunciado comprobado", "en": "Checked statement"}
# <span class="arithmatex">T > 0</span>, with any punctuation that follows it
FORMULA_ELEMENT_PATTERN = re.compile(
    r'<(?P<tag>span|div) class="arithmatex">(?P<tex>.*?)</(?P=tag)>(?P<punctuation>[.,;:?!)]*)',
    re.DOTALL,
)
TABLE_ELEMENT_PATTERN = re.compile(r"<table.*?</table>", re.DOTALL)
# min-p or top-k, outside any tag. A narrow table must not wrap these at the hyphen.
HYPHENATED_NAME_PATTERN = re.compile(r"\b[A-Za-z]+-[a-z]{1,2}\b(?![^<]*>)")
# <p class="invitation">…</p>, a paragraph that asks the user to edit and run a code block
RUN_HINT_ELEMENT_PATTERN = re.compile(r'<p class="invitation\b.*?</p>', re.DOTALL)


class PageRenderer:
    """Renders one page. An inline value that is not in `claims` is highlighted as unchecked."""

    def __init__(self, document: Document, claims: list[Claim]) -> None:
        self.document = document
        self.claims = {claim.inline_value.placeholder: claim for claim in claims}
        page, execution = document.page, document.execution
        placeholders_outside_code = find_placeholders_outside_code(document.text.prose)

        self.placeholder_texts = {
            placeholder: _get_claim_text(claim) for placeholder, claim in self.claims.items()
        }
        self.unchecked_placeholders = set()
        for inline_value in [*execution.inline_values, *page.tables]:
            if inline_value.placeholder in self.claims:
                continue
            if inline_value in page.tables:
                text = f"Table: {{{inline_value.expression}}}"
            elif isinstance(execution.actual_values.get(inline_value), bool):
                text = "?"  # A boolean claim's text precedes its placeholder.
            else:
                text = inline_value.expected
            if inline_value.placeholder in placeholders_outside_code:
                self.placeholder_texts[inline_value.placeholder] = text
                self.unchecked_placeholders.add(inline_value.placeholder)
            else:  # `inline_value` is in a code span, as an example of the syntax.
                self.placeholder_texts[inline_value.placeholder] = page.source[
                    inline_value.start : inline_value.end
                ]

    def render_html(self, has_run_buttons: bool) -> str:
        html = self.document.html
        unlinkable_placeholders = self.document.text.unlinkable_placeholders
        for placeholder, claim in self.claims.items():
            if placeholder in unlinkable_placeholders:
                html = _insert_anchor(html, claim)
        html = FORMULA_ELEMENT_PATTERN.sub(self._render_formula_element, html)

        replacements = {
            placeholder: self._render_placeholder(placeholder)
            for placeholder in self.placeholder_texts
        }
        for block, block_result in self.document.execution.block_results.items():
            if block_result.figure:
                replacements[block.placeholder] = block_result.figure.svg
        html = substitute_markers(html, replacements)
        if not has_run_buttons:
            html = RUN_HINT_ELEMENT_PATTERN.sub("", html)
        return TABLE_ELEMENT_PATTERN.sub(_wrap_table, html)

    def format_as_text(self, prose: str) -> str:
        """Convert `prose` (plain text with markers) to text with $formulas$ and `code spans`."""
        delimiters = {FORMULA_DELIMITER: "$", CODE_DELIMITER: "`"}
        return substitute_markers(prose, self.placeholder_texts | delimiters)

    def format_as_html(self, prose: str) -> str:
        """Convert `prose` (plain text with markers) to HTML as in its page, but with no links."""
        html = FORMULA_SPAN_PATTERN.sub(
            lambda match: _render_tex(unescape(match[1])), escape(prose)
        )
        html = CODE_SPAN_PATTERN.sub(r"<code>\1</code>", html)
        placeholders = self.placeholder_texts.keys() & set(re.findall(PLACEHOLDER_PATTERN, html))
        return substitute_markers(
            html,
            {
                placeholder: _format_value_as_html(self.placeholder_texts[placeholder])
                for placeholder in placeholders
            },
        )

    def substitute_escaped_values(self, html: str) -> str:
        """Replace the placeholders in `html` with escaped text."""
        placeholders = self.placeholder_texts.keys() & set(re.findall(PLACEHOLDER_PATTERN, html))
        texts = {
            placeholder: escape(self.placeholder_texts[placeholder].strip("`"))
            for placeholder in placeholders
        }
        return substitute_markers(html, texts)

    def _render_placeholder(self, placeholder: str) -> str:
        text = self.placeholder_texts[placeholder]
        if placeholder in self.document.text.unlinkable_placeholders:
            suffix = " (?)" if placeholder in self.unchecked_placeholders else ""
            return escape(text.strip("`")) + suffix
        if placeholder in self.unchecked_placeholders:
            return _highlight_unchecked(_format_value_as_html(text))
        if not (claim := self.claims.get(placeholder)):
            return escape(text, quote=False)
        if claim.kind is ClaimKind.BOOLEAN:
            label = BOOLEAN_CLAIM_LABELS[claim.page.lang]
            return f'<a {_format_link_attributes(claim, "statement")} aria-label="{label}"></a>'
        return f"<a {_format_link_attributes(claim)}>{_format_value_as_html(text)}</a>"

    def _render_formula_element(self, element: re.Match[str]) -> str:
        """Return a formula as MathML, wrapped in a link to its first claim if it has any.

        The link is outside the <math> element, because screen readers skip links inside MathML.
        """
        tag, tex = element["tag"], unescape(element["tex"])
        formula = self.substitute_escaped_values(_render_tex(tex, is_block=tag == "div"))
        placeholders = re.findall(PLACEHOLDER_PATTERN, tex)
        linkable_placeholders = [
            placeholder
            for placeholder in placeholders
            if placeholder not in self.document.text.unlinkable_placeholders
        ]
        if self.unchecked_placeholders.intersection(placeholders):
            formula = _highlight_unchecked(formula)
        elif claims := [self.claims[placeholder] for placeholder in linkable_placeholders]:
            anchors = "".join(f'<span id="{claim.anchor}"></span>' for claim in claims[1:])
            label = self.substitute_escaped_values(escape(" ".join(tex.split()))).replace(
                r"\tau", "τ"
            )
            attributes = _format_link_attributes(claims[0], "formula")
            formula = f'{anchors}<a {attributes} aria-label="{label}">{formula}</a>'
        # The punctuation stays with its formula, so that no line starts with a comma.
        return f'<{tag} class="maths">{formula}{element["punctuation"]}</{tag}>'


def _get_claim_text(claim: Claim) -> str:
    """Return the text for the placeholder. A boolean claim's text is already in the prose."""
    return "" if claim.kind is ClaimKind.BOOLEAN else claim.text


def _render_tex(tex: str, is_block: bool = False) -> str:
    try:
        return convert_to_mathml(tex, is_block)
    except FormulaError:  # `check_formulas` fails the build, so only `mkdocs serve` shows this.
        return _highlight_unchecked(f"<code>{escape(tex)}</code>")


def _highlight_unchecked(html: str) -> str:
    return f'<mark class="unchecked">{html}</mark>'


def _format_value_as_html(text: str) -> str:
    html = escape(text.strip("`"))
    return f"<code>{html}</code>" if html and text.startswith("`") else html


def _insert_anchor(html: str, claim: Claim) -> str:
    """Insert the anchor of a claim that cannot be a link, at the start of its figure or section."""
    search_strings = [f'id="{claim.section}"']
    search_strings += [
        block.placeholder
        for block in claim.page.figure_blocks
        if block.start < claim.inline_value.start
    ]
    last_match_offset = max(0, *(html.find(search_string) for search_string in search_strings))
    tag_start = max(0, html.rfind("<", 0, last_match_offset))
    return f'{html[:tag_start]}<span id="{claim.anchor}"></span>{html[tag_start:]}'


def _format_link_attributes(claim: Claim, *extra_classes: str) -> str:
    """Return the attributes of the link from a claim to its entry in the claims index."""
    index_url = "claims/" if claim.page.name == "index" else "../claims/"
    classes = ["claim", *extra_classes]
    if claim.kind is ClaimKind.INPUT:
        classes.append("input")
    return f'id="{claim.anchor}" href="{index_url}#{claim.id}" class="{" ".join(classes)}"'


def _wrap_table(table: re.Match[str]) -> str:
    """Wrap `table` in a scroll container, and prevent line breaks in its hyphenated names."""
    html = HYPHENATED_NAME_PATTERN.sub(r'<span class="no-wrap">\g<0></span>', table[0])
    return f'<div class="scroll-container">{html}</div>'
