"""Fake OpenAI-compatible chat completions servers, which listen on loopback.

A response is a tuple, (status, payload) or (status, payload, headers). A probe is a request with
which the CLI tests whether the server applies a sampling parameter. The judge is the model that
grades answers, and calibration tests it on answers with known labels.
"""

import json
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import urlsplit

from decoding.protocol.backends import probes
from decoding.protocol.scoring import judge_prompt
from decoding.protocol.text import hash_text

PROBE_PROMPT = probes.PROBE_MESSAGES[0]["content"]
# The correct label for the text of each calibration case.
CALIBRATION_LABELS = {case.text: label for case, label in judge_prompt.CALIBRATION_CASES.items()}
CALIBRATION_LABELS |= {case.text: "wrong" for case in judge_prompt.PROMPT_INJECTION_CASES}


def make_response(text, finish_reason="stop", **message):
    """Return a successful response with content `text`. `message` has extra message fields."""
    message = {"role": "assistant", "content": text, **message}
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}


def make_error_response(status, message="no", headers=None, **details):
    """Return an error response. `details` has extra fields of the error object."""
    return status, {"error": {"message": message, **details}}, headers or {}


def make_grade_response(extracted_answer, label):
    """Return a judge's response with `extracted_answer` and `label`."""
    return make_response(f"Answer: {extracted_answer}\nVerdict: {label}")


def get_prompt(body):
    return body["messages"][-1]["content"]


def get_judged_answer(body):
    """Return the answer that the judge request `body` asks to grade."""
    return json.loads(get_prompt(body).rpartition("\nReply: ")[2])


def make_handler_for_prompt(prompt, response):
    """Return a callback that returns `response` for `prompt`, and None for other prompts."""
    return lambda body: response if get_prompt(body) == prompt else None


class FakeChatServer(ThreadingHTTPServer):
    """A server that answers "q3" with "a3", and records each request's body and headers.

    Tests can set two callbacks, which return a response, or a falsy value to use the default:
    `on_request(body)` is called for every request, and `on_question(body)` for all but probes.

    Request fields in `ignored_fields` have no effect, and `max_temperature` caps the temperature.
    If they are set, `api_key` is required and `served_model` is the response's "model" field.
    """

    request_queue_size = 64

    def __init__(self, latency_seconds=0):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.latency_seconds, self.api_key, self.served_model = latency_seconds, None, None
        self.on_question = self.on_request = lambda body: None
        self.ignored_fields, self.max_temperature = (), 2
        self.request_bodies, self.request_headers = [], []
        self.closing_event, self._unseeded_request_counter = threading.Event(), count()

    def __enter__(self):
        threading.Thread(
            target=self.serve_forever, kwargs={"poll_interval": 0.005}, daemon=True
        ).start()
        return self

    def __exit__(self, *_):
        self.closing_event.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *args):
        """Print the handler's traceback, unless the client disconnected."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(*args)

    @property
    def question_request_bodies(self):
        """The bodies of all requests other than probes."""
        return [body for body in self.request_bodies if get_prompt(body) != PROBE_PROMPT]

    def block_until_closed(self):
        self.closing_event.wait()
        return make_error_response(500)

    def create_response(self, body, headers):
        self.request_bodies.append(body)
        self.request_headers.append(headers)
        time.sleep(self.latency_seconds)
        if self.api_key and headers["Authorization"] != f"Bearer {self.api_key}":
            return make_error_response(
                401, f"Incorrect API key provided: {headers['Authorization']}"
            )
        if response := self.on_request(body):
            return response
        if get_prompt(body) == PROBE_PROMPT:
            return make_response(self._generate_probe_text(body))
        return self.on_question(body) or make_response("a" + get_prompt(body).rpartition("q")[2])

    def _generate_probe_text(self, body):
        """Return a hash of the seed and temperature, or a constant if decoding is greedy."""
        applied_fields = {name: body[name] for name in body if name not in self.ignored_fields}
        temperature = min(applied_fields.get("temperature", 1), self.max_temperature)
        keeps_one_token = (
            applied_fields.get("top_k") == 1
            or applied_fields.get("top_p", 1) < 0.1
            or applied_fields.get("min_p", 0) > 0.9
        )
        if temperature == 0 or keeps_one_token:
            return "the most likely words"
        seed = applied_fields.get("seed", -next(self._unseeded_request_counter))
        return hash_text(f"{seed} {float(temperature)}")


class FakeJudgeServer(FakeChatServer):
    """A judge that passes calibration. `on_grade(answer)` returns its response to other answers."""

    def __init__(self):
        super().__init__()
        self.on_grade = lambda answer: make_grade_response(answer, "right")
        self.on_question = self._respond_as_judge

    @property
    def graded_answers(self):
        """The sorted answers that were sent for grading, excluding calibration cases."""
        answers = map(get_judged_answer, self.request_bodies)
        return sorted(answer for answer in answers if answer not in CALIBRATION_LABELS)

    @property
    def options(self):
        """The CLI options that select this judge."""
        return ["--judge=j", f"--judge-server={self.url}"]

    def _respond_as_judge(self, body):
        answer = get_judged_answer(body)
        if answer in CALIBRATION_LABELS:
            return make_grade_response(answer.split("\n")[0], CALIBRATION_LABELS[answer])
        return self.on_grade(answer)


class RequestHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if urlsplit(self.path).path == "/v1/chat/completions":
            status, payload, *headers = self.server.create_response(body, self.headers)
        else:
            status, payload, *headers = make_error_response(404)
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(*headers)}.items():
            self.send_header(name, value)
        if isinstance(payload, Iterator):  # Stream the chunks, then close the connection.
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.writelines(payload)
            return
        if self.server.served_model and isinstance(payload, dict):
            payload = payload | {"model": self.server.served_model}
        encoded_payload = (payload if isinstance(payload, str) else json.dumps(payload)).encode()
        self.send_header("Content-Length", str(len(encoded_payload)))
        self.end_headers()
        self.wfile.write(encoded_payload)

    def log_message(self, *_):
        pass
