"""Charts of token distributions. They require matplotlib: `pip install ".[plot]"` in a clone.

Each function returns a `Chart` of:

- `panels`, `temperatures`, `cuts`: several distributions, one per temperature, one per truncation;
- `counts`, `spread`: sampled token counts, and a histogram of one token's count across seeds;
- `disagreement`: the settings at which an inference engine keeps more or fewer tokens;
- `powers`, `shares`: probabilities raised to 1 / temperature, as bars and as curves.
"""

from decoding.plot.bars import cuts, panels, temperatures
from decoding.plot.draws import counts, spread
from decoding.plot.engine_map import disagreement
from decoding.plot.exponents import powers, shares
from decoding.plot.style import Chart

# The API reference page lists the names in this order.
__all__ = [  # noqa: RUF022
    "panels",
    "temperatures",
    "cuts",
    "counts",
    "spread",
    "disagreement",
    "powers",
    "shares",
    "Chart",
]
