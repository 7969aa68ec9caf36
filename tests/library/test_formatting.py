"""Tests number formatting in Spanish and English."""

import pytest

from decoding.formatting import number, percent


@pytest.mark.parametrize(
    ("formatter", "value", "digits", "spanish", "english"),
    [
        (number, 0.7, None, "0,7", "0.7"),
        (number, 1000, None, "1000", "1,000"),
        (number, 49152, None, "49\u202f152", "49,152"),
        (number, 0.0625, 3, "0,063", "0.063"),
        (number, 0.062499999999999993, 3, "0,063", "0.063"),
        (number, -2.5, 0, "−3", "−3"),
        (number, -0.01, 1, "0,0", "0.0"),
        (percent, 0.574521, 1, "57,5\u00a0%", "57.5%"),
        (percent, 0.285, 0, "29\u00a0%", "29%"),
        (percent, 1e-30, 1, "<0,1\u00a0%", "<0.1%"),
        (percent, 0.9996, 1, ">99,9\u00a0%", ">99.9%"),
        (percent, 1.0000001, 1, "100,0\u00a0%", "100.0%"),
        (percent, 0, 1, "0,0\u00a0%", "0.0%"),
    ],
)
def test_formatter_follows_conventions_of_each_language(formatter, value, digits, spanish, english):
    assert formatter(value, lang="es", digits=digits) == spanish
    assert formatter(value, lang="en", digits=digits) == english


@pytest.mark.parametrize("fraction", [57.5, 1.01, -0.2, float("nan"), float("inf")])
def test_percent_rejects_value_outside_zero_to_one(fraction):
    with pytest.raises(ValueError, match=f"share must be from 0 to 1, got {fraction}"):
        percent(fraction, lang="es")
