"""Tests for the output of the `report` and `compare` commands.

A setting is a named set of sampling parameters, such as "greedy" or "T=1". An outcome string has a
letter for each draw: r and R are right answers, w and x are different wrong answers, and u and v
are different unclear answers. The best setting is selected on half of the questions, and tested on
the held-out half.

In the JSON output, "least" and "most" are the extremes over the unclear answers' labels,
"best" is the recommendation, and "leads" and "lead_of_b" are paired accuracy differences.
"""

import json
import re

import pytest

from tests.protocol.run_files import create_run_from_outcomes


@pytest.fixture
def invoke_report(cli):
    """Return a function that creates a run from outcomes, and returns the stdout of `report`."""

    def report_on_outcomes(question_count, get_outcomes):
        assert (
            cli.invoke(
                "report",
                create_run_from_outcomes(cli.output_directory, question_count, get_outcomes),
            )
            == 0
        )
        return cli.stdout

    return report_on_outcomes


@pytest.fixture
def invoke_compare(cli):
    """Return a function that compares two runs, and returns comparison.json, or None on failure."""

    def compare_outcomes(get_outcomes_a, get_outcomes_b, question_counts=(20, 20)):
        directory_a = create_run_from_outcomes(
            cli.output_directory, question_counts[0], get_outcomes_a, model="small"
        )
        directory_b = create_run_from_outcomes(
            cli.output_directory, question_counts[1], get_outcomes_b, model="large"
        )
        if cli.invoke("compare", directory_a, directory_b) == 0:
            return json.loads((directory_b / "comparison.json").read_bytes())

    return compare_outcomes


def make_constant_outcomes(**outcomes):
    """Return a `get_outcomes` with the same outcomes for every question. T1 means "T=1"."""
    return lambda *_: {name.replace("T", "T="): draws for name, draws in outcomes.items()}


@pytest.mark.parametrize(
    ("question_count", "get_outcomes", "expected_prefix", "expected_best"),
    [
        # A recommendation needs 20 held-out questions, so 40 in total.
        (39, make_constant_outcomes(greedy="r", T1="w"), "There are too few questions to tell", []),
        (40, make_constant_outcomes(greedy="w", T1="r"), "Use T=1: on held-out questions", ["T=1"]),
        (40, make_constant_outcomes(greedy="r", T1="r"), "Not enough questions to tell", []),
        (150, make_constant_outcomes(greedy="r", T1="r"), "Choose on other grounds", []),
        (
            40,
            make_constant_outcomes(T1="r", T2="r", T3="w"),
            "Use T=1 or T=2. On held-out",
            ["T=1", "T=2"],
        ),
        (
            150,
            make_constant_outcomes(T1="r", T2="r", T3="w"),
            "Use T=1 or T=2: they tie",
            ["T=1", "T=2"],
        ),
        (
            40,
            lambda _, is_held_out: {"greedy": "wr"[is_held_out], "T=1": "rw"[is_held_out]},
            "No setting can be recommended: T=1 did best on one half",
            [],
        ),
        (
            40,
            lambda _, is_held_out: {"T=1": "uw"[is_held_out], "T=2": "r"},
            "No recommendation yet: whether T=2 or T=1 does best",
            [],
        ),
        (40, make_constant_outcomes(T1="r"), "Only T=1 was run", []),
    ],
)
def test_report_starts_with_the_decision(
    invoke_report, cli, question_count, get_outcomes, expected_prefix, expected_best
):
    assert invoke_report(question_count, get_outcomes).startswith(expected_prefix)
    assert cli.report["decision"].startswith(expected_prefix)
    assert cli.report["best"] == expected_best


def test_report_has_wide_intervals_and_no_conclusion_when_questions_are_few(invoke_report):
    output = invoke_report(12, make_constant_outcomes(greedy="ww", T1="rr"))
    assert "greedy 0.0 [0.0, 28.2]" in output
    assert not re.search(r"\btie\b|is better", output)


def test_report_shows_accuracy_range_when_answers_are_unclear(invoke_report):
    output = invoke_report(40, make_constant_outcomes(greedy="rw", T1="uu", T2="ww"))
    assert output.startswith("No recommendation yet: how greedy compares with T=1 depends")
    assert "Whatever they are, it beat T=2" in output
    assert "T=1 0.0 to 100.0" in output


def test_report_recommends_when_unclear_answers_cannot_change_the_result(invoke_report):
    assert invoke_report(40, make_constant_outcomes(greedy="rrr", T1="wwu")).startswith(
        "Use greedy:"
    )
    # The same unclear answer is right under both settings, or wrong under both.
    assert invoke_report(42, make_constant_outcomes(greedy="ruu", T1="wuu")).startswith(
        "Use greedy:"
    )
    assert invoke_report(44, make_constant_outcomes(greedy="ruu", T1="wvv")).startswith(
        "No recommendation"
    )


def test_report_lists_questions_that_are_always_wrong(invoke_report, cli):
    output = invoke_report(
        30, lambda index, _: {"greedy": "ww", "T=1": "xw" if index < 12 else "wr"}
    )
    assert '- q0 Said "13". Solution: 12' in output
    assert "The other 2 are in table.txt" in output
    table = (cli.run_directory / "table.txt").read_text(encoding="utf-8")
    assert re.findall(r"(?m)^- (q\d+)", table) == [f"q{index}" for index in range(12)]


def parse_agreement_curve(output):
    """Return (minimum agreeing draws, percentage answered, accuracy) for each row of the table."""
    return re.findall(r"(\d) or more (\S+) (\S+)", output)


def test_agreement_curve_uses_draws_at_temperature_one_without_top_p(invoke_report):
    def get_outcomes(index, _):
        greedy, sampled = [("ww", "xr"), ("rr", "Rw"), ("rr", "rR"), ("ww", "ww")][index]
        return {"greedy": greedy, "T=0.3": greedy, "T=1 p=0.9": greedy, "T=1": sampled}

    expected = [("0", "100.0", "50.0"), ("1", "75.0", "66.7"), ("2", "50.0", "50.0")]
    assert parse_agreement_curve(invoke_report(4, get_outcomes)) == expected


def test_agreement_excludes_the_first_draw_from_votes_when_greedy_is_absent(invoke_report):
    output = invoke_report(2, lambda index, _: {"default": ["wrx", "rRr"][index]})
    assert parse_agreement_curve(output) == [("0", "100.0", "50.0"), ("2", "50.0", "100.0")]


def test_agreement_is_omitted_when_answers_are_unclear(invoke_report, cli):
    assert "Agreement cannot be measured yet" in invoke_report(
        4, make_constant_outcomes(greedy="uu", T1="uv")
    )
    assert cli.report["agreement"] is None


def test_report_json_matches_printed_values(invoke_report, cli):
    output = invoke_report(
        40, lambda index, _: {"greedy": "rr", "T=1": ["rw", "ww", "rr"][index % 3]}
    )
    accuracy = cli.report["settings"]["T=1"]["least"]["accuracy"]
    assert accuracy["value"] == 0.5
    for estimate in accuracy, cli.report["leads"]["T=1"]["least"]:
        value, low, high = (100 * estimate[key] for key in ("value", "low", "high"))
        assert f"T=1 {value:.1f} [{low:.1f}, {high:.1f}]" in output


@pytest.mark.parametrize(
    ("outcomes_a", "outcomes_b", "question_count", "expected_prefix", "expected_best"),
    [
        ({"greedy": "w"}, {"greedy": "r"}, 20, "Use B: it is more accurate under greedy.", "B"),
        ({"greedy": "r", "T1": "r"}, {"greedy": "w", "T1": "r"}, 20, "Use A: it is more", "A"),
        ({"greedy": "r"}, {"greedy": "r"}, 20, "Not enough questions to tell A from B", None),
        ({"greedy": "r"}, {"greedy": "r"}, 80, "Choose on other grounds", None),
        ({"greedy": "r", "T1": "w"}, {"greedy": "w", "T1": "r"}, 20, "It depends on the", None),
        ({"greedy": "r"}, {"greedy": "u"}, 20, "No recommendation yet", None),
        ({"greedy": "w", "T1": "w"}, {"default": "r"}, 20, "Use B: it is more", "B"),
    ],
)
def test_comparison_starts_with_the_decision(
    invoke_compare, cli, outcomes_a, outcomes_b, question_count, expected_prefix, expected_best
):
    assert (
        invoke_compare(
            make_constant_outcomes(**outcomes_a),
            make_constant_outcomes(**outcomes_b),
            (question_count, question_count),
        )["best"]
        == expected_best
    )
    assert cli.stdout.startswith(expected_prefix)
    assert 'small, prompt "Answer with just' in cli.stdout


def test_comparison_counts_only_shared_questions(invoke_compare, cli):
    comparison = invoke_compare(
        make_constant_outcomes(greedy="w"), lambda index, _: {"greedy": "wr"[index >= 19]}, (19, 40)
    )
    assert (comparison["questions"], comparison["best"]) == (19, None)
    assert comparison["settings"]["greedy"]["b"]["most"]["value"] == 0
    assert comparison["settings"]["greedy"]["lead_of_b"]["finding"] == "too few"
    assert "different targets: 21." in cli.stdout


def test_incomparable_runs_are_rejected(invoke_compare, cli):
    assert (
        invoke_compare(
            make_constant_outcomes(greedy="r", T1="r"), make_constant_outcomes(T2="r", T3="r")
        )
        is None
    )
    assert "no setting in common" in cli.stderr
    directory = next(cli.output_directory.iterdir())
    assert cli.invoke("compare", directory, directory) == 1
    assert "with itself" in cli.stderr


def test_compare_accepts_output_directory_with_two_runs_but_not_three(cli):
    prompt_prefix = "You are the assistant of a shop that sells air purifiers and their filters. "
    directories = [
        create_run_from_outcomes(
            cli.output_directory,
            20,
            make_constant_outcomes(greedy=outcome),
            system_prompt=prompt_prefix + prompt_suffix,
        )
        for outcome, prompt_suffix in [("w", "Be brief."), ("r", "Be thorough.")]
    ]
    assert cli.invoke("compare", cli.output_directory) == 0
    assert cli.stdout.startswith("Use ")
    get_outcomes = make_constant_outcomes(greedy="r")
    directories.append(
        create_run_from_outcomes(cli.output_directory, 20, get_outcomes, "other", prompt_prefix)
    )
    for command in "compare", "report":
        assert cli.invoke(command, cli.output_directory) == 1
        for expected_text in *map(str, directories), "Be brief.", "Be thorough.", "other, prompt":
            assert expected_text in cli.stderr
