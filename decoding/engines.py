"""Simulates how each inference engine applies temperature, top-k, top-p and min-p.

An `Engine` is an order of the logits processors, plus a few conventions. Where an engine does not
specify how ties are broken, the lower index ranks first. The engine named "article" is this
library's default sampler chain, which the site's articles describe.
"""

from collections.abc import Container
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from decoding import _batching as batching
from decoding import processors
from decoding._types import Floats, Probs
from decoding._validation import (
    check_argument,
    check_number,
    convert_logits,
    validate_integer,
    validate_min_p,
    validate_temperature,
    validate_top_k,
    validate_top_p,
)
from decoding.processors import Candidates

# The API reference page lists the names in this order.
__all__ = [  # noqa: RUF022
    "Settings",
    "Engine",
    "ENGINES",
    "distribution",
    "stages",
]


class Settings(NamedTuple):
    """The four settings, as a named tuple. `distribution` and `stages` take each as a keyword.

    Attributes:
        temperature: The divisor of the logits. `0` is greedy, where the engine accepts it.
        top_k: How many of the top tokens to keep. `None`, or a value in `top_k_off`, keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all; `0` varies by engine.
        min_p: Remove tokens below this fraction of the top probability. `None` and `0` keep all.

    Examples:
        >>> from decoding import engines
        >>> defaults = engines.ENGINES["llama.cpp"].defaults._asdict()
        >>> engines.distribution([2, 1, -1], engine="llama.cpp", **defaults).round(3)
        array([0.777, 0.223, 0.   ])
    """

    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None
    min_p: float | None = None


class Engine(NamedTuple):
    """One engine's conventions: a value of `ENGINES`.

    Attributes:
        order: The steps, first to last.
        renormalises: Whether the input of top-p is renormalised after the earlier truncations.
        keeps_ties: The truncations that also keep every token tied with the last one kept.
        greedy_at_zero: Whether a temperature of zero means greedy. If not, it is an error.
        min_temperature: Positive temperatures below this are raised to it.
        defaults: The engine's default `Settings`. This module never applies them.
        top_k_off: The values of `top_k` that disable it. Any other value below one is an error.
        top_p_at_zero: What a `top_p` of zero does: keep only the top token, disable it, or raise.

    Examples:
        >>> from decoding import engines
        >>> engines.ENGINES["llama.cpp"].order
        ('top_k', 'top_p', 'min_p', 'temperature')
    """

    order: tuple[str, ...] = ("temperature", "top_k", "top_p", "min_p")
    renormalises: bool = True
    keeps_ties: tuple[str, ...] = ()
    greedy_at_zero: bool = True
    min_temperature: float = 0.0
    defaults: Settings = Settings()
    top_k_off: Container[int] = ()  # the values that disable top-k
    # "leader" means: keep only the top token. "off" disables top-p, and "error" raises ValueError.
    top_p_at_zero: Literal["leader", "off", "error"] = "error"


_ZERO_OR_NEGATIVE = range(-(2**31), 1)  # down to the minimum 32-bit integer

ENGINES = {
    "article": Engine(greedy_at_zero=False),
    "transformers": Engine(
        keeps_ties=("top_k",),
        greedy_at_zero=False,
        defaults=Settings(temperature=1, top_k=50),
        top_k_off=(0,),
        top_p_at_zero="leader",
    ),
    "llama.cpp": Engine(
        order=("top_k", "top_p", "min_p", "temperature"),
        defaults=Settings(temperature=0.8, top_k=40, top_p=0.95, min_p=0.05),
        top_k_off=_ZERO_OR_NEGATIVE,
        top_p_at_zero="leader",
    ),
    "mlx-lm": Engine(
        order=("top_p", "min_p", "top_k", "temperature"),
        renormalises=False,
        keeps_ties=("top_p",),
        defaults=Settings(temperature=0),
        top_k_off=_ZERO_OR_NEGATIVE,
        top_p_at_zero="off",
    ),
    "vllm": Engine(
        order=("temperature", "min_p", "top_k", "top_p"),
        min_temperature=0.01,
        top_k_off=(0, -1),
    ),
    "sglang": Engine(renormalises=False, top_k_off=(-1,)),
}
"""The known engines: an `Engine` for each name.

Examples:
    >>> from decoding import engines
    >>> list(engines.ENGINES)
    ['article', 'transformers', 'llama.cpp', 'mlx-lm', 'vllm', 'sglang']
"""


def distribution(
    logits: ArrayLike,
    *,
    engine: str,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
) -> Probs:
    """Return the probabilities that `engine` draws from, with only these settings applied.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.
        engine: A name in `ENGINES`, in upper or lower case.
        temperature: The divisor of the logits. `0` is greedy, where the engine accepts it.
        top_k: How many of the top tokens to keep. `None`, or a value in `top_k_off`, keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all; `0` varies by engine.
        min_p: Remove tokens below this fraction of the top probability. `None` and `0` keep all.

    Returns:
        Probabilities in the shape of `logits`, with zero for each token that was removed.

    Raises:
        ValueError: If the engine is unknown, or a setting or the logits are out of range.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `stages`, `decoding.distribution`, `plot.disagreement`

    Examples:
        >>> from decoding import engines
        >>> logits, settings = [2, 1, 0.5, 0.1], dict(temperature=0.5, top_p=0.8)
        >>> engines.distribution(logits, engine="article", **settings)
        array([1., 0., 0., 0.])
        >>> engines.distribution(logits, engine="llama.cpp", **settings).round(3)
        array([0.844, 0.114, 0.042, 0.   ])
    """
    engine_config = _get_engine(engine)
    settings = _validate_settings(engine_config, Settings(temperature, top_k, top_p, min_p))
    chain = partial(_apply_steps, engine_config, settings, engine_config.order)
    return batching.compute_distribution(chain, convert_logits(logits))


def stages(
    logits: ArrayLike,
    *,
    engine: str,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
) -> dict[str, Probs]:
    """Return the renormalised probabilities after each step, in the order that `engine` uses.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.
        engine: A name in `ENGINES`, in upper or lower case.
        temperature: The divisor of the logits. `0` is greedy, where the engine accepts it.
        top_k: How many of the top tokens to keep. `None`, or a value in `top_k_off`, keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all; `0` varies by engine.
        min_p: Remove tokens below this fraction of the top probability. `None` and `0` keep all.

    Returns:
        For each step's name, probabilities in the shape of `logits`.

    Raises:
        ValueError: If the engine is unknown, or a setting or the logits are out of range.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `distribution`, `decoding.stages`

    Examples:
        >>> from decoding import engines
        >>> steps = engines.stages([2, 1, 0.5, 0.1], engine="mlx-lm", top_k=2, top_p=0.8)
        >>> {step: int((probs > 0).sum()) for step, probs in steps.items()}
        {'top_p': 3, 'min_p': 3, 'top_k': 2, 'temperature': 2}
    """
    engine_config = _get_engine(engine)
    settings = _validate_settings(engine_config, Settings(temperature, top_k, top_p, min_p))
    logit_array = convert_logits(logits)
    probs_by_step = {}
    for step_count, step in enumerate(engine_config.order, start=1):
        chain = partial(_apply_steps, engine_config, settings, engine_config.order[:step_count])
        probs_by_step[step] = batching.compute_distribution(chain, logit_array)
    return probs_by_step


def _apply_steps(
    engine_config: Engine, settings: Settings, steps: tuple[str, ...], logits: Floats
) -> Candidates:
    """Apply `steps` to `logits` in order, with the conventions in `engine_config`."""
    candidates = processors.create_candidates(logits)
    for step in steps:
        if getattr(settings, step) is None:
            continue
        previous_candidates = candidates
        match step:
            case "temperature" if settings.temperature == 0:
                candidates = processors.apply_top_k(candidates, 1)
            case "temperature":
                candidates = processors.apply_temperature(candidates, settings.temperature)
            case "top_k":
                candidates = processors.apply_top_k(candidates, settings.top_k)
            case "top_p" if engine_config.renormalises:
                candidates = processors.apply_top_p(candidates, settings.top_p)
            case "top_p":
                candidates = _apply_top_p_without_renormalising(candidates, logits, settings.top_p)
            case "min_p":
                candidates = processors.apply_min_p(candidates, settings.min_p)
            case _:
                raise NotImplementedError(f"unknown step {step!r} in Engine.order")
        if step in engine_config.keeps_ties:
            candidates = _restore_ties(candidates, previous_candidates)
    return candidates


def _apply_top_p_without_renormalising(
    candidates: Candidates, logits: Floats, p: float | None
) -> Candidates:
    """Apply top-p to the probabilities of all `logits`, and intersect it with `candidates`."""
    all_tokens = Candidates(logits, candidates.max_logit, candidates.temperature)
    nucleus = processors.apply_top_p(all_tokens, p)
    if candidates.logits is logits:  # no earlier truncation
        return nucleus
    # Every truncation keeps a prefix of the ranking, so the intersection is the shorter prefix.
    kept_counts = np.isfinite(candidates.logits).sum(axis=-1, keepdims=True)
    k = kept_counts if logits.ndim > 1 else kept_counts.item()
    return processors.apply_mask(nucleus, processors.compute_top_k_mask(nucleus.logits, k))


def _restore_ties(truncated: Candidates, untruncated: Candidates) -> Candidates:
    """Restore the tokens of `untruncated` whose logit equals the minimum logit of `truncated`."""
    is_kept = truncated.logits > -np.inf
    min_logit = truncated.logits.min(axis=-1, keepdims=True, where=is_kept, initial=np.inf)
    return processors.apply_mask(untruncated, untruncated.logits >= min_logit)


def _get_engine(name: str) -> Engine:
    key = str(name).lower()
    check_argument(key in ENGINES, "engine", f"be one of {', '.join(ENGINES)}", repr(name))
    return ENGINES[key]


def _validate_settings(engine_config: Engine, settings: Settings) -> Settings:
    """Interpret `settings` as the engine does, with None for each disabled truncation."""
    return Settings(
        temperature=_validate_temperature(engine_config, settings.temperature),
        top_k=_validate_top_k(engine_config, settings.top_k),
        top_p=_validate_top_p(engine_config, settings.top_p),
        min_p=validate_min_p(settings.min_p),
    )


def _validate_temperature(engine_config: Engine, temperature: float) -> float:
    check_number("temperature", temperature)
    if temperature == 0 and engine_config.greedy_at_zero:
        return 0
    return max(validate_temperature(temperature), engine_config.min_temperature)


def _validate_top_k(engine_config: Engine, top_k: int | None) -> int | None:
    if top_k is None or validate_integer("top_k", top_k) in engine_config.top_k_off:
        return None
    return validate_top_k(top_k)


def _validate_top_p(engine_config: Engine, top_p: float | None) -> float | None:
    if top_p is None:
        return None
    check_number("top_p", top_p)
    if top_p == 0 and engine_config.top_p_at_zero == "leader":
        return 0  # the top token alone reaches a cumulative probability of 0
    if top_p == 0 and engine_config.top_p_at_zero == "off":
        return None
    return validate_top_p(top_p)
