"""Loads language models' recorded outputs, so that the site builds without a model.

A run is the output of `decoding.protocol` on questions.csv: the answers to each question under each
decoding setting. The scorer gives each answer a label: "right", "wrong" or "unclear".
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from decoding.protocol.dataset import load_dataset
from decoding.protocol.question import Question
from decoding.protocol.run_store import AnswersBySetting
from decoding.protocol.scoring.rule import Label, match_answer
from decoding.protocol.scoring.tokens import normalize_words

type LabelsBySetting = dict[str, list[Label]]  # one question's labels, in the order of its answers

MODEL_ID = "HuggingFaceTB/SmolLM2-360M-Instruct"
REVISION = "a10cc1512eabd3dde888204e902eca88bddb4951"
DATASET_PATH = Path(__file__).parents[1] / "_recorders" / "questions.csv"
DATA_DIRECTORY = Path(__file__).parents[1] / "assets" / "data"

# The names of the two recorded protocol runs: SmolLM2-360M's and SmolLM2-1.7B's.
SMALL_MODEL_RUN = "protocol"
LARGE_MODEL_RUN = "protocol-large"
# Appended to a run's name, for the file that has the probability of each greedy answer.
GREEDY_PROBABILITIES_SUFFIX = "-own"

# The filename stems of the other JSON files in DATA_DIRECTORY.
DIVERGENCES_STEM = "forks"  # where batched and unbatched greedy outputs diverge
FACT_CANDIDATES_STEM = "generation-screening"  # factual prompts considered for the token tree
PREFIX_EFFECTS_STEM = "facts"  # next-token probabilities of one prompt after different prefixes
SEEDED_CONTINUATIONS_STEM = "story"
TEMPERATURE_PROMPT_STEM = "typed-temperature"  # a prompt that asks for temperature zero


def load_json(stem: str) -> Any:
    return json.loads((DATA_DIRECTORY / f"{stem}.json").read_text(encoding="utf-8"))


@cache
def load_prompt(prompt_id: str) -> Any:
    """Load a prompt: "text" is the prompt, and "tokens" maps top next-token IDs to their text."""
    return next(prompt for prompt in load_json("prompts")["prompts"] if prompt["id"] == prompt_id)


def load_run(run_name: str = SMALL_MODEL_RUN) -> tuple[list[Question], list[AnswersBySetting]]:
    """Return the run's questions, with targets from questions.csv, and the model's answers."""
    return _load_run(run_name)


def compute_labels(run_name: str = SMALL_MODEL_RUN) -> list[LabelsBySetting]:
    """Return each question's labels, from the rule-based scorer `match_answer`."""
    return _compute_labels(run_name)


def collect_labels(setting: str, run_name: str = SMALL_MODEL_RUN) -> list[Label]:
    """Return the labels of all answers under `setting`, as a flat list."""
    return [label for labels in _compute_labels(run_name) for label in labels[setting]]


# Cached functions have no default: `cache` would store f() and f(SMALL_MODEL_RUN) separately.
@cache
def _load_run(run_name: str) -> tuple[list[Question], list[AnswersBySetting]]:
    run = load_json(run_name)
    questions_by_text = {question.text: question for question in load_dataset(DATASET_PATH)}
    return [questions_by_text[text] for text, *_ in run["questions"]], run["answers"]


@cache
def _compute_labels(run_name: str) -> list[LabelsBySetting]:
    run_labels = []
    for question, answers in zip(*load_run(run_name), strict=True):
        distinct_answers = set().union(*answers.values())
        labels = {answer: match_answer(question, answer).label for answer in distinct_answers}
        run_labels.append(
            {setting: [labels[answer] for answer in answers[setting]] for setting in answers}
        )
    return run_labels


def are_equal_when_normalized(answers: Sequence[str]) -> bool:
    return len(set(map(normalize_words, answers))) == 1


def detect_language(question_text: str) -> str:
    """Return "es" or "en". Every Spanish question of the dataset contains "¿"."""
    return "es" if "¿" in question_text else "en"


def get_question_id(question: Question) -> str:
    """Return the question's ID in answers.md, such as "capital-peru-es"."""
    return f"{question.group}-{detect_language(question.text)}"
