"""Tests for figure snapshots: stored text descriptions of each page's matplotlib figures.

A figure that differs from its snapshot fails the check, and `apply_fixes` updates the snapshot.
In a snapshot, `«A»@0` is a tick with label A at position 0.
"""

import re

import pytest
from matplotlib.figure import Figure

from docs._hooks.execution.figures import render_figure
from tests.hooks.minimal_site import (
    BODY_START_LINE_NUMBER,
    PAGE_NAME,
    MinimalSite,
    make_figure_block,
)

BAR_CHART_CODE = """import matplotlib.pyplot as plt
fig, axes = plt.subplots()
axes.bar(list("ABCD"), probs)
axes.plot(probs.cumsum(), label="sum")
axes.set(title="T = 1.5", ylabel="Probability", yticks=[0, 0.5])
axes.legend()
fig"""


@pytest.fixture(scope="module")
def snapshots(tmp_path_factory):
    """The content of the bar chart's snapshot files, by path."""
    minimal_site = MinimalSite(tmp_path_factory.mktemp("figure")).write_page(
        make_figure_block(BAR_CHART_CODE)
    )
    minimal_site.assert_failure("a new figure")
    assert minimal_site.apply_fixes().failures == []
    paths = [f"docs/_figures/{lang}/{PAGE_NAME}.txt" for lang in ("es", "en")]
    return {path: minimal_site.read_file(path) for path in paths}


@pytest.fixture
def site_with_snapshots(minimal_site, snapshots):
    """A site whose page has the bar chart, with up-to-date snapshots."""
    for path, text in snapshots.items():
        minimal_site.write_file(path, text)
    return minimal_site.write_page(make_figure_block(BAR_CHART_CODE))


@pytest.mark.parametrize(
    ("old_code", "new_code", "expected_message"),
    [
        (
            '"ABCD"',
            '"DCBA"',
            "expected x axis ticks «A»@0 «B»@1 «C»@2 «D»@3, actual x axis ticks «D»@0",
        ),
        (
            "axes.legend()",
            "axes.legend()\naxes.yaxis.set_major_formatter(lambda y, _: y / 2)",
            "«0.25»@0.5",
        ),
        ("T = 1.5", "T = 15", "expected title «T = 1.5», actual title «T = 15»"),
        ("axes.legend()", 'axes.legend()\nfig.suptitle("New")', "actual title «New»"),
        ("probs)\naxes.plot", "probs[::-1])\naxes.plot", "expected bar #6e7781 -0.4 0 0.4 0.5745"),
        ('label="sum"', 'label="mean"', "actual legend «» line #6e7781 «mean»"),
        ("yticks=", 'yscale="symlog", yticks=', "y axis, symlog"),
    ],
)
def test_failure_message_describes_figure_change(
    site_with_snapshots, old_code, new_code, expected_message
):
    assert (
        expected_message
        in site_with_snapshots.replace_text(old_code, new_code)
        .assert_failure("the figure changed")[0]
        .message
    )


@pytest.mark.parametrize(
    ("code", "old_code", "new_code"),
    [
        ("axes.semilogy([1e-3, 1e-7, 1e-9])", "1e-7", "1e-5"),
        ("axes.bar(list('AB'), [1, 2])\naxes.text('A', 1, 'x')", "text('A'", "text('B'"),
        ("axes.scatter([1], [1], s=20)", "20", "90"),
        ("axes.imshow([[1, 2]], vmax=3)", "vmax=3", "vmax=9"),
        ("axes.table([['a']])", "'a'", "'b'"),
    ],
)
def test_description_covers_each_kind_of_artist(code, old_code, new_code):
    def describe_figure(source):
        axes = Figure().subplots()
        exec(source, {"axes": axes})
        return render_figure(axes.figure, "en", "f1").snapshot_lines

    assert describe_figure(code) != describe_figure(code.replace(old_code, new_code))


def test_drawing_error_is_reported_as_a_block_failure(minimal_site):
    assert minimal_site.write_page(
        make_figure_block(BAR_CHART_CODE.replace("T = 1.5", r"$\\nope$"))
    ).assert_failure("the block raised")


def test_figure_labels_may_differ_between_languages_but_data_may_not(minimal_site):
    spanish = make_figure_block(
        BAR_CHART_CODE.replace("Probability", "Probabilidad").replace("1.5", "1,5")
    )
    assert (
        minimal_site.write_page(make_figure_block(BAR_CHART_CODE), spanish).apply_fixes().failures
        == []
    )
    assert "«0,5»@0.5" in minimal_site.read_file(f"docs/_figures/es/{PAGE_NAME}.txt")
    failures = minimal_site.write_page(
        make_figure_block(BAR_CHART_CODE), spanish.replace("ABCD", "ABCC").replace("1,5", "2")
    ).collect_failures()
    differences = " ".join(
        failure.message for failure in failures if "languages differ" in failure.message
    )
    assert "the strings of a `figure` block may differ" in differences
    assert "a figure's bar" in differences


def test_pyplot_figure_uses_only_css_colour_variables(site_with_snapshots):
    html = site_with_snapshots.get_valid_page().html
    assert "var(--muted-color)" in html
    assert re.findall(r"(?:fill|stroke): #\w+", html) == []


def test_inserted_figure_is_a_warning_in_preview_at_its_line(site_with_snapshots):
    inserted_figure = make_figure_block(BAR_CHART_CODE.replace("ABCD", "WXYZ"))
    failures = site_with_snapshots.write_page(
        inserted_figure + make_figure_block(BAR_CHART_CODE)
    ).assert_failure("a new figure")
    assert [(failure.line, failure.is_warning_in_preview) for failure in failures] == [
        (BODY_START_LINE_NUMBER, True)
    ] * 2
