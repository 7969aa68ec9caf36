"""The values quoted in answers.md, the page that lists every recorded model answer.

The rule-based scorer, `match_answer`, predicts a label for each answer: "right", "wrong" or
"unclear". It is evaluated against the reference labels in labels.csv.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
`share(part, whole, ...)` does the same for the fraction `part / whole`. Their keyword `answers`
takes filters: the URL query that makes answers.md list the recorded answers that the value counts.
"""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from decoding.protocol.config import DEFAULT_SETTINGS
from decoding.protocol.scoring.rule import Label, match_answer
from docs._analysis import recording
from docs._analysis.explained import LocalizedText, explained, share
from docs._analysis.real_model_explanations import describe_setting

# A model wrote these without seeing the predicted labels. The column `sample` names a subset:
# "random" has fifty distinct answers from each decoding setting, and "hard" has answers that
# contain both a target (a correct answer) and other text.
REFERENCE_LABELS_PATH = Path(__file__).parents[1] / "_recorders" / "labels.csv"

SUBSET_SIZE_TEMPLATE = LocalizedText(
    es="La muestra tiene {value} respuestas distintas, cada una etiquetada por un modelo.",
    en="The sample has {value} distinct answers, each of them model-labelled.",
)
UNCLEAR_RATE_TEMPLATE = LocalizedText(
    es="La regla deja como dudosas {part} de las {whole} respuestas de la muestra.",
    en="The rule leaves {part} of the sample's {whole} answers unclear.",
)
AGREEMENT_RATE_TEMPLATE = LocalizedText(
    es="La regla decide {whole} respuestas, y en {part} coincide con la etiqueta.",
    en="The rule decides {whole} answers, and agrees with the label on {part} of them.",
)
LABEL_COUNT_TEMPLATE = LocalizedText(
    es="Con {setting}, la regla marca como {label} {value} de las {whole} respuestas.",
    en="With {setting}, the rule marks {value} of the {whole} answers as {label}.",
)
LABEL_NAMES: dict[Label, LocalizedText] = {
    "right": LocalizedText(es="correctas", en="right"),
    "wrong": LocalizedText(es="incorrectas", en="wrong"),
    "unclear": LocalizedText(es="dudosas", en="unclear"),
}
SETTING_LIST_TEMPLATE = LocalizedText(
    es="Se comparan estos ajustes: {settings}.", en="The settings are: {settings}."
)


class LabelAgreement(NamedTuple):
    answer_count: int
    unclear_rate: float
    agreement_rate: float  # among the answers whose predicted label is not "unclear"


@cache
def compute_label_agreement(subset_name: str) -> LabelAgreement:
    """Compare the predicted and reference labels of the subset "random" or "hard"."""
    questions, _ = recording.load_run()
    questions_by_text = {question.text: question for question in questions}
    with REFERENCE_LABELS_PATH.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["sample"] == subset_name]
    predicted_labels = [
        match_answer(questions_by_text[row["question"]], row["answer"]).label for row in rows
    ]
    label_pairs = zip(predicted_labels, [row["label"] for row in rows], strict=True)
    matches_reference = [
        predicted == reference for predicted, reference in label_pairs if predicted != "unclear"
    ]
    return LabelAgreement(
        answer_count=explained(len(rows), SUBSET_SIZE_TEMPLATE),
        unclear_rate=share(predicted_labels.count("unclear"), len(rows), UNCLEAR_RATE_TEMPLATE),
        agreement_rate=share(
            sum(matches_reference), len(matches_reference), AGREEMENT_RATE_TEMPLATE
        ),
    )


def count_settings() -> int:
    names = [describe_setting(setting) for setting in DEFAULT_SETTINGS]
    return explained(len(names), SETTING_LIST_TEMPLATE.bind(settings=names))


def tabulate_label_counts() -> list[list[int]]:
    """Return one row per setting: the counts of right, wrong and unclear answers."""
    return [[_count_label(setting, label) for label in LABEL_NAMES] for setting in DEFAULT_SETTINGS]


def _count_label(setting: str, label: Label) -> int:
    labels = recording.collect_labels(setting)
    explanation = LABEL_COUNT_TEMPLATE.bind(
        setting=describe_setting(setting), label=LABEL_NAMES[label], whole=len(labels)
    )
    return explained(labels.count(label), explanation, answers={"setting": setting, "show": label})
