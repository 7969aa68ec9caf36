"""The matplotlib style of all charts: greys and one accent colour, at the width of a phone."""

import io
from collections.abc import Callable
from functools import wraps
from math import ceil

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from decoding._validation import check_argument
from decoding.formatting import LANGUAGES, number, percent

# The site replaces these five colours with its light or dark theme's, so charts must use no others.
FOREGROUND = "#1f2328"
GREY = "#6e7781"
LIGHT_GREY = "#d0d7de"
ACCENT = "#b8431a"  # used only to highlight the top token
BACKGROUND = "#ffffff"

# At this width, in inches, a point in the figure is about a pixel on a 360 px screen.
CHART_WIDTH_INCHES = 4.6

STYLE = {
    "font.size": 11,
    "text.color": FOREGROUND,
    "axes.edgecolor": GREY,
    "axes.labelcolor": FOREGROUND,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": FOREGROUND,
    "ytick.labelcolor": FOREGROUND,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "decoding",
}


class Chart(Figure):
    """A matplotlib figure that needs no pyplot, and that a notebook shows as SVG.

    Every figure function returns one. `svg()` returns the SVG text, and `savefig` writes a file.

    Args:
        height: In inches. All charts have one width, at which they can be read on a phone.

    Examples:
        >>> from decoding import plot
        >>> chart = plot.temperatures([2, 1, 0.5, 0.1], [1], lang="en")
        >>> ">T = 1</text>" in chart.svg()
        True
    """

    def __init__(self, height: float) -> None:
        super().__init__(figsize=(CHART_WIDTH_INCHES, height), layout="constrained")

    def svg(self) -> str:
        """Render the figure as SVG, with `<text>` elements. The output is deterministic."""
        buffer = io.StringIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        with matplotlib.style.context(["default", STYLE]):
            self.savefig(buffer, format="svg", metadata=no_metadata)
        return buffer.getvalue()

    def _repr_svg_(self) -> str:
        return self.svg()


def use_chart_style[**Arguments](
    create_chart: Callable[Arguments, Chart],
) -> Callable[Arguments, Chart]:
    """Wrap `create_chart` to validate `lang` and apply `STYLE`, leaving rcParams unchanged."""

    @wraps(create_chart)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Chart:
        lang = kwargs.get("lang", "en")
        check_argument(lang in LANGUAGES, "lang", f"be one of {LANGUAGES}", repr(lang))
        with matplotlib.style.context(["default", STYLE]):
            return create_chart(*args, **kwargs)

    return wrapper


def create_grid(
    subplot_count: int, column_count: int, row_height: float
) -> tuple[Chart, list[Axes]]:
    """Create a chart of subplots that share both axes, in as many rows as they need."""
    row_count = ceil(subplot_count / column_count)
    chart = Chart(height=row_count * row_height)
    grid = chart.subplots(row_count, column_count, sharex=True, sharey=True, squeeze=False)
    cells = list(grid.flat)
    # Remove each unused cell, and show the x tick labels on the subplot above it instead.
    for index in range(subplot_count, len(cells)):
        cells[index].remove()
        cells[index - column_count].tick_params(labelbottom=True)
    return chart, cells[:subplot_count]


def set_number_formatter(axis: Axis, lang: str) -> None:
    axis.set_major_formatter(lambda value, _: number(value, lang=lang))


def set_percent_formatter(axis: Axis, lang: str) -> None:
    def format_tick(value: float, _position: float) -> str:
        # matplotlib also formats the ticks that lie outside the axis limits.
        return percent(value, lang=lang, digits=0) if 0 <= round(value, 9) <= 1 else ""

    axis.set_major_formatter(format_tick)
