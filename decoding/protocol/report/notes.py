"""Generate a report's notes on unclear answers, excluded settings, and missing or reused data.

An answer is unclear if no scorer could label it right or wrong. The judge is the grader model. In
messages, a "mark" is a label in the CSV column of that name, and "solutions" are targets.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from decoding.protocol.config import HIGH_TEMPERATURE_CAPABILITY
from decoding.protocol.metrics.results import Results
from decoding.protocol.run_store import RunStore
from decoding.protocol.runs import REUSE_HINT, describe_period
from decoding.protocol.scoring.csv_exports import REVIEW_FILE
from decoding.protocol.scoring.scorers import ScoredRun
from decoding.protocol.text import join_names, truncate_text

TRUNCATION_PARAMETERS = ("top_k", "top_p", "min_p")
MAX_EXCERPT_LENGTH = 60


def describe_unclear_answers(
    command: str, runs: Sequence[ScoredRun], pessimistic_decision_text: str | None
) -> Iterator[str]:
    """Yield the count of unclear answers, their effect, and the commands that resolve them.

    `pessimistic_decision_text` is the recommendation if every unclear answer is wrong, or None if
    the recommendation does not depend on them.
    """
    unclear_answers = {
        answer
        for scored_run in runs
        for answer, score in scored_run.scores.items()
        if score.is_unclear
    }
    if not unclear_answers:
        return
    if pessimistic_decision_text:
        yield (
            f"Distinct unclear answers that it depends on: {len(unclear_answers):,}. "
            "If they are all wrong, the result is: "
            f"{pessimistic_decision_text[0].lower()}{pessimistic_decision_text[1:]}"
        )
    else:
        yield (
            f"Distinct unclear answers: {len(unclear_answers):,}. "
            "Metrics that depend on them are ranges."
        )

    exact_match = runs[0].exact_match
    directories = [str(scored_run.run.directory) for scored_run in runs]
    arguments = ["decoding-protocol", command, *directories, *["--exact-match"] * exact_match]
    if any(scored_run.list_ungraded_answers() for scored_run in runs):
        model, url = _suggest_judge(runs)
        yield "To resolve them, let a model judge them:"
        yield f"    {shlex.join([*arguments, '--judge', model, '--judge-server', url])}"
        if not exact_match:
            yield "If your solutions list every accepted form, use --exact-match:"
            yield f"    {shlex.join([*arguments, '--exact-match'])}"
    yield f"To mark them yourself, edit {REVIEW_FILE}, and then run:"
    yield f"    {shlex.join(arguments)}"


def describe_excluded_settings(
    run: RunStore, unverified_capability_by_setting: Mapping[str, str]
) -> Iterator[str]:
    """Yield a note on each group of settings that is excluded from the recommendation."""
    for reason, names in _group_names_by_reason(run.excluded_settings).items():
        yield f"Not run: {join_names(names)}, because {reason}."
    for capability, names in _group_names_by_reason(unverified_capability_by_setting).items():
        if capability not in run.supported_parameters:
            hint = "Its probe results are missing; rerun the command to send the probes."
        elif capability == HIGH_TEMPERATURE_CAPABILITY:
            hint = "It may cap the temperature: the answers vary no more than at T=1."
        else:
            hint = "Neither the probes nor the answers vary as they should."
        yield (
            f"No verdict on {join_names(names)}: nothing shows that the server applies "
            f"{capability}. {hint}"
        )


def describe_completions(results: Results) -> Iterator[str]:
    run, completions = results.run, results.run.completions.values()
    complete_ids = {question.id for question in results.questions}
    incomplete_questions = [
        question for question in run.questions if question.id not in complete_ids
    ]
    if rejected_questions := [
        question for question in incomplete_questions if question.id in run.rejection_reasons
    ]:
        question_text, reason = (
            truncate_text(rejected_questions[0].text, MAX_EXCERPT_LENGTH),
            run.rejection_reasons[rejected_questions[0].id],
        )
        yield (
            f"Questions skipped: {len(rejected_questions):,}. "
            f'The first is "{question_text}", where {reason}.'
        )
    if len(incomplete_questions) > len(rejected_questions):
        yield (
            f"The run is unfinished: only the {len(results.questions):,} of its "
            f"{len(run.questions):,} questions that have all their answers count."
        )
    if reused_completions := [completion for completion in completions if completion.is_reused]:
        yield (
            f"{len(reused_completions):,} of {len(completions):,} answers come from earlier "
            f"runs, and were generated {describe_period(reused_completions)}. {REUSE_HINT}"
        )
    if truncated_counts := Counter(
        completion.setting_name for completion in completions if completion.is_truncated
    ):
        count_texts = (
            f"{truncated_counts[name]:,} in {name}"
            for name in run.config.settings
            if truncated_counts[name]
        )
        note = (
            f"{truncated_counts.total():,} answers were truncated at "
            f"{run.config.max_tokens:,} tokens ({', '.join(count_texts)})."
        )
        if run.config.is_chat:
            suggested_limit = run.config.suggest_max_tokens()
            option = (
                f"--max-tokens {suggested_limit}"
                if run.manifest.server
                else "a higher --max-tokens"
            )
            note += f" They are unclear. Rerunning with {option} repeats every request."
        yield note
    if unknown_count := sum(completion.is_truncated is None for completion in completions):
        yield f"{unknown_count:,} answers were stored without a truncation flag."
    if empty_count := sum(completion.empty_response_count for completion in completions):
        yield f"{empty_count:,} empty responses were not scored, and were requested again."
    if run.config.draw_count == 1:
        yield "With one draw, every answer is trivially repeatable."


def describe_scores(scored_run: ScoredRun) -> Iterator[str]:
    if scored_run.exact_match:
        yield "With --exact-match, an answer that contains none of the solutions counts as wrong."
    counts_by_scorer = Counter(score.scorer for score in scored_run.scores.values())
    if judge := scored_run.grades.judge:
        yield f"Distinct answers that {judge.model} has judged: {counts_by_scorer['judge']:,}."
        if ungraded_count := len(scored_run.list_ungraded_answers()):
            cause = (
                f" The last failure: {scored_run.judge_failure}."
                if scored_run.judge_failure
                else ""
            )
            yield f"Distinct answers that the judge has not graded: {ungraded_count:,}.{cause}"
    if counts_by_scorer["user"]:
        yield f"Distinct answers whose mark you have corrected: {counts_by_scorer['user']:,}."
    # Any other scorer name is the version of the CSV export from which the label was migrated.
    for export_version in sorted(counts_by_scorer.keys() - {"rule", "judge", "user"}):
        yield (
            f"Marks kept from a CSV export of version {export_version} that differ from the "
            f"rule's: {counts_by_scorer[export_version]:,}. Empty any that is not yours in "
            f"{REVIEW_FILE}."
        )
    for answer in scored_run.scores:
        if stale_override := scored_run.overrides.find_stale_override(answer):
            texts = answer.text, answer.question.text, "|".join(stale_override.targets)
            answer_text, question_text, targets = (
                truncate_text(text, MAX_EXCERPT_LENGTH) for text in texts
            )
            yield (
                f'Kept but not counted: your mark {stale_override.label} for "{answer_text}", '
                f'in "{question_text}", since its solutions were {targets}. '
                f"Mark it again in {REVIEW_FILE}."
            )
    yield from scored_run.overrides.notes


def describe_server(run: RunStore) -> Iterator[str]:
    supported_parameters = run.supported_parameters
    if ignored_parameters := [
        name for name in TRUNCATION_PARAMETERS if supported_parameters.get(name) is False
    ]:
        yield (
            f"The server ignores {join_names(ignored_parameters)}, "
            "so its default truncation may apply."
        )
    yield from run.server_warnings


def _suggest_judge(runs: Sequence[ScoredRun]) -> tuple[str, str]:
    """Return the (model, URL) of the current judge, else of a served model, else placeholders."""
    judges = [scored_run.grades.judge for scored_run in runs if scored_run.grades.judge]
    manifests = [scored_run.run.manifest for scored_run in runs]
    models = [(manifest.model, manifest.server) for manifest in manifests if manifest.server]
    return [*judges, *models, ("MODEL", "URL")][0]


def _group_names_by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    names_by_reason = defaultdict(list)
    for name, reason in reasons.items():
        names_by_reason[reason].append(name)
    return names_by_reason
