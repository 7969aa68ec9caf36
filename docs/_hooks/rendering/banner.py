"""Renders the banner in which `mkdocs serve` lists a page's errors and warnings."""

import re
from html import escape

from docs._hooks.failures import Failure

TITLES = {
    "es": "Esta página no se publicará hasta que corrijas esto",
    "en": "This page will not be published until you fix these",
}
# Indexed by `Failure.is_warning_in_preview`
SEVERITY_LABELS = {"es": ("Error", "Aviso"), "en": ("Error", "Warning")}
CODE_SPAN_PATTERN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
# The styles are inline because no published page needs them.
STYLE = """<style>
.failures { margin-bottom: 1.5em; padding: .2em 1em; border: 2px solid #d32f2f; border-radius: 4px;
  max-height: 50vh; overflow: auto; overflow-wrap: anywhere; font-size: .85em; }
.failures.warnings { border-color: #b7791f; }
.md-typeset mark.unchecked { padding: 0 .15em; background: #ffd54f; color: #000;
  text-decoration: underline wavy #d32f2f; }
</style>"""


def render_banner(failures: list[Failure], lang: str) -> str:
    if not failures:
        return ""
    list_items = "".join(
        f"<li><strong>{SEVERITY_LABELS[lang][failure.is_warning_in_preview]}</strong> "
        f'<code>{escape(failure.path)}:{failure.line}</code> <span lang="en">'
        f"{CODE_SPAN_PATTERN.sub(r'<code>\1</code>', escape(failure.message))}</span></li>"
        for failure in failures
    )
    has_errors = not all(failure.is_warning_in_preview for failure in failures)
    classes = "failures" if has_errors else "failures warnings"
    return (
        f'{STYLE}<div class="{classes}" role="alert" tabindex="0">'
        f"<p><strong>{TITLES[lang]} ({len(failures)})</strong></p><ul>{list_items}</ul></div>"
    )
