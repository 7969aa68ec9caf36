"""Tests for the CSV exports, and for overrides: the labels that a user edits in them.

A run directory stores one evaluation's configuration, completions and reports. Its answers.csv has
a row for each completion, and its review.csv a row for each distinct answer to review. In the CSV
exports, the "mark" column is the label and "by" is the scorer. "times" is the number of
occurrences, and "accepted" has the targets.
"""

import shutil

import pytest

from decoding.protocol.config import RunConfig
from decoding.protocol.question import Question
from decoding.protocol.text import escape_cell
from tests.protocol.fake_server import make_response
from tests.protocol.run_files import (
    create_run,
    create_run_from_outcomes,
    edit_csv_export,
    read_labels_and_scorers,
    read_rows,
)

# (label, scorer) pairs.
UNCLEAR, RIGHT, OVERRIDDEN = ("unclear", "rule"), ("right", "rule"), ("right", "user")


@pytest.fixture
def invoke_report(cli):
    """Return a function that runs `report` and returns each row's (label, scorer) pair."""

    def report_and_read_labels(run_directory):
        assert cli.invoke("report", run_directory) == 0, cli.stderr
        return read_labels_and_scorers(run_directory)

    return report_and_read_labels


@pytest.fixture
def run_directory(cli, invoke_report):
    """A run of two questions, each with two identical unclear answers and then a right one."""
    outcomes = {"greedy": "uur"}  # one letter per draw: unclear, unclear, right
    path = create_run_from_outcomes(
        cli.output_directory, question_count=2, get_outcomes=lambda *_: outcomes
    )
    invoke_report(path)
    return path


@pytest.mark.parametrize("filename", ["answers.csv", "review.csv"])
@pytest.mark.parametrize("save_as", [None, "Copia de respuestas.CSV"])
def test_override_applies_to_all_identical_answers(
    run_directory, invoke_report, cli, filename, save_as
):
    edit_csv_export(run_directory / filename, {0: {"mark": " Correcta"}}, save_as)
    for _ in range(2):
        assert invoke_report(run_directory) == [
            OVERRIDDEN,
            OVERRIDDEN,
            RIGHT,
            UNCLEAR,
            UNCLEAR,
            RIGHT,
        ]
        assert "you have corrected: 1" in cli.stdout
        for path in run_directory.glob("*.csv", case_sensitive=False):
            path.unlink()  # The override must persist without the CSV files.


def test_review_lists_each_answer_once_with_unclear_ones_first(run_directory, invoke_report):
    edit_csv_export(run_directory / "review.csv", {0: {"mark": "right"}})
    invoke_report(run_directory)
    rows = [
        (row["question"], row["mark"], row["times"])
        for row in read_rows(run_directory / "review.csv")
    ]
    assert rows == [("q1", "unclear", "2"), ("q0", "right", "2")]


@pytest.mark.parametrize("column_name", ["¿Por qué?", "context"])
def test_user_added_columns_are_preserved_by_row(run_directory, invoke_report, column_name):
    edit_csv_export(
        run_directory / "answers.csv", {0: {"mark": "right"}, 4: {column_name: "sí;\nno"}}
    )
    for _ in range(2):
        invoke_report(run_directory)
        cells = [row[column_name] for row in read_rows(run_directory / "answers.csv")]
        assert cells == ["", "", "", "", "sí;\nno", ""]


def test_override_can_be_changed_retracted_and_repeated(run_directory, invoke_report):
    for label, expected in [("right", OVERRIDDEN), ("wrong", ("wrong", "user")), ("", UNCLEAR)] * 2:
        edit_csv_export(run_directory / "answers.csv", {0: {"mark": label}})
        assert invoke_report(run_directory)[:2] == [expected, expected]


@pytest.mark.parametrize("filename", ["answers.csv", "mine.csv"])
def test_stale_csv_copy_can_revert_an_override(run_directory, invoke_report, filename):
    """A spreadsheet that stays open saves its old content again, with old row IDs."""
    stale_copy = shutil.copy(run_directory / "answers.csv", run_directory / ".open")
    for label in ["wrong", "right"] * 2:
        edit_csv_export(stale_copy, {2: {"mark": label}}, filename)
        assert invoke_report(run_directory)[2] == (label, "user")


@pytest.mark.parametrize(("later_label", "expected"), [("right", OVERRIDDEN), ("", UNCLEAR)])
def test_reimported_csv_copy_does_not_restore_superseded_overrides(
    run_directory, invoke_report, later_label, expected
):
    edit_csv_export(run_directory / "answers.csv", {0: {"mark": "wrong"}}, "mine.csv")
    stale_copy = shutil.copy(run_directory / "answers.csv", run_directory / ".open")
    invoke_report(run_directory)
    edit_csv_export(run_directory / "answers.csv", {0: {"mark": later_label}})
    invoke_report(run_directory)
    edit_csv_export(stale_copy, {0: {"mark": "wrong"}, 3: {"mark": "right"}}, "mine.csv")
    assert invoke_report(run_directory)[::3] == [expected, OVERRIDDEN]


def test_report_lists_unreadable_files(run_directory, invoke_report, cli):
    (run_directory / "answers.xlsx").write_bytes(b"PK")
    (run_directory / "mine.csv").write_bytes(b"answer,mark\nLima,right\n")
    invoke_report(run_directory)
    assert f"Not read in {run_directory.name}: answers.xlsx, mine.csv" in cli.stdout


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [
        ({0: {"mark": "rihgt"}}, "line 7: column mark must be right, wrong or unclear, got"),
        ({0: {"id": "x1"}}, "line 7: unknown answer id 'x1'"),
        (
            {0: {"mark": "right"}, 1: {"mark": "wrong"}},
            "line 7: label 'right' conflicts with 'wrong'",
        ),
    ],
)
def test_invalid_edit_is_reported_and_file_is_unchanged(
    run_directory, cli, changes, expected_message
):
    saved_content = edit_csv_export(run_directory / "answers.csv", changes)
    assert cli.invoke("report", run_directory) == 1
    assert expected_message in cli.stderr
    assert (run_directory / "answers.csv").read_bytes() == saved_content


@pytest.fixture
def evaluate_with_synonym(run_evaluation, cli, server):
    """Return a function that runs an evaluation whose first answer is a synonym of its target."""
    server.on_question = lambda _: make_response("Samuel Clemens")

    def run_and_get_directory(*options, first_row="q1,Mark Twain"):
        assert (
            run_evaluation("--draws=1", *options, rows=[first_row, "q2,Lima"], settings="greedy")
            == 0
        )
        return cli.run_directory

    return run_and_get_directory


@pytest.mark.parametrize(
    ("option", "first_row"),
    [
        ("--draws=1", "q1,Mark Twain|Twain"),
        ("--setting=T=1", "q1,Mark Twain"),
        ("--model=other", "q1,Mark Twain"),
    ],
)
def test_unimported_csv_edit_applies_to_later_run_without_modifying_source_run(
    evaluate_with_synonym, invoke_report, cli, option, first_row
):
    first_directory = evaluate_with_synonym()
    edit_csv_export(first_directory / "answers.csv", {0: {"mark": "right"}})
    original_files = cli.read_files()
    later_directory = evaluate_with_synonym(option, first_row=first_row)
    assert {
        path: content
        for path, content in cli.read_files().items()
        if path.parent == first_directory
    } == original_files
    shutil.rmtree(first_directory)
    assert invoke_report(later_directory)[0] == OVERRIDDEN


def test_latest_override_applies_to_every_run(evaluate_with_synonym, invoke_report):
    first_directory, later_directory = (
        evaluate_with_synonym(),
        evaluate_with_synonym("--model=other"),
    )
    edit_csv_export(first_directory / "answers.csv", {0: {"mark": "right"}})
    invoke_report(later_directory)
    edit_csv_export(later_directory / "answers.csv", {0: {"mark": "unclear"}})
    assert (
        invoke_report(first_directory)[0]
        == invoke_report(later_directory)[0]
        == ("unclear", "user")
    )


def test_invalid_edit_in_another_run_is_reported(evaluate_with_synonym, cli):
    edit_csv_export(evaluate_with_synonym() / "answers.csv", {0: {"mark": "rihgt"}})
    evaluate_with_synonym("--model=other")
    assert "Another run's overrides are not used" in cli.stdout


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        (" -1", "' -1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ('a;"=1', "a;'\"=1"),
        ("\t=1\r\x1b[2J\u202e", r"\t=1\r\x1b[2J\u202e"),
        ("Río = 5 - 2", "Río = 5 - 2"),
    ],
)
def test_escape_cell_prevents_formula_injection(text, expected):
    assert escape_cell(text) == expected


def test_untrusted_text_is_escaped_in_csv_and_terminal(cli):
    text = "=a\x1b[2J\ud800"
    questions = [Question(text + group, ("=z",), group, text) for group in "ab"]
    run_directory = create_run(
        cli.output_directory, questions, RunConfig(), lambda *_: text, model=text
    )
    assert cli.invoke("report", run_directory, "--exact-match") == 0
    assert "\x1b" not in cli.stdout
    for row in read_rows(run_directory / "answers.csv"):
        assert {row[name][:2] for name in ("question", "accepted", "answer", "context")} == {"'="}
