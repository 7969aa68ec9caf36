"""The simulations and checks of temperature-and-truth.md and temperature-limits.md.

The articles name the candidate tokens by letter: A is index 0, B is index 1, and so on.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
"""

import math
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import decoding
from docs._analysis.explained import LocalizedText, explained

type FloatArray = NDArray[np.float64]


# For temperature-and-truth.md


def have_same_ranking(*distributions: FloatArray) -> bool:
    """Return True if the candidates have the same ranking in all `distributions`."""
    rankings = {tuple(np.argsort(probs)) for probs in distributions}
    explanation = LocalizedText(
        es="Las probabilidades van en el mismo orden a cada temperatura: {rows}.",
        en="The probabilities stand in the same order at each temperature: {rows}.",
        rows=[
            LocalizedText(es="({row:1%})", en="({row:1%})", row=probs) for probs in distributions
        ],
    )
    return explained(len(rankings) == 1, explanation)


class DrawSimulation(NamedTuple):
    """The number of times that candidate A was drawn, for each seed."""

    counts: NDArray[np.int64]
    min_count: int
    max_count: int
    mean_count: float


def simulate_draws(probs: FloatArray, draw_count: int, seed_count: int) -> DrawSimulation:
    """Draw `draw_count` tokens from `probs` with each seed in `range(seed_count)`."""
    token_ids = [decoding.draw(probs, size=draw_count, rng=seed) for seed in range(seed_count)]
    counts = np.sum(np.array(token_ids) == 0, axis=1)
    method_description = LocalizedText(
        es="Es una simulación: con cada semilla del 0 al {last}, sorteamos {draw_count} veces y "
        "contamos cuántas salió A.",
        en="This is a simulation: with each seed from 0 to {last}, we drew {draw_count} times and "
        "counted how often A came out.",
        last=seed_count - 1,
        draw_count=draw_count,
    )
    min_explanation = LocalizedText(
        es="{method} El recuento más bajo salió con la semilla {seed}.",
        en="{method} The lowest count came with seed {seed}.",
        method=method_description,
        seed=int(counts.argmin()),
    )
    max_explanation = LocalizedText(
        es="{method} El recuento más alto salió con la semilla {seed}.",
        en="{method} The highest count came with seed {seed}.",
        method=method_description,
        seed=int(counts.argmax()),
    )
    mean_explanation = LocalizedText(
        es="{method} Los {seed_count} recuentos suman {total}, y su media es {total} ÷ "
        "{seed_count}.",
        en="{method} The {seed_count} counts add up to {total}, so their mean is {total} ÷ "
        "{seed_count}.",
        method=method_description,
        seed_count=seed_count,
        total=int(counts.sum()),
    )
    return DrawSimulation(
        counts,
        min_count=explained(int(counts.min()), min_explanation),
        max_count=explained(int(counts.max()), max_explanation),
        mean_count=explained(float(counts.mean()), mean_explanation),
    )


def is_greedy_choice(letter: str, logits: Sequence[float]) -> bool:
    explanation = LocalizedText(
        es="Las puntuaciones son {logits}. La más alta, {highest}, es la de {letter}.",
        en="The scores are {logits}. The highest, {highest}, is {letter}'s.",
        logits=logits,
        highest=max(logits),
        letter=letter,
    )
    return explained(ascii_uppercase[decoding.greedy(logits)] == letter, explanation)


def raises_error_suggesting_greedy(logits: Sequence[float], temperature: float) -> bool:
    """Return True if softmax at `temperature` raises a ValueError that mentions `greedy`."""
    try:
        decoding.softmax(logits, temperature=temperature)
    except ValueError as error:
        explanation = LocalizedText(
            es="Le pedimos a la biblioteca T = {temperature}, y responde con este error: «{error}»",
            en="We ask the library for T = {temperature}, and it answers with an error: “{error}”",
            temperature=temperature,
            error=str(error),
        )
        return explained("greedy" in str(error), explanation)
    return False


def is_only_token_kept(letter: str, logits: Sequence[float], top_k: int) -> bool:
    """Return True if `top_k` keeps only candidate `letter`, from T = 1e-300 to T = 1e300."""
    max_exponent = 300
    temperatures = np.logspace(-max_exponent, max_exponent, 61)
    distributions = [
        decoding.distribution(logits, temperature=t, top_k=top_k) for t in temperatures
    ]
    explanation = LocalizedText(
        es="{letter} tiene la puntuación más alta de {logits}, y dividirlas todas por un mismo "
        "número positivo no lo cambia. Lo probamos además con {temperature_count} temperaturas, de "
        "10^−{max_exponent} a 10^{max_exponent}: en todas, {letter} se queda con toda la "
        "probabilidad.",
        en="{letter} has the highest of the scores {logits}, and dividing them all by one "
        "positive number cannot change that. We also tried {temperature_count} temperatures, from "
        "10^−{max_exponent} to 10^{max_exponent}: at each, {letter} gets all the probability.",
        letter=letter,
        logits=logits,
        temperature_count=len(temperatures),
        max_exponent=max_exponent,
    )
    return explained(
        all(probs[ascii_uppercase.index(letter)] == 1 for probs in distributions), explanation
    )


# For temperature-limits.md


def power_scaling_matches_softmax(logits: Sequence[float], example_temperature: float) -> bool:
    """Return True if `temper(softmax(logits), T)` equals `softmax(logits / T)` for several T."""
    probs = decoding.softmax(logits)
    temperatures = np.geomspace(0.01, 100, 9)
    all_match = all(
        np.allclose(decoding.temper(probs, temperature=t), decoding.softmax(logits, temperature=t))
        for t in [example_temperature, *temperatures]
    )
    explanation = LocalizedText(
        es="Con las puntuaciones {logits}, softmax da {probs:4}. Si las elevas a 1/τ, con τ = "
        "{example}, y renormalizas, obtienes {tempered:3}: lo mismo que da softmax con T = "
        "{example}. También coinciden en otras {temperature_count} temperaturas, de {low} a "
        "{high}.",
        en="For the scores {logits}, softmax gives {probs:4}. Raise those to 1/τ, with τ = "
        "{example}, and renormalise, and you get {tempered:3}: just what softmax gives at T = "
        "{example}. They also agree at {temperature_count} other temperatures, from {low} to "
        "{high}.",
        logits=logits,
        probs=probs,
        example=example_temperature,
        tempered=decoding.temper(probs, temperature=example_temperature),
        temperature_count=len(temperatures),
        low=temperatures[0],
        high=temperatures[-1],
    )
    return explained(all_match, explanation)


class ExponentSweep:
    """The renormalised `probs ** exponent`, for every integer exponent from 1 to `max_exponent`.

    `curves` has one row per candidate and one column per exponent.
    `probs` must be in ascending order. Rank 1 is the most probable candidate.
    """

    def __init__(self, probs: FloatArray, max_exponent: int) -> None:
        exponents = range(1, max_exponent + 1)
        self.curves = np.array([decoding.temper(probs, temperature=1 / m) for m in exponents]).T
        self.method_description = LocalizedText(
            es="Calculamos la probabilidad de cada candidato con todos los exponentes enteros, "
            "de 1 a {max_exponent}.",
            en="We worked out each candidate's share at every whole exponent from 1 to "
            "{max_exponent}.",
            max_exponent=max_exponent,
        )

    def find_peak_exponent(self, rank: int) -> int:
        """Return the exponent that maximises the probability of the candidate at `rank`."""
        curve = self.curves[-rank]
        peak_index = int(curve.argmax())
        nearby_indices = range(max(peak_index - 1, 0), min(peak_index + 2, len(curve)))
        explanation = LocalizedText(
            es="{method} La de este candidato toca techo aquí: {points}.",
            en="{method} This candidate's is highest here: {points}.",
            method=self.method_description,
            points=[_describe_point(curve, index) for index in nearby_indices],
        )
        return explained(peak_index + 1, explanation)

    def count_interior_peaks(self, ranks: Sequence[int]) -> int:
        """Count the candidates at `ranks` that peak at neither the first nor the last exponent."""
        curves = [self.curves[-rank] for rank in ranks]
        template = LocalizedText(
            es="el {rank}.º sube del {first:1%} al {peak:1%} y acaba en {last:1%}",
            en="number {rank} climbs from {first:1%} to {peak:1%} and ends at {last:1%}",
        )
        summaries = [
            template.bind(rank=rank, first=curve[0], peak=curve.max(), last=curve[-1])
            for rank, curve in zip(ranks, curves, strict=True)
        ]
        explanation = LocalizedText(
            es="{method} De los rivales, {summaries}. En total, suben y luego bajan:",
            en="{method} Of the rivals, {summaries}. In all, those that rise and then fall are:",
            method=self.method_description,
            summaries=summaries,
        )
        peak_count = sum(0 < int(curve.argmax()) < len(curve) - 1 for curve in curves)
        return explained(peak_count, explanation)

    def is_only_top_token_increasing(self) -> bool:
        *other_is_increasing, top_is_increasing = (np.diff(self.curves) > 0).all(axis=1)
        explanation = LocalizedText(
            es="{method} La del mayor sube en cada paso, del {first:1%} al {last:1%}. La de cada "
            "uno de los otros {other_count} baja en algún momento.",
            en="{method} The leader's rises at every step, from {first:1%} to {last:1%}. Each of "
            "the other {other_count} falls at some point.",
            method=self.method_description,
            first=self.curves[-1, 0],
            last=self.curves[-1, -1],
            other_count=len(other_is_increasing),
        )
        return explained(bool(top_is_increasing) and not any(other_is_increasing), explanation)


def _describe_point(curve: FloatArray, index: int) -> LocalizedText:
    return LocalizedText(
        es="{probability:2%} con m = {m}",
        en="{probability:2%} at m = {m}",
        probability=curve[index],
        m=index + 1,
    )


def all_powers_underflow(probs: FloatArray, exponent: int) -> bool:
    """Return True if every element of `probs ** exponent` underflows to zero in float64."""
    explanation = LocalizedText(
        es="La potencia más grande es {largest:4}^{exponent}, del orden de 10^{magnitude:0}. El "
        "número positivo más pequeño que guarda la máquina es del orden de 10^{smallest:0}.",
        en="The largest power is {largest:4}^{exponent}, about 10^{magnitude:0}. The smallest "
        "positive number that the computer can hold is about 10^{smallest:0}.",
        largest=probs.max(),
        exponent=exponent,
        magnitude=exponent * math.log10(probs.max()),
        smallest=math.log10(math.ulp(0)),
    )
    return explained(not (probs**exponent).any(), explanation)
