"""Tests for the subset of the maths font that a build publishes."""

import io

from fontTools.ttLib import TTFont

from docs._hooks.artifacts import font


def test_subset_has_the_italic_form_of_a_variant_greek_letter():
    characters = font.find_formula_characters([r"\epsilon"])
    code_points = TTFont(io.BytesIO(font._subset_font(set(characters)))).getBestCmap()
    assert ord("\N{MATHEMATICAL ITALIC EPSILON SYMBOL}") in code_points
