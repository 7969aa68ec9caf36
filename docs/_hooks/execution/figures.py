"""Renders a matplotlib figure in the site's style and its page's language."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from decoding.plot import style
from docs._hooks.execution.figure_description import describe_artist
from docs._hooks.execution.svg import render_svg

# The accent colour is excluded, because it is reserved for the top token.
SERIES_COLOURS = [style.GREY, style.FOREGROUND, "teal", "mediumpurple"]
# The settings that a figure created directly with pyplot needs in addition to the library's style.
PYPLOT_STYLE = {
    "figure.figsize": (style.CHART_WIDTH_INCHES, 3),
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": f"cycler(color={SERIES_COLOURS})",
    "grid.color": style.LIGHT_GREY,
}


class RenderedFigure(NamedTuple):
    view_box: str
    svg: str  # the contents of the <svg> element
    snapshot_lines: list[str]  # its data, labels and ticks, as lines of text


@contextmanager
def use_site_style() -> Iterator[None]:
    matplotlib.use("svg")
    with (
        matplotlib.style.context(["default", style.STYLE, PYPLOT_STYLE]),
        warnings.catch_warnings(),
    ):
        # `plt.show()` emits this warning. `run_block` reports a clearer error for that call.
        warnings.filterwarnings("ignore", "FigureCanvasSVG is non-interactive")
        yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")  # pyplot would keep the figure of a block that failed.


def render_figure(figure: Figure, lang: str, id_prefix: str) -> RenderedFigure:
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if type(axis.get_major_formatter()) is ScalarFormatter:
                style.set_number_formatter(axis, lang)  # matplotlib has no decimal comma.
    view_box, svg = render_svg(figure, id_prefix)  # Computes the ticks for `describe_artist`.
    rendered_figure = RenderedFigure(view_box, svg, list(describe_artist(figure)))
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)
    return rendered_figure
