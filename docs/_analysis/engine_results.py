"""The values that pages quote about inference engines, each with an explanation.

The engine named "article" is the site's reference sampler chain, from temperature-and-truth.md.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
"""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from decoding.engines import ENGINES, distribution
from docs._analysis import recording
from docs._analysis.engine_behaviour import ENGINE_NAMES, PARAMETER_SYMBOLS, count_kept_tokens
from docs._analysis.explained import LocalizedText, explained

PARAMETER_ASSIGNMENT_TEMPLATE = LocalizedText(
    es="{name} = {parameter_value}", en="{name} = {parameter_value}"
)
DISPLAY_NAMES = {
    "article": LocalizedText(es="El artículo", en="The article"),
    "vllm": "vLLM",
    "sglang": "SGLang",
}
STEP_ORDER_TEMPLATE = LocalizedText(
    es="{engine} aplica, por este orden: {steps}.", en="{engine} applies, in this order: {steps}."
)
KEPT_COUNT_TEMPLATE = LocalizedText(
    es="{order} De los {token_count} tokens, quedan {value}.",
    en="{order} Of the {token_count} tokens, that leaves {value}.",
)
REMOVED_TOKEN_TEMPLATE = LocalizedText(
    es="{order} Sobreviven: {kept}. El candidato {name} queda fuera.",
    en="{order} That leaves {kept}, so {name} is out.",
)
KEPT_TOKEN_TEMPLATE = LocalizedText(
    es="{order} Sobreviven: {kept}. Eleva e a cada logit dividido entre T: {weights:3}. "
    "Al candidato {name} le toca {weight:3} de un total de {total:3}.",
    en="{order} That leaves {kept}. Raise e to each logit divided by T: {weights:3}. {name} gets "
    "{weight:3} out of a total of {total:3}.",
)
DEFAULT_VALUE_TEMPLATE = LocalizedText(
    es="El valor de {name} que usa {engine} si no le das otro, según su código fuente.",
    en="The value of {name} that {engine} uses if you give it none, according to its source code.",
)
CASE_COUNT_TEMPLATE = LocalizedText(
    es="Comparamos {engine} con nuestra biblioteca en {small} casos pequeños y en {full} con un "
    "vocabulario entero.",
    en="We compared {engine} with our library on {small} small cases and on {full} with a whole "
    "vocabulary.",
)
INEXACT_CASE_COUNT_TEMPLATE = LocalizedText(
    es="En {value} de los {case_count} casos, {engine} solo coincidió con nuestra biblioteca tras "
    "mover un poco nuestro umbral.",
    en="In {value} of the {case_count} cases, {engine} matched our library only after we moved our "
    "threshold a little.",
)
THRESHOLD_ADJUSTMENT_TEMPLATE = LocalizedText(
    es="Lo más que hubo que mover nuestro umbral para coincidir con {engine}.",
    en="The most that our threshold had to move in order to match {engine}.",
)


def count_kept_tokens_with_explanation(engine: str, logits: ArrayLike, **parameters: Any) -> int:
    """Return `count_kept_tokens`, with an explanation."""
    explanation = KEPT_COUNT_TEMPLATE.bind(
        order=_describe_steps(engine, parameters), token_count=np.size(logits)
    )
    return explained(count_kept_tokens(engine, logits, **parameters), explanation)


def compute_probabilities(engine: str, logits: Sequence[float], **parameters: Any) -> list[float]:
    """Return each token's probability, explained as a softmax over the kept tokens.

    That explanation is valid for any order of the sampler's steps.
    """
    probs = distribution(logits, engine=engine, **parameters)
    letters = np.array(list(ascii_uppercase[: len(logits)]))
    weights = np.exp(np.divide(logits, parameters["temperature"]))
    is_kept = probs > 0
    template_arguments = {
        "order": _describe_steps(engine, parameters),
        "kept": ", ".join(letters[is_kept]),
        "weights": weights[is_kept],
        "total": weights[is_kept].sum(),
    }
    explained_probs = []
    for prob, letter, weight in zip(probs, letters, weights, strict=True):
        template = KEPT_TOKEN_TEMPLATE if prob else REMOVED_TOKEN_TEMPLATE
        explanation = template.bind(name=letter, weight=weight, **template_arguments)
        explained_probs.append(explained(prob, explanation))
    return explained_probs


def get_default_parameter(engine: str, parameter: str) -> float | None:
    default_value: float | None = getattr(ENGINES[engine].defaults, parameter)
    explanation = DEFAULT_VALUE_TEMPLATE.bind(
        engine=DISPLAY_NAMES.get(engine, engine), name=PARAMETER_SYMBOLS[parameter]
    )
    return None if default_value is None else explained(default_value, explanation)


def tabulate_defaults() -> list[list[float | None]]:
    """Return one row of default parameters per engine, except "article", which has none.

    The last two rows are [None]: they are for Ollama, whose defaults engines.md cites instead.
    """
    rows = [
        [get_default_parameter(engine, parameter) for parameter in PARAMETER_SYMBOLS]
        for engine in ENGINE_NAMES[1:]
    ]
    return [*rows, [None], [None]]


def load_comparison_results() -> dict[str, Any]:
    """Load the recorded results of the comparison with the real engines, keyed by engine."""
    return dict(recording.load_json("engines")["engines"])


def count_full_vocabulary_cases(engine: str) -> int:
    case_counts: dict[str, int] = load_comparison_results()[engine]["cases"]
    return explained(case_counts["full"], CASE_COUNT_TEMPLATE.bind(engine=engine, **case_counts))


def tabulate_comparison_results() -> list[tuple[str, int, int, float]]:
    """Return one row per engine, from its recorded comparison with `decoding.engines`.

    The columns are the version, the number of test cases, the number of cases that match only after
    our truncation threshold is adjusted for rounding error, and the largest such adjustment.
    """
    rows = []
    for engine, comparison in load_comparison_results().items():
        case_count = sum(comparison["cases"].values())
        inexact_case_count = sum(comparison["rounding"].values())
        max_threshold_adjustment = comparison["largest_gap"]
        row = (
            comparison["version"],
            explained(case_count, CASE_COUNT_TEMPLATE.bind(engine=engine, **comparison["cases"])),
            explained(
                inexact_case_count,
                INEXACT_CASE_COUNT_TEMPLATE.bind(engine=engine, case_count=case_count),
            ),
            explained(max_threshold_adjustment, THRESHOLD_ADJUSTMENT_TEMPLATE.bind(engine=engine)),
        )
        rows.append(row)
    return rows


def _describe_steps(engine: str, parameters: dict[str, Any]) -> LocalizedText:
    active_steps = [step for step in ENGINES[engine].order if parameters.get(step) is not None]
    steps = [
        PARAMETER_ASSIGNMENT_TEMPLATE.bind(
            name=PARAMETER_SYMBOLS[step], parameter_value=parameters[step]
        )
        for step in active_steps
    ]
    return STEP_ORDER_TEMPLATE.bind(engine=DISPLAY_NAMES.get(engine, engine), steps=steps)
