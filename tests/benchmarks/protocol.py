"""Benchmarks the evaluation CLI, `decoding.protocol`, with a local model and with a server.

Locally, the baseline is transformers' `generate`, with the same prompt, stop tokens and length
limit. It generates the greedy answer once, and the ten answers of each other setting in one call.
Most of its time is spent processing the prompt again for each of those answers.

With a server, the baseline is the same code at a concurrency of 1. The server is a fake on
loopback, whose latency is fixed and independent of load.

The `report` and `compare` commands are timed as subprocesses, on `MAX_QUESTIONS` questions and on a
quarter as many. The site's recorded questions and answers are repeated to reach that size.
"""

import subprocess
import sys
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

lazy import torch

from decoding.protocol.backends import local, server
from decoding.protocol.backends.client import ChatClient
from decoding.protocol.cli import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT_SECONDS
from decoding.protocol.config import DEFAULT_SYSTEM_PROMPT, FEW_SHOT_PROMPT, RunConfig
from decoding.protocol.dataset import MAX_QUESTIONS, load_dataset
from decoding.protocol.question import Question
from docs._analysis import recording
from tests.benchmarks.results import save_results
from tests.protocol.fake_server import FakeChatServer
from tests.protocol.run_files import create_run
lazy from decoding.protocol.backends.transformer import Transformer

LATENCY_SECONDS = 0.1
CHAT_CONFIG = RunConfig(system_prompt=DEFAULT_SYSTEM_PROMPT)


def generate_with_transformers(model, questions, config):
    for question in questions:
        tokens = torch.tensor([model.encode_text(FEW_SHOT_PROMPT.format(question.prompt))])
        for setting in config.settings.values():
            sampling_options = {
                "do_sample": True,
                "top_k": 0,
                "num_return_sequences": config.draw_count,
            }
            model.hf_model.generate(
                tokens,
                attention_mask=torch.ones_like(tokens),
                max_new_tokens=config.max_tokens,
                eos_token_id=sorted(model.line_end_token_ids),
                **({"do_sample": False} if setting.get("greedy") else sampling_options | setting),
            )


def measure_seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def benchmark_local_model(questions):
    torch.manual_seed(0)
    model = Transformer(recording.MODEL_ID, recording.REVISION)  # Loading also warms it up.
    seconds, baseline_seconds = (
        measure_seconds(function, model, questions, RunConfig())
        for function in (local.generate_batch, generate_with_transformers)
    )
    return {
        "seconds": seconds,
        "generate_seconds": baseline_seconds,  # transformers' `generate`
        "speed_up": baseline_seconds / seconds,
    }


def benchmark_server(questions):
    def measure_run(concurrency):
        with FakeChatServer(LATENCY_SECONDS) as fake_server, TemporaryDirectory() as directory:
            client = ChatClient(fake_server.url, "fake", timeout=DEFAULT_TIMEOUT_SECONDS)
            arguments = client, questions, CHAT_CONFIG, Path(directory), concurrency
            return measure_seconds(server.generate_completions, *arguments), len(
                fake_server.request_bodies
            )

    baseline_seconds, _ = measure_run(concurrency=1)
    seconds, request_count = measure_run(DEFAULT_CONCURRENCY)
    return {
        "server_latency_ms": round(1000 * LATENCY_SECONDS),
        "server_requests": request_count,
        "server_parallel": DEFAULT_CONCURRENCY,
        "server_seconds": seconds,
        "server_one_at_a_time_seconds": baseline_seconds,
        "server_speed_up": baseline_seconds / seconds,
    }


def create_recorded_run(output_directory, model, question_count):
    recorded_pairs = islice(cycle(zip(*recording.load_run(), strict=True)), question_count)
    answers = {
        Question(f"{index}. {question.text}", question.targets, str(index)): answers_by_setting
        for index, (question, answers_by_setting) in enumerate(recorded_pairs)
    }

    def get_answer(question, key):
        return answers[question][key.setting_name][key.draw_index]

    return create_run(output_directory, list(answers), CHAT_CONFIG, get_answer, model)


def measure_command(*arguments):
    command = [sys.executable, "-m", "decoding.protocol", *arguments]
    return measure_seconds(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL))


def benchmark_reports():
    results = {
        "report_questions": MAX_QUESTIONS,
        "report_answers": MAX_QUESTIONS * len(CHAT_CONFIG.settings) * CHAT_CONFIG.draw_count,
    }
    # "quarter_seconds" is the time for a quarter of the questions.
    for suffix, question_count in (
        ("seconds", MAX_QUESTIONS),
        ("quarter_seconds", MAX_QUESTIONS // 4),
    ):
        with TemporaryDirectory() as directory:
            run_a, run_b = (
                create_recorded_run(Path(directory), model, question_count) for model in "ab"
            )
            results[f"report_{suffix}"] = measure_command("report", run_a)
            results[f"compare_{suffix}"] = measure_command("compare", run_a, run_b)
    return results


def main():
    questions = load_dataset(recording.DATASET_PATH)[::121]  # one Spanish and one English question
    results = {"questions": len(questions)}
    results |= benchmark_server(questions) | benchmark_local_model(questions) | benchmark_reports()
    for name, value in results.items():
        print(f"{name:<30}{value:8.4g}")
    save_results("protocol", results)


if __name__ == "__main__":
    main()
