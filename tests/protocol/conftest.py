"""Fixtures for the tests of the evaluation CLI, `python -m decoding.protocol`.

A run directory stores one evaluation's configuration, completions and reports. The judge is a model
that grades the answers that the rule-based scorer cannot.
"""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from decoding.protocol import commands
from decoding.protocol.backends import client
from decoding.protocol.backends import server as server_backend
from decoding.protocol.cli import main
from decoding.protocol.report import run_report
from decoding.protocol.scoring import judge as judge_module
from tests.protocol.fake_server import FakeChatServer, FakeJudgeServer


class CliRunner:
    """Runs the CLI in this process. `stdout` and `stderr` store the last command's output.

    Each sequence of whitespace in them is collapsed to one space, so line wrapping has no effect.
    """

    def __init__(self, root, monkeypatch, capsys):
        self.root, self.output_directory = root, root / "out"
        self._monkeypatch, self._capsys = monkeypatch, capsys

    def invoke(self, *arguments):
        """Run the CLI with `arguments`, and return its exit status."""
        status = main(list(map(str, arguments)))
        self.stdout, self.stderr = (" ".join(text.split()) for text in self._capsys.readouterr())
        return status

    def run_dataset(self, rows, *options, model=None, header="question,answer"):
        """Write the CSV lines `rows` as a dataset, evaluate it, and return the exit status.

        `model` replaces the local model that the CLI would load.
        """
        self._monkeypatch.setattr(commands, "load_model", lambda _: model)
        path = self.root / "q.csv"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        return self.invoke("run", path, "--model=m", "--out", self.output_directory, *options)

    def get_single_run_directory(self):
        (directory,) = self.output_directory.iterdir()
        return directory

    @property
    def run_directory(self):
        """The run directory whose path ends the last command's stdout."""
        assert "are in " in self.stdout, self.stderr
        return Path(self.stdout.rpartition("are in ")[2])

    @property
    def report(self):
        return json.loads((self.run_directory / "report.json").read_bytes())

    def get_accuracy_range(self, setting):
        """Return the accuracy of `setting` with unclear answers as wrong, and then as right."""
        metric_range = self.report["settings"][setting]
        return [metric_range[key]["accuracy"]["value"] for key in ("least", "most")]

    def read_files(self):
        """Return the content of each file in each run directory, by path."""
        return {path: path.read_bytes() for path in self.output_directory.glob("*/*")}


@pytest.fixture
def plotting_cli(tmp_path, monkeypatch, capsys):
    """A `CliRunner` that renders the report's figure."""
    return CliRunner(tmp_path, monkeypatch, capsys)


@pytest.fixture
def cli(plotting_cli, monkeypatch):
    """A `CliRunner` that skips the report's figure, which would take most of a test's time."""
    monkeypatch.setattr(run_report, "plot_metrics", lambda *_, **__: SimpleNamespace(svg=str))
    return plotting_cli


@pytest.fixture
def backoff_delays(monkeypatch):
    """The client's backoff delays, in seconds. They are recorded instead of slept."""
    requested_delays = []

    async def record_delay(seconds):
        requested_delays.append(seconds)

    monkeypatch.setattr(client, "sleep", record_delay)
    return requested_delays


@pytest.fixture
def server(monkeypatch, backoff_delays):
    monkeypatch.delenv(client.API_KEY_ENV_VAR, raising=False)
    monkeypatch.setattr(server_backend, "random", random.Random(0))
    with FakeChatServer() as server:
        yield server


@pytest.fixture
def judge(monkeypatch, backoff_delays):
    monkeypatch.delenv(judge_module.JUDGE_API_KEY_ENV_VAR, raising=False)
    monkeypatch.setattr(judge_module, "random", random.Random(0))
    with FakeJudgeServer() as judge:
        yield judge


@pytest.fixture
def run_evaluation(cli, server):
    """Return a function that evaluates a dataset on `server`, and returns the exit status.

    The dataset is `rows`, or else `question_count` generated questions. `settings` is a
    comma-separated list of --setting values, and `options` override the default options.
    """

    def run_against_server(*options, settings="greedy, T=1", question_count=4, rows=None, **kwargs):
        if rows is None:
            rows = [f"q{index},a{index}" for index in range(question_count)]
        setting_options = [f"--setting={name}" for name in settings.split(", ")]
        defaults = f"--server={server.url}", "--draws=2", *setting_options
        return cli.run_dataset(rows, *defaults, *options, **kwargs)

    return run_against_server
