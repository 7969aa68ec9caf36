"""Charts that compare how often tokens were sampled with their expected counts."""

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from decoding._validation import check_argument, check_number, get_series_labels
from decoding.formatting import number
from decoding.plot._labels import MAX_BARS, Names, format_label, merge_tail, validate_prob_vector
from decoding.plot.style import (
    ACCENT,
    FOREGROUND,
    GREY,
    Chart,
    set_number_formatter,
    use_chart_style,
)

EXPECTED_LABEL = {"es": "esperado", "en": "expected"}
OBSERVED_LABEL = {"es": "observado", "en": "observed"}
TIMES_DRAWN_LABEL = {"es": "Veces que sale {}", "en": "Times that {} is drawn"}
SEEDS_LABEL = {"es": "Semillas", "en": "Seeds"}

CHART_WIDTH_IN_CHARACTERS = 44  # approximately


@use_chart_style
def counts(
    probs: ArrayLike, observed: ArrayLike, *, names: Names = None, bars: int = MAX_BARS, lang: str
) -> Chart:
    """Plot each candidate's observed count in a series of draws, beside its expected count.

    Args:
        probs: A vector of probabilities.
        observed: Each candidate's count. Any missing at the end are zero, as in `np.bincount`.
        names: One name for each candidate. `None` uses letters, or indices if there are many.
        bars: The maximum number of bars. Beyond it, the last bar sums the least probable.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If `observed` sums to zero or is longer than `probs`, or `names` is invalid.

    See Also:
        `spread`, `draw`

    Examples:
        >>> from decoding import plot
        >>> chart = plot.counts([0.6, 0.3, 0.1], [14, 6], lang="en")
    """
    token_probs = validate_prob_vector(probs)
    token_counts = _validate_counts("observed", observed)
    _check_token_order(observed, probs, names)
    requirement = f"contain at most {len(token_probs)} counts"
    check_argument(
        len(token_counts) <= len(token_probs), "observed", requirement, len(token_counts)
    )
    check_argument(token_counts.any(), "observed", "have a positive sum", "only zeros")
    token_counts = np.pad(token_counts, (0, len(token_probs) - len(token_counts)))
    unmerged_expected_counts = token_probs * token_counts.sum()
    unmerged_counts = np.array([unmerged_expected_counts, token_counts])
    merged_counts, labels = merge_tail(unmerged_counts, names, max_bars=bars, lang=lang)
    expected_counts, observed_counts = merged_counts

    # In a vertical chart, each pair of bars needs the width of its label and of both its values.
    max_label_length = max(map(len, labels))
    max_value_length = len(f"{unmerged_counts.max():.1f}")
    bar_pair_width = max(max_label_length, 2 * max_value_length)
    is_vertical = len(labels) * bar_pair_width <= CHART_WIDTH_IN_CHARACTERS

    positions = np.arange(len(labels))
    colours = np.where(expected_counts == unmerged_expected_counts.max(), ACCENT, GREY)
    chart = Chart(height=2.5 if is_vertical else 0.6 + 0.42 * len(labels))
    axes = chart.subplots()
    plot_bars = axes.bar if is_vertical else axes.barh
    expected_bars = plot_bars(positions - 0.2, expected_counts, 0.36, fill=False, ec=GREY)
    observed_bars = plot_bars(positions + 0.2, observed_counts, 0.36, color=colours)
    expected_labels = [number(count, lang=lang, digits=1) for count in expected_counts]
    observed_labels = [number(count, lang=lang) for count in observed_counts]
    axes.bar_label(expected_bars, expected_labels, padding=2, size=10)
    axes.bar_label(observed_bars, observed_labels, padding=2, size=10, weight="bold")
    max_count = max(expected_counts.max(), observed_counts.max())
    handles = [
        Patch(fill=False, ec=GREY, label=EXPECTED_LABEL[lang]),
        Patch(fc=GREY, label=OBSERVED_LABEL[lang]),
    ]
    if is_vertical:
        axes.set_xticks(positions, labels)
        axes.set(yticks=[], ylim=(0, 1.12 * max_count))
        axes.legend(handles=handles)
    else:
        axes.set_yticks(positions, labels)
        axes.set(xticks=[], xlim=(0, 1.25 * max_count), ylim=(len(labels) - 0.5, -0.5))
        chart.legend(handles=handles, loc="outside upper center", ncols=2)
    axes.spines["left" if is_vertical else "bottom"].set_visible(False)
    axes.tick_params(length=0)
    return chart


@use_chart_style
def spread(wins: ArrayLike, expected: float, *, name: str = "A", lang: str) -> Chart:
    """Plot a histogram of one candidate's count across seeds, with a line at the expected count.

    Args:
        wins: For each seed, how many times the candidate was drawn.
        expected: The count that its probability predicts.
        name: The candidate's name.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If `wins` is not a vector of counts, or `expected` is negative.

    See Also:
        `counts`, `draw`

    Examples:
        >>> from decoding import plot
        >>> from decoding import draw
        >>> count_by_seed = [draw([0.4, 0.6], size=100, rng=seed).sum() for seed in range(200)]
        >>> chart = plot.spread(count_by_seed, 60, name="B", lang="en")
    """
    check_number("expected", expected)
    check_argument(0 <= expected < np.inf, "expected", "be finite and non-negative", expected)
    count_by_seed = _validate_counts("wins", wins)
    histogram = np.bincount(count_by_seed)
    chart = Chart(height=2.5)
    axes = chart.subplots()
    axes.stairs(histogram, np.arange(len(histogram) + 1) - 0.5, fill=True, color=GREY)
    axes.axvline(expected, color=FOREGROUND, linestyle="--", linewidth=1)
    label = f"{EXPECTED_LABEL[lang]}: {number(expected, lang=lang, digits=1)}"
    label_y = 1.12 * histogram.max()
    if expected > len(histogram) / 2:  # put the label on the wider side of the line
        axes.text(0.98 * expected, label_y, label, ha="right", va="center")
    else:
        axes.text(1.04 * expected, label_y, label, ha="left", va="center")
    axes.set(xlabel=TIMES_DRAWN_LABEL[lang].format(format_label(name)), ylabel=SEEDS_LABEL[lang])
    axes.set(xlim=(-0.5 if histogram[0] else 0, 1.15 * max(len(histogram), expected)))
    axes.set(ylim=(0, 1.22 * histogram.max()))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    set_number_formatter(axes.xaxis, lang)
    set_number_formatter(axes.yaxis, lang)
    return chart


def _check_token_order(observed: ArrayLike, probs: ArrayLike, names: Names) -> None:
    """Reject a pandas Series that is not in token order, such as the result of `value_counts`."""
    labels = get_series_labels(observed)
    if labels is None:
        return
    orders = [range(len(labels)), get_series_labels(probs), names]
    is_aligned = any(list(order)[: len(labels)] == labels for order in orders if order is not None)
    requirement = "be in the order of probs (use np.bincount(tokens), .reindex() or .to_numpy())"
    check_argument(
        is_aligned, "observed", requirement, f"a Series whose index starts with {labels[:5]}"
    )


def _validate_counts(name: str, values: ArrayLike) -> NDArray[np.intp]:
    array = np.asarray(values)
    is_numeric_vector = array.ndim == 1 and array.size > 0 and array.dtype.kind in "fiu"
    check_argument(is_numeric_vector, name, "be a non-empty 1-D array of integers", array)
    is_count = np.isfinite(array) & (array >= 0) & (array == array.round())
    check_argument(is_count.all(), name, "contain only non-negative integers", array)
    return array.astype(np.intp)
