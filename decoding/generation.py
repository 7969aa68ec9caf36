"""The autoregressive loop: compute the logits, choose a token, append it, and repeat."""

from collections.abc import Callable, Container, Iterable, Iterator
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from decoding import sampling
from decoding._types import Seed
from decoding._validation import (
    check_argument,
    check_type,
    convert_logits,
    get_series_labels,
    validate_count,
    validate_rng,
)


def generate(
    next_logits: Callable[[tuple[int, ...]], ArrayLike],
    prompt: Iterable[int],
    *,
    max_tokens: int | None,
    stop: Container[int] = (),
    greedy: bool = False,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
    rng: Seed = None,
) -> Iterator[int]:
    """Continue `prompt`, yielding each new token as soon as it is chosen.

    It is a generator: nothing runs, or is validated, until the first token is requested.

    Args:
        next_logits: The model, which maps a tuple of the previous token ids to a logit vector.
        prompt: The tokens to start from.
        max_tokens: The maximum number of tokens to add. `None` sets no limit.
        stop: Tokens that end the generation. The stop token is yielded too.
        greedy: Whether to take the top token each time, and ignore the settings below.
        temperature: The divisor of the logits: positive and finite. Lower reduces entropy.
        top_k: How many of the top tokens to keep. `None` keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all.
        min_p: Remove tokens below this fraction of the top probability. `None` and `0` keep all.
        rng: A seed, or a NumPy `Generator`. `None` gives different draws on every call.

    Yields:
        Each new token's index.

    Raises:
        ValueError: If an argument is out of range, or `next_logits` does not return a vector.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `sample`, `greedy`, `penalise`

    Examples:
        >>> import decoding
        >>> def count_up(context):  # the token after the last is the most probable
        ...     return [2 * (token == (context[-1] + 1) % 3) for token in range(3)]
        >>> list(decoding.generate(count_up, [0], max_tokens=6, greedy=True))
        [1, 2, 0, 1, 2, 0]
        >>> list(decoding.generate(count_up, [0], max_tokens=6, rng=7))
        [1, 2, 0, 1, 2, 1]
    """
    if not callable(next_logits):
        raise TypeError(f"next_logits must be a function, got {next_logits!r}")
    check_type("prompt", prompt, Iterable, "a list of token ids")
    check_type("stop", stop, Container, "a collection of token ids, such as {0}")
    if get_series_labels(stop) is not None:
        stop = set(np.asarray(stop).tolist())  # `in` would search the index of a Series
    if isinstance(stop, (list, tuple, set, frozenset)) and any(isinstance(t, str) for t in stop):
        raise TypeError(f"stop must contain token ids, not text, got {stop!r}")
    token_limit = inf if max_tokens is None else validate_count("max_tokens", max_tokens, minimum=0)
    generator = validate_rng(rng)  # created once: reseeding would repeat one random number

    context = tuple(prompt)
    generated_count = 0
    while generated_count < token_limit:
        logits = convert_logits(next_logits(context))
        check_argument(
            logits.ndim == 1, "next_logits", "return a 1-D array", f"shape {logits.shape}"
        )
        if greedy:
            next_token = sampling.greedy(logits)
        else:
            next_token = sampling.sample(
                logits,
                temperature=temperature,
                top_k=top_k,
                top_p=top_p,
                min_p=min_p,
                rng=generator,
            )
        token_id = int(next_token)
        yield token_id
        if token_id in stop:
            return
        context += (token_id,)
        generated_count += 1
