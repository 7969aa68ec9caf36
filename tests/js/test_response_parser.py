"""Tests the JavaScript parser of pasted API responses, for each API and each serialisation.

OpenAI's fixtures are built with its client's types. The others follow `api/types.go` in Ollama,
`tools/server/server-task.cpp` in llama.cpp, `mlx_lm/server.py`, and `types.py` in google-genai.
"""

import json
import math
import pprint
from pathlib import Path

import pytest
from openai.types import Completion
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import ResponseOutputMessage, ResponseTextDeltaEvent

from tests.js.node import load_modules, wrap_js_with_error_handler

PARSE_RESPONSE_JS = wrap_js_with_error_handler("parseResponse")
RECORDED_RESPONSE_JSON = (
    Path(__file__).with_name("llama-cpp-response.json").read_text(encoding="utf-8")
)

# The logprob of each candidate token. The third has characters that need escaping.
CANDIDATE_LOGPROBS = {
    " Lima": -0.25,
    " Quito": -2.5,
    'l\'"(eau)"\n\n\xa0None, but long enough to wrap': -7,
}
SAMPLED_TOKENS = [" Quito", " Lima"]
COMPLETION_TEXT = "".join(SAMPLED_TOKENS)


def create_token_record(token, logprob):
    return {"token": token, "logprob": logprob, "bytes": list(token.encode())}


CANDIDATE_RECORDS = [create_token_record(*candidate) for candidate in CANDIDATE_LOGPROBS.items()]
SAMPLED_RECORDS = [
    create_token_record(token, CANDIDATE_LOGPROBS[token]) | {"top_logprobs": CANDIDATE_RECORDS}
    for token in SAMPLED_TOKENS
]
METADATA = {"id": "1", "created": 1, "model": "m"}


def create_choice(records, index=0, text=None):
    text = "".join(record["token"] for record in records) if text is None else text
    message = {"role": "assistant", "content": text}
    return {"index": index, "finish_reason": "stop", "message": message} | {
        "logprobs": {"content": records}
    }


def format_chat(*choices):
    return json.dumps({"choices": choices})


def format_chat_chunk(record, index=0):
    choice = {"index": index, "delta": {"content": record["token"]}}
    choices = [choice | {"logprobs": {"content": [record]}}]
    chunk = ChatCompletionChunk(object="chat.completion.chunk", choices=choices, **METADATA)
    return chunk.model_dump_json()


def format_completion(tokens):
    logprobs = {
        "tokens": tokens,
        "token_logprobs": [CANDIDATE_LOGPROBS[token] for token in tokens],
        "top_logprobs": [CANDIDATE_LOGPROBS] * len(tokens),
    }
    choice = {"index": 0, "finish_reason": "stop", "text": "".join(tokens), "logprobs": logprobs}
    return Completion(object="text_completion", choices=[choice], **METADATA).model_dump_json()


def format_responses_delta(record):
    return ResponseTextDeltaEvent(
        type="response.output_text.delta",
        delta=record["token"],
        logprobs=[record],
        item_id="1",
        content_index=0,
        output_index=0,
        sequence_number=0,
    ).model_dump_json()


def create_gemini_response(tokens):
    def create_candidate(token):
        return {"token": token, "logProbability": CANDIDATE_LOGPROBS[token]}

    logprobs_result = {
        "chosenCandidates": list(map(create_candidate, tokens)),
        "topCandidates": [{"candidates": list(map(create_candidate, CANDIDATE_LOGPROBS))}]
        * len(tokens),
    }
    content = {"parts": [{"text": "".join(tokens)}]}
    return {"candidates": [{"content": content, "logprobsResult": logprobs_result}]}


def format_stream(events, prefix="data: "):
    texts = [event if isinstance(event, str) else json.dumps(event) for event in events]
    return "".join(f"{prefix}{text}\n\n" for text in texts)


CHAT_COMPLETION = ChatCompletion(
    object="chat.completion", choices=[create_choice(SAMPLED_RECORDS)], **METADATA
)
CHAT_CHUNKS = list(map(format_chat_chunk, SAMPLED_RECORDS))
OUTPUT_TEXT = {
    "type": "output_text",
    "text": COMPLETION_TEXT,
    "annotations": [],
    "logprobs": SAMPLED_RECORDS,
}
OUTPUT_MESSAGE = ResponseOutputMessage(
    id="1", type="message", role="assistant", status="completed", content=[OUTPUT_TEXT]
).model_dump()
RESPONSES_API_BODY = {
    "error": None,
    "output": [{"type": "reasoning"}, OUTPUT_MESSAGE],
    "top_logprobs": 3,
}
RESPONSES_API_EVENTS = [
    {"type": "response.created", "response": RESPONSES_API_BODY | {"output": []}},
    *map(format_responses_delta, SAMPLED_RECORDS),
    {"type": "response.output_text.done", "text": COMPLETION_TEXT, "logprobs": SAMPLED_RECORDS},
    {"type": "response.content_part.done", "part": OUTPUT_TEXT},
    {"type": "response.output_item.done", "item": OUTPUT_MESSAGE},
    {"type": "response.completed", "response": RESPONSES_API_BODY},
]
GEMINI_JSON = json.dumps(create_gemini_response(SAMPLED_TOKENS))
GEMINI_EVENTS = [create_gemini_response([token]) for token in SAMPLED_TOKENS]

RESPONSE_TEXTS_BY_FORMAT = {
    "chat": CHAT_COMPLETION.model_dump_json(),
    "chat, with BOM and CRLF": "\ufeff"
    + CHAT_COMPLETION.model_dump_json(indent=2).replace("\n", "\r\n"),
    "chat, as a dict": repr(CHAT_COMPLETION.model_dump()),
    "chat, from pprint": pprint.pformat(CHAT_COMPLETION.model_dump()),
    "chat, as a string in the REPL": repr(CHAT_COMPLETION.model_dump_json()),
    "chat, with a shell prompt": (
        f"$ curl -d '{{\n> }}'\n{CHAT_COMPLETION.model_dump_json()}[me@pc ~]$ "
    ),
    "chat, indented, with a shell prompt": f"{CHAT_COMPLETION.model_dump_json(indent=2)}\n$ ",
    "chat, in a batch result": json.dumps({"response": {"body": CHAT_COMPLETION.model_dump()}}),
    "chat, only its logprobs": CHAT_COMPLETION.choices[0].logprobs.model_dump_json(),
    "chat, only its records": json.dumps(SAMPLED_RECORDS),
    "chat stream": format_stream([*CHAT_CHUNKS, "[DONE]"]),
    "chat stream, without spaces": format_stream(CHAT_CHUNKS, "data:"),
    "completions": format_completion(SAMPLED_TOKENS),
    "completions stream": format_stream(format_completion([token]) for token in SAMPLED_TOKENS),
    "Responses": json.dumps(RESPONSES_API_BODY),
    "Responses stream": format_stream(RESPONSES_API_EVENTS, "event: name\ndata: "),
    "Responses stream, without its last event": format_stream(RESPONSES_API_EVENTS[:-1]),
    "Ollama chat": json.dumps(
        {"message": {"content": COMPLETION_TEXT}, "done": True, "logprobs": SAMPLED_RECORDS}
    ),
    "Ollama stream": format_stream(
        [
            {"response": record["token"], "done": False, "logprobs": [record]}
            for record in SAMPLED_RECORDS
        ]
        + [{"response": "", "done": True}],
        prefix="",
    ),
    "llama.cpp": json.dumps(
        {"content": COMPLETION_TEXT, "stop": True, "completion_probabilities": SAMPLED_RECORDS}
    ),
    "llama.cpp stream": format_stream(
        {"content": record["token"], "stop": False, "completion_probabilities": [record]}
        for record in SAMPLED_RECORDS
    ),
    "Gemini": GEMINI_JSON,
    "Gemini, from its Python client": GEMINI_JSON.replace("Candidates", "_candidates")
    .replace("Result", "_result")
    .replace("Probability", "_probability"),
    "Gemini stream": format_stream(GEMINI_EVENTS),
    "Gemini stream, as an array, with a shell prompt": json.dumps(GEMINI_EVENTS, indent=2) + "\n$ ",
}


@pytest.fixture(scope="module")
def parse_response():
    modules = ["widgets/lab-page/parsing/response", "widgets/lab-page/parsing/values"]
    with load_modules("en", *modules) as evaluate_js:
        yield lambda text: evaluate_js(PARSE_RESPONSE_JS, text)


def get_sampled_token_labels(completion):
    positions = completion["positions"]
    return [position["names"][position["sampled"]["index"]] for position in positions]


@pytest.mark.parametrize("response_format", RESPONSE_TEXTS_BY_FORMAT)
def test_parse_response_returns_same_completion_for_every_format(parse_response, response_format):
    positions = [
        {"logits": list(CANDIDATE_LOGPROBS.values()), "names": list(CANDIDATE_LOGPROBS)}
        | {
            "sampled": {
                "index": list(CANDIDATE_LOGPROBS).index(token),
                "logprob": CANDIDATE_LOGPROBS[token],
            }
        }
        for token in SAMPLED_TOKENS
    ]
    expected = {"positions": positions, "isPostSampling": False, "matchesText": True}
    assert parse_response(RESPONSE_TEXTS_BY_FORMAT[response_format]) == [expected]


def test_parse_response_tokens_match_text_of_recorded_response(parse_response):
    [completion] = parse_response(RECORDED_RESPONSE_JSON)
    text = json.loads(RECORDED_RESPONSE_JSON)["choices"][0]["message"]["content"]
    assert ("".join(get_sampled_token_labels(completion)), completion["matchesText"]) == (
        text,
        True,
    )


def test_parse_response_returns_one_completion_per_choice(parse_response):
    quito, lima = SAMPLED_RECORDS
    response = format_chat(create_choice([quito, lima]), create_choice([lima], index=1))
    stream = format_stream(map(format_chat_chunk, [quito, lima, lima], [0, 1, 0], strict=True))
    for text in (response, stream):
        assert list(map(get_sampled_token_labels, parse_response(text))) == [
            SAMPLED_TOKENS,
            [" Lima"],
        ]


@pytest.mark.parametrize(
    ("sampled", "candidate_pairs", "expected_names", "expected_sampled"),
    [
        (("c", -5), [("a", -1), ("b", -2)], ["a", "b", "c"], {"index": 2, "logprob": -5}),
        (("b", -2), [("b", -2), ("a", -1), ("b", -2)], ["a", "b"], {"index": 1, "logprob": -2}),
        (("a", -2), [("a", -1), ("a", -2)], ["a", "a"], {"index": 1, "logprob": -2}),
        (("a", -1), [], ["a"], {"index": 0, "logprob": -1}),
        (("b", -9999), [("a", -1)], ["a", "b"], {"index": 1, "logprob": None}),
    ],
    ids=["unlisted", "listed twice", "same text", "no candidates", "unknown logprob"],
)
def test_parse_response_includes_sampled_token_exactly_once(
    parse_response, sampled, candidate_pairs, expected_names, expected_sampled
):
    top_logprobs = [create_token_record(*record) for record in candidate_pairs]
    record = create_token_record(*sampled) | {"top_logprobs": top_logprobs}
    [position] = parse_response(format_chat(create_choice([record])))[0]["positions"]
    assert (position["names"], position["sampled"]) == (expected_names, expected_sampled)


def test_parse_response_converts_post_sampling_probs_to_logprobs(parse_response):
    top_probs = [{"token": "a", "prob": 1}, {"token": "b", "prob": 0}]
    records = [top_probs[0] | {"top_probs": top_probs}]
    [completion] = parse_response(json.dumps({"completion_probabilities": records}))
    assert completion["positions"][0]["logits"] == [0, -math.inf]
    assert completion["isPostSampling"]


def test_parse_response_detects_mismatch_between_tokens_and_text(parse_response):
    # mlx-lm reports the first of `top_logprobs` as the token, even if another token was sampled.
    record = create_token_record("ĠLima", -1)  # Byte-level BPE encodes a space as "Ġ".
    for text, expected in [(" Lima", True), (" Quito", False)]:
        [completion] = parse_response(format_chat(create_choice([record], text=text)))
        assert completion["matchesText"] is expected


def test_parse_response_has_no_sampled_token_for_logprob_list(parse_response):
    [position] = parse_response(repr(CANDIDATE_RECORDS))[0]["positions"]
    assert (position["names"], position["sampled"]) == (list(CANDIDATE_LOGPROBS), None)


def test_parse_response_formats_names_of_empty_incomplete_utf8_and_long_tokens(parse_response):
    records = [
        {"token": "", "logprob": -1, "bytes": []},
        {"token": " ", "logprob": -1, "bytes": [32, 240, 159]},
        {"id": 7, "logprob": -1},
        {"token": "\ufffd", "logprob": None, "bytes": [226, 128]},
        {"token": "-" * 80, "logprob": -math.inf},
    ]
    [position] = parse_response(json.dumps(records))[0]["positions"]
    assert position["names"] == ["(no text)", "<20 F0 9F>", "#7", "<E2 80>", "-" * 59 + "…"]
    assert position["logits"][-2:] == [-math.inf] * 2


ERROR_BODIES_BY_SERVER = {
    "OpenAI": {"error": {"message": "No such model"}},
    "Ollama": {"error": "No such model"},
    "vLLM": {"object": "error", "message": "No such model", "code": 404},
    "FastAPI": {"detail": "No such model"},
    "FastAPI validation": {"detail": [{"msg": "No such model"}]},
    "Gemini": [{"error": {"code": 400, "message": "No such model"}}],
    "Gemini block": {"promptFeedback": {"blockReason": "No such model"}},
    "Responses": {"type": "response.failed", "response": {"error": {"message": "No such model"}}},
}


@pytest.mark.parametrize("server", ERROR_BODIES_BY_SERVER)
def test_parse_response_reports_server_error_message(parse_response, server):
    error = json.dumps(ERROR_BODIES_BY_SERVER[server])
    for text in (error, f"$ curl\n{error}\n$ ", format_stream([*CHAT_CHUNKS, error])):
        assert parse_response(text) == "The request failed with this error: No such model"


# Each value is (text, substring of the expected error message).
INVALID_RESPONSES = {
    "chat without logprobs": (format_chat({"logprobs": None}), '"top_logprobs"'),
    "Responses without logprobs": ('{"output": []}', "message.output_text.logprobs"),
    "Ollama without logprobs": ('{"response": "a", "done": true}', '"top_logprobs"'),
    "llama.cpp without logprobs": ('{"content": "a", "stop": true}', '"n_probs"'),
    "Gemini without logprobs": ('{"candidates": [{}]}', '"responseLogprobs"'),
    "another API": ('{"model": "m", "content": [{"text": "a"}]}', "no logprobs in a format"),
    "curl's error": ("$ curl x\ncurl: (7) Failed to connect\n$ ", "error: curl: (7) Failed to"),
    "HTTP status line": ("404 page not found\n", "error: 404 page not found"),
    "proxy error page": ("<html><title>502 Bad Gateway</title>", "error: 502 Bad Gateway"),
    "missing end": (RESPONSE_TEXTS_BY_FORMAT["chat"][:-9], "incomplete"),
    "missing start": (CHAT_COMPLETION.model_dump_json(indent=2)[90:], "incomplete"),
    "stream truncated within an event": (
        RESPONSE_TEXTS_BY_FORMAT["chat stream"][:-99],
        "incomplete",
    ),
    "invalid logprob": (json.dumps([{"token": "a", "logprob": "low"}]), "were expected"),
    "NaN": (json.dumps([{"token": "a", "logprob": math.nan}]), "were expected"),
    "client object": (repr(CHAT_COMPLETION), "model_dump_json"),
    "too many candidates": (json.dumps(CANDIDATE_RECORDS * 400), "from 1 to"),
    "too long": (RESPONSE_TEXTS_BY_FORMAT["chat"] + " " * 2_000_000, "characters long"),
}


@pytest.mark.parametrize("case", INVALID_RESPONSES)
def test_parse_response_reports_cause_when_response_is_invalid(parse_response, case):
    text, expected_message = INVALID_RESPONSES[case]
    assert expected_message in parse_response(text)


def test_parse_response_returns_null_when_text_is_not_a_response(parse_response):
    texts = ["", "2", "[2, 1]", "[]", "null", "logprobs = [-1, -2]", "token,logprob\na,-1"]
    texts += ['{"a": -1, "token": -2, "error": -3, "choices": -4}', "[('a', 1)]", "404 2", "'a'"]
    texts += ["[" * 50_000 + "]" * 50_000]
    assert list(map(parse_response, texts)) == [None] * len(texts)
