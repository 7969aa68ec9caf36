"""A subset of a maths font, with only the characters that the site's formulas use."""

import base64
import html
import io
import re
import unicodedata
from collections.abc import Iterable, Set
from contextlib import suppress
from importlib.metadata import distribution

lazy from fontTools import subset
lazy from fontTools.ttLib import TTFont

from docs._hooks.conversion.mathml import FormulaError, convert_to_mathml
from docs._hooks.markers import PLACEHOLDER_PATTERN

# STIX Two Math, under the SIL Open Font License, from the pinned ziamath package.
FONT_FILE = "ziamath/fonts/STIXTwoMath-Regular.ttf"
# Always included, because computed values are inserted into formulas later.
NUMBER_CHARACTERS = "0123456789.,;%−<>"
# Italic h, the other italic Latin letters, and the italic Greek letters
MATHS_ITALIC_CODE_POINTS = [0x210E, *range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C)]


def find_formula_characters(formulas: Iterable[str]) -> frozenset[str]:
    characters: set[str] = set()
    for tex in formulas:
        with suppress(FormulaError):  # `check_formulas` reports the error.
            characters.update(
                html.unescape(re.sub(f"<[^>]*>|{PLACEHOLDER_PATTERN}", "", convert_to_mathml(tex)))
            )
    return frozenset(characters)


def build_style_sheet(characters: Set[str]) -> dict[str, bytes]:
    """Return a style sheet that embeds the font subset, so that it loads before the first paint."""
    base64_font = base64.b64encode(_subset_font({*characters, *NUMBER_CHARACTERS})).decode()
    data_url = f"data:font/woff2;base64,{base64_font}"
    css = f'@font-face {{ font-family: "Site Maths"; src: url({data_url}); }}\n'
    return {"assets/maths.css": css.encode()}


def _subset_font(characters: set[str]) -> bytes:
    # Browsers render a one-letter variable with its italic form, which is another code point.
    base_characters = {unicodedata.normalize("NFKC", character) for character in characters}
    italic_code_points = [
        code_point
        for code_point in MATHS_ITALIC_CODE_POINTS
        if unicodedata.normalize("NFKC", chr(code_point)) in base_characters
    ]
    # "ssty" selects the glyphs for subscripts and superscripts. The name IDs are the copyright,
    # family, subfamily, licence and licence URL. FFTM is FontForge's timestamp table.
    options = subset.Options(hinting=False, layout_features=["ssty"], name_IDs=[0, 1, 2, 13, 14])
    options.drop_tables.append("FFTM")
    font = TTFont(str(distribution("ziamath").locate_file(FONT_FILE)), recalcTimestamp=False)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=[*map(ord, characters), *italic_code_points])
    subsetter.subset(font)
    font.flavor = "woff2"
    buffer = io.BytesIO()
    font.save(buffer)
    return buffer.getvalue()
