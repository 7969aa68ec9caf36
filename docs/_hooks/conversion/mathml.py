"""Converts TeX to MathML, and rejects what the converter or a browser would misrender silently."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import fromstring

from latex2mathml.converter import convert

from docs._hooks.markers import PLACEHOLDER_PATTERN

# The elements and attributes of MathML Core (w3.org/TR/mathml-core). Browsers render no others.
MATHML_CORE_NAMES = """
    math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup msubsup
    munder mover munderover mmultiscripts mprescripts mtable mtr mtd
    display displaystyle scriptlevel form fence separator stretchy symmetric largeop movablelimits
    lspace rspace minsize maxsize width height depth voffset linethickness accent accentunder
    mathcolor mathsize columnspan rowspan mathvariant=normal
"""
# \begin{aligned} and \arg, which the converter accepts and then renders incorrectly
UNSUPPORTED_TEX_PATTERN = re.compile(r"\\begin\{aligned\}|\\arg(?![a-z])")
# <mo>max</mo>, or infinity, which the converter spaces as if they were operators
MISCLASSIFIED_OPERATOR_PATTERN = re.compile(r"<mo>([a-z]{2,}|&#x0221E;)</mo>")


class FormulaError(ValueError):
    """A formula cannot be rendered correctly."""


@lru_cache(maxsize=4096)
def convert_to_mathml(tex: str, is_block: bool = False) -> str:
    """Return the <math> element for `tex`, with each placeholder (see markers.py) in an <mtext>."""
    if unsupported_match := UNSUPPORTED_TEX_PATTERN.search(tex):
        raise FormulaError(f"{unsupported_match[0]} is rendered incorrectly; write it another way")
    tex_without_escapes = re.sub(r"\\.", "", tex)
    open_count, close_count = tex_without_escapes.count("{"), tex_without_escapes.count("}")
    if open_count != close_count:
        raise FormulaError(f"unbalanced braces: {open_count} opening, {close_count} closing")
    tex = re.sub(PLACEHOLDER_PATTERN, r"\\text{\g<0>}", " ".join(tex.split()))
    try:
        markup = convert(tex, display="block" if is_block else "inline")
        root = fromstring(markup)
    except Exception as error:  # The converter's exceptions have no common base class.
        raise FormulaError(str(error) or repr(error)) from error
    if unknown_command := re.search(r"\\[a-zA-Z]+", html.unescape(markup)):
        raise FormulaError(f"{unknown_command[0]} is not a known command")

    for element in root.iter():
        # MathML Core allows only mathvariant="normal", so that attribute includes its value.
        attribute_names = [
            f"{key}={value}" if key == "mathvariant" else key for key, value in element.items()
        ]
        if non_core_names := {element.tag.rpartition("}")[2], *attribute_names} - set(
            MATHML_CORE_NAMES.split()
        ):
            raise FormulaError(
                f"the MathML output uses {min(non_core_names)}, which is outside MathML Core"
            )

    markup = MISCLASSIFIED_OPERATOR_PATTERN.sub(r'<mi mathvariant="normal">\1</mi>', markup)
    # Remove the spacing around a slash (U+002F).
    markup = markup.replace("<mo>&#x0002F;", '<mo lspace="0" rspace="0">/')
    return markup.replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")
