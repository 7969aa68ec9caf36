"""Tests for the CLI's HTTP requests, error handling and recovery, against a fake server.

By default `run_evaluation` sends 4 questions ("q0" to "q3") under 2 settings ("greedy" and "T=1")
with 2 draws each, and the fake server answers "q1" with its target, "a1". `cli.get_accuracy_range`
returns the accuracy with unclear answers counted as wrong, and then as right. A draw is one of the
repeated completions of a question. A run directory stores one evaluation's files.

`server.on_request` handles every request, and `server.on_question` all but the capability probes.
Each returns a response, or a falsy value for the default response.
"""

import json
import signal
import socket
import ssl
import subprocess
import sys
import threading
from collections import Counter
from itertools import count

import pytest

from decoding.protocol.backends import client
from decoding.protocol.backends.client import API_KEY_ENV_VAR, MAX_RETRIES
from decoding.protocol.config import DEFAULT_SYSTEM_PROMPT
from decoding.protocol.run_store import RunStore
from tests.protocol.fake_server import (
    FakeChatServer,
    get_prompt,
    make_error_response,
    make_handler_for_prompt,
    make_response,
)
from tests.protocol.run_files import read_labels_and_scorers

COMPLETION_COUNT = 4 * 2 * 2  # questions * settings * draws
unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def assert_all_completions_correct(cli):
    assert read_labels_and_scorers(cli.run_directory) == [("right", "rule")] * COMPLETION_COUNT


def make_handler_after_request_count(request_count, response):
    """Return a callback that returns `response` after the first `request_count` requests."""
    request_counter = count()
    return lambda _: next(request_counter) >= request_count and response


def test_run_prints_request_count_and_sends_every_parameter(run_evaluation, cli, server):
    assert run_evaluation() == 0
    # The printed count excludes the first request, which identifies the served model.
    assert f"Making {len(server.request_bodies) - 1} requests" in cli.stderr
    assert cli.stderr.index("too few questions to tell") < cli.stderr.index("Making")
    assert_all_completions_correct(cli)
    assert Counter(body["temperature"] for body in server.question_request_bodies) == {0: 8, 1: 8}
    for body in server.question_request_bodies:
        assert [body[key] for key in ("top_k", "top_p", "min_p", "repeat_penalty")] == [0, 1, 0, 1]
        assert type(body["xtc_probability"]) is float
        assert body["messages"][0] == {"role": "system", "content": DEFAULT_SYSTEM_PROMPT}
    seeds = {body["seed"] for body in server.question_request_bodies}
    assert len(seeds) == 4 * 2  # questions * draws


def test_system_prompt_context_and_max_tokens_are_sent(run_evaluation, cli, server):
    (path := cli.root / "system.txt").write_bytes("Sé breve.\r\nNo {añadas}.\r\n".encode("cp1252"))
    header = "question,answer,context,system"
    rows = ['q0,a0,"one\ntwo",x', "q0,a0,other,", "q1,a1,,"]
    assert (
        run_evaluation(
            "--system", path, "--max-tokens=7", settings="T=0,5 k=3", rows=rows, header=header
        )
        == 0
    )
    assert "These columns are not used: system" in cli.stderr
    bodies = server.question_request_bodies
    assert {tuple(message["content"] for message in body["messages"]) for body in bodies} == {
        ("Sé breve.\nNo {añadas}.", prompt) for prompt in ("one\ntwo\n\nq0", "other\n\nq0", "q1")
    }
    assert [bodies[0][key] for key in ("temperature", "top_k", "max_tokens")] == [0.5, 3, 7]


def test_concurrent_requests_reach_but_never_exceed_the_limit(run_evaluation, server):
    barrier, active_requests, active_counts = threading.Barrier(2), [], []

    def wait_for_second_request(body):
        active_requests.append(body)
        active_counts.append(len(active_requests))
        barrier.wait(timeout=20)
        active_requests.remove(body)

    server.on_question = wait_for_second_request
    assert run_evaluation("--parallel=2") == 0
    assert (max(active_counts), len(server.question_request_bodies)) == (2, COMPLETION_COUNT)


FAILURE_RESPONSES_BY_MESSAGE = {
    "returned 429: slow down": make_error_response(429, "slow down"),
    "returned 500: down": make_error_response(500, "down"),
    "was empty": make_response(None),
    "response was empty": make_response("<think>a1</think>"),
    "finish_reason abort": make_response("a1", "abort"),
    "finish_reason repetition": make_response("a1", "repetition"),
    "finish_reason insufficient_system_resource": make_response(
        "a1", "insufficient_system_resource"
    ),
    "finish_reason None": make_response("a1", None),
    "not a chat completion: <html>a1": (200, "<html>a1"),
    "not a chat completion": (200, {"choices": []}),
    "returned 200: Provider failed: no GPU": make_error_response(
        200, "Provider failed", code=502, metadata={"raw": "no GPU"}
    ),
    "returned 200: lost": (200, {"choices": [{"message": {}, "error": {"message": "lost"}}]}),
}


@pytest.mark.parametrize("message", FAILURE_RESPONSES_BY_MESSAGE)
def test_persistent_failure_is_reported_and_not_stored(run_evaluation, cli, server, message):
    server.on_question = make_handler_for_prompt("q1", FAILURE_RESPONSES_BY_MESSAGE[message])
    assert run_evaluation(settings="default", question_count=2) == 1
    assert "2 answers are missing" in cli.stderr
    assert message in cli.stderr
    store = RunStore(cli.get_single_run_directory())
    assert store.list_answers() == [{"default": ["a0", "a0"]}, {"default": []}]


def test_failed_requests_are_excluded_from_report_and_retried_on_resume(
    run_evaluation, cli, server
):
    server.on_question = make_handler_for_prompt("q1", make_error_response(500))
    assert run_evaluation() == 1
    assert cli.invoke("report", cli.output_directory) == 0
    assert "only the 3 of its 4 questions" in cli.stdout
    server.on_question, server.request_bodies = lambda _: None, []
    assert run_evaluation() == 0
    assert list(map(get_prompt, server.question_request_bodies)) == ["q1"] * 4
    assert_all_completions_correct(cli)


@pytest.mark.parametrize("failure", [make_error_response(500), make_response("")])
def test_transient_failure_is_retried(run_evaluation, cli, server, failure):
    request_counter = count()
    server.on_question = lambda _: next(request_counter) in (0, 5, 6) and failure
    assert run_evaluation() == 0
    assert_all_completions_correct(cli)
    assert ("3 empty responses were not scored" in cli.stdout) == (failure[0] == 200)


@pytest.mark.parametrize(
    "response",
    [
        make_response("a1", "length"),
        make_response("a1", "model_length"),
        make_response("", "MAX_TOKENS", reasoning_content="a1"),
        make_error_response(
            400, "Could not finish because max_tokens or model output limit was reached."
        ),
    ],
)
def test_token_limit_response_is_truncated_and_scored_unclear(
    run_evaluation, cli, server, response
):
    server.on_question = make_handler_for_prompt("q1", response)
    assert run_evaluation("--exact-match") == 0
    assert "4 answers were truncated at 256 tokens" in cli.stdout
    assert cli.get_accuracy_range("greedy") == [0.75, 1]
    assert "--judge" not in cli.stdout  # A grader model cannot score a truncated answer.


def test_numeric_content_is_read_as_text(run_evaluation, cli, server):
    server.on_question = lambda _: make_response(42)
    assert run_evaluation(rows=["q0,42", "q1,42"]) == 0
    assert cli.get_accuracy_range("greedy") == [1, 1]


@pytest.mark.parametrize(
    "response",
    [
        make_error_response(400, "Your credit balance is too low"),
        make_error_response(429, "You exceeded your current quota", code="insufficient_quota"),
        make_error_response(402, "Pay up"),
        make_error_response(200, "Pay up", code=402),
        make_error_response(400, "Account suspended"),
    ],
)
def test_exhausted_credit_stops_the_run(run_evaluation, cli, server, backoff_delays, response):
    server.on_question = lambda _: len(server.question_request_bodies) > 5 and response
    server.on_request = lambda _: len(server.question_request_bodies) > 5 and response
    assert run_evaluation("--parallel=1") == 1
    assert response[1]["error"]["message"] in cli.stderr
    assert (len(server.question_request_bodies), backoff_delays) == (6, [])
    assert RunStore(cli.get_single_run_directory()).rejection_reasons == {}


@pytest.mark.parametrize(
    ("headers", "expected_delays"),
    [({}, [1, 2, 4, 8, 16, 32, 60]), ({"Retry-After": "41"}, [41] * 7)],
)
def test_rate_limit_is_retried_with_backoff(
    run_evaluation, cli, server, backoff_delays, headers, expected_delays
):
    message = f"You exceeded your current quota. {'See the documentation. ' * 12}Retry in 41s"
    server.on_question = lambda _: (
        len(backoff_delays) < 7 and make_error_response(429, message, headers)
    )
    assert run_evaluation("--parallel=1") == 0
    assert backoff_delays == expected_delays
    assert f"Waiting {expected_delays[0]} s for a rate limit" in cli.stderr
    assert "Retry in 41s" in cli.stderr


def test_run_stops_when_retry_after_is_too_long(run_evaluation, cli, server):
    server.on_question = lambda _: make_error_response(429, "Daily limit", {"Retry-After": "7200"})
    assert run_evaluation() == 1
    assert "Rerun the command after 7,200 s" in cli.stderr


def test_timeout_applies_to_endlessly_streamed_response(run_evaluation, cli, server):
    def stream_whitespace():
        while not server.closing_event.wait(0.01):
            yield b" "

    server.on_request = lambda _: (200, stream_whitespace())
    assert run_evaluation("--timeout=0.1") == 1
    assert "no response within 0.1 s" in cli.stderr


def test_outage_stops_the_run_early(run_evaluation, cli, server):
    server.on_question = make_handler_after_request_count(5, make_error_response(503))
    assert run_evaluation("--parallel=1") == 1
    assert len(RunStore(cli.get_single_run_directory()).completions) == 5
    assert len(server.question_request_bodies) == 5 + client.MAX_CONSECUTIVE_FAILURES * (
        1 + MAX_RETRIES
    )


def test_failing_questions_do_not_block_the_others(run_evaluation, cli, server):
    server.on_question = lambda body: get_prompt(body) in ("q0", "q9") and make_error_response(500)
    assert run_evaluation("--parallel=1", "--draws=6", question_count=10) == 1
    assert "24 answers are missing" in cli.stderr


def test_report_counts_only_complete_questions_of_a_stopped_run(run_evaluation, cli, server):
    request_counter = count()
    server.on_question = lambda _: (
        make_response(f"z{request_index}")
        if (request_index := next(request_counter)) < 51
        else make_error_response(401)
    )
    assert run_evaluation("--parallel=1", "--draws=5", question_count=10) == 1
    assert cli.invoke("report", cli.output_directory) == 0
    # A complete question has 5 draws under each of 2 settings.
    completion_counts = [
        *Counter(key.question_id for key in RunStore(cli.run_directory).completions).values()
    ]
    assert cli.report["questions"] == completion_counts.count(5 * 2) < len(completion_counts)


@pytest.mark.parametrize(
    "response",
    [
        make_error_response(403, "Your input was filtered"),
        make_error_response(400, "Filtered: at what temperature does a seed sprout?"),
        make_error_response(413, "Too long, so filtered"),
        (200, {"choices": [{"finish_reason": "content_filter: RECITATION"}]}),
    ],
)
def test_rejected_question_is_excluded_until_a_retry_succeeds(
    run_evaluation, cli, server, response
):
    server.on_question = make_handler_for_prompt("q1", response)
    assert run_evaluation("--parallel=1", "--max-tokens=32") == 0
    assert 'Questions skipped: 1. The first is "q1"' in cli.stdout
    assert "filtered" in cli.stdout.lower()
    assert (cli.report["questions"], cli.report["not_compared"]) == (3, [])
    server.on_question = lambda _: None
    assert run_evaluation("--max-tokens=32") == 0
    assert_all_completions_correct(cli)


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (make_error_response(403), f"Check the key in {API_KEY_ENV_VAR}"),
        (make_error_response(400, "Bad key"), "Bad key"),
    ],
)
def test_run_stops_after_one_request_when_server_rejects_it(
    run_evaluation, cli, server, response, message
):
    server.on_request = lambda _: response
    assert (run_evaluation(), len(server.request_bodies)) == (1, 1)
    assert message in cli.stderr


def test_key_is_sent_and_never_stored_or_printed(run_evaluation, cli, server, monkeypatch):
    server.api_key = "the-right-secret"
    for key in "secret", "the-wrong-secret":
        monkeypatch.setenv(API_KEY_ENV_VAR, key)
        assert run_evaluation() == 1
        assert f"Check the key in {API_KEY_ENV_VAR}" in cli.stderr
        assert "secret" not in cli.stderr
    monkeypatch.setenv(API_KEY_ENV_VAR, server.api_key)
    server.on_question = make_handler_for_prompt("q1", make_response(f"I saw {server.api_key}"))
    assert run_evaluation() == 0
    assert "secret" not in f"{cli.read_files().values()} {cli.stdout} {cli.stderr}"


def test_key_is_redacted_if_the_server_escapes_it(run_evaluation, cli, server, monkeypatch):
    monkeypatch.setenv(API_KEY_ENV_VAR, "the/right/secret")
    status, payload, *headers = make_response("I saw the/right/secret")
    server.on_question = make_handler_for_prompt(
        "q1", (status, json.dumps(payload).replace("/", "\\/"), *headers)
    )
    assert run_evaluation() == 0
    assert "I saw [key]" in str(cli.read_files().values())
    assert "secret" not in str(cli.read_files().values())


def test_short_key_is_redacted_if_an_error_quotes_it(run_evaluation, cli, server, monkeypatch):
    monkeypatch.setenv(API_KEY_ENV_VAR, "secret")
    server.on_request = lambda _: make_error_response(401, 'Invalid key "secret"')
    assert run_evaluation() == 1
    assert 'Invalid key "[key]"' in cli.stderr


def test_placeholder_key_is_not_redacted_from_answers(run_evaluation, cli, server, monkeypatch):
    monkeypatch.setenv(API_KEY_ENV_VAR, "password")
    server.on_question = lambda _: make_response("Reset your password")
    assert run_evaluation(rows=["q0,reset your password", "q1,reset your password"]) == 0
    assert cli.get_accuracy_range("greedy") == [1, 1]


@pytest.fixture
def proxy(monkeypatch):
    """A fake HTTP proxy that responds directly. DNS lookups other than 127.0.0.1 fail."""
    original_getaddrinfo = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **kwargs):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror(f"{host} is not loopback")
        return original_getaddrinfo(host, *arguments, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    with FakeChatServer() as proxy:
        for name in "HTTP_PROXY", "http_proxy":
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in "NO_PROXY", "no_proxy", "ALL_PROXY", "all_proxy":
            monkeypatch.delenv(name, raising=False)
        yield proxy


def test_proxy_variable_applies_except_to_loopback(run_evaluation, proxy):
    assert (run_evaluation(), proxy.request_bodies) == (0, [])
    assert run_evaluation("--server=http://model.invalid/v1") == 0
    assert len(proxy.question_request_bodies) == COMPLETION_COUNT


def test_redirect_and_base_url_variable_are_not_followed(run_evaluation, cli, server, monkeypatch):
    with FakeChatServer() as redirect_target:
        monkeypatch.setenv("OPENAI_BASE_URL", redirect_target.url)
        server.on_question = lambda _: make_error_response(
            307, "", {"Location": f"{redirect_target.url}/chat/completions"}
        )
        assert (run_evaluation(), redirect_target.request_bodies) == (1, [])
        assert "returned 307" in cli.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs the openssl command")
def test_tls_verification_uses_ssl_cert_dir(run_evaluation, cli, monkeypatch, tmp_path):
    certificate_path, key_path = tmp_path / "certificate.pem", tmp_path / "key"
    openssl_command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    extension = "-addext subjectAltName=IP:127.0.0.1"
    arguments = [
        *openssl_command.split(),
        *extension.split(),
        "-out",
        certificate_path,
        "-keyout",
        key_path,
    ]
    for command in arguments, ["openssl", "rehash", tmp_path]:
        subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_path, key_path)
    tls_server = FakeChatServer()
    tls_server.socket = context.wrap_socket(tls_server.socket, server_side=True)
    with tls_server:
        option = f"--server={tls_server.url.replace('http', 'https')}"
        assert run_evaluation(option) == 1
        assert "CERTIFICATE_VERIFY_FAILED" in cli.stderr
        monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
        assert run_evaluation(option) == 0


@pytest.mark.parametrize(
    "template", ["", "{}", "ftp://{}", "http://me:secret@{}", "http://{}?secret"]
)
def test_invalid_url_is_rejected_before_any_request(run_evaluation, cli, server, template):
    assert run_evaluation(f"--server={template.format(server.url.removeprefix('http://'))}") == 1
    assert "--server" in cli.stderr
    assert "secret" not in cli.stderr
    assert server.request_bodies == []


@unix_only
@pytest.mark.parametrize(("signal_name", "expected_status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_run_locks_its_directory_and_resumes_after_signal(
    run_evaluation, cli, server, signal_name, expected_status
):
    request_counter, blocked_event = count(), threading.Event()
    server.on_question = lambda _: (
        next(request_counter) == 7 and (blocked_event.set() or server.block_until_closed())
    )
    path = cli.root / "first.csv"
    path.write_text("question,answer\nq0,a0\nq1,a1\nq2,a2\nq3,a3", encoding="utf-8")
    command = [sys.executable, "-m", "decoding.protocol", "run", path, "--model=m", "--parallel=1"]
    command += ["--out", cli.output_directory, "--server", server.url, "--draws=2"]
    with subprocess.Popen([*command, "--setting=greedy", "--setting=T=1"]) as process:
        try:
            assert blocked_event.wait(timeout=120)
            concurrent_run_status = run_evaluation()
        finally:
            process.send_signal(signal.Signals[signal_name])
    assert (process.returncode, concurrent_run_status) == (expected_status, 1)
    assert "already in progress" in cli.stderr
    assert run_evaluation() == 0
    assert len(server.question_request_bodies) == COMPLETION_COUNT + 1  # One was interrupted.
    assert_all_completions_correct(cli)
