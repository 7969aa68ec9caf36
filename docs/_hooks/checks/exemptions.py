"""Patterns of text whose digits need no verification: names, versions, dates, citations and URLs.

A page lists any other such text under `names:` in its front matter.
"""

import re

from docs._hooks.markers import CODE_DELIMITER, DELIMITER_PATTERN, PLACEHOLDER_PATTERN

LETTER = r"[^\W\d_]"

# A parameter joined to its value, which must not be exempted as a name: top-50, temperature-0.7,
# best-of-16, T2 or x5
PARAMETER_WITH_VALUE = (
    r"(?i:top|min|temp\w*|best-of|mejor-de)[-_]|[xkpT]\d|[a-z-]+-[\d.]*\d(?![\w-]|\.\d)"
)
NAME_PATTERNS = [
    # Qwen2.5, gpt-3.5-turbo or float32, unless a percent sign follows
    rf"(?<![\w-])(?!{PARAMETER_WITH_VALUE}){LETTER}[^\W\d]*(-[^\W\d]*)*\d([\w.-]*\w)?(?![\w.-]*\s?%)",
    r"\b\d+\.(?!\d{3}\.\d{3})\d+\.\d+",  # 0.36.0, but not 1.000.000
    r"\bPython 3\.\d+",  # Python 3.15
    r"\barXiv[ :]\d{4}\.\d+",  # arXiv 2402.05201
    r"\bhttps?://\S+",  # https://example.org/255223
]

YEAR = r"(1[89]\d\d|20[0-3]\d)\b(?![.,]\d|\s?%)"  # from 1800 to 2039, but not 2019.5
MONTH_NAMES = """
    January February March April May June July August September October November December
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec ene feb mar abr may jun jul ago sep sept oct
    nov dic
"""
MONTH = rf"\b({'|'.join(MONTH_NAMES.split())})\b\.?"
DAY = r"\b([12]\d|3[01]|0?[1-9])(st|nd|rd|th|\.?º)?"  # 5, 5th or 1.º
DATE_PATTERNS = [
    rf"{YEAR}-\d\d-\d\d",  # 2027-01-05
    rf"({DAY} (de |of )?)?{MONTH},? (del? )?{YEAR}",  # 5 January 2027 or 5 de enero del 2027
    rf"{MONTH} {DAY},? {YEAR}",  # Jan 5, 2027
]

AUTHOR = r"(\b[A-ZÁÉÍÓÚ][^\W\d]+|\bal\.|\by otros|\by col\.)"  # Shannon, or "et al."
PAGE_REFERENCE = r"[,:] (pp?|págs?)\. ?\d+([-–]\d+)?"  # ", p. 4" or ", pp. 4–7"
CITED_YEAR = rf"({YEAR}|20[0-3]\d[a-f]\b)"  # 2018, or 2018a with a disambiguating suffix
CITATION_PATTERNS = [
    # Shannon (1948) or et al. (2020, p. 4)
    rf"{AUTHOR},? \(?{CITED_YEAR}({PAGE_REFERENCE}|(?=[);]))",
    rf"{AUTHOR}, {YEAR}(?! )",  # Holtzman et al., 2019
    r"\b(pp|págs)\. ?\d+[-–]\d+",  # pp. 379–423
]

# After these words, four digits are a year, unless one of COUNT_NOUNS follows them.
WORD_BEFORE_YEAR = r"\b(?i:in|en|since|from|to|until|the|a|of|desde|hasta|de|año)"
COUNT_NOUNS = """
    draws samples tokens logits seeds times runs questions answers prompts cases steps words trials
    attempts sorteos muestras semillas veces preguntas respuestas casos pasos palabras intentos
    s ms µs KB MB GB
"""
# The " random draws" of "in 2019 random draws", but not the " los tokens" of "en 2019 los tokens"
FOLLOWED_BY_COUNT_NOUN = rf"( (?!(l[oa]s|the)\b)\w+)? ({'|'.join(COUNT_NOUNS.split())})\b"
# A multiple of 100 followed by a space is a count ("in 2000 requests"), unlike "In 2000, it".
NOT_A_ROUND_COUNT = r"((?<!00)|(?! ))"
YEAR_PATTERNS = [rf"{WORD_BEFORE_YEAR} {YEAR}(?!{FOLLOWED_BY_COUNT_NOUN}){NOT_A_ROUND_COUNT}"]

EXEMPT_TEXT_PATTERN = re.compile(
    "|".join(NAME_PATTERNS + DATE_PATTERNS + CITATION_PATTERNS + YEAR_PATTERNS)
)


def mask_exempt_text(text: str, names_with_digits: list[str]) -> str:
    """Overwrite `names_with_digits` and all exempt text with spaces. Offsets stay valid."""
    for name in sorted(names_with_digits, key=len, reverse=True):
        pattern = rf"[\s{CODE_DELIMITER}]+".join(re.escape(word) for word in name.split())
        text = re.sub(rf"(?<!\w){pattern}(?!\w|[.,]\d)", _mask_except_markers, text)
    return EXEMPT_TEXT_PATTERN.sub(_mask_except_markers, text)


def _mask_except_markers(match: re.Match[str]) -> str:
    """Return `match` as spaces, except its placeholders and delimiters, which must stay paired."""
    return re.sub(f"(?!{DELIMITER_PATTERN}|{PLACEHOLDER_PATTERN}).", " ", match[0])
