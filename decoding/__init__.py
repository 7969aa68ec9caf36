"""Token sampling for language models, in NumPy: temperature, top-k, top-p, min-p and penalties.

`sample` draws tokens from logits, and `draw` from probabilities. Likewise, `softmax` applies a
temperature to logits, and `temper` to probabilities.

Start reading at processors.py, which defines the sampler chain and each of its steps. The public
functions are in sampling.py and generation.py.
"""

from decoding import engines, formatting
from decoding.generation import generate
from decoding.sampling import (
    Stages,
    distribution,
    draw,
    greedy,
    keep_min_p,
    keep_top_k,
    keep_top_p,
    penalise,
    sample,
    softmax,
    stages,
    temper,
)

# The API reference page lists the names in this order.
__all__ = [  # noqa: RUF022
    "softmax",
    "temper",
    "keep_top_k",
    "keep_top_p",
    "keep_min_p",
    "distribution",
    "Stages",
    "stages",
    "greedy",
    "sample",
    "draw",
    "penalise",
    "generate",
    "engines",
    "formatting",
]
