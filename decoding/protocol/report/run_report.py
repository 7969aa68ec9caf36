"""Render the report on one run: the recommendation, followed by the supporting metrics.

In report.json, "chosen" is the most accurate setting on the questions that are not held out, and
"best" lists the recommended settings. "leads" are the differences in accuracy between the chosen
setting and each other setting, "said" is the model's answer, and "solutions" are the accepted
answers. Under "agreement", "answer" and "draws" are setting names, and "required" is the minimum
vote count.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from decoding.protocol.metrics.agreement import AgreementCurve
from decoding.protocol.metrics.estimates import CONFIDENCE_LEVEL
from decoding.protocol.metrics.summary import RunMetrics
from decoding.protocol.question import Question
from decoding.protocol.report import notes
from decoding.protocol.report.layout import (
    INTERVAL_CAPTION,
    LINE_LENGTH,
    Report,
    dump_difference,
    dump_range,
    format_difference,
    format_json,
    format_paragraph,
    format_percentage_points,
    format_range,
    format_table,
)
from decoding.protocol.runs import describe_runs
from decoding.protocol.text import escape_unprintable, truncate_text
lazy from decoding.protocol.report.figure import plot_metrics

MAX_PRINTED_QUESTIONS = 10  # of those that the model never answered correctly


def render_report(metrics: RunMetrics) -> Report:
    results, run = metrics.results, metrics.results.run
    run_notes = [
        *notes.describe_unclear_answers(
            "report", [results.scored_run], metrics.pessimistic_decision_text
        ),
        *notes.describe_excluded_settings(run, metrics.unverified_capability_by_setting),
        *notes.describe_completions(results),
        *notes.describe_scores(results.scored_run),
    ]
    server_warnings = list(notes.describe_server(run))
    sections = [
        *map(format_paragraph, [metrics.recommendation.decision, *run_notes]),
        _format_settings(metrics),
        _format_differences(metrics),
        _format_agreement(metrics.agreement),
        format_paragraph(" ".join(server_warnings)),
    ]
    report_text = "\n\n".join(filter(None, sections))
    printed_list_text, full_list_text = (
        "\n".join(_format_always_wrong_questions(metrics.always_wrong_answers, max_count))
        for max_count in (MAX_PRINTED_QUESTIONS, len(metrics.always_wrong_answers))
    )
    min_metrics = {
        name: metric_range.min_metrics for name, metric_range in metrics.settings.items()
    }
    max_metrics = {
        name: metric_range.max_metrics for name, metric_range in metrics.settings.items()
    }
    chart = plot_metrics(min_metrics, run.active_settings, lang="en", max_metrics=max_metrics)
    file_contents = {
        "figure.svg": chart.svg(),
        "report.json": format_json(_dump_metrics(metrics, [*run_notes, *server_warnings])),
        "table.txt": f"{report_text}\n\n{full_list_text}\n",
    }
    return Report(f"{report_text}\n\n{printed_list_text}\n", run.directory, file_contents)


def _dump_metrics(metrics: RunMetrics, all_notes: list[str]) -> dict[str, Any]:
    recommendation, curve = metrics.recommendation, metrics.agreement
    excluded_settings = metrics.results.run.excluded_settings
    return {
        "decision": recommendation.decision,
        "best": recommendation.recommended_names,
        "level": CONFIDENCE_LEVEL,
        "questions": len(metrics.results.questions),
        "settings": {
            name: dump_range(minimum, maximum) | {"unclear": unclear_fraction}
            for name, (minimum, maximum, unclear_fraction) in metrics.settings.items()
        },
        "not_compared": [*excluded_settings, *metrics.unverified_capability_by_setting],
        "chosen": recommendation.chosen_name,
        "leads": {
            name: dump_difference(difference)
            for name, difference in recommendation.differences.items()
        },
        "agreement": None if isinstance(curve, str) else _dump_agreement(curve),
        "always_wrong": [
            {"question": question.text, "said": answer, "solutions": question.formatted_targets}
            for question, answer in metrics.always_wrong_answers.items()
        ],
        "notes": all_notes,
    }


def _dump_agreement(curve: AgreementCurve) -> dict[str, Any]:
    steps = [
        {"required": min_votes, "answered": coverage} | dump_range(minimum, maximum)
        for min_votes, coverage, minimum, maximum in curve.points
    ]
    return {"answer": curve.answer_setting, "draws": curve.vote_setting, "steps": steps}


def _format_settings(metrics: RunMetrics) -> str:
    rows = [["setting", "accuracy", "repeatability", "stably wrong", "unclear"]]
    for name, (minimum, maximum, unclear_fraction) in metrics.settings.items():
        ranges = map(format_range, minimum, maximum, strict=True)
        rows.append([name, *ranges, format_percentage_points(unclear_fraction)])
    (run_title,) = describe_runs([metrics.results.run])
    title = f"All {len(metrics.results.questions):,} questions, {INTERVAL_CAPTION}:"
    return f"{format_paragraph(f'Run: {run_title}.')}\n{format_table(title, rows)}"


def _format_differences(metrics: RunMetrics) -> str:
    if (chosen_name := metrics.recommendation.chosen_name) is None:
        return ""
    rows = [["against", "lead in points", "adjusted p", ""]]
    for name, difference in metrics.recommendation.differences.items():
        rows.append([name, *format_difference(difference, chosen_name, name)])
    title = (
        f"Chosen on one half: {chosen_name}. On the {sum(metrics.results.held_out_mask):,} "
        "held-out questions, by paired t tests with Holm's adjustment:"
    )
    return format_table(title, rows)


def _format_agreement(curve: AgreementCurve | str) -> str:
    if isinstance(curve, str):
        return format_paragraph(curve)
    rows = [["draws that agree", "answered", "accuracy of those"]]
    for min_votes, coverage, minimum, maximum in curve.points:
        rows.append(
            [
                f"{min_votes} or more",
                format_percentage_points(coverage),
                format_range(minimum, maximum),
            ]
        )
    if curve.answer_setting == curve.vote_setting:
        acceptance_criterion = (
            f"a first answer at {curve.vote_setting} only when the other draws repeat it"
        )
    else:
        acceptance_criterion = (
            f"the greedy answer only when draws at {curve.vote_setting} repeat it"
        )
    return format_table(f"If you give {acceptance_criterion}, in %:", rows)


def _format_always_wrong_questions(
    answers: Mapping[Question, str], max_count: int
) -> Iterator[str]:
    if not answers:
        yield "No question is known to be always wrong."
        return
    yield f"No right answer in any setting ({len(answers):,}). Check the solutions:\n"
    for question in list(answers)[:max_count]:
        texts = question.text, answers[question], "|".join(question.formatted_targets)
        question_text, answer, targets = (
            escape_unprintable(truncate_text(text, LINE_LENGTH)) for text in texts
        )
        yield f'- {question_text}\n  Said "{answer}". Solution: {targets}'
    if len(answers) > max_count:
        yield f"The other {len(answers) - max_count:,} are in table.txt."
