"""Tests real models as the judge (the model that grades answers), with `transformers serve`.

Calibration is a test of the judge on answers whose labels are known.

The server listens on loopback. `LARGE_JUDGE_MODEL` is slow on a CPU: to use a server that is
already running, set the environment variable JUDGE_SERVER to its URL. A run directory stores the
configuration and the answers of one evaluation.
"""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from decoding.protocol.cli import main
from decoding.protocol.config import DEFAULT_SETTINGS, DEFAULT_SYSTEM_PROMPT, RunConfig
from decoding.protocol.question import Question
from tests.live.test_servers import start_server
from tests.protocol.run_files import create_run, read_labels_and_scorers
from tests.support.serving import find_free_port

LARGE_JUDGE_MODEL, SMALL_JUDGE_MODEL = (
    "HuggingFaceTB/SmolLM3-3B",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
)
ANSWERS = {
    Question("Which carrier?", ("DHL",), "carrier"): "We ship with DHL.",
    Question("Which plan includes SSO?", ("Pro",), "plan"): "Only Enterprise does, not Pro.",
}


@contextmanager
def serve_model(model, log_path):
    port = find_free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", model]
    # bfloat16 needs half the memory, but is several times slower on a CPU without support for it.
    command += ["--dtype", "float32"]
    command += ["--reasoning", "off", "--host", "127.0.0.1", "--port", str(port)]
    with start_server(command, port, "/health", log_path, os.environ) as url:
        yield url


@pytest.fixture
def large_judge_url(tmp_path):
    if url := os.environ.get("JUDGE_SERVER"):
        yield url
    else:
        with serve_model(LARGE_JUDGE_MODEL, tmp_path / "server.log") as url:
            yield url


@pytest.fixture
def run_directory(tmp_path):
    settings = {"greedy": DEFAULT_SETTINGS["greedy"]}
    config = RunConfig(settings, draw_count=1, max_tokens=256, system_prompt=DEFAULT_SYSTEM_PROMPT)
    return create_run(tmp_path, list(ANSWERS), config, lambda question, _: ANSWERS[question])


def report_with_judge(run_directory, model, url):
    options = f"--judge={model}", f"--judge-server={url}", "--parallel=1", "--timeout=1800"
    return main(["report", str(run_directory), *options])


@pytest.mark.large_model
def test_large_judge_passes_calibration_and_grades_free_text(run_directory, large_judge_url):
    assert report_with_judge(run_directory, LARGE_JUDGE_MODEL, large_judge_url) == 0
    assert read_labels_and_scorers(run_directory) == [("right", "judge"), ("wrong", "judge")]


def test_small_judge_fails_calibration(run_directory, tmp_path, capsys):
    with serve_model(SMALL_JUDGE_MODEL, tmp_path / "server.log") as url:
        assert report_with_judge(run_directory, SMALL_JUDGE_MODEL, url) == 1
    assert "failed calibration" in capsys.readouterr().err
