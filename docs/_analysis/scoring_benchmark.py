"""Agreement between predicted and reference labels, from the results of the scoring benchmark.

A scorer predicts "right", "wrong" or "unclear". A reference label is never "unclear". The scorers:

- "containment": a baseline that tests whether the answer contains a correct answer;
- "rule": the rule-based scorer, which "rule_on_all" applies to the full dataset, not to a subset;
- "judge": the rule-based scorer, followed by a grader model.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
`share(part, whole, ...)` does the same for the fraction `part / whole`.
"""

import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from docs._analysis.explained import LocalizedText, explained, share

type ConfusionMatrix = Counter[tuple[str, str]]  # answer counts, by (predicted, reference) label

MEASUREMENTS_PATH = Path(__file__).parents[1] / "_measurements" / "marking.json"
DATASETS = ("evouna", "support")  # the public EVOUNA dataset, and tests/benchmarks/support.csv
SCORERS = ("containment", "rule", "judge")

JUDGED_COUNT_TEMPLATE = LocalizedText(
    es="Se corrigieron {value} respuestas, a {question_count} preguntas.",
    en="{value} answers were marked, to {question_count} questions.",
)
TOTAL_COUNT_TEMPLATE = LocalizedText(
    es="El conjunto entero tiene {value} respuestas con su etiqueta.",
    en="The whole set has {value} labelled answers.",
)
DECIDED_FRACTION_TEMPLATE = LocalizedText(
    es="La regla da una corrección definitiva a {part} de las {whole} respuestas.",
    en="The rule gives a final mark to {part} of the {whole} answers.",
)
AGREEMENT_TEMPLATE = LocalizedText(
    es="En {part} de las {whole} respuestas, marca y etiqueta coinciden en si es correcta.",
    en="For {part} of the {whole} answers, the mark and the label agree on whether it is right.",
)
FALSE_POSITIVE_RATE_TEMPLATE = LocalizedText(
    es="De las {whole} respuestas con la etiqueta de incorrectas, {part} se dieron por correctas.",
    en="Of the {whole} answers labelled wrong, {part} were marked right.",
)


def count_all_answers() -> int:
    return explained(_load_confusion_matrix("evouna", "rule_on_all").total(), TOTAL_COUNT_TEMPLATE)


def measure_decided_fraction() -> float:
    """Return the fraction of EVOUNA answers that the rule-based scorer does not leave "unclear"."""
    answer_count = _load_confusion_matrix("evouna", "rule_on_all").total()
    return share(_load_matrix_excluding_unclear().total(), answer_count, DECIDED_FRACTION_TEMPLATE)


def measure_agreement_excluding_unclear() -> float:
    return _measure_agreement(_load_matrix_excluding_unclear())


def count_judged_answers(dataset: str) -> int:
    explanation = JUDGED_COUNT_TEMPLATE.bind(
        question_count=_load_measurements()[dataset]["questions"]
    )
    return explained(_load_confusion_matrix(dataset, "judge").total(), explanation)


def tabulate_agreement() -> list[list[float]]:
    """Return one row per scorer and one column per dataset."""
    return [
        [_measure_agreement(_load_confusion_matrix(dataset, scorer)) for dataset in DATASETS]
        for scorer in SCORERS
    ]


def measure_false_positive_rate() -> float:
    """Return the fraction of wrong answers that "judge" predicts to be right, in DATASETS."""
    matrix = _load_confusion_matrix("evouna", "judge") + _load_confusion_matrix("support", "judge")
    wrong_count = sum(count for (_, reference), count in matrix.items() if reference == "wrong")
    return share(matrix["right", "wrong"], wrong_count, FALSE_POSITIVE_RATE_TEMPLATE)


def _measure_agreement(matrix: ConfusionMatrix) -> float:
    """Return the fraction of correct predictions, counting "unclear" as "wrong"."""
    agreement_count = (
        matrix["right", "right"] + matrix["wrong", "wrong"] + matrix["unclear", "wrong"]
    )
    return share(agreement_count, matrix.total(), AGREEMENT_TEMPLATE)


def _load_matrix_excluding_unclear() -> ConfusionMatrix:
    matrix = _load_confusion_matrix("evouna", "rule_on_all")
    return Counter(
        {
            (predicted, reference): count
            for (predicted, reference), count in matrix.items()
            if predicted != "unclear"
        }
    )


def _load_confusion_matrix(dataset: str, scorer: str) -> ConfusionMatrix:
    matrix: ConfusionMatrix = Counter()
    for key, count in _load_measurements()[dataset][scorer].items():
        predicted, _, reference = key.partition("/")
        matrix[predicted, reference] = count
    return matrix


@cache
def _load_measurements() -> Any:
    return json.loads(MEASUREMENTS_PATH.read_bytes())
