"""Tests for the reuse of stored completions, and for I/O errors and corrupt files.

A run directory stores one evaluation's configuration, completions and reports. By default
`run_evaluation` sends 4 questions ("q0" to "q3") under 2 settings ("greedy" and "T=1") with 2 draws
each, and the fake server answers "q1" with its target, "a1".
"""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from decoding.protocol import files
from decoding.protocol.backends import server as server_backend
from decoding.protocol.run_store import RunStore

QUESTION_CSV_ROWS = [f"q{index},a{index}" for index in range(4)]


@pytest.mark.parametrize(
    ("option", "rows", "request_count"),
    [
        ("--draws=2", QUESTION_CSV_ROWS, 0),
        ("--draws=2", ["q0,a0|b0", *QUESTION_CSV_ROWS[1:]], 0),
        ("--draws=2", [*QUESTION_CSV_ROWS, "q9,a9"], 4),
        ("--setting=T=0.5", QUESTION_CSV_ROWS, 8),
        ("--draws=3", QUESTION_CSV_ROWS, 8),
        ("--draws=1", QUESTION_CSV_ROWS, 0),
    ],
)
def test_only_missing_completions_are_requested(
    run_evaluation, cli, server, option, rows, request_count
):
    assert run_evaluation() == 0
    first_store, server.request_bodies = RunStore(cli.run_directory), []
    assert run_evaluation(option, rows=rows) == 0
    # One extra request identifies the served model.
    assert len(server.request_bodies) == 1 + request_count
    assert f"Making {request_count} requests" in cli.stderr
    assert RunStore(first_store.directory).completions == first_store.completions


@pytest.mark.parametrize(
    "option", ["--model=other", "--max-tokens=9", "--max-tokens=999", "--field=a=1"]
)
def test_completions_are_not_reused_when_request_parameters_differ(
    run_evaluation, cli, server, option
):
    assert run_evaluation() == run_evaluation(option) == 0
    assert len(server.question_request_bodies) == 2 * 16
    assert "Reusing" not in cli.stderr


def test_report_shows_timestamp_of_reused_completions(run_evaluation, cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(server_backend, "get_timestamp", lambda: "2020-06-15T12:00:00+00:00")
        run_evaluation()
    assert run_evaluation(question_count=5) == 0
    assert "Reusing 16 of 20 answers, generated on 2020-06-1" in cli.stderr
    assert "16 of 20 answers come from earlier runs, and were generated on 2020-06-1" in cli.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs the resource module")
@pytest.mark.parametrize("max_file_bytes", [0, 2000])
def test_write_error_preserves_stored_data(run_evaluation, cli, server, max_file_bytes):
    """A file size limit makes writes fail part way, as a full disk does."""
    run_evaluation()
    run_directory, log_path = cli.run_directory, cli.run_directory / "answers.jsonl"
    log_path.write_bytes(b"".join(log_path.read_bytes().splitlines(keepends=True)[:5]))
    original_files, completions = cli.read_files(), RunStore(run_directory).completions
    code = (
        f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({max_file_bytes},) * 2);"
        "from decoding.protocol.cli import main; raise SystemExit(main())"
    )
    command = [sys.executable, "-B", "-c", code, "run", cli.root / "q.csv", "--model=m"]
    command += ["--out", cli.output_directory, "--server", server.url, "--draws=2"]
    command += ["--setting=greedy", "--setting=T=1"]
    process = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert process.returncode == 1
    assert "Traceback" not in process.stderr
    assert {
        path for path, content in cli.read_files().items() if content != original_files.get(path)
    } <= {log_path}
    assert completions.items() <= RunStore(run_directory).completions.items()
    assert run_evaluation() == 0
    assert len(RunStore(run_directory).completions) == 16


def test_write_atomically_preserves_old_content_on_error(tmp_path):
    path = tmp_path / "table.txt"
    files.write_text_atomically(path, "old")
    with pytest.raises(UnicodeEncodeError):
        files.write_text_atomically(path, "new \ud800")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_report_on_read_only_directory_is_printed_with_a_warning(run_evaluation, cli, monkeypatch):
    run_evaluation()
    run_directory, original_open = cli.run_directory, Path.open

    def open_read_only(path, mode="r", *arguments, **kwargs):
        """Reject writes. chmod would have no effect if the tests run as root."""
        if not mode.startswith("r"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return original_open(path, mode, *arguments, **kwargs)

    monkeypatch.setattr(Path, "open", open_read_only)
    assert cli.invoke("report", run_directory) == 0
    assert "greedy 100.0" in cli.stdout
    assert f"Cannot save the report in {run_directory}: it is read-only" in cli.stderr


@pytest.mark.parametrize(
    ("filename", "content", "expected_message"),
    [
        ("answers.jsonl", b"nonsense\n", "answers.jsonl, line 1: Expecting value"),
        (
            "answers.jsonl",
            b'{"notes": []}\n{"answer": "a"}\n',
            "answers.jsonl, line 2: key 'sample_id'",
        ),
        ("judgements.jsonl", b"3\n", "judgements.jsonl, line 1"),
        ("run.json", b"{}", "run.json: key 'model'"),
    ],
)
def test_corrupt_file_error_includes_filename_and_line(
    run_evaluation, cli, filename, content, expected_message
):
    run_evaluation()
    (cli.run_directory / filename).write_bytes(content)
    assert cli.invoke("report", cli.run_directory) == 1
    assert expected_message in cli.stderr


def test_report_fails_when_run_json_is_missing(cli):
    assert cli.invoke("report", cli.root) == 1
    assert "has no run.json" in cli.stderr
