"""The tables of engines.md, which compares how inference engines truncate a distribution.

They are computed with `decoding.engines`. The engine named "article" is the site's reference
sampler chain, from temperature-and-truth.md. A kept token has non-zero probability.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from decoding.engines import ENGINES, distribution

# In the order of the tables' rows.
ENGINE_NAMES = ("article", "transformers", "llama.cpp", "mlx-lm", "vllm", "sglang")
PARAMETER_SYMBOLS = {"temperature": "T", "top_k": "k", "top_p": "p", "min_p": "min-p"}
TIED_LOGITS = [2, 1, 1, 0]  # Keeping two of these tokens requires breaking a tie.
GRID_TEMPERATURES = {"low": tuple(np.linspace(0.1, 0.9, 5)), "high": tuple(np.linspace(1.1, 2, 5))}
GRID_TOP_PS = np.linspace(0.45, 0.99, 10)

# The tables' cells, by language.
BOOLEAN_LABELS = {"en": {True: "yes", False: "no"}, "es": {True: "sí", False: "no"}}
TIE_LABELS = {
    "en": {"neither": "exactly k", "top_k": "top-k keeps all", "top_p": "top-p keeps all"},
    "es": {"neither": "exactamente k", "top_k": "top-k deja todos", "top_p": "top-p deja todos"},
}
KEPT_COUNT_LABELS = {
    "en": {0: "error", 1: "only the leader", len(TIED_LOGITS): "off"},
    "es": {0: "error", 1: "solo el líder", len(TIED_LOGITS): "no recorta"},
}


def count_kept_tokens(engine: str, logits: ArrayLike, **parameters: Any) -> int:
    """Count the tokens with non-zero probability. Return 0 if `engine` rejects `parameters`."""
    try:
        return int(np.count_nonzero(distribution(logits, engine=engine, **parameters)))
    except ValueError:
        return 0


def find_engines_by_kept_count(kept_count: int, logits: ArrayLike, **parameters: Any) -> list[str]:
    return [
        engine
        for engine in ENGINE_NAMES
        if count_kept_tokens(engine, logits, **parameters) == kept_count
    ]


def compute_kept_count_differences(
    engine: str, logits: Sequence[float], top_k: int
) -> dict[str, set[int]]:
    """Return the values of `engine`'s kept count minus that of "article", on a T × top-p grid.

    The key "low" has the differences for T < 1, and "high" has those for T > 1.
    """
    differences = {}
    for range_name, temperatures in GRID_TEMPERATURES.items():
        engine_counts = _count_kept_on_grid(engine, tuple(logits), top_k, temperatures)
        article_counts = _count_kept_on_grid("article", tuple(logits), top_k, temperatures)
        differences[range_name] = set((engine_counts - article_counts).tolist())
    return differences


@cache
def _count_kept_on_grid(
    engine: str, logits: tuple[float, ...], top_k: int, temperatures: tuple[float, ...]
) -> NDArray[np.int_]:
    counts = [
        count_kept_tokens(engine, logits, temperature=temperature, top_k=top_k, top_p=top_p)
        for temperature in temperatures
        for top_p in GRID_TOP_PS
    ]
    return np.array(counts)


def tabulate_step_orders() -> list[tuple[str]]:
    return [
        (" → ".join(PARAMETER_SYMBOLS[step] for step in ENGINES[engine].order),)
        for engine in ENGINE_NAMES
    ]


def tabulate_conventions(*, lang: str) -> list[tuple[str, str | None]]:
    """Return one row per engine: whether top-p applies to top-k's output, and the tie handling."""
    rows = []
    for engine in ENGINE_NAMES:
        # The top token's probability is 0.67, and exceeds `top_p` only if renormalised after top-k.
        top_p_uses_top_k_output = count_kept_tokens(engine, [2, 1, 0], top_k=2, top_p=0.7) == 1
        # In vLLM and SGLang ties depend on the GPU kernel, so engines.md fills in those cells.
        is_kernel_dependent = engine in ("vllm", "sglang")
        tie_label = (
            None if is_kernel_dependent else TIE_LABELS[lang][_find_step_keeping_ties(engine)]
        )
        rows.append((BOOLEAN_LABELS[lang][top_p_uses_top_k_output], tie_label))
    return rows


def _find_step_keeping_ties(engine: str) -> str:
    """Return the truncation step that keeps both tied tokens when one would suffice."""
    if count_kept_tokens(engine, TIED_LOGITS, top_k=2) > 2:
        return "top_k"
    return "top_p" if count_kept_tokens(engine, TIED_LOGITS, top_p=0.7) > 2 else "neither"


def tabulate_disabling_values(*, lang: str) -> list[list[str]]:
    """Return each engine's behaviour for the values that disable a step in some engine."""
    parameters_by_column = [{"top_k": 0}, {"top_k": -1}, {"top_p": 0}]
    labels = KEPT_COUNT_LABELS[lang]
    return [
        [
            labels[count_kept_tokens(engine, TIED_LOGITS, **parameters)]
            for parameters in parameters_by_column
        ]
        for engine in ENGINE_NAMES
    ]
