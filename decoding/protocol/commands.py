"""The commands `run`, `report` and `compare`.

Their stages are: load the dataset, generate completions, score them, compute metrics and write the
report. A run directory stores one evaluation's files. The judge is the grader model. A group is a
cluster of variants of one question, and is the statistical unit.
"""

import errno
import logging
import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from decoding.protocol import config
from decoding.protocol.backends import local, server
from decoding.protocol.backends.client import ChatClient
from decoding.protocol.dataset import load_dataset
from decoding.protocol.errors import ProtocolError
from decoding.protocol.metrics import summary
from decoding.protocol.metrics.paired import MIN_GROUPS
from decoding.protocol.metrics.recommendation import TOO_FEW_GROUPS_MESSAGE
from decoding.protocol.metrics.results import collect_results
from decoding.protocol.question import Question, count_groups
from decoding.protocol.report.comparison_report import render_comparison
from decoding.protocol.report.layout import Report
from decoding.protocol.report.output import write_report, write_scores
from decoding.protocol.report.run_report import render_report
from decoding.protocol.run_store import RunStore, list_sibling_directories
from decoding.protocol.runs import find_runs
from decoding.protocol.scoring.grades import GradeLog
from decoding.protocol.scoring.judge import JudgeConfig, activate_judge, grade_answers
from decoding.protocol.scoring.overrides import OverrideLog
from decoding.protocol.scoring.scorers import ScoredRun, score_completions
from decoding.protocol.tables import read_text
from decoding.protocol.text import escape_unprintable, truncate_text
lazy from decoding.protocol.backends.transformer import Transformer

MAX_SYSTEM_PROMPT_BYTES = 1_000_000
MAX_PREVIEW_LENGTH = 2_000

logger = logging.getLogger("decoding.protocol")


class TerminalHandler(logging.Handler):
    """Writes each message to standard error, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(escape_unprintable(record.getMessage()), file=sys.stderr)


def configure_logging() -> None:
    logger.handlers, logger.propagate = [TerminalHandler()], False
    logger.setLevel(logging.INFO)


def execute_command(args: Namespace) -> int:
    """Run the command that `args` describes, and return its exit status."""
    configure_logging()
    try:
        judge = _parse_judge(args)
        if args.command == "compare":
            _compare_runs(args, judge)
        elif args.command == "report":
            _report_run(find_runs(args.directory, expected_count=1)[0], judge, args.exact_match)
        else:
            _report_run(_generate_run(args), judge, args.exact_match)
    except (ProtocolError, OSError) as error:
        for line in str(error), *getattr(error, "details", ()):
            logger.error(line)
        return 1
    return 0


def load_model(name: str) -> local.Model:
    model = Transformer(name)
    if not model.supports_prefix_cache:
        logger.warning(
            "This architecture does not support prefix caching, so generation will be slow."
        )
    return model


def _generate_run(args: Namespace) -> RunStore:
    run_config, questions = _parse_config(args), load_dataset(args.questions)
    _log_preview(questions, run_config)
    args.out.mkdir(parents=True, exist_ok=True)
    if args.server is None:
        model = load_model(os.path.expanduser(args.model))
        return local.generate_completions(model, questions, run_config, args.out)
    client = ChatClient(
        args.server, args.model, timeout=args.timeout, extra_body=run_config.extra_body
    )
    return server.generate_completions(client, questions, run_config, args.out, args.parallel)


def _report_run(run: RunStore, judge: JudgeConfig | None, exact_match: bool) -> None:
    scored_run = _score_run(run, judge, exact_match)
    _publish_report(render_report(summary.compute_metrics(collect_results(scored_run))))


def _compare_runs(args: Namespace, judge: JudgeConfig | None) -> None:
    if args.directory_b is None:
        runs = find_runs(args.directory_a, expected_count=2)
    else:
        runs = find_runs(args.directory_a, expected_count=1) + find_runs(
            args.directory_b, expected_count=1
        )
    summary.check_comparable(*runs)
    scored_a, scored_b = (_score_run(run, judge, args.exact_match) for run in runs)
    if (
        (judge_a := scored_a.get_used_judge())
        and (judge_b := scored_b.get_used_judge())
        and judge_a != judge_b
    ):
        options = shlex.join(["--judge", judge_b.model, "--judge-server", judge_b.server])
        raise ProtocolError(
            f"these runs have different judges: {judge_a.model} at {judge_a.server}, and "
            f"{judge_b.model} at {judge_b.server}. To use one for both, add {options}"
        )
    metrics = summary.compute_comparison_metrics(
        collect_results(scored_a), collect_results(scored_b)
    )
    _publish_report(render_comparison(metrics))


def _score_run(run: RunStore, judge: JudgeConfig | None, exact_match: bool) -> ScoredRun:
    sibling_directories = list_sibling_directories(run.directory)
    grades, judge_failure = GradeLog(run.directory, sibling_directories), None

    def score_current_state() -> ScoredRun:
        overrides = OverrideLog(run.directory, sibling_directories)
        return score_completions(run, overrides, grades, exact_match=exact_match)

    if judge:
        if not os.access(run.directory, os.W_OK):
            raise ProtocolError(f"{run.directory} is read-only, so --judge cannot store grades")
        client = judge.create_client(run.manifest.server)
        activate_judge(judge, client, grades)
        judge_failure = grade_answers(
            judge, client, score_current_state().list_ungraded_answers(), grades
        )
    # Read the CSV exports again, since the user may have edited them while the judge ran.
    scored_run = score_current_state()._replace(judge_failure=judge_failure)
    with _warn_if_read_only(run.directory, "the CSV exports"):
        write_scores(scored_run)
    return scored_run


def _publish_report(report: Report) -> None:
    print(report.text)
    with _warn_if_read_only(report.directory, "the report"):
        write_report(report)
        print(f"The answers and the report are in {escape_unprintable(str(report.directory))}")


@contextmanager
def _warn_if_read_only(directory: Path, subject: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        logger.warning(
            f"Cannot save {subject} in {directory}: it is read-only, or another program has a "
            f"file open ({error.strerror})."
        )


def _log_preview(questions: Sequence[Question], run_config: config.RunConfig) -> None:
    first_question, group_count = questions[0], count_groups(questions)
    logger.info(f"Read {len(questions):,} questions. The first is:")
    for line in truncate_text(first_question.prompt, MAX_PREVIEW_LENGTH).split("\n"):
        logger.info(f"    {line}")
    logger.info(
        truncate_text(f"Its solutions: {first_question.formatted_targets}", MAX_PREVIEW_LENGTH)
    )
    if len(run_config.settings) > 1 and group_count < 2 * MIN_GROUPS:
        logger.warning(TOO_FEW_GROUPS_MESSAGE)
        if group_count < len(questions):
            logger.warning(
                f"The {len(questions)} questions form {group_count} groups; add a column named "
                "group to override the grouping."
            )


def _parse_judge(args: Namespace) -> JudgeConfig | None:
    if args.judge is None:
        if args.judge_server is not None:
            raise ProtocolError("--judge-server needs --judge MODEL")
        return None
    server_option_url = getattr(args, "server", None)
    judge = JudgeConfig(
        args.judge, args.judge_server, server_option_url, args.parallel, args.timeout
    )
    if args.command == "run":
        judge.create_client(server_option_url)  # Validates the URL before any billable request.
    return judge


def _parse_config(args: Namespace) -> config.RunConfig:
    draw_count = args.draws or config.DEFAULT_DRAW_COUNT
    if draw_count > config.MAX_DRAW_COUNT:
        raise ProtocolError(f"--draws must be at most {config.MAX_DRAW_COUNT}, got {draw_count}")
    settings = dict(map(config.parse_setting, args.setting or config.DEFAULT_SETTINGS))
    extra_body = dict(sorted(dict(map(config.parse_field, args.field or ())).items()))
    if args.server is None and (extra_body or "default" in settings):
        raise ProtocolError(f"{'--field' if extra_body else '--setting default'} needs --server")
    system_prompt = None
    if args.system:
        system_prompt = read_text(args.system, MAX_SYSTEM_PROMPT_BYTES).strip()
    elif args.chat or args.server is not None:
        system_prompt = config.DEFAULT_SYSTEM_PROMPT
    default_max_tokens = (
        config.FEW_SHOT_MAX_TOKENS if system_prompt is None else config.CHAT_MAX_TOKENS
    )
    max_tokens = args.max_tokens or default_max_tokens
    return config.RunConfig(settings, draw_count, max_tokens, system_prompt, extra_body)
