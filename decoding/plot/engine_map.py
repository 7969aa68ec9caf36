"""A chart of the (temperature, top-p) settings at which two sampler chains keep different tokens.

Each inference engine is compared with this library's default chain, whose engine name is "article".
"""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from decoding._types import Probs
from decoding._validation import check_argument
from decoding.engines import ENGINES, distribution, stages
from decoding.plot._labels import validate_logit_vector
from decoding.plot.style import (
    FOREGROUND,
    GREY,
    Chart,
    create_grid,
    set_number_formatter,
    use_chart_style,
)

LEGEND_LABELS = {"es": ("deja más", "deja menos"), "en": ("keeps more", "keeps fewer")}
MAX_KEPT_TOKENS = 100
MAX_THRESHOLD_LINES = 4  # more would hide the shaded regions
TEMPERATURES = np.linspace(0.02, 2, 45)


def compute_thresholds(
    logits: ArrayLike, engine: str, temperature: float, top_k: int | None
) -> Probs:
    """Compute the values of p above which top-p keeps a second token, a third, and so on."""
    # At temperature=1e300, no token that top-k keeps underflows to zero.
    top_k_probs = distribution(logits, engine=engine, temperature=1e300, top_k=top_k)
    kept_count = np.count_nonzero(top_k_probs)
    requirement = f"keep at most {MAX_KEPT_TOKENS} tokens"
    check_argument(kept_count <= MAX_KEPT_TOKENS, "top_k", requirement, kept_count)

    engine_config = ENGINES[engine.lower()]
    # Without renormalisation, top-p sums the probabilities from before top-k.
    effective_top_k = top_k if engine_config.renormalises else None
    probs_by_step = stages(logits, engine=engine, temperature=temperature, top_k=effective_top_k)
    top_p_input = probs_by_step["top_p"]  # top-p is disabled, so its output equals its input
    descending_probs = np.sort(top_p_input)[::-1][:kept_count]
    # A token is kept once p exceeds the cumulative probability of those that outrank it.
    thresholds = np.append(0.0, descending_probs.cumsum())[:-1]
    if "top_p" in engine_config.keeps_ties:  # the names of the steps that keep tied tokens
        first_tied_ranks = np.searchsorted(-descending_probs, -descending_probs)
        thresholds = thresholds[first_tied_ranks]
    return thresholds[1:]


@use_chart_style
def disagreement(logits: ArrayLike, names: Sequence[str], *, top_k: int | None, lang: str) -> Chart:
    """Plot where in the (T, p) plane each engine keeps more or fewer tokens than `sample` does.

    The lines are where `sample` starts to keep a second token, a third, and so on.

    Args:
        logits: A vector of logits.
        names: The engines, one for each panel, as `engines.ENGINES` names them.
        top_k: How many of the top tokens to keep. `None` keeps all.
        lang: The language of the text: `"es"` or `"en"`.

    Returns:
        A `Chart`.

    Raises:
        ValueError: If an engine is unknown, or top-k keeps too many tokens to plot.

    See Also:
        `engines.distribution`

    Examples:
        >>> from decoding import plot
        >>> engine_names = ["llama.cpp", "mlx-lm"]
        >>> chart = plot.disagreement([2, 1, 0.5, 0.1], engine_names, top_k=3, lang="en")
    """
    logit_vector = validate_logit_vector(logits).astype(float)
    check_argument(np.ndim(names) == 1 and len(names), "names", "be a non-empty list", repr(names))
    for engine in names:
        is_known = str(engine).lower() in ENGINES
        check_argument(is_known, "names", f"contain only {', '.join(ENGINES)}", repr(engine))
    default_curves = _compute_curves(logit_vector, "article", top_k)
    chart, subplots = create_grid(len(names), min(len(names), 3), row_height=2.7)
    for axes, engine in zip(subplots, names, strict=True):
        _shade_regions(axes, default_curves, _compute_curves(logit_vector, engine, top_k))
        axes.set(xlim=(0, 2), ylim=(0, 1), xticks=[0, 1, 2], yticks=[0, 0.5, 1], xlabel="T")
        axes.set_title(engine, weight="bold")
        set_number_formatter(axes.yaxis, lang)
    for axes in subplots[::3]:
        axes.set_ylabel("p", rotation=0, labelpad=10)
    handles = [Patch(color=GREY, lw=0), Patch(fc="none", ec=GREY, hatch="////", lw=0)]
    chart.legend(handles, LEGEND_LABELS[lang], loc="outside lower center", ncols=2)
    return chart


def _compute_curves(logits: ArrayLike, engine: str, top_k: int | None) -> Probs:
    """Compute the top-p thresholds: a row per token after the first, a column per temperature."""
    columns = [
        compute_thresholds(logits, engine, temperature, top_k) for temperature in TEMPERATURES
    ]
    return np.array(columns).T


def _shade_regions(axes: Axes, default_curves: Probs, engine_curves: Probs) -> None:
    """Fill where only the engine keeps a token, and hatch where only the default chain does."""
    never_kept = np.ones(len(TEMPERATURES))  # the curve of a token that top-k removes
    curve_pairs = zip_longest(default_curves, engine_curves, fillvalue=never_kept)
    for index, (default_curve, engine_curve) in enumerate(curve_pairs):
        lower_curve = np.minimum(default_curve, engine_curve)
        upper_curve = np.maximum(default_curve, engine_curve)
        axes.fill_between(TEMPERATURES, lower_curve, default_curve, color=GREY, lw=0)
        axes.fill_between(
            TEMPERATURES, default_curve, upper_curve, fc="none", ec=GREY, hatch="////", lw=0
        )
        if index < min(MAX_THRESHOLD_LINES, len(default_curves)):
            axes.plot(TEMPERATURES, default_curve, color=FOREGROUND, linewidth=1)
