"""The widget of the doubt/ page, compared with the recorded run that it displays.

Its slider sets how many samples must agree with the greedy answer for that answer to be accepted.
"""

from itertools import compress

import pytest
from playwright.sync_api import expect

from decoding.formatting import percent
from docs._analysis import abstention, recording

SWEEP_SLIDER_JS = """(slider) => Array.from({ length: +slider.max + 1 }, (_, threshold) => {
  slider.value = threshold;
  slider.dispatchEvent(new Event("input"));
  const widget = slider.closest(".widget-root");
  const queryAll = (selector) => [...widget.querySelectorAll(selector)];
  const getText = (node) => node.textContent;
  return [
    queryAll(".widget-metrics b").map(getText),
    queryAll(".widget-error-type").map((view) => [...view.children].slice(0, 2).map(getText)),
    [widget.offsetHeight, slider.offsetTop],
  ];
})"""


@pytest.mark.parametrize(
    ("lang", "path", "width"), [("es", "doubt/", 360), ("en", "en/doubt/", 740)]
)
def test_every_threshold_matches_recording_and_layout_fits(open_page, lang, path, width):
    evaluation = abstention.evaluate_run(recording.SMALL_MODEL_RUN)
    is_correct = evaluation.is_correct
    widget = open_page(path, width=width).locator(".widget-root")
    slider, checkbox = widget.get_by_role("slider"), widget.get_by_role("checkbox")
    initial_text, layouts = widget.inner_text(), set()
    for temperature in abstention.TEMPERATURES:
        checkbox.set_checked(temperature == abstention.LOW_TEMPERATURE)
        for threshold, (metric_texts, error_types, layout) in enumerate(
            slider.evaluate(SWEEP_SLIDER_JS)
        ):
            is_accepted = evaluation.agreement_counts[temperature] >= threshold
            # The coverage, and the error rate among accepted answers.
            fractions = is_accepted.mean(), (~is_correct[is_accepted]).mean()
            assert metric_texts == [percent(fraction, lang=lang) for fraction in fractions]
            # The two error types: accepted but wrong, and rejected but correct.
            masks = is_accepted & ~is_correct, ~is_accepted & is_correct
            for mask, (heading, example) in zip(masks, error_types, strict=True):
                assert heading.endswith(f": {mask.sum()}")
                results = compress(evaluation.results, mask)
                examples = [f"{result.question_text} →\u00a0{result.answer}" for result in results]
                assert example in (examples or [""])
            layouts.add(tuple(layout))
        assert threshold == 10
    assert len(layouts) == 1
    widget.get_by_role("button").click()
    expect(checkbox).not_to_be_checked()
    assert widget.inner_text() == initial_text

    # The page's tables fit the narrowest supported viewport.
    widget.page.set_viewport_size({"width": 320, "height": 800})
    overflows = widget.page.locator("article :has(> table)").evaluate_all(
        "(containers) => containers.map((node) => node.scrollWidth - node.clientWidth)"
    )
    assert set(overflows) == {0}
