"""Converts a figure to compact SVG that follows the page's light or dark colour scheme."""

import io
import re

from matplotlib.figure import Figure

from decoding.plot.style import ACCENT, BACKGROUND, FOREGROUND, GREY, LIGHT_GREY

# The custom property of site.css that replaces each colour.
CSS_VARIABLES = {
    "#000000": "text-color",
    FOREGROUND: "text-color",
    GREY: "muted-color",
    LIGHT_GREY: "border-color",
    ACCENT: "accent-color",
    BACKGROUND: "background-color",
}
# With these set to None, matplotlib writes no metadata, so the output is reproducible.
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])

# <svg width="331pt" viewBox="0 0 331 216">…</svg>
SVG_DOCUMENT_PATTERN = re.compile(r'<svg[^>]* viewBox="(.*?)".*?>(.*)</svg>', re.DOTALL)
# matplotlib's style sheet, comments and font, which the page's own styles replace
REDUNDANT_MARKUP_PATTERN = re.compile(
    r'<style.*?</style>|<!--.*?-->|font-family: [^;"]*;? ?', re.DOTALL
)
# href="#m1" or url(#p2)
ID_REFERENCE_PATTERN = re.compile(r'(?:href="|url\()#([^")]*)')
# The 456 of 12.34456
EXCESS_DECIMALS_PATTERN = re.compile(r'(?<=\d\.\d\d)\d+(?=[\s"),;])')


def render_svg(figure: Figure, id_prefix: str) -> tuple[str, str]:
    """Return the viewBox and the contents of the figure's <svg> element."""
    buffer = io.StringIO()
    figure.savefig(buffer, format="svg", metadata=NO_METADATA)
    ((view_box, body),) = SVG_DOCUMENT_PATTERN.findall(buffer.getvalue())
    body = REDUNDANT_MARKUP_PATTERN.sub("", body)
    referenced_ids = set(ID_REFERENCE_PATTERN.findall(body))
    body = re.sub(r"<[^>]*>", lambda tag: _minify_tag(tag[0], referenced_ids, id_prefix), body)
    for colour, variable in CSS_VARIABLES.items():
        body = body.replace(f": {colour}", f": var(--{variable})")
    body = re.sub(r">\s*\n\s*<", "><", body).strip()
    # <text> elements set no fill, and would otherwise be black in dark mode too.
    return view_box, f'<g style="fill: var(--text-color)">{body}</g>'


def _minify_tag(tag: str, referenced_ids: set[str], id_prefix: str) -> str:
    """Truncate decimals, drop an unreferenced id, and prefix the others to keep them unique."""
    tag = EXCESS_DECIMALS_PATTERN.sub("", " ".join(tag.split()))
    id_attribute = re.search(r' id="([^"]*)"', tag)
    if id_attribute and id_attribute[1] not in referenced_ids:
        tag = tag.replace(id_attribute[0], "")
    return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{id_prefix}", tag)
