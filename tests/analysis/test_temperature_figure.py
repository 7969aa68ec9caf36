"""Tests the label positions in the figure of two tokens' probabilities against temperature."""

import pytest

from docs._analysis.temperature_figure import plot_token_probabilities


@pytest.mark.parametrize(
    ("logits", "expected_upper_label"),
    [
        pytest.param([2, 1, 0], "A ✓", id="correct token is the top token"),
        pytest.param([1, 2, 0], "B ✗", id="incorrect token is the top token"),
        pytest.param([0, 1, 2], "B ✗", id="neither is the top token"),
        pytest.param([1, 1, 2], "A ✓", id="tied below the top token"),
    ],
)
def test_label_of_likelier_token_is_above_the_other_without_overlap(logits, expected_upper_label):
    logits_by_prompt = {"First prompt": logits, "Second prompt": logits}
    chart = plot_token_probabilities(logits_by_prompt, {"A": 0, "B": 1}, lang="en")
    chart.draw_without_rendering()
    for axes in chart.axes:
        lower_label, upper_label = sorted(axes.texts, key=lambda label: label.get_position()[1])
        assert lower_label.get_window_extent().y1 < upper_label.get_window_extent().y0
        assert upper_label.get_text() == expected_upper_label
