"""Plot a run's metrics as a bar chart."""

from collections.abc import Mapping

import numpy as np

from decoding.formatting import number, percent
from decoding.plot.style import (
    FOREGROUND,
    GREY,
    LIGHT_GREY,
    Chart,
    set_percent_formatter,
    use_chart_style,
)
from decoding.protocol.config import PARAMETER_SYMBOLS, SamplingParams
from decoding.protocol.metrics.estimates import SettingMetrics

TITLES = {
    "en": ("Accuracy", "Repeatability", "Stably\nwrong"),
    "es": ("Acierto", "Repetibilidad", "Error\nestable"),
}
GREEDY_LABELS = {"en": "greedy", "es": "voraz"}


@use_chart_style
def plot_metrics(
    metrics: Mapping[str, SettingMetrics],
    settings: Mapping[str, SamplingParams],
    *,
    lang: str,
    max_metrics: Mapping[str, SettingMetrics] | None = None,
) -> Chart:
    """Draw one panel per metric and one bar per setting, with its interval.

    A lighter bar extends to `max_metrics`: each metric's maximum over all possible labels of the
    unclear answers.
    """
    label_line_count = max(map(len, settings.values()))
    chart = Chart(height=1 + max(0.45, 0.2 * label_line_count) * len(metrics))
    panels = chart.subplots(1, 3, sharex=True, sharey=True)
    y_positions = np.arange(len(metrics))
    for metric_index, (axes, title) in enumerate(zip(panels, TITLES[lang], strict=True)):
        values, lows, _ = np.transpose(
            [setting_metrics[metric_index] for setting_metrics in metrics.values()]
        )
        max_values, _, highs = np.transpose(
            [setting_metrics[metric_index] for setting_metrics in (max_metrics or metrics).values()]
        )
        if max_metrics:
            axes.barh(y_positions, max_values, height=0.36, color=LIGHT_GREY)
        axes.barh(y_positions, values, height=0.36, color=GREY)
        axes.hlines(y_positions, lows, highs, color=FOREGROUND, linewidth=1.5)
        for y, value, maximum in zip(y_positions, values, max_values, strict=True):
            axes.text(0.03, y - 0.24, _format_range(value, maximum, lang), fontsize=10)
        axes.set(title=title, xlim=(0, 1), xticks=[0, 0.5], ylim=(len(y_positions) - 0.6, -0.8))
        axes.axvline(1, color=LIGHT_GREY)
        axes.tick_params(axis="y", length=0)
        set_percent_formatter(axes.xaxis, lang)
    panels[0].set_yticks(
        y_positions, [_format_label(settings[name], lang) or name for name in metrics]
    )
    return chart


def _format_range(minimum: float, maximum: float, lang: str) -> str:
    if round(100 * minimum) == round(100 * maximum):
        return percent(minimum, lang=lang)
    return f"{number(100 * minimum, lang=lang, digits=0)}–{percent(maximum, lang=lang, digits=0)}"


def _format_label(setting: SamplingParams, lang: str) -> str:
    if setting.get("greedy"):
        return GREEDY_LABELS[lang]
    return "\n".join(
        f"{PARAMETER_SYMBOLS[key]} = {number(setting[key], lang=lang)}" for key in setting
    )
