"""Finds the numbers in a page's rendered text that no Python expression verifies.

In that text, each inline value (`[82.8%]{probs[0]}`) is a placeholder character (see markers.py),
shown below as ◆.
"""

import json
import re
from collections.abc import Iterator

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, is_token_subtype

from docs._hooks.checks.exemptions import mask_exempt_text
from docs._hooks.checks.formulas import find_non_constant_numbers
from docs._hooks.conversion.converter import Document
from docs._hooks.conversion.rendered_text import RenderedCodeBlock
from docs._hooks.failures import Failure
from docs._hooks.markers import (
    BOOLEAN_CLAIM_START,
    CODE_SPAN_PATTERN,
    FORMULA_SPAN_PATTERN,
    PLACEHOLDER_PATTERN,
)
from docs._hooks.number_format import NUMBER_PATTERNS
from docs._hooks.page import Page
from docs._hooks.parser import INLINE_VALUE_PATTERN, TABLE_PATTERN
from docs._hooks.paths import README_PATH

INLINE_VALUE_SYNTAX_HINT = (
    "write [value]{expression} to compute it, or [value]{name @source} to cite it"
)

LETTERS_PATTERN = r"[^\W\d]+"
# One word, with any digit groups or percent sign after it: "top-5", "100 000" or "per cent"
WORD_PATTERN = re.compile(r"[^\s·]+((?<=\d) \d{3}\b)*( %| ciento| cent\b)?")
PUNCTUATION = "()[]«»“”,.;:!?¿¡#'\""
# 64.3% or 64,3 %, but not Python's 9 %2
PERCENTAGE_PATTERN = r"\d[\d.,]*\s?%(?![\w(])"
# The 1 of p=1, but not of 1.5, 1/3 or x1
ZERO_OR_ONE_PATTERN = r"(?<![\w.,/])[01](?![\w/]|[.,]\d)"

# A percent sign, or a sign or digit that alters the number displayed for an adjacent placeholder.
PROSE_NUMBER_AFFIXES = [
    r"(?<!\()[%‰]",  # ◆%, but not a column headed "Share (%)"
    r"\bpor ciento\b|\bper ?cent\b",  # sixty per cent
    rf"(^|[(«“])[-−–.,]{PLACEHOLDER_PATTERN}",  # −◆ or .◆
    rf"{PLACEHOLDER_PATTERN}[.,]?{PLACEHOLDER_PATTERN}",  # ◆◆ or ◆.◆
]
TEX_NUMBER_AFFIXES = [
    rf"{PLACEHOLDER_PATTERN}\\%",  # ◆\%
    rf"(^|[=<>(]|\\(approx|sim|to|[gl]eq?))-{PLACEHOLDER_PATTERN}",  # x = -◆, but not z - ◆
    rf"{PLACEHOLDER_PATTERN}(\.|\{{,\}})?(\d|{PLACEHOLDER_PATTERN})",  # ◆0, ◆.5 or ◆{,}◆
    rf"(\d|\.|\{{,\}}){PLACEHOLDER_PATTERN}",  # 1◆ or 0.◆
]
# The parts of a code span in which digits are allowed.
CODE_SPAN_EXEMPTION_PATTERNS = [
    r"[\w.\]]+[(\[]((?![)\]] *[=≈→<>]).)*[)\]]",  # f(2) or z[4], but not an "= 3" after it
    r"--[\w-]+[ =]\S+",  # --draws 10
    r"(?<!\S)(?!\d)\S*[/?]\S*",  # page/?t=0.5, but not 120tok/s
    "%",  # n % size
]
# The word before a number that is part of a name: the "Llama " of "with Llama 3.1", or "figura "
NAME_PREFIX_PATTERN = re.compile(
    rf"(?<=[\w,] )[A-Z]{LETTERS_PATTERN} \Z"
    r"|\b(?i:figur[ea]|tabl[ea]|section|sección|chapter|capítulo|versi[oó]n|vol\.) \Z"
)
MAX_NAME_PREFIX_LENGTH = 40  # characters
LANGUAGES_WITH_COMMENTS = {"python", "sh", "bash", "powershell", "toml", "yaml"}


def check_numbers(document: Document) -> Iterator[Failure]:
    """Yield a failure for each visible number that is not verified, exempt, or in `names:`."""
    page = document.page
    # A table whose expression failed is reported once elsewhere, so its cells are skipped.
    failed_table_lines = {
        line
        for table in page.tables
        if table in document.execution.errors
        for line in range(table.line, page.get_line(table.end) + 1)
    }
    for line, number, suggested_name in _find_unverified_numbers(document):
        excerpt = re.sub(PLACEHOLDER_PATTERN, "…", number)
        message = f"unverified number «{excerpt}»: {INLINE_VALUE_SYNTAX_HINT}"
        if suggested_name and page.path != README_PATH:  # The README has no front matter.
            message += (
                f"; if it is part of a name, add `names: [{suggested_name}]` to the front matter"
            )
        if line not in failed_table_lines:
            yield page.make_failure(line, message)


def check_number_allowlist(document: Document) -> Iterator[Failure]:
    for name in document.page.names_with_digits:
        if not re.search(LETTERS_PATTERN, name) or "%" in name:
            message = f"«{name}» is not a name: an entry of `names:` must contain a letter and no %"
            yield document.page.make_failure(1, message)


def _find_unverified_numbers(document: Document) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the text and a suggested `names:` entry of each unverified number."""
    page, text = document.page, document.text
    for formula in text.formulas:
        tex = formula[1]
        has_number = any(find_non_constant_numbers(mask_exempt_text(tex, page.names_with_digits)))
        if has_number or re.search("|".join(TEX_NUMBER_AFFIXES), re.sub(r"\s|\\[,;!]", "", tex)):
            yield text.get_line(formula.start()), tex.strip(), ""

    for offset, number, name in _find_numeric_words(_mask_prose(text.prose, page)):
        yield text.get_line(offset), number, name

    for code_block in text.code_blocks:
        if code_block.is_output:  # code_blocks.py compares it with its block's stdout.
            continue
        code = mask_exempt_text(_mask_code_block(code_block), page.names_with_digits)
        for offset, number, name in _find_numeric_words(code):
            line_offset = code.count("\n", 0, offset) + 1 if code_block.is_fenced else 0
            yield code_block.line + line_offset, number, name


def _find_numeric_words(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the offset, the text and a suggested `names:` entry of each numeric word in `text`."""
    number_affix = re.compile("|".join(PROSE_NUMBER_AFFIXES))
    for match in WORD_PATTERN.finditer(text):
        word = match[0].strip(PUNCTUATION)
        if any(character.isnumeric() for character in word) or number_affix.search(match[0]):
            start = text.index(word, match.start())
            yield start, word, _suggest_name(text, start, start + len(word))


def _suggest_name(text: str, start: int, end: int) -> str:
    """Return the name that `text[start:end]` is part of, as YAML, or "" if there is none."""
    name = text[start:end]
    if re.search(rf"[%\s]|{PLACEHOLDER_PATTERN}", name):
        return ""
    if not re.search(LETTERS_PATTERN, name):
        prefix = NAME_PREFIX_PATTERN.search(text, max(0, start - MAX_NAME_PREFIX_LENGTH), start)
        if not prefix:
            return ""
        name = prefix[0] + name
    is_safe_unquoted = re.fullmatch(r"[\w .-]+", name)
    return name if is_safe_unquoted else json.dumps(name, ensure_ascii=False)


def _mask_prose(prose: str, page: Page) -> str:
    """Overwrite with spaces all text in which digits are allowed. Offsets stay valid."""

    def mask_boolean_claim(claim: re.Match[str]) -> str:
        # In the text of a boolean claim, boolean_claims.py checks the matches of NUMBER_PATTERNS.
        # Others, such as 9x, stay unmasked.
        return f" {NUMBER_PATTERNS[page.lang].sub(_mask_with_spaces, claim[1])} "

    prose = FORMULA_SPAN_PATTERN.sub(_mask_with_spaces, prose)
    prose = mask_exempt_text(prose, page.names_with_digits)
    prose = re.sub(f"{BOOLEAN_CLAIM_START}(.*?){PLACEHOLDER_PATTERN}", mask_boolean_claim, prose)
    return CODE_SPAN_PATTERN.sub(_mask_code_span, prose)


def _mask_code_span(span: re.Match[str]) -> str:
    """Mask the code in `span`, but not bare numbers. A span with a percentage is not masked."""
    code = span[1]
    if not re.search(PERCENTAGE_PATTERN, code):
        code = re.sub("|".join(CODE_SPAN_EXEMPTION_PATTERNS), _mask_with_spaces, code)
        code = re.sub(f"{ZERO_OR_ONE_PATTERN}|{PLACEHOLDER_PATTERN}", " ", code)
    return f" {code} "


def _mask_code_block(code_block: RenderedCodeBlock) -> str:
    """Return the code with all but comments and percentages masked. Plain text is unchanged."""
    code = code_block.code
    if code_block.language == "text":
        return code
    if code_block.language == "markdown":  # Its inline values and tables are syntax examples.
        code = INLINE_VALUE_PATTERN.sub(
            _mask_with_spaces, TABLE_PATTERN.sub(_mask_with_spaces, code)
        )

    characters = list(re.sub(".", " ", code))
    may_have_comments = "#" in code or '"""' in code
    if may_have_comments and code_block.language in LANGUAGES_WITH_COMMENTS:
        for start, token_type, token in get_lexer_by_name(
            code_block.language
        ).get_tokens_unprocessed(code):
            if is_token_subtype(token_type, Comment) or is_token_subtype(token_type, String.Doc):
                characters[start : start + len(token)] = re.sub(ZERO_OR_ONE_PATTERN, " ", token)
    modulo_lookahead = r"(?! [\w(])" if code_block.language == "python" else ""  # 9 % 2
    for percentage in re.finditer(PERCENTAGE_PATTERN + modulo_lookahead, code):
        characters[slice(*percentage.span())] = percentage[0]
    return "".join(characters)


def _mask_with_spaces(match: re.Match[str]) -> str:
    return re.sub(".", " ", match[0])
