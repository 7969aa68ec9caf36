"""The figure of two tokens' probabilities against temperature, on index.md and real-model.md."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from decoding import greedy, softmax
from decoding.plot.style import (
    ACCENT,
    GREY,
    Chart,
    set_number_formatter,
    set_percent_formatter,
    use_chart_style,
)

TEMPERATURES = np.linspace(0.05, 2, 40)
X_LABEL = {"en": "Temperature", "es": "Temperatura"}
# The label suffix and the line style of the correct token, then of the incorrect one.
CURVE_STYLES = [("✓", "-"), ("✗", "--")]
# The positions of the curves' labels, in data coordinates.
LABEL_X = 0.45
TOP_TOKEN_LABEL_Y, UPPER_LABEL_Y, LOWER_LABEL_Y = 0.8, 0.22, 0.07


@use_chart_style
def plot_token_probabilities(
    logits_by_prompt: Mapping[str, ArrayLike], token_id_by_name: Mapping[str, int], *, lang: str
) -> Chart:
    """Plot one panel per prompt. `token_id_by_name` has the correct token, then a wrong one."""
    chart = Chart(height=4.6)
    panels = chart.subplots(len(logits_by_prompt), sharex=True, squeeze=False)[:, 0]
    for axes, (prompt, logits) in zip(panels, logits_by_prompt.items(), strict=True):
        probs = np.array([softmax(logits, temperature=t) for t in TEMPERATURES])
        label_ys = _compute_label_ys(logits, token_id_by_name.values())
        curves = zip(token_id_by_name.items(), CURVE_STYLES, strict=True)
        for (name, token_id), (suffix, line_style) in curves:
            colour = ACCENT if token_id == greedy(logits) else GREY
            curve = probs[:, token_id]
            axes.plot(TEMPERATURES, curve, line_style, color=colour, linewidth=2, clip_on=False)
            axes.text(LABEL_X, label_ys[token_id], f"{name} {suffix}", color=colour)
        axes.set(title=f"{prompt}…", xlim=(0, 2), ylim=(0, 1), yticks=[0, 0.5, 1])
        set_percent_formatter(axes.yaxis, lang)
    panels[-1].set(xlabel=X_LABEL[lang], xticks=[0, 0.5, 1, 1.5, 2])
    set_number_formatter(panels[-1].xaxis, lang)
    return chart


def _compute_label_ys(logits: ArrayLike, token_ids: Iterable[int]) -> dict[int, float]:
    """Return two labels' y coordinates by token ID. The likelier token's label is higher."""
    logit_array = np.asarray(logits)
    # On a tie the lower ID comes first, as in `greedy`.
    upper_id, lower_id = sorted(token_ids, key=lambda token_id: (-logit_array[token_id], token_id))
    upper_y = TOP_TOKEN_LABEL_Y if upper_id == greedy(logits) else UPPER_LABEL_Y
    return {upper_id: upper_y, lower_id: LOWER_LABEL_Y}
