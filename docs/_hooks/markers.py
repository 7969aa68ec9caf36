"""Private-use Unicode characters that carry source positions through the Markdown parser."""

import re

# A placeholder replaces an inline value (`[82.8%]{probs[0]}`) or a figure. Its code point encodes
# the offset of that text in the page's source.
PLACEHOLDER_BASE = 0xF0000
PLACEHOLDER_PATTERN = "[\U000f0000-\U000ffffd]"
# A line marker ends a line of the source, and encodes its line number.
LINE_MARKER_BASE = 0x100000
LINE_MARKER_PATTERN = "[\U00100000-\U0010fffd]"
MAX_PAGE_LENGTH = 65_000  # characters; each range above has 65,534 code points

# Precedes prose that is verified by a boolean expression. A placeholder follows that prose.
BOOLEAN_CLAIM_START = "\ue000"
FORMULA_DELIMITER = "\ue001"
CODE_DELIMITER = "\ue002"
DELIMITER_PATTERN = f"[{BOOLEAN_CLAIM_START}{FORMULA_DELIMITER}{CODE_DELIMITER}]"

RESERVED_CHARACTER_PATTERN = re.compile(
    f"{PLACEHOLDER_PATTERN}|{LINE_MARKER_PATTERN}|{DELIMITER_PATTERN}"
)
FORMULA_SPAN_PATTERN = re.compile(f"{FORMULA_DELIMITER}(.*?){FORMULA_DELIMITER}")
CODE_SPAN_PATTERN = re.compile(f"{CODE_DELIMITER}(.*?){CODE_DELIMITER}")


def make_placeholder(offset: int) -> str:
    return chr(PLACEHOLDER_BASE + offset)


def make_line_marker(line_number: int) -> str:
    return chr(LINE_MARKER_BASE + line_number)


def strip_line_markers(text: str) -> str:
    return re.sub(LINE_MARKER_PATTERN, "", text)


def substitute_markers(text: str, replacements: dict[str, str]) -> str:
    """Replace each reserved character with its value in `replacements`, or delete it if absent."""
    return RESERVED_CHARACTER_PATTERN.sub(lambda match: replacements.get(match[0], ""), text)
