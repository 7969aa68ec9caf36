"""Render the report that compares two runs on the same questions, such as two models.

In comparison.json, "folder" is the directory of a run, and "lead_of_b" is the accuracy of run B
minus that of run A.
"""

from collections.abc import Iterator
from typing import Any

from decoding.protocol.metrics.estimates import CONFIDENCE_LEVEL
from decoding.protocol.metrics.results import find_possibly_ignored_settings
from decoding.protocol.metrics.summary import ComparisonMetrics
from decoding.protocol.report import notes
from decoding.protocol.report.layout import (
    INTERVAL_CAPTION,
    Report,
    dump_difference,
    dump_range,
    format_difference,
    format_json,
    format_paragraph,
    format_range,
    format_table,
)
from decoding.protocol.runs import describe_runs
from decoding.protocol.text import escape_unprintable, join_names


def render_comparison(metrics: ComparisonMetrics) -> Report:
    """Return the comparison's text, and comparison.json for the directory of run B."""
    recommendation, runs = (
        metrics.recommendation,
        [run_results.run for run_results in metrics.runs.values()],
    )
    scored_runs = [results.scored_run for results in metrics.runs.values()]
    unclear_notes = list(
        notes.describe_unclear_answers("compare", scored_runs, metrics.pessimistic_decision_text)
    )
    run_notes = list(_describe_run_notes(metrics))
    document: dict[str, Any] = {
        "decision": recommendation.decision,
        "best": next(iter(recommendation.recommended_names), None),
        "level": CONFIDENCE_LEVEL,
    }
    run_lines = []
    for name, run, run_title in zip(metrics.runs, runs, describe_runs(runs), strict=True):
        document[name.lower()] = {"folder": str(run.directory), "run": run_title}
        run_lines += [f"{name}: {run.directory}", f"   {run_title}"]

    rows, settings = [["setting", "A", "B", "lead of B in points", "adjusted p", ""]], {}
    for name, metric_ranges in metrics.settings.items():
        accuracy_a, accuracy_b = (
            (metric_range.min_metrics.accuracy, metric_range.max_metrics.accuracy)
            for metric_range in metric_ranges
        )
        difference = recommendation.differences[name]
        rows.append(
            [
                name,
                format_range(*accuracy_a),
                format_range(*accuracy_b),
                *format_difference(difference, "B", "A"),
            ]
        )
        settings[name] = {
            "a": dump_range(*accuracy_a),
            "b": dump_range(*accuracy_b),
            "lead_of_b": dump_difference(difference),
        }
    document |= {
        "questions": metrics.shared_question_count,
        "settings": settings,
        "notes": unclear_notes + run_notes,
    }
    title = (
        f"Accuracy on {metrics.shared_question_count:,} questions, {INTERVAL_CAPTION}, and paired "
        "t tests with Holm's adjustment:"
    )
    sections = [
        *map(format_paragraph, [recommendation.decision, *unclear_notes]),
        "\n".join(map(escape_unprintable, run_lines)),
        format_table(title, rows),
        *map(format_paragraph, run_notes),
    ]
    file_contents = {"comparison.json": format_json(document)}
    return Report("\n\n".join(sections) + "\n", runs[-1].directory, file_contents)


def _describe_run_notes(metrics: ComparisonMetrics) -> Iterator[str]:
    for name, results in metrics.runs.items():
        sentences = [
            *notes.describe_excluded_settings(results.run, {}),
            *notes.describe_completions(results),
            *notes.describe_scores(results.scored_run),
        ]
        if unshared_count := len(results.questions) - metrics.shared_question_count:
            reason = "the other run lacks them or has different targets"
            sentences.append(f"Excluded, as {reason}: {unshared_count:,}.")
        if setting_names := list(find_possibly_ignored_settings(results)):
            sentences.append(f"Nothing shows that its server applies {join_names(setting_names)}.")
        if sentences:
            yield f"{name}: {' '.join(sentences)}"
