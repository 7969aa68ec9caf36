"""Split text into numbers, words and symbols, without its markup, case, accents or punctuation."""

import html
import re
import unicodedata
from functools import lru_cache

type Tokens = tuple[str, ...]

# Characters that Unicode normalisation does not map to the equivalents needed for matching
CHARACTER_REPLACEMENTS = str.maketrans("łŁøØđĐıº−–‘’“”«»¡¿", 'lLoOdDi°--\'\'""""  ')
# In many scripts a combining mark is a vowel, so it belongs to its word. `\w` excludes marks.
COMBINING_MARKS = "".join(
    char for char in map(chr, range(0x300, 0x3100)) if unicodedata.category(char)[0] == "M"
)
WORD_CHARACTER_PATTERN = rf"(?:[^\W_]|[{COMBINING_MARKS}])"
TOKEN_PATTERN = re.compile(
    rf"""(?P<number>(?:(?<![\w.])-)?(?:
            (?<![\d/])\d{{1,9}}/[1-9]\d{{0,8}}(?![\d/])              # 3/4
          | [1-9]\d{{0,2}}(?:\ \d{{3}})+(?:[.,]\d+)?(?!\d)           # 300 000
          | (?:(?<![\w.])\.)?\d+(?:[.,]\d+)*(?:e[-+]?\d\d?\b)?       # 1,234.5 or .5 or 1e-3
        )(?:(?:st|nd|rd|th|[A-Za-z])\b)?)                            # 20th or 2x
      | (?P<word>{WORD_CHARACTER_PATTERN}+(?:[+\#]+(?!\w))?)                         # Lima or C++
      | \S
    """,
    re.VERBOSE,
)
# The position before a superscript or a fraction, so that 10² does not become 102.
SUPERSCRIPT_START_PATTERN = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁻¼-¾])")
# The accent of a decomposed "é"
LATIN_ACCENT_PATTERN = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")

HTML_TAG_PATTERN = "a|answer|b|br|code|div|em|h[1-6]|i|li|mark|ol|p|pre|span|strong|u|ul"
LATEX_WRAPPER_PATTERN = "boxed|fbox|mathbf|mathrm|text|textbf|textit"
# Markup that can change the meaning, such as <del> or \sqrt, is not listed.
MARKUP_REPLACEMENTS = [
    (r"(?s)\A.*\n#### (?=[^\n]*\Z)", ""),  # a worked solution, before its final "#### 42"
    (rf"(?i)</?(?:{HTML_TAG_PATTERN})(?: [^<>]*=[^<>]*| ?/)?>", " "),  # <b> and </b>
    (r"\[([^][]*)\]\((?:https?:|mailto:|[/#])[^()\s]*\)", r"\1"),  # [Lima](https://example.org)
    (r"(?m)^(?:#+ |[>-] (?=\**[^\W\d]{2}[^()\n]*$))", ""),  # "## Lima" and "- Lima", not "- x"
    (r"(?<![\w*])(\*{1,3}|`)(?=[^\s*])([^*`\n]+)(?<!\s)\1(?![\w*])", r"\2"),  # **Lima**, not x*y*z
    (r"(?<!\w)_([^_\n]+)_(?!\w)", r"\1"),  # _Lima_, not __init__
    (r"(?<!\d)\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2"),  # \frac{1}{2}, not 3\frac{1}{2}
    (r"\{,\}", ","),  # 1{,}000
    (r"\^(?:\\circ|\{\\circ\})", "°"),  # 90^\circ
    *[(rf"\\(?:{LATEX_WRAPPER_PATTERN})\{{([^{{}}]*)\}}", r"\1")] * 2,  # \boxed{\text{42}}
    (r"(?<![\\\w$])(\$\$?)(?!\s)([^$]+)(?<!\\)\1(?!\d)", r"\2"),  # $42$, not "$5 or $6"
    (r"\\[][(),;! ]", " "),  # the delimiters \( \) \[ \] and the spaces \, \;
    (r"\\([%$])", r"\1"),  # 25\% and \$5
]
# Punctuation that these patterns do not remove is significant, as in "-x", "5!", "f'" and "(0, 1]".
PUNCTUATION_REPLACEMENTS = [
    (r"(?i)\bcan(?:'t|not)\b", "can not"),  # can't and cannot
    (r"(?i)\bwon't\b", "will not"),
    (r"(?i)n't\b", " not"),  # isn't
    (r"(?<=[^\W\d]{2})'s\b", ""),  # It's and Peru's
    (r"""(?<![\w)])(['"])([^'"\n]+)\1(?!\w)""", r"\2"),  # "Lima"
    (r"(?<![\w.])([^\W\d])\.([^\W\d])\.(?:([^\W\d])\b\.?)?", r"\1\2\3"),  # U.S.A. and p.m.
    (r"(?<=[^\W\d]{3})-(?=[^\W\d]{3})", " "),  # García-Márquez
    (r"(?<=[^\W\d]{2})[!:](?=\s|\Z)", " "),  # "Answer: Lima!"
    (r"(?<=[^\W\d]{2}) ?,(?=\s)|,(?= \d{4}\b)", " "),  # "Lima, Peru" and "July 20, 1969"
    (r"(?<!\.)\.(?=\s|\Z)|。", " "),  # a full stop
]


def fold_characters(text: str) -> str:
    """Remove the accents of Latin letters, and map each symbol to its canonical form."""
    if text.isascii():
        return text
    text = SUPERSCRIPT_START_PATTERN.sub("^", text.translate(CHARACTER_REPLACEMENTS))
    decomposed = unicodedata.normalize("NFKD", text).replace("⁄", "/")
    return unicodedata.normalize("NFC", LATIN_ACCENT_PATTERN.sub("", decomposed))


@lru_cache(maxsize=8192)  # Most answers occur many times in a run.
def tokenize(text: str) -> Tokens:
    """Return the tokens that determine the meaning of `text`, symbols included."""
    text = fold_characters(html.unescape(_apply_replacements(text.strip(), MARKUP_REPLACEMENTS)))
    text = _apply_replacements(text, PUNCTUATION_REPLACEMENTS)
    return tuple(match[0].casefold() for match in TOKEN_PATTERN.finditer(text))


@lru_cache(maxsize=8192)
def normalize_words(text: str) -> str:
    """Return only the words and numbers of `text`, without case or accents."""
    matches = TOKEN_PATTERN.finditer(fold_characters(text))
    return " ".join(match[0] for match in matches if match.lastgroup).casefold()


def _apply_replacements(text: str, replacements: list[tuple[str, str]]) -> str:
    for pattern, replacement in replacements:
        text = re.sub(pattern, replacement, text)
    return text
