"""Charts of probabilities raised to the exponent m = 1 / temperature, and renormalised.

`powers` shows a bar chart for each exponent, and `shares` a curve of each probability against m.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from decoding._validation import check_argument, check_number
from decoding.formatting import number
from decoding.plot._labels import MAX_BARS, Names, build_labels, validate_prob_vector
from decoding.plot.style import (
    ACCENT,
    FOREGROUND,
    GREY,
    LIGHT_GREY,
    Chart,
    create_grid,
    set_number_formatter,
    set_percent_formatter,
    use_chart_style,
)
from decoding.sampling import temper

CANDIDATES_LABEL = {"es": "Candidatos, de menor a mayor", "en": "Candidates, smallest to largest"}
EXPONENT_LABEL = {"es": "Exponente m", "en": "Exponent m"}
RANK_LABELS = {"es": ["mayor", "segundo", "tercero"], "en": ["largest", "second", "third"]}

# The colour and line style of the three curves that `shares` labels.
LINE_STYLES = [(ACCENT, "-"), (FOREGROUND, "--"), (GREY, ":")]


@use_chart_style
def powers(
    probs: ArrayLike, exponents: Sequence[float], *, names: Names = None, lang: str
) -> Chart:
    """Plot the sorted probabilities as a line, and the result of each exponent as bars.

    With a large vocabulary, only the most probable candidates are plotted.

    Args:
        probs: A vector of probabilities.
        exponents: The powers to raise `probs` to, one for each panel. Each is `1 / temperature`.
        names: One name for each candidate. `None` leaves them unnamed.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If `probs` or an exponent is invalid, or `names` has the wrong length.

    See Also:
        `shares`, `temper`

    Examples:
        >>> from decoding import plot
        >>> chart = plot.powers([0.4, 0.35, 0.25], [2, 20], names=["a", "b", "c"], lang="en")
    """
    token_probs = validate_prob_vector(probs)
    are_positive = np.ndim(exponents) == 1 and len(exponents) and min(exponents) > 0
    check_argument(are_positive, "exponents", "be a list of numbers greater than 0", exponents)
    ascending_order = np.argsort(token_probs, kind="stable")
    sorted_probs = token_probs[ascending_order]
    labels = (
        [] if names is None else build_labels(names, len(token_probs), ascending_order[-MAX_BARS:])
    )
    positions = np.arange(1, min(len(token_probs), MAX_BARS) + 1)
    colours = np.where(sorted_probs[-MAX_BARS:] == token_probs.max(), ACCENT, GREY)
    chart, subplots = create_grid(len(exponents), min(len(exponents), 2), row_height=1.8)
    for axes, exponent in zip(subplots, exponents, strict=True):
        tempered_probs = temper(sorted_probs, temperature=1 / exponent)
        axes.bar(positions, tempered_probs[-MAX_BARS:], color=colours)
        axes.plot(
            positions, sorted_probs[-MAX_BARS:], "o-", color=FOREGROUND, markersize=3, linewidth=1
        )
        axes.set(xticks=[], ylim=(0, 1), yticks=[0, 0.5, 1])
        if labels:
            axes.set_xticks(positions, labels, rotation=90, size=min(10, 130 / len(positions)))
        axes.set_title(f"m = {number(exponent, lang=lang)}", weight="bold")
        set_percent_formatter(axes.yaxis, lang)
    if labels:  # the labels are vertical, so add the longest one's length to each subplot row
        label_height = 0.08 * ceil(len(subplots) / 2) * max(map(len, labels))
        chart.set_figheight(chart.get_figheight() + label_height)
    chart.supxlabel(CANDIDATES_LABEL[lang], size=11)
    return chart


@use_chart_style
def shares(probs: ArrayLike, *, up_to: float, names: Names = None, lang: str) -> Chart:
    """Plot each candidate's probability against the exponent m, with the top three labelled.

    With a large vocabulary, only the most probable candidates are plotted.

    Args:
        probs: A vector of probabilities.
        up_to: The maximum exponent, greater than `1`.
        names: One name for each candidate. `None` names them by rank.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If `probs` is invalid, `up_to <= 1`, or `names` has the wrong length.

    See Also:
        `powers`, `temper`

    Examples:
        >>> from decoding import plot
        >>> chart = plot.shares([0.4, 0.35, 0.25], up_to=100, lang="en")
    """
    token_probs = validate_prob_vector(probs)
    check_number("up_to", up_to)
    check_argument(1 < up_to < np.inf, "up_to", "be finite and greater than 1", up_to)
    descending_order = np.argsort(-token_probs, kind="stable")
    sorted_probs = token_probs[descending_order]
    exponents = np.geomspace(1, up_to, 60)
    curves = np.array([temper(sorted_probs, temperature=1 / m)[:MAX_BARS] for m in exponents]).T
    top_labels = (
        RANK_LABELS[lang]
        if names is None
        else build_labels(names, len(token_probs), descending_order[:3])
    )

    chart = Chart(height=3)
    axes = chart.subplots()
    axes.plot(exponents, curves[3:].T, color=LIGHT_GREY)
    lines = []
    for curve, name, (colour, style) in zip(curves, top_labels, LINE_STYLES, strict=False):
        lines += axes.plot(exponents, curve, color=colour, linestyle=style, linewidth=2, label=name)
    axes.set(xscale="log", xlim=(1, up_to), ylim=(0, 1.02), xlabel=EXPONENT_LABEL[lang])
    axes.set_xticks(_choose_exponent_ticks(up_to))
    axes.minorticks_off()
    # Without explicit labels, matplotlib would skip a name that starts with "_".
    axes.legend(lines, top_labels[: len(lines)], loc="upper left")
    set_number_formatter(axes.xaxis, lang)
    set_percent_formatter(axes.yaxis, lang)
    return chart


def _choose_exponent_ticks(max_exponent: float) -> ArrayLike:
    """Choose round exponents, few enough that their labels do not overlap."""
    if max_exponent < 3000:
        return [tick for tick in (1, 3, 10, 30, 100, 300, 1000) if tick <= max_exponent]
    log10_ticks = np.linspace(0, int(np.log10(max_exponent)), 3).round()
    return 10**log10_ticks
