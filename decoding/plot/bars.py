"""Bar charts of token probabilities: by temperature, or after each truncation (`cuts`)."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from decoding._validation import check_argument, get_series_labels
from decoding.formatting import number, percent
from decoding.plot._labels import (
    MAX_BARS,
    Names,
    merge_tail,
    validate_logit_vector,
    validate_prob_vector,
)
from decoding.plot.style import ACCENT, FOREGROUND, GREY, Chart, create_grid, use_chart_style
from decoding.sampling import distribution, softmax

REMOVED_LABEL = {"es": "fuera", "en": "out"}


@use_chart_style
def panels(
    distributions: Mapping[str, ArrayLike], *, names: Names = None, bars: int = MAX_BARS, lang: str
) -> Chart:
    """Plot a panel of bars for each distribution, on one scale, with the top token highlighted.

    Args:
        distributions: For each title, a vector of probabilities over the same candidates.
        names: One name for each candidate. `None` uses letters, or indices if there are many.
        bars: The maximum number of bars. Beyond it, the last bar sums the least probable.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If a distribution is invalid, or the distributions and `names` differ in length.

    See Also:
        `temperatures`, `cuts`

    Examples:
        >>> from decoding import plot
        >>> distributions = {"before": [0.6, 0.3, 0.1], "after": [0.9, 0.1, 0]}
        >>> names = ["Sydney", "Canberra", "Perth"]
        >>> chart = plot.panels(distributions, names=names, lang="en")
    """
    rows = [
        validate_prob_vector(probs, f"distributions[{title!r}]")
        for title, probs in distributions.items()
    ]
    lengths = sorted({len(probs) for probs in rows})
    check_argument(
        len(lengths) == 1, "distributions", "be 1-D arrays of equal length", f"lengths {lengths}"
    )
    series_labels = filter(None, map(get_series_labels, distributions.values()))
    is_aligned = len(set(map(tuple, series_labels))) <= 1
    check_argument(is_aligned, "distributions", "have the same Series index", "different ones")
    merged_rows, labels = merge_tail(np.array(rows), names, max_bars=bars, lang=lang)
    labels_are_short = max(map(len, labels)) <= 4
    column_count = min(len(rows), 3 if labels_are_short else 2)
    chart, subplots = create_grid(len(rows), column_count, row_height=0.5 + 0.33 * len(labels))
    for axes, title, probs, row in zip(subplots, distributions, merged_rows, rows, strict=True):
        colours = np.where(probs == row.max(), ACCENT, GREY)
        if len(probs) < len(row):
            colours[-1] = GREY  # The last bar is the sum of the merged tokens.
        axes.barh(range(len(labels)), probs, height=0.66, color=colours, tick_label=labels)
        for index, prob in enumerate(probs):
            label = percent(prob, lang=lang) if prob else REMOVED_LABEL[lang]
            colour = FOREGROUND if prob else GREY
            axes.text(prob + 0.04, index, label, va="center", color=colour, size=10)
        axes.set(xlim=(0, 1 + 0.22 * column_count), ylim=(len(labels) - 0.5, -0.5), xticks=[])
        axes.set_title(title, weight="bold")
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(length=0)
    return chart


def temperatures(
    logits: ArrayLike,
    values: Sequence[float],
    *,
    names: Names = None,
    bars: int = MAX_BARS,
    lang: str,
) -> Chart:
    """Plot the probabilities at each temperature, side by side.

    Args:
        logits: A vector of logits.
        values: The temperatures, one for each panel.
        names: One name for each candidate. `None` uses letters, or indices if there are many.
        bars: The maximum number of bars. Beyond it, the last bar sums the least probable.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If there is no temperature, one is invalid, or `names` has the wrong length.

    See Also:
        `panels`, `softmax`

    Examples:
        >>> from decoding import plot
        >>> names = ["Sydney", "Canberra", "Melbourne", "Perth"]
        >>> chart = plot.temperatures([2, 1, 0.5, 0.1], [0.5, 2], names=names, lang="en")
    """
    check_argument(np.ndim(values) == 1 and len(values), "values", "be a non-empty list", values)
    distributions = {}
    for temperature in values:
        probs = softmax(validate_logit_vector(logits), temperature=temperature)
        distributions[f"T = {_format_parameter(temperature, lang)}"] = probs
    return panels(distributions, names=names, bars=bars, lang=lang)


def cuts(
    logits: ArrayLike,
    *,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
    names: Names = None,
    bars: int = MAX_BARS,
    lang: str,
) -> Chart:
    """Plot the probabilities after softmax, and after each truncation that is enabled.

    Args:
        logits: A vector of logits.
        temperature: The divisor of the logits: positive and finite. Lower reduces entropy.
        top_k: How many of the top tokens to keep. `None` keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all.
        min_p: Remove tokens below this fraction of the top probability. `None` and `0` keep all.
        names: One name for each candidate. `None` uses letters, or indices if there are many.
        bars: The maximum number of bars. Beyond it, the last bar sums the least probable.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If the logits or a setting are invalid, or `names` has the wrong length.

    See Also:
        `panels`, `stages`

    Examples:
        >>> from decoding import plot
        >>> chart = plot.cuts([2, 1, 0.5, 0.1], top_k=2, top_p=0.7, lang="en")
    """
    compute_probs = partial(distribution, validate_logit_vector(logits), temperature=temperature)
    steps = [
        ("k", top_k, compute_probs(top_k=top_k)),
        ("p", top_p, compute_probs(top_k=top_k, top_p=top_p)),
        ("min-p", min_p, compute_probs(top_k=top_k, top_p=top_p, min_p=min_p)),
    ]
    distributions = {"softmax": compute_probs()}
    for symbol, value, probs in steps:
        if value is not None:
            distributions[f"→ {symbol} = {_format_parameter(value, lang)}"] = probs
    return panels(distributions, names=names, bars=bars, lang=lang)


def _format_parameter(value: float, lang: str) -> str:
    """Format `value` via `str`, so that np.float32(0.8) shows as 0.8 and not 0.800000011921."""
    return number(float(str(value)), lang=lang)
