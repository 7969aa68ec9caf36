"""Tests for sampling parameters that a server rejects or ignores, and for reasoning models.

A setting is a named set of sampling parameters, such as "greedy" or "T=1". A probe is a request
that tests whether the server applies a parameter. In report.json, "leads" has the accuracy
difference for each compared setting, and "not_compared" lists the excluded settings.

By default `run_evaluation` sends 4 questions ("q0" to "q3") under 2 settings ("greedy" and "T=1")
with 2 draws each, and the fake server answers "q1" with its target, "a1".
"""

import re
import shlex
from itertools import count

import pytest

from decoding.protocol.backends.parameters import NEUTRAL_PARAMETERS
from decoding.protocol.backends.reasoning import strip_reasoning
from decoding.protocol.config import DEFAULT_SETTINGS, parse_setting
from decoding.protocol.errors import ProtocolError
from decoding.protocol.text import hash_text
from tests.protocol.fake_server import (
    PROBE_PROMPT,
    get_prompt,
    make_error_response,
    make_handler_for_prompt,
    make_response,
)


def test_parse_setting_accepts_common_spellings():
    assert dict(map(parse_setting, DEFAULT_SETTINGS)) == DEFAULT_SETTINGS
    for text in (
        "p=0.9 T=1",
        "T=1 , p=0.9",
        "temperature = 1, top_p = 0.9",
        "t=1,0; top-p=0,9",
        "p=.9",
    ):
        assert parse_setting(text) == ("T=1 p=0.9", DEFAULT_SETTINGS["T=1 p=0.9"])
    assert parse_setting("T=0") == parse_setting("Greedy")
    assert parse_setting("min_p=0.1 k=5")[0] == "T=1 k=5 min-p=0.1"
    for text in "", "0.7", "T=-1", "T=nan", "p=2", "k=1.5", "T=1 T=2", "seed=1", "T=0 k=2":
        with pytest.raises(ProtocolError, match="cannot use the setting"):
            parse_setting(text)


@pytest.mark.parametrize(
    "message", ["`temperature` and `top_p` cannot both be specified", "Set Temperature or topP"]
)
def test_default_top_p_is_dropped_when_incompatible_with_temperature(
    run_evaluation, cli, server, message
):
    server.on_request = lambda body: (
        {"temperature", "top_p"} <= {*body} and make_error_response(400, message)
    )
    assert run_evaluation(settings="greedy, T=0.5, p=0.9") == 0
    assert list(cli.report["settings"]) == ["greedy", "T=0.5", "T=1 p=0.9"]
    assert cli.report["not_compared"] == []
    assert run_evaluation(settings="greedy, T=0.5 p=0.9") == 1
    assert "cannot run T=0.5 p=0.9" in cli.stderr


def test_request_is_retried_without_defaults_when_error_names_no_field(run_evaluation, cli, server):
    allowed_fields = {"model", "messages", "temperature", "max_tokens"}
    server.on_request = lambda body: (
        body.keys() - allowed_fields and make_error_response(400, "Invalid request")
    )
    assert run_evaluation(settings="greedy, T=1, T=1 k=5") == 0
    assert server.request_bodies[-1].keys() == allowed_fields
    assert "Not run: T=1 k=5, because the server returned 400: Invalid request" in cli.stdout
    assert cli.report["questions"] == 4


def test_top_k_is_disabled_with_minus_one_when_zero_is_rejected(run_evaluation, cli, server):
    server.on_request = lambda body: (
        body.get("top_k") == 0 and make_error_response(400, "top_k must be -1")
    )
    assert run_evaluation() == 0
    assert {body["top_k"] for body in server.question_request_bodies} == {-1}
    assert "rejects the neutral" not in cli.stdout


def test_rejected_fields_are_dropped_and_reported(run_evaluation, cli, server):
    allowed_fields = {"model", "messages", "temperature", "top_p", "seed", "max_completion_tokens"}

    def handle_request(body):
        if "max_tokens" in body:
            return make_error_response(
                400, "Unsupported: 'max_tokens'. Use 'max_completion_tokens'."
            )
        if unknown_fields := sorted(set(body) - allowed_fields):
            return make_error_response(400, f"Unknown parameter: '{unknown_fields[0]}'.")

    server.on_request = handle_request
    assert run_evaluation() == 0
    assert set(server.request_bodies[-1]) == allowed_fields
    assert cli.stdout.count("The server rejects the neutral") == 1
    assert run_evaluation(settings="greedy, k=5") == 1
    assert "cannot set top_k to 5" in cli.stderr


def test_rejected_setting_is_excluded_and_other_settings_run(run_evaluation, cli, server):
    error = make_error_response(400, "temperature: range 0..1")
    server.on_request = lambda body: body.get("temperature", 1) > 1 and error
    assert run_evaluation(settings="greedy, T=1, T=1.5") == 0
    assert list(cli.report["settings"]) == ["greedy", "T=1"]
    assert "Not run: T=1.5" in cli.stdout


@pytest.mark.parametrize("allowed_temperature", [None, 1])
def test_rejected_temperature_stops_early_and_suggests_default_setting(
    run_evaluation, cli, server, allowed_temperature
):
    def handle_request(body):
        if allowed_temperature is None and (
            names := sorted({*body} & {"seed", *NEUTRAL_PARAMETERS})
        ):
            return make_error_response(400, f"'{names[0]}' is not supported with this model.")
        if body.get("temperature", allowed_temperature) != allowed_temperature:
            return make_error_response(400, "'temperature' is not supported with this model.")

    server.on_request = handle_request
    assert run_evaluation(settings="greedy, T=0.5, T=1, T=1 p=0.9", question_count=40) == 1
    assert len(server.question_request_bodies) <= 16
    assert "use --setting default" in cli.stderr
    server.request_bodies.clear()
    assert run_evaluation(settings="default") == 0
    assert {tuple(body) for body in server.request_bodies} == {("model", "messages", "max_tokens")}
    assert cli.invoke("report", cli.output_directory) == 0  # The failed run is ignored.


def test_extra_fields_are_sent_and_create_a_separate_run(run_evaluation, cli, server):
    fields = ["--field=reasoning_effort=low", '--field=extra={"a": [null]}', "--field=mirostat=2"]
    assert run_evaluation(settings="greedy") == run_evaluation(*fields, settings="greedy") == 0
    sent_fields = {
        key: server.request_bodies[-1][key] for key in ("reasoning_effort", "extra", "mirostat")
    }
    assert sent_fields == {"reasoning_effort": "low", "extra": {"a": [None]}, "mirostat": 2}
    assert len(server.question_request_bodies) == 2 * 8
    assert 'reasoning_effort="low"' in cli.stdout


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("low", "needs a name and a value"),
        ("temperature=1", "use --setting"),
        ("stream=true", "cannot set stream"),
        ("extra={a: 1}", "not valid JSON"),
        ("effort=low", "cannot send --field effort"),
    ],
)
def test_invalid_field_option_is_reported(run_evaluation, cli, server, field, message):
    server.on_request = lambda body: (
        "effort" in body and make_error_response(400, "Unknown field: effort")
    )
    assert run_evaluation(f"--field={field}", settings="default") == 1
    assert message in cli.stderr


@pytest.mark.parametrize("ignored_fields", [["temperature"], ["temperature", "seed"]])
def test_run_fails_when_server_ignores_temperature(run_evaluation, cli, server, ignored_fields):
    server.ignored_fields = ignored_fields
    assert (run_evaluation(), server.question_request_bodies) == (1, [])
    assert "ignores the temperature" in cli.stderr
    server.ignored_fields = ()
    assert run_evaluation() == 0
    assert cli.report["not_compared"] == []


def test_setting_is_excluded_when_server_ignores_top_k(run_evaluation, cli, server):
    server.ignored_fields = "top_k", "min_p"
    assert run_evaluation(settings="greedy, T=1, k=5") == 0
    assert "The server ignores top_k and min_p" in cli.stdout
    assert cli.report["not_compared"] == ["T=1 k=5"]
    assert run_evaluation(settings="greedy, k=5") == 1
    assert "cannot run T=1 k=5: the server ignores top_k" in cli.stderr


def test_greedy_probes_that_diverge_late_count_as_deterministic(run_evaluation, cli, server):
    def handle_request(body):
        if get_prompt(body) == PROBE_PROMPT and body.get("temperature") == 0:
            return make_response(f"apple river stone {hash_text(str(body['seed']))[:12]}")

    server.on_request = handle_request
    assert run_evaluation() == 0
    assert cli.report["not_compared"] == []


def test_setting_is_excluded_when_server_caps_its_temperature(run_evaluation, cli, server):
    server.max_temperature = 1
    assert run_evaluation(settings="greedy, T=1, T=1.5") == 0
    assert "Not run: T=1.5, because the server caps the temperature at 1" in cli.stdout
    assert {body["temperature"] for body in server.question_request_bodies} == {0, 1}


def make_varying_handler(temperature_threshold):
    """Return a callback whose answers vary only above `temperature_threshold`."""
    request_counter = count()
    return lambda body: (
        body["temperature"] > temperature_threshold and make_response(f"z{next(request_counter)}")
    )


@pytest.mark.parametrize(
    ("max_temperature", "expected_settings"), [(1, ["T=1"]), (2, ["T=1", "T=1.5"])]
)
def test_high_temperature_is_compared_only_if_answers_vary_when_seed_is_ignored(
    run_evaluation, cli, server, max_temperature, expected_settings
):
    server.ignored_fields, server.max_temperature = ["seed"], max_temperature
    server.on_question = make_varying_handler(2 if max_temperature == 1 else 1)
    assert run_evaluation(settings="greedy, T=1, T=1.5", question_count=20) == 0
    assert list(cli.report["leads"]) == expected_settings
    assert ("No verdict on T=1.5" in cli.stdout) == (max_temperature == 1)


@pytest.mark.parametrize("probe_response", [make_response("cached"), make_response("", "length")])
def test_settings_are_compared_only_if_answers_vary_when_probes_are_inconclusive(
    run_evaluation, cli, server, probe_response
):
    server.on_request = make_handler_for_prompt(PROBE_PROMPT, probe_response)
    assert run_evaluation(question_count=20) == 0
    assert cli.stdout.startswith("No verdict: the server is not known to apply")
    server.on_question = make_varying_handler(0)
    assert run_evaluation("--model=other", question_count=20) == 0
    assert list(cli.report["leads"]) == ["T=1"]


# A reasoning message and the start of the final message, in the Harmony format of gpt-oss.
HARMONY_REASONING_PREFIX = (
    "<|channel|>analysis<|message|>a2?<|end|><|start|>assistant<|channel|>final<|message|>"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<think>Is it a2?</think>\n\na1", "a1"),
        ("Is it a2?</think>a1", "a1"),
        ("[THINK]a2[/THINK]a1", "a1"),
        (f"{HARMONY_REASONING_PREFIX}a1<|return|>", "a1"),
        ("<|channel|>final <|constrain|>json<|message|>a1", "a1"),
        ("<|channel>thought\nIs it a2?<channel|>a1", "a1"),
        ("<|channel>thought\nIt is a1", ""),
        ("<|channel|>analysis<|message|>It is a1", ""),
        ("<think>It is a1", ""),
        ("I think <b>a1</b>", "I think <b>a1</b>"),
    ],
)
def test_strip_reasoning_returns_the_answer(text, expected):
    assert strip_reasoning(text) == expected


@pytest.mark.parametrize(
    "response",
    [
        make_response(f"{HARMONY_REASONING_PREFIX}a1"),
        make_response("a1", reasoning="Is it a2?"),
        make_response([{"type": "thinking", "thinking": "a2"}, {"type": "text", "text": "a1"}]),
    ],
)
def test_response_is_scored_without_its_reasoning(run_evaluation, cli, server, response):
    server.on_question = make_handler_for_prompt("q1", response)
    assert run_evaluation(settings="greedy") == 0
    assert cli.get_accuracy_range("greedy") == [1, 1]


@pytest.mark.parametrize("text", ["a1", "<think>a1", ""])
def test_mostly_truncated_run_stops_early_and_suggests_sufficient_options(
    run_evaluation, cli, server, text
):
    server.on_question = lambda body: body["max_tokens"] < 3000 and make_response(text, "length")
    assert run_evaluation(question_count=10) == 1
    assert len(server.question_request_bodies) == 8
    suggested_options = shlex.split(cli.stderr.rpartition("Run again with ")[2])
    assert (
        run_evaluation(*suggested_options, question_count=10)
        == cli.invoke("report", cli.output_directory)
        == 0
    )
    assert cli.get_accuracy_range("T=1") == [1, 1]


def test_slow_truncated_run_suggests_a_timeout_and_omits_recommendation(
    run_evaluation, cli, server
):
    server.latency_seconds, server.on_question = 0.05, lambda _: make_response("Quito", "length")
    assert run_evaluation("--max-tokens=1", settings="default", question_count=2) == 1
    max_tokens, timeout_seconds = re.search(
        r"--max-tokens (\d+) --timeout (\d+)", cli.stderr
    ).groups()
    assert int(timeout_seconds) >= 0.05 * int(max_tokens)
    assert cli.invoke("report", cli.output_directory) == 0
    assert cli.stdout.startswith("No verdict: most responses were truncated")
    assert cli.report["always_wrong"] == []
