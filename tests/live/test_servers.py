"""Tests the evaluation CLI against real llama.cpp and Ollama servers, started on loopback."""

import asyncio
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import openai
import pytest
from huggingface_hub import snapshot_download

from decoding.protocol.backends.client import ChatClient
from decoding.protocol.cli import main
from decoding.protocol.config import DEFAULT_SYSTEM_PROMPT, HIGH_TEMPERATURE_CAPABILITY
from decoding.protocol.run_store import RunStore
from tests.support.serving import find_free_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
INSTALL_HINT = (
    "{} is not on PATH. `make test-live` installs it if it finds micromamba; or install Ollama and "
    "llama.cpp by following their documentation."
)
QUESTIONS = "question,answer\nWhat is the capital of France?,Paris\nWhat is 2 + 2?,4\n"
MULTIPLE_CHOICE_QUESTIONS = """question,A,B,C,answer
What is the capital of France?,Rome,Paris,Madrid,B
Which of these is a fruit?,Apple,Hammer,Cloud,A
"""
OPEN_ENDED_MESSAGES = [
    {"role": "system", "content": DEFAULT_SYSTEM_PROMPT},
    {"role": "user", "content": "Say any word."},
]
DEFAULT_TOP_K = 40  # of both servers


@contextmanager
def start_server(command, port, health_path, log_path, env):
    if not shutil.which(command[0]):
        pytest.fail(INSTALL_HINT.format(command[0]), pytrace=False)
    with (
        log_path.open("w") as log_file,
        subprocess.Popen(command, env=env, stdout=log_file, stderr=log_file) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not is_server_ready(port, health_path):
                assert process.poll() is None, log_path.read_text(encoding="utf-8")
                assert time.monotonic() < deadline, log_path.read_text(encoding="utf-8")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()
            try:
                process.wait(timeout=30)
            except subprocess.TimeoutExpired:
                process.kill()


def is_server_ready(port, path):
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


@pytest.fixture(scope="module")
def home_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("servers")
    yield directory
    shutil.rmtree(directory)  # frees the disk space of two copies of the model


@pytest.fixture(scope="module")
def ollama_url(home_directory):
    weights_directory = snapshot_download(
        MODEL, allow_patterns=["*.safetensors", "*config.json", "token*"]
    )
    # Ollama does not follow symlinks.
    shutil.copytree(weights_directory, home_directory / "weights")
    # Both servers use one thread: on a loaded machine, more threads only add contention.
    (home_directory / "Modelfile").write_text("FROM ./weights\nPARAMETER num_thread 1\n")
    port = find_free_port()
    env = os.environ | {
        "HOME": str(home_directory),
        "OLLAMA_MODELS": str(home_directory / "models"),
    }
    env |= {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    with start_server(["ollama", "serve"], port, "/", home_directory / "ollama.log", env) as url:
        subprocess.run(["ollama", "create", "smol"], cwd=home_directory, env=env, check=True)
        yield url


@pytest.fixture(scope="module")
def llama_cpp_url(home_directory, ollama_url):
    """Start llama-server on the GGUF file that `ollama create` wrote, and yield its URL."""
    gguf_path = max(
        (home_directory / "models" / "blobs").iterdir(), key=lambda path: path.stat().st_size
    )
    port = find_free_port()
    command = ["llama-server", "-m", gguf_path, "--alias", "smol", "--offline", "-c", "2048"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--threads", "1"]
    env = os.environ | {"MKL_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with start_server(command, port, "/health", home_directory / "llama.log", env) as url:
        yield url


@pytest.fixture
def run_cli(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)

    def run_cli(url, *options, questions=QUESTIONS):
        (tmp_path / "q.csv").write_text(questions, encoding="utf-8")
        arguments = [str(tmp_path / "q.csv"), f"--out={tmp_path}", f"--server={url}"]
        return main(["run", *arguments, "--model=smol", *options])

    return run_cli


def read_report(tmp_path: Path):
    return " ".join(next(tmp_path.glob("run-*/table.txt")).read_text(encoding="utf-8").split())


def count_distinct_first_tokens(url):
    """Count the distinct first tokens in 100 `ChatClient` responses at temperature 1.5."""

    async def request_responses():
        async with ChatClient(url, "smol", timeout=120, api_key_env_var=None) as client:
            return [
                await client.request_model_response(
                    OPEN_ENDED_MESSAGES, {"temperature": 1.5}, 1, seed
                )
                for seed in range(100)
            ]

    return len({response.text for response in asyncio.run(request_responses())})


@pytest.mark.parametrize("server", ["llama_cpp", "ollama"])
def test_run_completes_and_probes_each_parameter(server, request, run_cli, tmp_path):
    assert run_cli(request.getfixturevalue(f"{server}_url"), "--draws=2", "--max-tokens=64") == 0
    store = RunStore(next(tmp_path.glob("run-*")))
    assert len(store.completions) == 2 * 6 * 2
    assert "Paris" in store.list_answers()[0]["greedy"][0]
    supports_top_k_and_min_p = server == "llama_cpp"
    assert store.supported_parameters == {
        "temperature": True,
        HIGH_TEMPERATURE_CAPABILITY: True,
        "top_p": True,
        "top_k": supports_top_k_and_min_p,
        "min_p": supports_top_k_and_min_p,
    }
    assert (f"applies top_k = {DEFAULT_TOP_K}" in read_report(tmp_path)) == (server == "ollama")


def test_run_writes_report_when_dataset_is_multiple_choice(llama_cpp_url, run_cli, tmp_path):
    options = "--setting=greedy", "--draws=1", "--max-tokens=64"
    assert run_cli(llama_cpp_url, *options, questions=MULTIPLE_CHOICE_QUESTIONS) == 0
    (france_answers, _) = RunStore(next(tmp_path.glob("run-*"))).list_answers()
    assert "Paris" in france_answers["greedy"][0]
    assert "All 2 questions" in read_report(tmp_path)


def test_chat_client_disables_default_top_k_of_llama_cpp(llama_cpp_url):
    assert count_distinct_first_tokens(llama_cpp_url) > DEFAULT_TOP_K
    body = {"model": "smol", "messages": OPEN_ENDED_MESSAGES, "temperature": 1.5, "max_tokens": 1}
    with openai.OpenAI(base_url=llama_cpp_url, api_key="none") as client:
        responses = [client.chat.completions.create(**body, seed=seed) for seed in range(100)]
    assert len({response.choices[0].message.content for response in responses}) <= DEFAULT_TOP_K


def test_ollama_applies_its_default_top_k(ollama_url):
    assert 1 < count_distinct_first_tokens(ollama_url) <= DEFAULT_TOP_K


def test_run_fails_when_ollama_ignores_top_k(ollama_url, run_cli, capsys):
    assert run_cli(ollama_url, "--setting=T=1 k=5", "--max-tokens=16") == 1
    assert "the server ignores top_k" in capsys.readouterr().err


def test_run_fails_when_ollama_model_is_missing(ollama_url, run_cli, capsys):
    assert run_cli(ollama_url, "--model=absent") == 1
    assert "Check the model name" in capsys.readouterr().err
