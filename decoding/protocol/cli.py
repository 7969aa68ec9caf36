"""The command-line interface of `decoding-protocol`.

Optional dependencies are imported lazily, so that a missing one gives an install hint. A run
directory stores one evaluation's completions and report. The judge is the grader model.
"""

import argparse
import io
import math
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

lazy from decoding.protocol.commands import execute_command

DEFAULT_CONCURRENCY = 8
DEFAULT_TIMEOUT_SECONDS = 120
SIGINT_EXIT_STATUS = 130
# Installed by the "model" extra. The "protocol" extra installs the other optional dependencies.
MODEL_PACKAGES = ("torch", "transformers")


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Escape characters that it cannot encode.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return execute_command(args)
    except ModuleNotFoundError as error:
        print(_format_install_hint(str(error.name).partition(".")[0]), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Completions are saved; rerun the command to resume.", file=sys.stderr)
        return SIGINT_EXIT_STATUS


def _format_install_hint(package: str) -> str:
    prefix = f"{package} is missing: in the project's directory, run"
    if package in MODEL_PACKAGES:
        return f'{prefix} pip install ".[model]", or pass --server'
    return f'{prefix} pip install ".[protocol]"'


def build_parser() -> argparse.ArgumentParser:
    description = "Compare settings, prompts and models on questions whose answers are known."
    parser = argparse.ArgumentParser(prog="decoding-protocol", description=description)
    subparsers = parser.add_subparsers(dest="command", required=True)

    run_parser = subparsers.add_parser("run", help="ask the questions, and report")
    add_argument = run_parser.add_argument
    add_argument(
        "questions",
        type=parse_path,
        help="a CSV, JSON Lines or .xlsx file with the columns question and answer",
    )
    add_argument(
        "--model", required=True, help="a model name on the server or Hugging Face, or a directory"
    )
    add_argument(
        "--server", metavar="URL", help="an OpenAI-compatible URL; the key is OPENAI_API_KEY"
    )
    add_argument("--out", type=parse_path, default="protocol-results", help="the output directory")
    add_argument(
        "--system", type=parse_path, metavar="FILE", help="a text file with your system prompt"
    )
    add_argument("--chat", action="store_true", help="use a local model's chat template")
    add_argument(
        "--setting", action="append", help='greedy, default or, e.g., "T=1 p=0.9"; repeatable'
    )
    add_argument(
        "--field",
        action="append",
        metavar="NAME=VALUE",
        help="a field to add to every request body",
    )
    add_argument(
        "--draws", type=parse_positive_int, help="answers to each question under each setting"
    )
    add_argument(
        "--max-tokens",
        type=parse_positive_int,
        help="the token limit of an answer, reasoning included",
    )

    report_parser = subparsers.add_parser(
        "report", help="report again, with a judge or your corrections"
    )
    report_parser.add_argument("directory", type=parse_path, help="a run directory, or its parent")

    compare_parser = subparsers.add_parser("compare", help="compare two runs on the same questions")
    compare_parser.add_argument(
        "directory_a",
        metavar="a",
        type=parse_path,
        help="the directory of run A, or the parent of both run directories",
    )
    compare_parser.add_argument(
        "directory_b", metavar="b", type=parse_path, nargs="?", help="the directory of run B"
    )

    for command_parser in run_parser, report_parser, compare_parser:
        add_argument = command_parser.add_argument
        add_argument("--judge", metavar="MODEL", help="a model that grades the unclear answers")
        add_argument(
            "--judge-server", metavar="URL", help="the judge's URL; the key is JUDGE_API_KEY"
        )
        add_argument(
            "--exact-match", action="store_true", help="the solutions list every accepted form"
        )
        add_argument(
            "--parallel",
            type=parse_positive_int,
            default=DEFAULT_CONCURRENCY,
            help="concurrent requests (%(default)s)",
        )
        add_argument(
            "--timeout",
            type=parse_seconds,
            default=DEFAULT_TIMEOUT_SECONDS,
            help="timeout of a request, in seconds (%(default)s)",
        )
    return parser


def parse_path(text: str) -> Path:
    return Path(os.path.expanduser(text))


def parse_positive_int(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be an integer of at least 1, got {text}")
    return int(text)


def parse_seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be a finite number greater than 0, got {text}")
