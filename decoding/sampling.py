"""The public sampling functions. They validate their arguments, and delegate to processors.py."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from decoding import _batching as batching
from decoding import processors
from decoding._types import Logits, Probs, Seed, Size
from decoding._validation import (
    check_argument,
    check_finite,
    convert_logits,
    count_previous_tokens,
    validate_logits,
    validate_min_p,
    validate_probs,
    validate_temperature,
    validate_top_k,
    validate_top_p,
)


def softmax(logits: ArrayLike, *, temperature: float = 1.0) -> Probs:
    """Convert logits into probabilities: `exp(z / T)`, divided by its sum.

    A logit of `-inf` is a masked token and gets probability zero.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.
        temperature: The divisor of the logits: positive and finite. Lower reduces entropy.

    Returns:
        Probabilities in the shape of `logits`. Each row sums to one.

    Raises:
        ValueError: If an argument is out of range, or a row has NaN, `+inf` or no finite logit.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `temper`, `distribution`, `greedy`

    Examples:
        >>> import decoding
        >>> decoding.softmax([2, 1, 0.5, 0.1]).round(3)
        array([0.575, 0.211, 0.128, 0.086])
        >>> decoding.softmax([2, 1, 0.5, 0.1], temperature=0.5).round(3)
        array([0.828, 0.112, 0.041, 0.019])
    """
    candidates = processors.create_candidates(convert_logits(logits))
    candidates = processors.apply_temperature(candidates, validate_temperature(temperature))
    return processors.compute_probs(candidates)


def temper(probs: ArrayLike, *, temperature: float) -> Probs:
    """Apply a temperature to probabilities: `p ** (1 / T)`, divided by its sum.

    Zeros stay zero. It is computed in log space, so a tiny temperature does not underflow.

    Args:
        probs: Probabilities that sum to one. Any axes before the last are a batch.
        temperature: Positive and finite. Below `1` it lowers the entropy, and above it raises it.

    Returns:
        Probabilities in the shape of `probs`. Each row sums to one.

    Raises:
        ValueError: If `temperature` is out of range, or `probs` is not a distribution.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `softmax`, `plot.powers`

    Examples:
        >>> import decoding
        >>> decoding.temper([0.75, 0.25, 0], temperature=0.5)
        array([0.9, 0.1, 0. ])
    """
    with np.errstate(divide="ignore"):  # the logarithm of zero is -inf, a masked token
        logits = np.log(validate_probs(probs), dtype=np.float64)
    return softmax(logits, temperature=temperature)


def keep_top_k(probs: ArrayLike, *, k: int | None) -> Probs:
    """Keep the `k` most probable tokens and renormalise.

    Exactly `k` are kept, or all if there are fewer. Ties rank by lower index.

    Args:
        probs: Probabilities that sum to one. Any axes before the last are a batch.
        k: How many tokens to keep, at least one. `None` keeps all.

    Returns:
        Probabilities in the shape of `probs`, with zero for each token that was removed.

    Raises:
        ValueError: If `k` is out of range, or `probs` is not a distribution.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `keep_top_p`, `keep_min_p`, `distribution`

    Examples:
        >>> import decoding
        >>> decoding.keep_top_k([0.1, 0.6, 0.2, 0.1], k=2)
        array([0.  , 0.75, 0.25, 0.  ])
    """
    k = validate_top_k(k, "k")
    return batching.truncate_probs(processors.compute_top_k_mask, validate_probs(probs), k)


def keep_top_p(probs: ArrayLike, *, p: float | None) -> Probs:
    """Keep the fewest top tokens whose probabilities sum to `p`, and renormalise.

    This is also called nucleus sampling. The token that crosses `p` is kept, so at least one
    always remains. Ties rank by lower index.

    Args:
        probs: Probabilities that sum to one. Any axes before the last are a batch.
        p: The cumulative probability to reach, in `(0, 1]`. `None` and `1` keep all.

    Returns:
        Probabilities in the shape of `probs`, with zero for each token that was removed.

    Raises:
        ValueError: If `p` is out of range, or `probs` is not a distribution.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `keep_top_k`, `keep_min_p`, `distribution`

    Examples:
        >>> import decoding
        >>> decoding.keep_top_p([0.5, 0.25, 0.125, 0.125], p=0.75).round(3)
        array([0.667, 0.333, 0.   , 0.   ])
    """
    p = validate_top_p(p, "p")
    return batching.truncate_probs(processors.compute_top_p_mask, validate_probs(probs), p)


def keep_min_p(probs: ArrayLike, *, p: float | None) -> Probs:
    """Keep the tokens that are at least `p` times as likely as the top token, and renormalise.

    The threshold scales with the top probability, so a peaked row keeps few tokens and a flat
    one many.

    Args:
        probs: Probabilities that sum to one. Any axes before the last are a batch.
        p: The fraction of the top probability, from `0` to `1`. `None` and `0` keep all.

    Returns:
        Probabilities in the shape of `probs`, with zero for each token that was removed.

    Raises:
        ValueError: If `p` is out of range, or `probs` is not a distribution.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `keep_top_k`, `keep_top_p`, `distribution`

    Examples:
        >>> import decoding
        >>> decoding.keep_min_p([0.6, 0.2, 0.1, 0.1], p=0.25)
        array([0.75, 0.25, 0.  , 0.  ])
    """
    p = validate_min_p(p, "p")
    return batching.truncate_probs(processors.compute_min_p_mask, validate_probs(probs), p)


def distribution(
    logits: ArrayLike,
    *,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
) -> Probs:
    """Return the probabilities that `sample` draws from.

    The order is temperature, softmax, top-k, top-p and min-p, renormalising after each truncation.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.
        temperature: The divisor of the logits: positive and finite. Lower reduces entropy.
        top_k: How many of the top tokens to keep. `None` keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all.
        min_p: Remove tokens below this fraction of the top probability. `None` and `0` keep all.

    Returns:
        Probabilities in the shape of `logits`, with zero for each token that was removed.

    Raises:
        ValueError: If an argument is out of range, or a row has NaN, `+inf` or no finite logit.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `stages`, `sample`, `engines.distribution`

    Examples:
        >>> import decoding
        >>> decoding.distribution([2, 1, 0.5, 0.1], top_k=2).round(3)
        array([0.731, 0.269, 0.   , 0.   ])
    """
    chain = processors.build_sampler_chain(temperature, top_k, top_p, min_p)
    return batching.compute_distribution(chain, convert_logits(logits))


class Stages(NamedTuple):
    """The result of `stages`: a named tuple of the probabilities after each step.

    Attributes:
        softmax: After the temperature and softmax, before any truncation.
        top_k: After top-k, renormalised.
        top_p: After top-k and top-p, renormalised.

    Examples:
        >>> import decoding
        >>> decoding.stages([2, 1, 0.5, 0.1], top_k=2).top_k.round(3)
        array([0.731, 0.269, 0.   , 0.   ])
    """

    softmax: Probs
    top_k: Probs
    top_p: Probs


def stages(
    logits: ArrayLike,
    *,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
) -> Stages:
    """Return the probabilities after softmax, top-k and top-p, for tables and figures.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.
        temperature: The divisor of the logits: positive and finite. Lower reduces entropy.
        top_k: How many of the top tokens to keep. `None` keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all.

    Returns:
        A `Stages`, whose arrays have the shape of `logits`.

    Raises:
        ValueError: If an argument is out of range, or a row has NaN, `+inf` or no finite logit.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `engines.stages`, `plot.cuts`

    Examples:
        >>> import decoding
        >>> steps = decoding.stages([2, 1, 0.5, 0.1], top_k=2, top_p=0.7)
        >>> [int((probs > 0).sum()) for probs in steps]
        [4, 2, 1]
    """
    logit_array = convert_logits(logits)
    return Stages(
        softmax=distribution(logit_array, temperature=temperature),
        top_k=distribution(logit_array, temperature=temperature, top_k=top_k),
        top_p=distribution(logit_array, temperature=temperature, top_k=top_k, top_p=top_p),
    )


def greedy(logits: ArrayLike) -> Any:
    """Return the token with the largest logit, without sampling. Ties go to the lower index.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.

    Returns:
        The token's index, or an array of them for a batch.

    Raises:
        ValueError: If a row has NaN, `+inf` or no finite logit.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `sample`, `generate`

    Examples:
        >>> import decoding
        >>> int(decoding.greedy([1, 3, 3]))
        1
    """
    return validate_logits(logits).argmax(axis=-1)


def sample(
    logits: ArrayLike,
    *,
    temperature: float = 1.0,
    top_k: int | None = None,
    top_p: float | None = None,
    min_p: float | None = None,
    size: Size = None,
    rng: Seed = None,
) -> Any:
    """Draw tokens from logits. Equivalent to calling `draw` on the result of `distribution`.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.
        temperature: The divisor of the logits: positive and finite. Lower reduces entropy.
        top_k: How many of the top tokens to keep. `None` keeps all.
        top_p: The cumulative probability to keep. `None` and `1` keep all.
        min_p: Remove tokens below this fraction of the top probability. `None` and `0` keep all.
        size: How many draws to make from each row, or their shape. `None` makes one.
        rng: A seed, or a NumPy `Generator`. `None` gives different draws on every call.

    Returns:
        A token's index, or an array of them, shaped as the batch and then `size`.

    Raises:
        ValueError: If an argument is out of range, or a row has NaN, `+inf` or no finite logit.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `greedy`, `generate`, `plot.counts`

    Examples:
        >>> import decoding
        >>> decoding.sample([2, 1, 0.5, 0.1], top_k=2, size=8, rng=7)
        array([0, 1, 1, 0, 0, 1, 0, 1])
    """
    chain = processors.build_sampler_chain(temperature, top_k, top_p, min_p)
    return batching.sample_logits(chain, convert_logits(logits), size, rng)


def draw(probs: ArrayLike, *, size: Size = None, rng: Seed = None) -> Any:
    """Draw tokens from probabilities. To draw from logits, use `sample`.

    Each draw takes one `u = rng.random()` and returns the first token, in token order, whose
    cumulative probability exceeds `u`. So a token of probability zero is never drawn.

    Args:
        probs: Probabilities that sum to one. Any axes before the last are a batch.
        size: How many draws to make from each row, or their shape. `None` makes one.
        rng: A seed, or a NumPy `Generator`. `None` gives different draws on every call.

    Returns:
        A token's index, or an array of them, shaped as the batch and then `size`.

    Raises:
        ValueError: If `probs` is not a distribution, or `size` or `rng` is out of range.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `sample`, `plot.counts`

    Examples:
        >>> import decoding
        >>> decoding.draw([0.5, 0, 0.5], size=6, rng=7)
        array([2, 2, 2, 0, 0, 2])
    """
    return batching.sample_probs(validate_probs(probs), size, rng)


def penalise(
    logits: ArrayLike,
    seen: Iterable[int],
    *,
    repetition: float = 1.0,
    frequency: float = 0.0,
    presence: float = 0.0,
) -> Logits:
    """Lower the logits of tokens that have already appeared. Call it before any other step.

    The repetition penalty comes first, as in vLLM and llama.cpp. It depends on a logit's sign, so
    adding a constant to every logit changes its effect. Any penalty can change what `greedy` picks.

    Args:
        logits: The model's logits, one for each token. Any axes before the last are a batch.
        seen: The previous token ids, with duplicates, or their counts: a `Counter`, or the result
            of pandas' `value_counts()`. They apply to every row of a batch.
        repetition: Divides a seen token's logit if it is positive, and multiplies it otherwise.
        frequency: Is subtracted from a token's logit once for each time that it was seen.
        presence: Is subtracted from a seen token's logit, just once.

    Returns:
        New logits, in the same shape.

    Raises:
        ValueError: If a token is out of range, a penalty is not finite or `repetition <= 0`.
        TypeError: If an argument has the wrong type, such as a string for a number.

    See Also:
        `sample`, `generate`

    Examples:
        >>> import decoding
        >>> decoding.penalise([2, 1, -1], [0, 0, 2], repetition=2)
        array([ 1.,  1., -2.])
        >>> decoding.penalise([2, 1, -1], [0, 0, 2], frequency=0.5, presence=0.25)
        array([ 0.75,  1.  , -1.75])
    """
    logit_array = validate_logits(logits).astype(np.float64)
    check_finite("repetition", repetition)
    check_finite("frequency", frequency)
    check_finite("presence", presence)
    check_argument(repetition > 0, "repetition", "be greater than 0", repetition)

    vocabulary_size = logit_array.shape[-1]
    occurrence_counts = np.zeros(vocabulary_size)
    for token_id, count in count_previous_tokens(seen, vocabulary_size).items():
        occurrence_counts[token_id] = count

    scaled_logits = np.where(logit_array > 0, logit_array / repetition, logit_array * repetition)
    penalised_logits = scaled_logits - occurrence_counts * frequency - presence
    return np.where(occurrence_counts > 0, penalised_logits, logit_array)
