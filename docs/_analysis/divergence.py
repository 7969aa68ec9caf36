"""Pairs of greedy runs of one prompt: where they diverge, and the logit margin at that step.

A step's margin is its highest logit minus its second highest. docs/_recorders/batch_divergence.py
records the pairs. The parameter `comparison` says how the second run differs from the first, which
is unbatched: "batched_bfloat16", "batched_float32", or "repeated_bfloat16" for an identical rerun.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
`share(part, whole, ...)` does the same for the fraction `part / whole`.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from decoding.plot.style import FOREGROUND, GREY, Chart, set_number_formatter, use_chart_style
from decoding.protocol.metrics.estimates import CONFIDENCE_LEVEL, Estimate, estimate_mean
from decoding.protocol.question import Question
from docs._analysis import recording
from docs._analysis.explained import LocalizedText, explained, share

# By language: the x-axis label, the title, and the label of the divergence.
FIGURE_LABELS = {
    "en": ("Token", "Gap between the two best logits", "fork"),
    "es": ("Token", "Diferencia entre los dos mejores logits", "bifurcación"),
}

STORED_KEY_BY_COMPARISON = {
    "batched_bfloat16": "batch",
    "repeated_bfloat16": "again",
    "batched_float32": "float32",
}
# The value of the placeholder {comparison}.
COMPARISON_DESCRIPTIONS = {
    "batched_bfloat16": LocalizedText(
        es="sola y en un lote, en bfloat16", en="alone and in a batch, in bfloat16"
    ),
    "repeated_bfloat16": LocalizedText(
        es="sola las dos veces, en bfloat16", en="alone twice, in bfloat16"
    ),
    "batched_float32": LocalizedText(
        es="sola y en un lote, en float32", en="alone and in a batch, in float32"
    ),
}
RECORDED_PARAMETER_TEMPLATE = LocalizedText(
    es="Una de las condiciones de la prueba, tal como quedó grabada en forks.json.",
    en="One of the conditions of the test, as recorded in forks.json.",
)
DIVERGENCE_LOGIT_TEMPLATE = LocalizedText(
    es="El logit que dio el modelo a «{token}» justo donde se separan los textos, tal como quedó "
    "grabado en forks.json.",
    en="The logit that the model gave to “{token}” just where the texts part, as recorded in "
    "forks.json.",
)
STEP_COUNT_TEMPLATE = LocalizedText(
    es="Los textos comparten {common_count} tokens, y se separan en el siguiente.",
    en="The texts share {common_count} tokens, and part at the next.",
)
MARGIN_TEMPLATE = LocalizedText(
    es="El mejor logit menos el segundo, en el token {step} del texto obtenido sin lote.",
    en="The best logit minus the second best, at token {step} of the run made alone.",
)
DIVERGENCE_COUNT_TEMPLATE = LocalizedText(
    es="Cada petición se ejecutó {comparison}. Los dos textos difieren en {part} de las {whole}.",
    en="Each prompt was run {comparison}. The two texts differ for {part} of the {whole}.",
)
INTERVAL_BOUND_TEMPLATE = LocalizedText(
    es="Un extremo del intervalo del {level:0%} para {part} casos de {whole}, por el método de "
    "Agresti y Coull.",
    en="One end of the {level:0%} interval for {part} cases in {whole}, by Agresti and Coull's "
    "method.",
)
MAX_LOGIT_DIFFERENCE_TEMPLATE = LocalizedText(
    es="Cada petición se ejecutó {comparison}. Esta es la mayor diferencia entre los dos logits de "
    "un mismo token, mientras los textos coincidían.",
    en="Each prompt was run {comparison}. This is the greatest difference between the two logits "
    "of any token, for as long as the texts were the same.",
)
MAX_DIVERGENCE_MARGIN_TEMPLATE = LocalizedText(
    es="En cada una de las {count} bifurcaciones restamos el segundo logit al mejor, en el texto "
    "obtenido sin lote. Esta es la mayor de esas ventajas.",
    en="At each of the {count} forks we took the best logit minus the second best, in the run made "
    "alone. This is the greatest of those leads.",
)
SMALL_MARGIN_RATE_TEMPLATE = LocalizedText(
    es="En {part} de los {whole} pasos de los textos obtenidos sin lote, el mejor logit aventajaba "
    "al segundo en {margin} como mucho.",
    en="At {part} of the {whole} steps of the runs made alone, the best logit led the second by at "
    "most {margin}.",
)
MIN_MARGIN_TEMPLATE = LocalizedText(
    es="La menor ventaja del mejor logit sobre el segundo en los {step_count} pasos de la prueba.",
    en="The smallest lead of the best logit over the second, in the {step_count} steps of the "
    "trial.",
)
DECIMAL_DIGITS_TEMPLATE = LocalizedText(
    es="Este formato guarda {bit_count} cifras binarias, y cada una vale por {ratio:3} decimales.",
    en="This format keeps {bit_count} binary digits, and each is worth {ratio:3} decimal digits.",
)
DIFFERING_SEED_COUNT_TEMPLATE = LocalizedText(
    es="Con cada una de las {seed_count} semillas sorteamos un token de cada par de logits. Con "
    "{value} de ellas salieron dos tokens distintos.",
    en="With each of the {seed_count} seeds we drew one token from each pair of logits. For "
    "{value} of them, the two tokens differed.",
)


class RunPair(NamedTuple):
    """Two greedy runs of `prompt`."""

    prompt: str
    tokens: list[list[str]]  # one list per run
    margins: list[float]  # of the first run, at each step up to and including the divergence
    max_logit_difference: float  # between the runs, over the same steps as `margins`
    divergence_index: int | None  # of the first token that differs
    divergence_logits: list[list[float]] | None  # per run, the logits of both divergent tokens

    def get_common_prefix(self) -> str:
        return "".join(self.tokens[0][: self.divergence_index])

    def get_divergent_text(self, run_index: int) -> str:
        """Return the run's text from the divergence to the end of that sentence."""
        return "".join(self.tokens[run_index][self._require_divergence() :]).partition(". ")[0]

    def get_divergent_tokens(self) -> list[str]:
        """Return the token that each run chose at the divergence."""
        return [run_tokens[self._require_divergence()] for run_tokens in self.tokens]

    def get_divergence_logits(self, run_index: int) -> list[float]:
        """Return the run's logits for the two divergent tokens."""
        tokens = self.get_divergent_tokens()
        assert self.divergence_logits is not None
        pairs = zip(self.divergence_logits[run_index], tokens, strict=True)
        return [
            explained(logit, DIVERGENCE_LOGIT_TEMPLATE.bind(token=token)) for logit, token in pairs
        ]

    def count_steps(self) -> int:
        explanation = STEP_COUNT_TEMPLATE.bind(common_count=self._require_divergence())
        return explained(len(self.margins), explanation)

    def get_margin(self, step_index: int) -> float:
        return explained(float(self.margins[step_index]), MARGIN_TEMPLATE.bind(step=step_index + 1))

    def _require_divergence(self) -> int:
        """Return `divergence_index`, or raise ValueError if the runs are identical."""
        if self.divergence_index is None:
            raise ValueError(f"the runs of prompt {self.prompt!r} do not diverge")
        return self.divergence_index


def convert_bits_to_digits(bit_count: int) -> float:
    """Return the number of decimal digits that a significand of `bit_count` bits represents."""
    digits_per_bit = float(np.log10(2))
    explanation = DECIMAL_DIGITS_TEMPLATE.bind(bit_count=bit_count, ratio=digits_per_bit)
    return explained(bit_count * digits_per_bit, explanation)


def explain_differing_seed_count(differing_count: int, seed_count: int) -> int:
    """Attach an explanation to `differing_count`: the seeds for which two draws differed."""
    return explained(differing_count, DIFFERING_SEED_COUNT_TEMPLATE.bind(seed_count=seed_count))


def get_batch_size() -> int:
    return explained(int(_load_recording()["copies"]), RECORDED_PARAMETER_TEMPLATE)


def get_max_tokens() -> int:
    return explained(int(_load_recording()["max_tokens"]), RECORDED_PARAMETER_TEMPLATE)


def count_prompts() -> int:
    return explained(len(_load_recording()["questions"]), RECORDED_PARAMETER_TEMPLATE)


@cache
def _load_recording() -> Any:
    return recording.load_json(recording.DIVERGENCES_STEM)


@cache
def load_pairs(comparison: str) -> list[RunPair]:
    """Load one pair per prompt for `comparison`, a key of COMPARISON_DESCRIPTIONS."""
    prompts = _load_recording()["questions"]
    stored_pairs = _load_recording()["trials"][STORED_KEY_BY_COMPARISON[comparison]]
    return [
        RunPair(
            prompt,
            tokens=pair["texts"],
            margins=pair["gaps"],
            max_logit_difference=pair["moved"],
            divergence_index=pair["fork"],
            divergence_logits=pair["rivals"],
        )
        for prompt, pair in zip(prompts, stored_pairs, strict=True)
    ]


def get_divergent_pairs(comparison: str) -> list[RunPair]:
    return [pair for pair in load_pairs(comparison) if pair.divergence_index is not None]


def count_divergent_pairs(comparison: str) -> int:
    divergent_count = len(get_divergent_pairs(comparison))
    explanation = DIVERGENCE_COUNT_TEMPLATE.bind(
        comparison=COMPARISON_DESCRIPTIONS[comparison],
        part=divergent_count,
        whole=len(load_pairs(comparison)),
    )
    return explained(divergent_count, explanation)


def estimate_divergence_rate(comparison: str) -> Estimate:
    pairs = load_pairs(comparison)
    is_divergent = [pair.divergence_index is not None for pair in pairs]
    # `estimate_mean` clusters by `Question.group`. The prompts are independent, so each is a group.
    questions = [Question(pair.prompt, targets=(), group=pair.prompt) for pair in pairs]
    _, ci_low, ci_high = estimate_mean(is_divergent, questions)
    rate_explanation = DIVERGENCE_COUNT_TEMPLATE.bind(
        comparison=COMPARISON_DESCRIPTIONS[comparison]
    )
    ci_explanation = INTERVAL_BOUND_TEMPLATE.bind(
        level=CONFIDENCE_LEVEL, part=sum(is_divergent), whole=len(pairs)
    )
    return Estimate(
        share(sum(is_divergent), len(pairs), rate_explanation),
        explained(ci_low, ci_explanation),
        explained(ci_high, ci_explanation),
    )


def find_max_logit_difference(comparison: str) -> float:
    difference = max(pair.max_logit_difference for pair in load_pairs(comparison))
    explanation = MAX_LOGIT_DIFFERENCE_TEMPLATE.bind(comparison=COMPARISON_DESCRIPTIONS[comparison])
    return explained(difference, explanation)


def find_max_divergence_margin() -> float:
    margins = [pair.margins[-1] for pair in get_divergent_pairs("batched_bfloat16")]
    return explained(max(margins), MAX_DIVERGENCE_MARGIN_TEMPLATE.bind(count=len(margins)))


def compute_small_margin_rate(max_margin: float) -> float:
    """Return the fraction of steps whose margin is at most `max_margin`."""
    # Margins end at a divergence. These pairs never diverge, so they cover every step.
    margins = _collect_margins("repeated_bfloat16")
    small_margin_count = sum(margin <= max_margin for margin in margins)
    return share(
        small_margin_count, len(margins), SMALL_MARGIN_RATE_TEMPLATE.bind(margin=max_margin)
    )


def find_min_margin(comparison: str) -> float:
    margins = _collect_margins(comparison)
    return explained(min(margins), MIN_MARGIN_TEMPLATE.bind(step_count=len(margins)))


def _collect_margins(comparison: str) -> list[float]:
    return [margin for pair in load_pairs(comparison) for margin in pair.margins]


@use_chart_style
def plot_margins(pair: RunPair, *, lang: str) -> Chart:
    """Plot the margin of each step, up to the divergence."""
    chart = Chart(height=2.6)
    axes = chart.subplots()
    steps = np.arange(1, len(pair.margins) + 1)
    axes.bar(steps, pair.margins, color=GREY)
    x_label, title, divergence_label = FIGURE_LABELS[lang]
    max_margin = max(pair.margins)
    axes.plot([steps[-1]] * 2, [pair.margins[-1], max_margin], ":", color=FOREGROUND)
    axes.plot(steps[-1], pair.margins[-1], "o", color=FOREGROUND, clip_on=False)
    axes.text(steps[-1] - 0.5, max_margin, divergence_label, color=FOREGROUND, ha="right", va="top")
    axes.set(xlabel=x_label, title=title, xlim=(0, steps[-1] + 1))
    set_number_formatter(axes.yaxis, lang)
    return chart
