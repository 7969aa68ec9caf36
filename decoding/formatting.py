"""Formats numbers and percentages in Spanish or English. `share` is a fraction from 0 to 1."""

from decimal import ROUND_HALF_UP, Context, Decimal

from decoding._validation import SUM_TOLERANCE, check_argument

__all__ = ["number", "percent"]

LANGUAGES = ("es", "en")
SIGNIFICANT_DIGITS = 12  # any digits after these are floating-point noise

# Enough precision for the largest float, on which `quantize` would otherwise raise.
_FULL_PRECISION = Context(prec=400)


def number(value: float, *, lang: str, digits: int | None = None) -> str:
    """Format a number with `digits` decimals, or with all its significant decimals.

    Floating-point noise is removed first, and then the value is rounded half away from zero.

    Args:
        value: The number to format.
        lang: `"es"` or `"en"`.
        digits: The number of decimal places. `None` keeps all the significant ones.

    Returns:
        The text, with the language's decimal and thousands separators.

    Raises:
        ValueError: If the number is not finite, or the language is unknown.

    See Also:
        `percent`

    Examples:
        >>> from decoding.formatting import number
        >>> number(0.0625, lang="es", digits=3), number(49152, lang="en")
        ('0,063', '49,152')
    """
    return _format_decimal(_round_to_significant(value), lang, digits)


def percent(share: float, *, lang: str, digits: int = 1) -> str:
    """Format a fraction as a percentage. Near `0` or `1`, return a bound instead of rounding.

    Args:
        share: The fraction to format, from `0` to `1`.
        lang: `"es"` or `"en"`.
        digits: The number of decimal places.

    Returns:
        The text, which starts with `<` or `>` if `share` would round to `0` or `1`.

    Raises:
        ValueError: If `share` is not from `0` to `1`, or the language is unknown.

    See Also:
        `number`

    Examples:
        >>> from decoding.formatting import percent
        >>> percent(0.574521, lang="en"), percent(1e-9, lang="en"), percent(0.99999, lang="en")
        ('57.5%', '<0.1%', '>99.9%')
    """
    # A sum of probabilities may be slightly outside [0, 1].
    is_in_range = -SUM_TOLERANCE <= share <= 1 + SUM_TOLERANCE
    check_argument(is_in_range, "share", "be from 0 to 1", share)

    percentage = _round_to_significant(share) * 100
    min_percentage = Decimal(10) ** -digits  # the smallest nonzero one at this precision
    if 0 < percentage < min_percentage / 2:
        text = "<" + _format_decimal(min_percentage, lang, digits)
    elif 100 - min_percentage / 2 <= percentage < 100:
        text = ">" + _format_decimal(100 - min_percentage, lang, digits)
    else:
        text = _format_decimal(percentage, lang, digits)
    return f"{text}\N{NO-BREAK SPACE}%" if lang == "es" else f"{text}%"


def _round_to_significant(value: float) -> Decimal:
    if isinstance(value, int):
        return Decimal(value)
    return Decimal(f"{value:.{SIGNIFICANT_DIGITS}g}")


def _format_decimal(value: Decimal, lang: str, digits: int | None) -> str:
    check_argument(lang in LANGUAGES, "lang", f"be one of {LANGUAGES}", repr(lang))
    check_argument(value.is_finite(), "value", "be finite", value)
    if digits is not None:
        value = value.quantize(Decimal(10) ** -digits, ROUND_HALF_UP, _FULL_PRECISION)
    text = f"{value.copy_abs():,f}"
    if lang == "es":
        # Spanish groups thousands only from five digits on: 1000, but 49 152.
        separator = "\N{NARROW NO-BREAK SPACE}" if abs(value) >= 10_000 else ""
        text = text.replace(",", separator).replace(".", ",")
    return "\N{MINUS SIGN}" + text if value < 0 else text
