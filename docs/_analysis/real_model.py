"""The values quoted in real-model.md, computed from a small language model's recorded outputs.

A setting is a named decoding configuration, such as "T=0.3". An answer's label is "right", "wrong"
or "unclear", and a target is a correct answer. A consistent error is a question whose sampled
answers are all the same wrong answer.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
`share(part, whole, ...)` does the same for the fraction `part / whole`. Their keyword `answers`
takes filters: the URL query that makes answers.md list the recorded answers that the value counts.
"""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

from numpy.typing import ArrayLike

from decoding import sample, softmax
from decoding.protocol.config import DEFAULT_DRAW_COUNT, DEFAULT_SETTINGS
from decoding.protocol.metrics.estimates import (
    CONFIDENCE_LEVEL,
    Estimate,
    ScoreMatrix,
    SettingMetrics,
    compute_min_metrics,
)
from decoding.protocol.metrics.recommendation import Recommendation, recommend_setting
from decoding.protocol.question import Question, compute_held_out_mask, count_groups
from decoding.protocol.scoring.rule import Label
from decoding.protocol.scoring.score import Score
from decoding.protocol.scoring.tokens import normalize_words
from docs._analysis import real_model_explanations as explanations
from docs._analysis import recording, temperature_figure
from docs._analysis.explained import AnswerFilters, LocalizedText, Outcome, explained, share
from docs._analysis.real_model_explanations import describe_setting
from docs._analysis.recording import detect_language


class SeededContinuations(NamedTuple):
    """Continuations of one open-ended prompt, each sampled with a different seed."""

    prompt: str
    temperature: float
    continuations: list[list[str]]  # the sampled tokens, indexed by seed

    def build_table_row(self, seed: int) -> tuple[int, str, str]:
        """Return `seed`, the longest prefix shared with another continuation, and the suffix."""
        tokens = self.continuations[seed]
        others = self.continuations[:seed] + self.continuations[seed + 1 :]
        lengths = range(1, len(tokens) + 1)
        prefix_length = sum(
            any(other[:length] == tokens[:length] for other in others) for length in lengths
        )
        prefix = "".join(tokens[:prefix_length]).strip()
        suffix = "".join(tokens[prefix_length:]).strip()
        return explained(seed, explanations.SEED), prefix or "—", suffix or "␣"


def get_token_text(prompt_id: str, token_id: int) -> str:
    return str(recording.load_prompt(prompt_id)["tokens"][str(token_id)])


def get_vocabulary_size(logits: Sequence[float]) -> int:
    return explained(len(logits), explanations.VOCABULARY_SIZE)


def find_max_probability(logits: ArrayLike, token_id: int) -> float:
    """Return the token's highest probability over `temperature_figure.TEMPERATURES`."""
    temperatures = temperature_figure.TEMPERATURES
    max_probability = max(softmax(logits, temperature=t)[token_id] for t in temperatures)
    explanation = explanations.MAX_PROBABILITY.bind(
        count=len(temperatures), low=temperatures[0], high=temperatures[-1]
    )
    return explained(float(max_probability), explanation)


def load_seeded_continuations(prompt_logits: Sequence[float]) -> SeededContinuations:
    """Load the continuations, and check that `prompt_logits` reproduces each first token."""
    document = recording.load_json(recording.SEEDED_CONTINUATIONS_STEM)
    temperature = explained(document["temperature"], explanations.CONTINUATION_TEMPERATURE)
    continuations = document["texts"]
    for seed, tokens in enumerate(continuations):
        first_token_id = int(sample(prompt_logits, temperature=temperature, rng=seed))
        assert get_token_text("story-en", first_token_id) == tokens[0]
    return SeededContinuations(document["prompt"], temperature, continuations)


def get_sampling_parameters() -> list[float]:
    """Return the four compared temperatures in ascending order, then the top-p."""
    _greedy, *temperature_settings, top_p_setting = DEFAULT_SETTINGS.values()
    temperatures = [
        explained(setting["temperature"], explanations.TEMPERATURE)
        for setting in temperature_settings
    ]
    return [*temperatures, explained(top_p_setting["top_p"], explanations.TOP_P)]


def count_questions() -> int:
    return explained(len(_load_questions()), explanations.QUESTION_COUNT, answers={})


def count_question_groups() -> int:
    """Count the question groups. A group is a question and its translation."""
    group_count = count_groups(_load_questions())
    return explained(group_count, explanations.GROUP_COUNT, answers={"lang": "en"})


@cache
def compute_metrics() -> dict[str, SettingMetrics]:
    """Return the metrics of each setting. An "unclear" answer does not count as right."""
    questions = _load_questions()
    question_count = len(questions)
    metrics = {}
    for setting, score_matrix in _build_score_matrices().items():
        accuracy, repeatability, consistent_error_rate = compute_min_metrics(
            score_matrix, questions
        )
        filters = {"setting": setting}
        metrics[setting] = SettingMetrics(
            _explain_metric(
                accuracy,
                question_count * DEFAULT_DRAW_COUNT,
                explanations.ACCURACY,
                filters | {"show": "right"},
            ),
            _explain_metric(
                repeatability,
                question_count,
                explanations.REPEATABILITY,
                filters | {"show": Outcome.IDENTICAL_ANSWERS},
            ),
            _explain_metric(
                consistent_error_rate,
                question_count,
                explanations.CONSISTENT_ERROR_RATE,
                filters | {"show": Outcome.IDENTICAL_WRONG_ANSWERS},
            ),
        )
    return metrics


def tabulate_metrics() -> list[list[tuple[float, float, float]]]:
    """Return each metric as a fraction, with its confidence interval in percentage points."""

    def build_cell(metric: Estimate) -> tuple[float, float, float]:
        interval = _explain_interval(
            100 * metric.low, 100 * metric.high, explanations.PROPORTION_BOUND
        )
        return metric.value, *interval

    return [[build_cell(metric) for metric in row] for row in compute_metrics().values()]


def compute_unclear_rate(setting: str) -> float:
    labels = recording.collect_labels(setting)
    explanation = explanations.UNCLEAR_RATE.bind(setting=describe_setting(setting))
    filters = {"setting": setting, "show": "unclear"}
    return share(labels.count("unclear"), len(labels), explanation, answers=filters)


def compute_starts_with_target_rate(setting: str) -> float:
    """Return the fraction of the setting's unclear answers that start with a target."""
    starts_with_target = [
        any(
            normalize_words(score.answer_text).startswith(f"{normalize_words(target)} ")
            for target in question.targets
        )
        for question, scores in zip(
            _load_questions(), _build_score_matrices()[setting], strict=True
        )
        for score in scores
        if score.label == "unclear"
    ]
    return share(
        sum(starts_with_target), len(starts_with_target), explanations.STARTS_WITH_TARGET_RATE
    )


def tabulate_consistent_errors(setting: str, question_ids: Sequence[str]) -> list[list[str]]:
    """Return the text, answer and target of each question, which must be a consistent error."""
    rows_by_id = {
        recording.get_question_id(question): [
            question.text,
            answers[setting][0],
            question.targets[0],
        ]
        for question, answers, labels in zip(
            *recording.load_run(), recording.compute_labels(), strict=True
        )
        if recording.are_equal_when_normalized(answers[setting])
        and set(labels[setting]) == {"wrong"}
    }
    return [rows_by_id[question_id] for question_id in question_ids]


def count_greedy_outcomes() -> tuple[int, int]:
    """Count the questions whose greedy answer is right, and the others."""
    correct_count = sum(_get_greedy_correctness())
    incorrect_count = len(_load_questions()) - correct_count
    return (
        explained(
            correct_count,
            explanations.GREEDY_CORRECT_COUNT,
            answers={"setting": "greedy", "show": Outcome.ALWAYS_CORRECT},
        ),
        explained(
            incorrect_count,
            explanations.GREEDY_INCORRECT_COUNT,
            answers={"setting": "greedy", "show": Outcome.NEVER_CORRECT},
        ),
    )


def tabulate_accuracy_by_greedy_outcome() -> list[tuple[float, float]]:
    """Return each setting's accuracy where the greedy answer is right, and where it is not."""
    is_correct = _get_greedy_correctness()
    is_incorrect = [not correct for correct in is_correct]
    return [
        (
            _compute_accuracy(setting, is_correct, explanations.GREEDY_CORRECT_SUBSET),
            _compute_accuracy(setting, is_incorrect, explanations.GREEDY_INCORRECT_SUBSET),
        )
        for setting in DEFAULT_SETTINGS
    ]


def tabulate_accuracy_by_language() -> list[tuple[float, ...]]:
    """Return each setting's accuracy in English and in Spanish."""
    subset_descriptions = {"en": explanations.ENGLISH_SUBSET, "es": explanations.SPANISH_SUBSET}

    def compute_cell(setting: str, lang: str) -> float:
        mask = [detect_language(question.text) == lang for question in _load_questions()]
        return _compute_accuracy(
            setting, mask, subset_descriptions[lang], {"lang": lang, "setting": setting}
        )

    return [
        tuple(compute_cell(setting, lang) for lang in subset_descriptions)
        for setting in DEFAULT_SETTINGS
    ]


@cache
def compute_recommendation(unclear_as: Label = "wrong") -> Recommendation:
    """Return the result of `recommend_setting`, with each "unclear" label set to `unclear_as`."""
    questions = _load_questions()
    return recommend_setting(
        _build_score_matrices(unclear_as), questions, compute_held_out_mask(questions)
    )


def estimate_held_out_accuracy(setting: str) -> Estimate:
    is_held_out = compute_held_out_mask(_load_questions())
    score_matrix = list(compress(_build_score_matrices()[setting], is_held_out))
    questions = list(compress(_load_questions(), is_held_out))
    _, ci_low, ci_high = compute_min_metrics(score_matrix, questions).accuracy
    filters = {"part": "held-out", "setting": setting}
    accuracy = _compute_accuracy(setting, is_held_out, explanations.HELD_OUT_SUBSET, filters)
    interval = _explain_interval(ci_low, ci_high, explanations.PROPORTION_BOUND)
    return Estimate(accuracy, *interval)


def tabulate_paired_differences() -> list[tuple[float, tuple[float, float]]]:
    """Return the chosen setting's held-out accuracy minus each other's, in percentage points."""
    recommendation, questions = compute_recommendation(), _load_questions()
    group_count = count_groups(list(compress(questions, compute_held_out_mask(questions))))
    ci_explanation = explanations.PAIRED_DIFFERENCE_BOUND.bind(group_count=group_count)
    assert recommendation.chosen_name
    rows = []
    for other_setting, paired_difference in recommendation.differences.items():
        difference, ci_low, ci_high, _ = paired_difference.pessimistic_test
        explanation = explanations.PAIRED_DIFFERENCE.bind(
            chosen=describe_setting(recommendation.chosen_name),
            other=describe_setting(other_setting),
            accuracy=_describe_held_out_accuracy(recommendation.chosen_name),
            other_accuracy=_describe_held_out_accuracy(other_setting),
        )
        filters = {"part": "held-out", "setting": f"{recommendation.chosen_name},{other_setting}"}
        interval = _explain_interval(100 * ci_low, 100 * ci_high, ci_explanation)
        rows.append((explained(100 * difference, explanation, answers=filters), interval))
    return rows


def _describe_held_out_accuracy(setting: str) -> LocalizedText:
    labels = _collect_subset_labels(setting, compute_held_out_mask(_load_questions()))
    correct_count = labels.count("right")
    return explanations.ACCURACY_WITH_COUNTS.bind(
        accuracy=correct_count / len(labels), part=correct_count, whole=len(labels)
    )


def _collect_subset_labels(setting: str, question_mask: Sequence[bool]) -> list[Label]:
    selected_labels = compress(recording.compute_labels(), question_mask)
    return [label for labels in selected_labels for label in labels[setting]]


def _load_questions() -> list[Question]:
    return recording.load_run()[0]


@cache
def _build_score_matrices(unclear_as: Label = "unclear") -> dict[str, ScoreMatrix]:
    """Return, by setting and then by question, the `Score` of each sampled answer."""

    def build_score(answer: str, label: Label) -> Score:
        # Recorded answers are a few words long, so the normalised text is the extracted answer.
        return Score(answer, unclear_as if label == "unclear" else label, normalize_words(answer))

    scored_questions = list(zip(recording.load_run()[1], recording.compute_labels(), strict=True))
    return {
        setting: [
            list(map(build_score, answers[setting], labels[setting], strict=True))
            for answers, labels in scored_questions
        ]
        for setting in DEFAULT_SETTINGS
    }


def _get_greedy_correctness() -> list[bool]:
    return [labels["greedy"][0] == "right" for labels in recording.compute_labels()]


def _compute_accuracy(
    setting: str,
    question_mask: Sequence[bool],
    subset_description: LocalizedText,
    filters: AnswerFilters | None = None,
) -> float:
    labels = _collect_subset_labels(setting, question_mask)
    explanation = explanations.SUBSET_ACCURACY.bind(
        setting=describe_setting(setting), subset=subset_description, count=sum(question_mask)
    )
    return share(labels.count("right"), len(labels), explanation, answers=filters)


def _explain_metric(
    metric: Estimate, denominator: int, template: LocalizedText, filters: AnswerFilters
) -> Estimate:
    explanation = template.bind(
        setting=describe_setting(filters["setting"]), draw_count=DEFAULT_DRAW_COUNT
    )
    numerator = round(metric.value * denominator)
    return metric._replace(value=share(numerator, denominator, explanation, answers=filters))


def _explain_interval(
    ci_low: float, ci_high: float, template: LocalizedText
) -> tuple[float, float]:
    return (
        explained(ci_low, template.bind(bound_name=explanations.LOWER, level=CONFIDENCE_LEVEL)),
        explained(ci_high, template.bind(bound_name=explanations.UPPER, level=CONFIDENCE_LEVEL)),
    )
