"""The chart of error rate against coverage in doubt.md, the page on when to abstain.

The agreement rule accepts a greedy answer if enough sampled answers to its question equal it,
and rejects it otherwise. Coverage is the fraction of accepted answers. This module plots the static
chart, and computes the input of the widget (the interactive chart) that replaces it.
"""

from itertools import compress
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from decoding.formatting import number
from decoding.plot.style import FOREGROUND, GREY, Chart, set_percent_formatter, use_chart_style
from docs._analysis.abstention import AGREEMENT_TEMPERATURE, LOW_TEMPERATURE, TEMPERATURES
from docs._analysis.abstention_statistics import Evaluation
from docs._analysis.agreement import DRAW_COUNT, MIN_AGREEMENT_COUNT, compute_coverage_curve
from docs._analysis.recording import detect_language

# The y axis shows the error rate, because on an accuracy axis from zero the curves would overlap.
Y_MAX = 0.4
X_LABEL = {"en": "Questions answered", "es": "Preguntas respondidas"}
TITLE = {"en": "Errors among the answers given", "es": "Errores entre las respuestas dadas"}
CURVE_STYLES = {AGREEMENT_TEMPERATURE: (FOREGROUND, "o-"), LOW_TEMPERATURE: (GREY, "s--")}


class Example(NamedTuple):
    question: str
    lang: str
    answer: str
    agreement_count: int


type CountWithExample = tuple[int, Example | None]  # the number of questions, and one of them


class OperatingPoint(TypedDict):
    coverage: float
    errorRate: float  # among the accepted answers; 0 if there are none, because JSON has no NaN
    errorTypes: list[CountWithExample]  # accepted but incorrect, then rejected but correct


class WidgetInput(TypedDict):
    defaultThreshold: int
    yMax: float
    temperatures: list[float]
    curves: list[list[OperatingPoint]]  # indexed by temperature, then by threshold


@use_chart_style
def plot_error_curves(evaluation: Evaluation, *, lang: str) -> Chart:
    """Plot one curve per temperature, with one marker per agreement threshold."""
    chart = Chart(height=3.4)
    axes = chart.subplots()
    for temperature, (colour, line_style) in CURVE_STYLES.items():
        agreement_counts = evaluation.agreement_counts[temperature]
        _, coverage, accuracy = np.transpose(
            compute_coverage_curve(agreement_counts, evaluation.is_correct)
        )
        error_rate = 1 - accuracy
        axes.plot(coverage, error_rate, line_style, color=colour, markersize=4, clip_on=False)
        label = f"T = {number(temperature, lang=lang)}"
        last_point = coverage[-1], error_rate[-1]
        axes.annotate(
            label, last_point, (2, 9), textcoords="offset points", ha="right", color=colour
        )
    axes.set(xlim=(0, 1), ylim=(0, Y_MAX), xlabel=X_LABEL[lang], title=TITLE[lang])
    axes.set_yticks(np.linspace(0, Y_MAX, 5))
    set_percent_formatter(axes.xaxis, lang)
    set_percent_formatter(axes.yaxis, lang)
    return chart


def build_widget_input(evaluation: Evaluation, *, lang: str) -> WidgetInput:
    """Precompute every threshold's results, so that the widget need not reimplement the rule."""
    curves = [
        [
            _compute_operating_point(evaluation, temperature, threshold, lang)
            for threshold in range(DRAW_COUNT + 1)
        ]
        for temperature in TEMPERATURES
    ]
    return WidgetInput(
        defaultThreshold=MIN_AGREEMENT_COUNT,
        yMax=Y_MAX,
        temperatures=list(TEMPERATURES),
        curves=curves,
    )


def _compute_operating_point(
    evaluation: Evaluation, temperature: float, threshold: int, lang: str
) -> OperatingPoint:
    def compute_sort_key(example: Example) -> tuple[int, bool]:
        """Sort by the distance from `threshold`, then put examples in `lang` first."""
        return abs(example.agreement_count - threshold), example.lang != lang

    def summarise_category(mask: NDArray[np.bool_]) -> CountWithExample:
        examples = [
            Example(
                result.question_text,
                detect_language(result.question_text),
                result.answer,
                result.agreement_counts[temperature],
            )
            for result in compress(evaluation.results, mask)
        ]
        return len(examples), min(examples, key=compute_sort_key, default=None)

    is_accepted = evaluation.agreement_counts[temperature] >= threshold
    is_accepted_incorrect = is_accepted & ~evaluation.is_correct
    is_rejected_correct = ~is_accepted & evaluation.is_correct
    accepted_count = is_accepted.sum()
    return OperatingPoint(
        coverage=float(is_accepted.mean()),
        errorRate=float(is_accepted_incorrect.sum() / accepted_count) if accepted_count else 0.0,
        errorTypes=[
            summarise_category(is_accepted_incorrect),
            summarise_category(is_rejected_correct),
        ],
    )
