"""Helpers that create run directories, and read and edit their CSV exports.

A run directory stores one evaluation's configuration, completions and reports. In the CSV exports,
the "mark" column is the label and "by" is the scorer. A setting is a named set of sampling
parameters, such as "greedy" or "T=1".
"""

import csv
import os
import time
from pathlib import Path

from decoding.protocol.config import DEFAULT_SYSTEM_PROMPT, RunConfig, parse_setting
from decoding.protocol.question import Question, compute_held_out_mask
from decoding.protocol.records import Completion
from decoding.protocol.run_store import RunStore, build_manifest, create_run_directory

LEGACY_RUNS_DIRECTORY = Path(__file__).with_name("released")  # one run per released version
# Answers to a question whose target is 12, by outcome code: r and R are right, w and x are wrong,
# and u and v are unclear.
ANSWERS_BY_OUTCOME = {"r": "12", "R": "**twelve**", "w": "13", "x": "14"}
ANSWERS_BY_OUTCOME |= {"u": "A dozen or so.", "v": "Some say 12, and some do not."}


def create_run(output_directory, questions, config, get_answer, model="m"):
    """Return the directory of a completed run whose answers are `get_answer(question, key)`."""
    manifest = build_manifest({"model": model}, config, questions)
    store = RunStore(create_run_directory(output_directory, manifest))
    missing_completions = store.list_missing_completions()
    store.append(
        Completion(*key, get_answer(question, key), False) for question, key in missing_completions
    )
    return store.directory


def create_run_from_outcomes(
    output_directory, question_count, get_outcomes, model="m", system_prompt=DEFAULT_SYSTEM_PROMPT
):
    """Return the directory of a completed run whose answers are specified by outcome codes.

    `get_outcomes(index, is_held_out)` returns a dict for the question at `index`. It maps each
    setting to a string with one ANSWERS_BY_OUTCOME key for each draw, such as {"T=1": "rw"}.
    """
    questions = [Question(f"q{index}", ("12",), f"q{index}") for index in range(question_count)]
    outcomes_by_question = dict(
        zip(
            questions,
            map(get_outcomes, range(question_count), compute_held_out_mask(questions), strict=True),
            strict=True,
        )
    )
    first_outcomes = outcomes_by_question[questions[0]]
    settings = dict(map(parse_setting, first_outcomes))
    draw_count = max(map(len, first_outcomes.values()))
    config = RunConfig(settings, draw_count, max_tokens=256, system_prompt=system_prompt)

    def get_answer(question, key):
        return ANSWERS_BY_OUTCOME[outcomes_by_question[question][key.setting_name][key.draw_index]]

    return create_run(output_directory, questions, config, get_answer, model)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_labels_and_scorers(run_directory):
    """Return the (label, scorer) pair of each row of answers.csv."""
    return [(row["mark"], row["by"]) for row in read_rows(run_directory / "answers.csv")]


def edit_csv_export(path, changes, save_as=None):
    """Apply `changes`, {row index: {column: value}}, to a CSV export. Return the saved bytes.

    The file is saved as Excel in a Spanish locale might save it: in cp1252, with semicolons, with
    the rows reordered and the answers converted to dates. `save_as` is an optional new filename.
    """
    rows = [row | changes.get(index, {}) for index, row in enumerate(read_rows(path))]
    destination = path.with_name(save_as or path.name)
    with destination.open("w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, {name: "" for row in rows for name in row}, delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"answer": "01-feb"} for row in reversed(rows))
    # Set the mtime, because the file system's clock may be too coarse to order two edits.
    os.utime(destination, (time.time(), time.time()))
    return destination.read_bytes()


def override_labels(run_directory, get_label):
    """Set the label of each row of review.csv for which `get_label(row)` returns one."""
    path = run_directory / "review.csv"
    labels = enumerate(map(get_label, read_rows(path)))
    if changes := {index: {"mark": label} for index, label in labels if label}:
        edit_csv_export(path, changes)
