"""Tests the charts of `decoding.plot`, by inspecting their SVG text and their bars.

`cuts` plots each truncation. `counts` plots sampled token counts, and `spread` a histogram of one
token's count per seed (`wins`). `powers` and `shares` plot `probs ** exponent` as bars and as
curves, for exponents `up_to` a maximum. `names` labels the tokens, or in `disagreement` lists the
engines to compare with the default sampler chain.
"""

import re

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_hex

from decoding import engines, plot, softmax
from decoding.plot.engine_map import compute_thresholds
from decoding.plot.style import ACCENT
from tests.support.vocabularies import load_real_logits

LOGITS = [2, 1, 0.5, 0.1]


def get_texts(chart):
    return re.findall(r">([^<>]+)</text>", chart.svg())


def test_svg_text_is_in_requested_language():
    spanish_texts = get_texts(plot.cuts(LOGITS, top_k=2, top_p=np.float32(0.7), lang="es"))
    assert {"57,5\u00a0%", "73,1\u00a0%", "→ p = 0,7"} <= set(spanish_texts)
    assert spanish_texts.count("fuera") == 5
    assert "82.8%" in get_texts(plot.temperatures(LOGITS, [0.5], lang="en"))


def test_chart_ignores_and_preserves_user_rcparams():
    default_svg = plot.shares([0.5, 0.3, 0.2], up_to=100, lang="en").svg()
    with matplotlib.rc_context({"font.size": 30, "lines.linewidth": 9}):
        assert plot.shares([0.5, 0.3, 0.2], up_to=100, lang="en").svg() == default_svg
        assert matplotlib.rcParams["font.size"] == 30


TOKEN_NAMES = ["$5 or $6", "<b>", "same", "same"]


@pytest.mark.parametrize(
    "create_chart",
    [
        lambda **kwargs: plot.temperatures(LOGITS, [1], **kwargs),
        lambda **kwargs: plot.cuts(LOGITS, top_k=2, top_p=None, **kwargs),
        lambda **kwargs: plot.counts(softmax(LOGITS), [3, 2], **kwargs),
        lambda **kwargs: plot.powers(softmax(LOGITS), [2], **kwargs),
        lambda **kwargs: plot.shares(softmax(LOGITS), up_to=10, **kwargs),
    ],
)
def test_chart_escapes_names_and_validates_names_and_lang(create_chart):
    assert {"$5 or $6", "&lt;b&gt;", "same"} <= set(
        get_texts(create_chart(names=TOKEN_NAMES, lang="en"))
    )
    with pytest.raises(ValueError, match="names must have length 4, got 1"):
        create_chart(names=["A"], lang="en")
    with pytest.raises(ValueError, match=r"lang must be one of .* got 'fr'"):
        create_chart(lang="fr")


def get_bars(axes):
    names = [label.get_text() for label in axes.get_yticklabels()]
    return list(zip(names, [bar.get_width() for bar in axes.containers[0]], strict=True))


def test_panels_draws_a_bar_for_duplicate_and_blank_names():
    chart = plot.panels({"": [0.1, 0.2, 0.3, 0.4]}, names=["a", "a", "\n", " "], lang="en")
    assert get_bars(chart.axes[0]) == [("a", 0.1), ("a", 0.2), (r"\n", 0.3), ("' '", 0.4)]


def test_panels_merges_least_likely_tokens_into_last_bar():
    chart = plot.panels({"": [0.125, 0.25, 0.125, 0.5]}, bars=3, lang="es")
    assert get_bars(chart.axes[0]) == [("D", 0.5), ("B", 0.25), ("otros 2", 0.25)]
    logits = load_real_logits("high_entropy")
    drawn_bars = get_bars(plot.cuts(logits, lang="en").axes[0])
    assert (drawn_bars[0][0], drawn_bars[-1][0]) == (f"#{logits.argmax()}", "49,127 others")
    assert sum(prob for _, prob in drawn_bars) == pytest.approx(1)


def test_accent_highlights_most_probable_token_not_most_drawn():
    def get_accent_flags(chart):
        observed_bars = chart.axes[0].containers[-1]
        return [to_hex(bar.get_facecolor()) == ACCENT for bar in observed_bars]

    assert get_accent_flags(plot.counts([0.3, 0.7], [9, 1], lang="en")) == [False, True]
    tied_tail_chart = plot.panels({"": [0.5, 0.25, 0.25]}, bars=2, lang="en")
    assert get_accent_flags(tied_tail_chart) == [True, False]
    assert get_accent_flags(plot.powers([0.4, 0.2, 0.4], [2], lang="en")) == [False, True, True]


def test_counts_pads_observed_with_zeros():
    expected, observed = plot.counts(softmax(LOGITS), [20], lang="en").axes[0].containers
    assert observed.datavalues.tolist() == [20, 0, 0, 0]
    assert expected.datavalues == pytest.approx(20 * softmax(LOGITS))
    assert len({bar.get_x() for bar in expected}) == 4


@pytest.mark.parametrize("engine", engines.ENGINES)
@pytest.mark.parametrize(
    ("logits", "k"),
    [(LOGITS, 3), (LOGITS, 1), (LOGITS, None), ([2, 1, 1, 1], 2), ([1, 1, 0, 0, -np.inf], 9)],
)
def test_compute_thresholds_predicts_kept_token_count(engine, logits, k):
    for temperature in (0.3, 1.9):
        thresholds = compute_thresholds(logits, engine, temperature, k)
        for p in {0.01, 0.95, 0.999999, *thresholds + 1e-9, *abs(thresholds - 1e-9)}:
            probs = engines.distribution(
                logits, engine=engine, temperature=temperature, top_k=k, top_p=p
            )
            assert np.count_nonzero(probs) == 1 + np.count_nonzero(thresholds < p)


@pytest.mark.parametrize(("k", "is_shaded"), [(2, True), (1, False)])
def test_disagreement_shades_region_where_engine_keeps_extra_tied_tokens(k, is_shaded):
    axes = plot.disagreement([2, 1, 1, 1], ["Transformers"], top_k=k, lang="en").axes[0]
    filled_paths = [region.get_paths()[0] for region in axes.collections if not region.get_hatch()]
    assert any(path.contains_point((1, 0.95)) for path in filled_paths) == is_shaded


@pytest.mark.parametrize(
    ("create_chart", "args", "kwargs", "message"),
    [
        (plot.panels, [{}], {}, "distributions must be 1-D arrays of equal length"),
        (plot.panels, [{"": LOGITS}], {}, r"distributions\[''\] must be from 0 to 1"),
        (plot.temperatures, [LOGITS, []], {}, "values must be a non-empty list"),
        (plot.temperatures, [[LOGITS], [1]], {}, "logits must be a 1-D array"),
        (plot.cuts, [[LOGITS, LOGITS]], {}, r"logits must be a 1-D array, got shape \(2, 4\)"),
        (plot.counts, [[0.5, 0.5], [1, 2, 3]], {}, "observed must contain at most 2 counts, got 3"),
        (plot.counts, [[0.5, 0.5], [0.5, 0.5]], {}, "observed must contain only non-negative"),
        (plot.counts, [[0.5, 0.5], [0]], {}, "observed must have a positive sum"),
        (plot.spread, [[], 5], {}, "wins must be a non-empty 1-D array"),
        (plot.powers, [[0.5, 0.5], [0]], {}, "exponents must be a list of numbers greater than 0"),
        (plot.shares, [[0.5, 0.5]], {"up_to": 1}, "up_to must be finite and greater than 1"),
        (plot.disagreement, [LOGITS, "vllm"], {"top_k": 2}, "names must be .* list, got 'vllm'"),
        (plot.disagreement, [LOGITS, ["nope"]], {"top_k": 2}, "names must .* got 'nope'"),
        (plot.disagreement, [range(500), ["vllm"]], {"top_k": None}, "top_k must keep at most"),
    ],
)
def test_chart_error_names_the_invalid_argument(create_chart, args, kwargs, message):
    with pytest.raises(ValueError, match=message):
        create_chart(*args, **kwargs, lang="en")
