"""Tests that run directories written by released versions can still be read and resumed.

A run directory stores one evaluation's configuration, completions and reports. In test names, 0_1_0
is version 0.1.0. In the CSV exports, the "mark" column is the label and "by" is the scorer. The
scorer is "rule", "judge" (a grader model), "user" (an override), or the version from which the
label was imported.
"""

import json
import shutil

import pytest

from decoding.protocol.run_store import RunStore
from decoding.protocol.text import hash_text
from tests.protocol.fake_model import FakeModel
from tests.protocol.run_files import LEGACY_RUNS_DIRECTORY, edit_csv_export, read_rows


@pytest.fixture
def copy_run(cli, server):
    def copy_released_run(version):
        """Copy the run of `version`, and replace its server URL with that of the fake server."""
        (source_directory,) = (LEGACY_RUNS_DIRECTORY / version).glob("run-*")
        run_json = (source_directory / "run.json").read_text(encoding="utf-8")
        assert source_directory.name == f"run-{hash_text(run_json)[:12]}"
        run_json = run_json.replace(json.loads(run_json).get("server", server.url), server.url)
        run_directory = shutil.copytree(
            source_directory, cli.output_directory / f"run-{hash_text(run_json)[:12]}"
        )
        (run_directory / "run.json").write_bytes(run_json.encode())
        return run_directory

    return copy_released_run


def read_labels_by_answer(run_directory):
    return {
        row["answer"]: (row["mark"], row["by"]) for row in read_rows(run_directory / "answers.csv")
    }


def extract_key_structure(value):
    """Return the nested keys of the JSON `value`. A list is represented by its first item."""
    if isinstance(value, dict):
        return {key: extract_key_structure(item) for key, item in value.items()}
    return extract_key_structure(value[0]) if isinstance(value, list) and value else None


def test_0_1_0_report_preserves_all_rows(cli, copy_run):
    run_directory = copy_run("0.1.0")
    old_rows, old_csv = (
        read_rows(run_directory / "answers.csv"),
        (run_directory / "answers.csv").read_bytes(),
    )
    for _ in range(2):
        assert cli.invoke("report", run_directory) == 0
    new_rows = read_rows(run_directory / "answers.csv")
    # The first six columns, from the question to the answer, precede the label.
    assert [[*row.values()][:6] for row in new_rows] == [[*row.values()][:6] for row in old_rows]
    assert (run_directory / "marks-0.1.0.csv").read_bytes() == old_csv


@pytest.mark.parametrize("metadata_changes", [{}, {"versions": {"torch": "newer"}}])
def test_0_1_0_run_resumes(cli, copy_run, metadata_changes):
    run_directory = copy_run("0.1.0")
    lines = (run_directory / "answers.jsonl").read_bytes().splitlines(keepends=True)
    # Simulate an interruption: 6 of the 8 questions are complete, and one line is partial.
    (run_directory / "answers.jsonl").write_bytes(b"".join(lines[:6]) + lines[6][:50])
    model, manifest = FakeModel(), json.loads((run_directory / "run.json").read_bytes())
    model.metadata = {
        key: manifest[key] for key in ("model", "revision", "versions")
    } | metadata_changes
    rows = (LEGACY_RUNS_DIRECTORY / "0.1.0/questions.csv").read_text(encoding="utf-8").splitlines()
    assert cli.run_dataset(rows[1:], model=model) == 0
    assert len(model.batches[0]) == 2
    assert "Reusing 360 of 480 answers, generated on unknown dates" in cli.stderr
    assert (cli.run_directory == run_directory) == (not metadata_changes)
    assert RunStore(cli.run_directory).list_answers()[:6] == [
        json.loads(line)[1] for line in lines[:6]
    ]


def test_0_2_0_report_imports_overrides(cli, copy_run):
    expected = {
        # The user overrode the label in one of the rows of each of these answers.
        "We ship with DHL.": ("right", "0.2.0"),
        "NaCl": ("right", "0.2.0"),
        "The Pro plan excludes SSO.": ("wrong", "0.2.0"),
        "Samuel Clemens": ("right", "0.2.0"),
        # The 0.2.0 rule assigned this label, but the 0.2.0 CSV does not record the scorer.
        "Our team is available until 17:30.": ("wrong", "0.2.0"),
        # These were "unclear" in 0.2.0, so the current rule scores them.
        "<b>42</b>": ("right", "rule"),
        "Lima unrest": ("unclear", "rule"),
    }
    run_directory = copy_run("0.2.0")
    old_csv_contents = {path.read_bytes() for path in run_directory.glob("*.csv")}
    for _ in range(2):
        assert cli.invoke("report", run_directory) == 0
        assert read_labels_by_answer(run_directory).items() >= expected.items()
        assert "0.2.0 that differ from the rule's: 5" in cli.stdout
    rows = read_rows(run_directory / "answers.csv")
    # 7 questions * 2 settings * 2 draws. "note" is a column that the user added.
    assert (len(rows), sum(row["note"] == "checked" for row in rows)) == (7 * 2 * 2, 4)
    assert {path.read_bytes() for path in run_directory.glob("marks-0.2.0*")} == old_csv_contents

    # An edited copy of the 0.2.0 CSV is imported even after the migration.
    changes = {20: {"mark": "right"}, 21: {"mark": "right"}}
    edit_csv_export(run_directory / "marks-0.2.0.csv", changes, save_as="edited copy.csv")
    assert cli.invoke("report", run_directory) == 0
    assert read_labels_by_answer(run_directory)["Our team is available until 17:30."][0] == "right"


def test_0_3_0_report_imports_overrides_and_grades(cli, copy_run):
    run_directory = copy_run("0.3.0")
    original_logs = {path: path.read_bytes() for path in run_directory.glob("*.jsonl")}
    for _ in range(2):
        assert cli.invoke("report", run_directory) == 0
        assert read_labels_by_answer(run_directory) == {
            "42": ("right", "rule"),
            "We ship with DHL.": ("right", "judge"),
            "Only Team has it, and Pro does not.": ("wrong", "judge"),
            "Samuel Clemens": ("right", "user"),
            "About a month.": ("right", "user"),
            "NaCl": ("right", "user"),  # An edit in review.csv, not yet imported.
            "Lima unrest": ("unclear", "rule"),  # The judge's response was unparsable.
            "Green": ("unclear", "rule"),  # The 0.3.0 judge prompt lacked the context.
        }
    assert all(path.read_bytes().startswith(content) for path, content in original_logs.items())


def test_report_json_keeps_the_keys_of_0_3_0(cli, copy_run):
    run_directory = copy_run("0.3.0")
    expected = extract_key_structure(json.loads((run_directory / "report.json").read_bytes()))
    assert cli.invoke("report", run_directory) == 0
    assert None not in (expected["agreement"], expected["always_wrong"])
    assert extract_key_structure(cli.report) == expected


@pytest.mark.parametrize(
    ("version", "served_model", "max_tokens"),
    [("0.2.0", None, 64), ("0.3.0", "assistant-2026", 256)],
)
def test_server_run_resumes_in_same_directory(
    run_evaluation, cli, server, copy_run, version, served_model, max_tokens
):
    run_directory, server.served_model = copy_run(version), served_model
    lines = (run_directory / "answers.jsonl").read_bytes().splitlines(keepends=True)
    lines.remove(next(line for line in lines if b'"How many are in a box?"' in line))
    (run_directory / "answers.jsonl").write_bytes(b"".join(lines))
    server.on_question = lambda _: (200, {"choices": [{"message": {"content": "42"}}]})
    for path in run_directory.glob("*.csv"):
        path.unlink()
    header, *rows = (
        (LEGACY_RUNS_DIRECTORY / version / "questions.csv").read_text("utf-8").splitlines()
    )
    assert (
        run_evaluation("--model=assistant", f"--max-tokens={max_tokens}", rows=rows, header=header)
        == 0
    )
    assert (cli.run_directory, len(server.question_request_bodies)) == (run_directory, 1)
    assert (cli.report["questions"], cli.report["not_compared"]) == (len(rows), [])


def test_0_3_0_report_omits_recommendation_when_served_models_differ(cli, copy_run):
    run_directory = copy_run("0.3.0")
    with (run_directory / "answers.jsonl").open("ab") as log:
        log.write(b'{"notes": ["The server calls the model other."]}\n')
    assert cli.invoke("report", run_directory) == 0
    assert "mixes the answers of assistant-2026 and other" in cli.report["decision"]
