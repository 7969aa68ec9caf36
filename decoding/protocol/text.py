"""Helpers to hash, escape, truncate and join strings."""

import hashlib
import re
from collections.abc import Collection, Sequence

# Matches the position before a spreadsheet formula such as "=1+1", at the start of a cell or after
# a semicolon.
FORMULA_START_PATTERN = re.compile(r"""(^|;)(?=[ "]*[-+=@])""")


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def escape_unprintable(text: str) -> str:
    """Escape control characters, so that a terminal does not interpret them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def escape_cell(text: str) -> str:
    """Escape `text` so that no spreadsheet evaluates it, even one that splits at semicolons."""
    return FORMULA_START_PATTERN.sub(r"\1'", escape_unprintable(text))


def truncate_text(text: str, max_length: int) -> str:
    """Return the first `max_length` characters of `text`, and "..." if it is longer."""
    return text if len(text) <= max_length else f"{text[:max_length]}..."


def join_names(names: Sequence[str], conjunction: str = "and") -> str:
    """Join `names` as prose: "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def measure_common_prefix(texts: Collection[str]) -> int:
    """Return the length of the longest common prefix of `texts`."""
    columns = enumerate(zip(*texts, strict=False))
    mismatches = (index for index, chars in columns if len(set(chars)) > 1)
    return next(mismatches, min(map(len, texts)))
