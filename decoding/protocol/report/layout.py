"""Format report values as text paragraphs, text tables and JSON.

The JSON keys "least" and "most" are a metric's minimum and maximum over all possible labels of
the unclear answers. "low" and "high" are the limits of a confidence interval.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

from decoding.formatting import number, percent
from decoding.protocol.metrics.estimates import CONFIDENCE_LEVEL, Estimate
from decoding.protocol.metrics.paired import PairedDifference, TTest
from decoding.protocol.text import escape_unprintable

LINE_LENGTH = 100
INTERVAL_CAPTION = f"in % with {percent(CONFIDENCE_LEVEL, lang='en', digits=0)} intervals"
TEXTS_BY_FINDING = {  # `paired.Finding` defines the keys.
    "tie": "tie",
    "inconclusive": "not enough questions",
    "unclear": "depends on unclear answers",
    "too few": "too few questions to tell",
}


class Report(NamedTuple):
    text: str  # for the terminal
    directory: Path
    file_contents: dict[str, str]  # by file name


def format_paragraph(text: str) -> str:
    """Wrap `text`, unless it is an indented command, which must stay on one line."""
    if text.startswith(" "):
        return escape_unprintable(text)
    return fill(
        escape_unprintable(text), LINE_LENGTH, break_long_words=False, break_on_hyphens=False
    )


def format_table(title: str, rows: Sequence[Sequence[str]]) -> str:
    widths = [max(len(cell) + 2 for cell in column) for column in zip(*rows, strict=True)]
    lines = ("".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
    return "\n".join([format_paragraph(title), "", *map(escape_unprintable, lines)])


def format_percentage_points(fraction: float) -> str:
    return number(100 * fraction, lang="en", digits=1).rjust(5)


def format_range(minimum: Estimate | TTest, maximum: Estimate | TTest) -> str:
    """Return "62.5 [56.4, 67.8]", or "62.5 to 70.0 [56.4, 75.1]" if the estimates differ."""
    min_text, max_text = (
        format_percentage_points(minimum.value),
        format_percentage_points(maximum.value),
    )
    estimate_text = min_text if min_text == max_text else f"{min_text} to {max_text.strip()}"
    low_text = format_percentage_points(minimum.low).strip()
    high_text = format_percentage_points(maximum.high).strip()
    return f"{estimate_text} [{low_text}, {high_text}]"


def format_difference(difference: PairedDifference, first_name: str, second_name: str) -> list[str]:
    """Return the table cells of `difference`: its range, its p-value and its finding."""
    p_value = difference.p_value
    texts_by_finding = TEXTS_BY_FINDING | {
        "better": f"{first_name} is better",
        "worse": f"{second_name} is better",
    }
    return [
        format_range(difference.pessimistic_test, difference.optimistic_test),
        "" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}",
        texts_by_finding[difference.finding],
    ]


def dump_range(minimum: object, maximum: object) -> dict[str, Any]:
    return {"least": minimum, "most": maximum}


def dump_difference(difference: PairedDifference) -> dict[str, Any]:
    range_fields = dump_range(difference.pessimistic_test, difference.optimistic_test)
    return range_fields | {"p": difference.p_value, "finding": difference.finding}


def format_json(document: Mapping[str, Any]) -> str:
    return json.dumps(_convert_named_tuples(document), indent=1) + "\n"


def _convert_named_tuples(value: Any) -> Any:
    """Convert named tuples to dicts recursively, since `json` would write them as lists."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: _convert_named_tuples(item) for key, item in value.items()}
    return list(map(_convert_named_tuples, value)) if isinstance(value, list) else value
