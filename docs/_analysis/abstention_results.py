"""The values quoted in doubt.md, the page on when to abstain from answering.

An abstention rule accepts an answer if a confidence signal reaches a threshold, and rejects it
otherwise.

`explained` attaches to a value the text that the site shows when a reader clicks that value.
`share(part, whole, ...)` does the same for the fraction `part / whole`. Their keyword `answers`
takes filters: the URL query that makes answers.md list the recorded answers that the value counts.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoding.protocol.metrics.estimates import CONFIDENCE_LEVEL, Estimate
from docs._analysis import abstention, recording
from docs._analysis import abstention_explanations as explanations
from docs._analysis.abstention import AGREEMENT_TEMPERATURE, TEMPERATURES, format_setting
from docs._analysis.abstention_statistics import RESAMPLE_COUNT, Evaluation, QuestionResult
from docs._analysis.agreement import DRAW_COUNT, MIN_AGREEMENT_COUNT
from docs._analysis.explained import (
    AnswerFilters,
    Explained,
    LocalizedText,
    Outcome,
    explained,
    share,
)
from docs._analysis.recording import LARGE_MODEL_RUN, SMALL_MODEL_RUN, detect_language

type Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class ModelResults:
    """One model's results on a set of questions."""

    display_name: str | LocalizedText
    evaluation: Evaluation
    filters: AnswerFilters | None  # None if answers.md cannot select exactly these questions
    run_name: str = ""

    @cached_property
    def by_language(self) -> dict[str, ModelResults]:
        return {lang: self._filter_language(lang) for lang in explanations.LANGUAGE_SUBSETS}

    def filter_parsed_choices(self) -> ModelResults:
        """Drop the questions whose answer names no multiple-choice option."""
        results = [result for result in self.evaluation.results if result.answer]
        return self._build_subset(results, explanations.PARSED_CHOICE_SUBSET)

    def filter_hardest_exam(self) -> ModelResults:
        """Keep the exam with the lowest accuracy."""
        results_by_exam: dict[str, list[QuestionResult]] = {}
        for result in self.evaluation.results:
            results_by_exam.setdefault(result.exam_name, []).append(result)
        hardest_exam = min(
            results_by_exam,
            key=lambda exam: fmean(result.is_correct for result in results_by_exam[exam]),
        )
        return self._build_subset(
            results_by_exam[hardest_exam], explanations.HARDEST_EXAM_SUBSET.bind(exam=hardest_exam)
        )

    def count_questions(self) -> int:
        explanation = explanations.QUESTION_COUNT.bind(model=self.display_name)
        return explained(len(self.evaluation.results), explanation, answers=self.extend_filters())

    def compute_accuracy(self) -> float:
        explanation = explanations.GREEDY_CORRECT.bind(model=self.display_name)
        filters = self.extend_filters(setting="greedy", show=Outcome.ALWAYS_CORRECT)
        return _explain_mean(self.evaluation.is_correct, explanation, filters)

    def compute_error_rate(self) -> float:
        explanation = explanations.GREEDY_INCORRECT.bind(model=self.display_name)
        filters = self.extend_filters(setting="greedy", show=Outcome.NEVER_CORRECT)
        return _explain_mean(~self.evaluation.is_correct, explanation, filters)

    def count_correct(self) -> int:
        return _get_numerator(self.compute_accuracy())

    def count_incorrect(self) -> int:
        return _get_numerator(self.compute_error_rate())

    def count_unparsed_choices(self) -> int:
        unparsed_count = sum(not result.answer for result in self.evaluation.results)
        return explained(
            unparsed_count, explanations.UNPARSED_CHOICE_COUNT.bind(model=self.display_name)
        )

    def apply_agreement_rule(
        self, temperature: float = AGREEMENT_TEMPERATURE, threshold: int = MIN_AGREEMENT_COUNT
    ) -> AbstentionResults:
        """Accept a greedy answer that equals at least `threshold` answers at `temperature`."""
        is_accepted = self.evaluation.agreement_counts[temperature] >= threshold
        criterion = explanations.AGREEMENT_CRITERION.bind(
            threshold=threshold, draw_count=DRAW_COUNT, temperature=temperature
        )
        filters = {"rule": abstention.AGREEMENT_RULE_NAMES[temperature], "min": str(threshold)}
        return AbstentionResults(self, is_accepted, self.evaluation.is_correct, criterion, filters)

    def apply_probability_rule(self, threshold: float) -> AbstentionResults:
        """Accept a greedy answer if its probability is at least `threshold`."""
        is_accepted = self.evaluation.probabilities >= threshold
        criterion = explanations.PROBABILITY_CRITERION.bind(threshold=threshold)
        filters = {"rule": abstention.PROBABILITY_RULE_NAME, "min": str(threshold)}
        return AbstentionResults(self, is_accepted, self.evaluation.is_correct, criterion, filters)

    def apply_majority_rule(self) -> AbstentionResults:
        """Apply the agreement rule to the majority answer, for a model with no greedy mode."""
        is_accepted = self.evaluation.majority_counts >= MIN_AGREEMENT_COUNT
        criterion = explanations.MAJORITY_CRITERION.bind(
            threshold=MIN_AGREEMENT_COUNT, draw_count=DRAW_COUNT, temperature=AGREEMENT_TEMPERATURE
        )
        filters = {"rule": abstention.MAJORITY_RULE_NAME, "min": str(MIN_AGREEMENT_COUNT)}
        return AbstentionResults(
            self, is_accepted, self.evaluation.is_majority_correct, criterion, filters
        )

    def estimate_abstention_gain(self) -> Estimate:
        """Return the accepted answers' accuracy minus all answers', in percentage points."""
        evaluation = self.evaluation
        explanation = explanations.ABSTENTION_ACCURACY_GAIN.bind(
            accepted_correct_count=int((evaluation.is_correct & evaluation.is_accepted).sum()),
            accepted_count=int(evaluation.is_accepted.sum()),
            correct_count=int(evaluation.is_correct.sum()),
            question_count=len(evaluation.results),
        )
        filters = self.extend_filters(**self.apply_agreement_rule().filters)
        estimate = evaluation.estimate_abstention_gain()
        return self._explain_estimate(estimate, explanation, scale=100, filters=filters)

    def estimate_voting_gain(self) -> Estimate:
        """Return the majority answers' accuracy minus the greedy ones', in percentage points."""
        evaluation = self.evaluation
        explanation = explanations.VOTING_ACCURACY_GAIN.bind(
            majority_correct_count=int(evaluation.is_majority_correct.sum()),
            correct_count=int(evaluation.is_correct.sum()),
            question_count=len(evaluation.results),
        )
        return self._explain_estimate(evaluation.estimate_voting_gain(), explanation, scale=100)

    def build_abstention_row(self) -> list[Any]:
        """Return the overall accuracy, and the agreement rule's coverage, accuracy and gain."""
        rule = self.apply_agreement_rule()
        gain = list(self.estimate_abstention_gain())
        return [self.compute_accuracy(), rule.compute_coverage(), rule.compute_accuracy(), gain]

    def build_auroc_row(self) -> list[list[float] | None]:
        """Return the AUROC of agreement at each temperature, and of the probability if recorded."""
        row: list[list[float] | None] = [
            self._estimate_auroc(
                self.evaluation.agreement_counts[temperature],
                explanations.AGREEMENT_SIGNAL.bind(temperature=temperature),
            )
            for temperature in TEMPERATURES
        ]
        probabilities = self.evaluation.probabilities
        if np.isnan(probabilities).any():
            return [*row, None]
        return [*row, self._estimate_auroc(probabilities, explanations.PROBABILITY_SIGNAL)]

    def build_accuracy_row(self) -> list[float]:
        """Return the accuracy under each setting that both recorded runs have."""
        accuracies = []
        for setting in recording.load_json(LARGE_MODEL_RUN)["settings"]:
            labels = recording.collect_labels(setting, self.run_name)
            explanation = explanations.SETTING_ACCURACY.bind(
                model=self.display_name,
                setting=setting,
                question_count=len(self.evaluation.results),
            )
            filters = self.extend_filters(setting=setting)
            accuracy = share(labels.count("right"), len(labels), explanation, answers=filters)
            accuracies.append(accuracy)
        return accuracies

    def get_question_result(self, question_text: str) -> QuestionResult:
        (result,) = (
            result for result in self.evaluation.results if result.question_text == question_text
        )
        return result

    def count_agreeing_answers(self, question_text: str) -> int:
        """Count the answers sampled at AGREEMENT_TEMPERATURE that equal the greedy answer."""
        result = self.get_question_result(question_text)
        agreement_count = result.agreement_counts[AGREEMENT_TEMPERATURE]
        filters = self.apply_agreement_rule().filters
        return self._explain_answer_count(
            agreement_count, question_text, explanations.AGREEMENT_COUNT, filters
        )

    def count_mentions(self, question_text: str, name: str) -> int:
        """Count the answers sampled at AGREEMENT_TEMPERATURE that contain `name`."""
        sampled_answers = self.get_sampled_answers(question_text, AGREEMENT_TEMPERATURE)
        mention_count = sum(name in answer for answer in sampled_answers)
        template = explanations.MENTION_COUNT.bind(name=name)
        filters = {"setting": format_setting(AGREEMENT_TEMPERATURE), "find": name}
        return self._explain_answer_count(mention_count, question_text, template, filters)

    def get_sampled_answers(self, question_text: str, temperature: float) -> list[str]:
        questions, answers = recording.load_run(self.run_name)
        question_index = [question.text for question in questions].index(question_text)
        return answers[question_index][format_setting(temperature)]

    def extend_filters(self, **filters: str) -> AnswerFilters | None:
        """Return `self.filters` updated with `filters`, or None if `self.filters` is None."""
        return None if self.filters is None else {**self.filters, **filters}

    def _filter_language(self, lang: str) -> ModelResults:
        results = [
            result
            for result in self.evaluation.results
            if detect_language(result.question_text) == lang
        ]
        subset = self._build_subset(results, explanations.LANGUAGE_SUBSETS[lang])
        return replace(subset, filters=self.extend_filters(lang=lang))

    def _build_subset(
        self, results: list[QuestionResult], name_template: LocalizedText
    ) -> ModelResults:
        """Restrict the model to `results`, with no filters: `self.filters` would match more."""
        display_name = name_template.bind(model=self.display_name)
        return ModelResults(display_name, Evaluation(results), None, self.run_name)

    def _explain_answer_count(
        self, answer_count: int, question_text: str, template: LocalizedText, filters: AnswerFilters
    ) -> int:
        explanation = template.bind(
            model=self.display_name,
            draw_count=DRAW_COUNT,
            temperature=AGREEMENT_TEMPERATURE,
            question=question_text,
        )
        question_id = self.get_question_result(question_text).id
        question_filters = self.extend_filters(q=question_id, **filters)
        return explained(answer_count, explanation, answers=question_filters)

    def _estimate_auroc(self, signal: NDArray[Any], signal_name: LocalizedText) -> list[float]:
        estimate = self.evaluation.estimate_auroc(signal)
        correct_count = int(self.evaluation.is_correct.sum())
        incorrect_count = len(self.evaluation.results) - correct_count
        pair_count = correct_count * incorrect_count
        explanation = explanations.AUROC.bind(
            correct_count=correct_count,
            incorrect_count=incorrect_count,
            pair_count=pair_count,
            concordant_count=round(estimate.value * pair_count, 1),  # a multiple of 0.5
            signal=signal_name,
        )
        return list(self._explain_estimate(estimate, explanation))

    def _explain_estimate(
        self,
        estimate: Estimate,
        template: LocalizedText,
        *,
        scale: int = 1,
        filters: AnswerFilters | None = None,
    ) -> Estimate:
        explanation = template.bind(model=self.display_name)
        ci_explanation = explanations.INTERVAL_BOUND.bind(
            estimate=explanation, resample_count=RESAMPLE_COUNT
        )
        return Estimate(
            explained(scale * estimate.value, explanation, answers=filters),
            explained(
                scale * estimate.low, ci_explanation.bind(quantile=(1 - CONFIDENCE_LEVEL) / 2)
            ),
            explained(
                scale * estimate.high, ci_explanation.bind(quantile=(1 + CONFIDENCE_LEVEL) / 2)
            ),
        )


class AbstentionResults(NamedTuple):
    """Which of a model's answers an abstention rule accepts, and which are correct."""

    model: ModelResults
    is_accepted: Mask
    is_correct: Mask
    criterion: LocalizedText
    filters: AnswerFilters  # select this rule and its threshold in answers.md

    def compute_coverage(self) -> float:
        return self._explain_rate(Outcome.ACCEPTED, self.is_accepted, explanations.COVERAGE)

    def compute_accuracy(self) -> float:
        mask = self.is_correct[self.is_accepted]
        return self._explain_rate(Outcome.ACCEPTED_CORRECT, mask, explanations.ACCEPTED_ACCURACY)

    def compute_error_rate(self) -> float:
        mask = ~self.is_correct[self.is_accepted]
        return self._explain_rate(
            Outcome.ACCEPTED_INCORRECT, mask, explanations.ACCEPTED_ERROR_RATE
        )

    def count_rejected_correct(self) -> int:
        mask = ~self.is_accepted[self.is_correct]
        return _get_numerator(
            self._explain_rate(Outcome.REJECTED_CORRECT, mask, explanations.REJECTED_CORRECT_COUNT)
        )

    def _explain_rate(self, outcome: Outcome, mask: Mask, template: LocalizedText) -> float:
        """Return the fraction of `mask` that is True, with an explanation."""
        explanation = template.bind(model=self.model.display_name, criterion=self.criterion)
        filters = self.model.extend_filters(**self.filters, show=outcome)
        return _explain_mean(mask, explanation, filters)


def _explain_mean(mask: Mask, explanation: LocalizedText, filters: AnswerFilters | None) -> float:
    """Return the fraction of `mask` that is True."""
    return share(int(mask.sum()), len(mask), explanation, answers=filters)


def _get_numerator(fraction: float) -> int:
    """Return the numerator of a result of `share`, with the same explanation and filters."""
    assert isinstance(fraction, Explained)
    assert fraction.fraction
    numerator, _ = fraction.fraction
    return explained(numerator, fraction.explanation, answers=fraction.answer_filters)


@cache
def load_model_results() -> tuple[ModelResults, ModelResults, ModelResults]:
    """Return the results of the small model, the large model and GPT-3.5."""
    return (
        ModelResults("SmolLM2-360M", abstention.evaluate_run(SMALL_MODEL_RUN), {}, SMALL_MODEL_RUN),
        ModelResults(
            "SmolLM2-1.7B",
            abstention.evaluate_run(LARGE_MODEL_RUN),
            {"model": "large"},
            LARGE_MODEL_RUN,
        ),
        ModelResults("GPT-3.5", abstention.evaluate_renze_study(), None),
    )


def get_recorded_temperature(setting: str) -> float:
    temperature: float = recording.load_json(LARGE_MODEL_RUN)["settings"][setting]["temperature"]
    return explained(temperature, explanations.RECORDED_TEMPERATURE)


def tabulate_prefix_effects(lang: str) -> list[list[Any]]:
    """Return one row per prompt prefix: the prefix, then each city's next-token probability."""
    prefix_effects = recording.load_json(recording.PREFIX_EFFECTS_STEM)
    # The stored key "fronts" holds the prefixes, and "sentence" the prompt that follows each.
    prefixes, prompt = prefix_effects[lang]["fronts"], prefix_effects[lang]["sentence"]
    rows = []
    for prefix, probs in zip(prefixes, prefix_effects[lang]["probs"], strict=True):
        template = explanations.NEXT_TOKEN_PROBABILITY.bind(prompt=prefix + prompt)
        city_probs = zip(prefix_effects["cities"], probs, strict=True)
        cells = [explained(prob, template.bind(city=city)) for city, prob in city_probs]
        rows.append([prefix.strip() or None, *cells])
    return rows
