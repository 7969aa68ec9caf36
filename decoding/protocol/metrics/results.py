"""Select the data for a run's metrics: its complete questions, and the settings that were applied.

A draw is one of the repeated completions of a question under one setting. Probes are test requests
that detect whether a server supports a capability: a sampling parameter, or a temperature above 1.
"""

from collections.abc import Mapping
from typing import NamedTuple

from decoding.protocol.config import (
    HIGH_TEMPERATURE_CAPABILITY,
    SamplingParams,
    get_required_capabilities,
)
from decoding.protocol.errors import ProtocolError
from decoding.protocol.metrics.estimates import DrawScores, ScoreMatrix
from decoding.protocol.metrics.paired import run_paired_t_test
from decoding.protocol.question import Question, compute_held_out_mask, count_groups
from decoding.protocol.run_store import RunStore
from decoding.protocol.scoring.score import Score
from decoding.protocol.scoring.scorers import ScoredRun


class Results(NamedTuple):
    scored_run: ScoredRun
    questions: list[Question]  # the questions that have every draw under every setting
    held_out_mask: list[bool]  # one flag per item of `questions`
    scores_by_setting: dict[str, ScoreMatrix]  # the scores of `questions`, by setting

    @property
    def run(self) -> RunStore:
        return self.scored_run.run


def collect_results(scored_run: ScoredRun) -> Results:
    """Return the scores of the complete questions. Missing draws would inflate repeatability."""
    run, settings = scored_run.run, scored_run.run.active_settings
    if not settings:
        name, reason = next(iter(run.excluded_settings.items()))
        raise ProtocolError(f"{run.directory}: cannot report on {name}: {reason}")
    logged_scores: dict[str, dict[str, list[Score]]] = {
        name: {question.id: [] for question in run.questions} for name in run.config.settings
    }
    for completion, answer in run.iter_answers():
        logged_scores[completion.setting_name][completion.question_id].append(
            scored_run.scores[answer]
        )
    questions, held_out_mask = [], []
    for question, is_held_out in zip(
        run.questions, compute_held_out_mask(run.questions), strict=True
    ):
        if all(len(logged_scores[name][question.id]) == run.config.draw_count for name in settings):
            questions.append(question)
            held_out_mask.append(is_held_out)
    if count_groups(questions) < 2:
        rejection_reason = next(iter(run.rejection_reasons.values()), None)
        cause = f" (for some, {rejection_reason})" if rejection_reason else ""
        raise ProtocolError(
            f"{run.directory}: {count_groups(questions)} question groups have all their answers, "
            f"expected at least 2{cause}; rerun the command to resume the run"
        )
    scores_by_setting = {
        name: [logged_scores[name][question.id] for question in questions] for name in settings
    }
    return Results(scored_run, questions, held_out_mask, dict(scores_by_setting))


def find_possibly_ignored_settings(results: Results) -> dict[str, str]:
    """Return the settings that a server may have ignored, each with the unverified capability.

    A capability is verified by its probes, or by a significant difference in answer diversity
    between two settings that differ only in that capability.
    """
    run = results.run
    unverified_capability_by_setting: dict[str, str] = {}
    for name, setting in run.active_settings.items() if run.manifest.server else ():
        for capability in get_required_capabilities(setting):
            is_confirmed = run.supported_parameters.get(capability)
            if not (is_confirmed or _changes_diversity(results, name, capability)):
                unverified_capability_by_setting.setdefault(name, capability)
    return unverified_capability_by_setting


def _changes_diversity(results: Results, setting_name: str, capability: str) -> bool:
    settings = results.run.active_settings
    less_diverse_name: str | None
    more_diverse_name: str | None
    if capability == "temperature":
        # Greedy or temperature only: no top-k, top-p or min-p.
        untruncated_names = [name for name in settings if len(settings[name]) == 1]
        untruncated_names.sort(key=lambda name: settings[name].get("temperature", 0))
        less_diverse_name, more_diverse_name = (
            (untruncated_names[0], untruncated_names[-1])
            if len(untruncated_names) > 1
            else (None, None)
        )
    elif capability == HIGH_TEMPERATURE_CAPABILITY:
        less_diverse_name, more_diverse_name = (
            _find_setting_name({**settings[setting_name], "temperature": 1}, settings),
            setting_name,
        )
    else:
        baseline_setting = {
            key: value for key, value in settings[setting_name].items() if key != capability
        }
        less_diverse_name, more_diverse_name = (
            setting_name,
            _find_setting_name(baseline_setting, settings),
        )
    if less_diverse_name is None or more_diverse_name is None:
        return False
    pairs = zip(
        results.scores_by_setting[more_diverse_name],
        results.scores_by_setting[less_diverse_name],
        strict=True,
    )
    differences = [
        _measure_diversity(more_diverse) - _measure_diversity(less_diverse)
        for more_diverse, less_diverse in pairs
    ]
    return run_paired_t_test(differences, results.questions).low > 0


def _find_setting_name(
    setting: SamplingParams, settings: Mapping[str, SamplingParams]
) -> str | None:
    return next((name for name in settings if settings[name] == setting), None)


def _measure_diversity(draw_scores: DrawScores) -> float:
    return len({score.answer_text for score in draw_scores}) / len(draw_scores)
