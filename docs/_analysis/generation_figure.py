"""Plots two greedy continuations of a factual prompt: from the top token and the correct one."""

import textwrap
from collections.abc import Sequence

from decoding.formatting import number, percent
from decoding.plot.style import ACCENT, FOREGROUND, GREY, Chart, use_chart_style
from docs._analysis.generation import TokenTree

MAX_LINE_LENGTH = 44  # characters
# Positions in axes coordinates. A vertical line at ROOT_X joins the prompt to both branches.
ROOT_X, TOKEN_X, TEXT_X = 0.01, 0.06, 0.09
ROOT_Y, BRANCH_YS = 0.9, (0.8, 0.34)
TEXT_Y_OFFSET = 0.07  # from a branch's label down to its continuation


@use_chart_style
def plot_branches(tree: TokenTree, temperatures: Sequence[float], *, lang: str) -> Chart:
    """Plot one branch for the root's top token, and one for `tree.correct_token`."""
    chart = Chart(height=2.5)
    axes = chart.subplots()
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    axes.text(0, 1, f"{tree.prompt}…", va="top", weight="bold")
    branches = [(tree.find_top_index(), "✗", ACCENT), (tree.find_correct_index(), "✓", FOREGROUND)]
    for y, (index, symbol, colour) in zip(BRANCH_YS, branches, strict=True):
        prob_labels = [
            f"{percent(tree.compute_first_token_probability(index, temperature), lang=lang)}"
            f" (T = {number(temperature, lang=lang)})"
            for temperature in temperatures
        ]
        label = f"{symbol} {tree.get_first_tokens()[index].strip()}: {' → '.join(prob_labels)}"
        continuation = textwrap.fill(tree.generate_greedy_text(index), MAX_LINE_LENGTH)
        axes.plot([ROOT_X, ROOT_X, TOKEN_X - ROOT_X], [ROOT_Y, y, y], color=GREY)
        axes.text(TOKEN_X, y, label, va="center", color=colour, weight="bold")
        axes.text(TEXT_X, y - TEXT_Y_OFFSET, continuation, va="top")
    return chart
