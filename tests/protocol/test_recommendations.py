"""Tests that unclear answers and stale data never cause a false recommendation.

A recommendation ("best" in report.json) names the most accurate settings or run. A setting is a
named set of sampling parameters, such as "greedy" or "T=1". The judge is a model that grades the
answers that the rule-based scorer cannot. An override is a label that the user edits in a CSV
export. `cli.get_accuracy_range` returns the accuracy with unclear answers counted as wrong, and
then as right.
"""

import random
import re
import shlex
from collections import Counter
from itertools import count, product

import pytest

from decoding.protocol.metrics.paired import ALPHA
from decoding.protocol.metrics.recommendation import recommend_setting
from decoding.protocol.question import Question
from decoding.protocol.run_store import RunStore
from decoding.protocol.scoring.score import Answer, Score
from decoding.protocol.scoring.scorers import score_by_matcher
from tests.protocol.fake_model import make_questions
from tests.protocol.fake_server import (
    PROBE_PROMPT,
    get_prompt,
    make_error_response,
    make_grade_response,
    make_response,
)
from tests.protocol.run_files import (
    create_run_from_outcomes,
    override_labels,
    read_rows,
)

DATASET_ROWS = [f"q{index},United States" for index in range(40)]


def make_handler_by_setting(greedy_answer, sampled_answer):
    """Return a callback that gives `greedy_answer` at temperature 0, and else `sampled_answer`."""
    return lambda body: make_response(sampled_answer if body["temperature"] else greedy_answer)


def assert_recommendation_pending(cli):
    assert cli.stdout.startswith("No recommendation yet"), cli.stdout
    assert "If they are all wrong, the result is:" in cli.stdout


def test_recommendation_is_pending_until_suggested_command_resolves_synonyms(
    run_evaluation, cli, server, judge
):
    server.on_question = make_handler_by_setting("United States", "USA")
    assert run_evaluation(rows=DATASET_ROWS) == 0
    assert_recommendation_pending(cli)
    assert "it depends on: 40. If they are all wrong, the result is: use greedy:" in cli.stdout
    assert (cli.report["best"], cli.get_accuracy_range("T=1")) == ([], [0, 1])
    exact_match_command, judge_command = (
        shlex.split(next(note for note in cli.report["notes"] if re.match(pattern, note)))[1:]
        for pattern in (" .* --exact-match", " .* --judge")
    )
    assert cli.invoke(*exact_match_command) == 0
    assert cli.report["best"] == ["greedy"]
    server.on_question = judge.on_question
    assert cli.invoke(*judge_command) == 0
    assert (cli.report["best"], cli.get_accuracy_range("T=1")) == ([], [1, 1])


def test_exact_match_labels_answer_unclear_when_it_contains_a_target(run_evaluation, cli, server):
    server.on_question = make_handler_by_setting("United States", "Probably the United States")
    assert run_evaluation("--exact-match", rows=DATASET_ROWS) == 0
    assert_recommendation_pending(cli)


@pytest.mark.parametrize(
    "failure_response",
    [make_error_response(429, code="insufficient_quota"), make_response("Service is busy")],
)
def test_ungraded_answers_stay_unclear_when_judge_fails(
    run_evaluation, cli, server, judge, failure_response
):
    server.on_question, request_counter = make_handler_by_setting("United States", "USA"), count()
    judge.on_grade = lambda answer: (
        make_grade_response(answer, "right") if next(request_counter) < 20 else failure_response
    )
    assert run_evaluation(*judge.options, "--parallel=1", rows=DATASET_ROWS) == 0
    assert "The last failure" in cli.stdout
    assert cli.invoke("report", cli.run_directory) == 0
    assert_recommendation_pending(cli)
    assert "the judge has not graded: 20" in cli.stdout
    judge.on_grade, judge.request_bodies = lambda answer: make_grade_response(answer, "right"), []
    assert cli.invoke("report", cli.run_directory, *judge.options) == 0
    assert (len(judge.request_bodies), cli.get_accuracy_range("T=1")) == (20, [1, 1])


def test_new_setting_stays_unclear_when_run_without_judge(run_evaluation, cli, server, judge):
    server.on_question = make_handler_by_setting("America", "USA")
    assert (
        run_evaluation(*judge.options, rows=DATASET_ROWS, settings="greedy")
        == run_evaluation(rows=DATASET_ROWS)
        == 0
    )
    assert_recommendation_pending(cli)
    assert (cli.get_accuracy_range("greedy"), cli.get_accuracy_range("T=1")) == ([1, 1], [0, 1])


def test_comparison_is_pending_when_only_one_run_has_overrides(run_evaluation, cli, server):
    directories = []
    for model in "America", "USA":
        server.on_question = lambda body: make_response(body["model"])
        assert run_evaluation(f"--model={model}", rows=DATASET_ROWS, settings="greedy") == 0
        directories.append(cli.run_directory)
    override_labels(directories[0], lambda _: "right")
    assert cli.invoke("compare", *directories) == 0
    assert_recommendation_pending(cli)


@pytest.mark.parametrize("settings", ["greedy", "greedy, T=1"])
def test_completions_are_not_reused_when_served_model_changes(
    run_evaluation, cli, server, settings
):
    server.served_model, server.on_question = "small", lambda _: make_response("2")
    rows = [f"q{index},1" for index in range(40)]
    assert run_evaluation(rows=rows, settings="greedy") == 0
    first_directory = cli.run_directory
    server.served_model, server.on_question = "large", lambda _: make_response("1")
    assert run_evaluation(rows=rows, settings=settings) == 0
    assert "now serves large, so the earlier answers of small are not reused" in cli.stderr
    assert (cli.report["best"], cli.get_accuracy_range("greedy")) == ([], [1, 1])
    assert [RunStore(path).served_models for path in (first_directory, cli.run_directory)] == [
        {"small"},
        {"large"},
    ]


def test_run_stops_when_served_model_changes(run_evaluation, cli, server):
    server.served_model, request_counter = "small", count()
    server.on_question = lambda _: (
        next(request_counter) == 9 and setattr(server, "served_model", "large")
    )
    assert run_evaluation("--parallel=1") == 1
    assert "changed from small to large" in cli.stderr
    assert RunStore(cli.get_single_run_directory()).served_models == {"small"}


def test_increased_max_tokens_regenerates_all_completions(run_evaluation, cli, server):
    rng = random.Random(0)

    def answer_question(body):
        """Answer correctly half of the time. Only correct answers can exceed `max_tokens`."""
        is_correct, is_long = rng.random() < 0.5, rng.random() < 0.6
        if is_correct and is_long and body["max_tokens"] < 1000:
            return make_response("First,", "length")
        return make_response("1" if is_correct else "2")

    server.on_question, rows = answer_question, [f"q{index},1" for index in range(40)]
    assert run_evaluation("--draws=10", "--parallel=1", rows=rows, settings="default") == 0
    suggested_options = re.search(r"--max-tokens \d+", cli.stdout)[0].split()
    server.request_bodies.clear()
    assert (
        run_evaluation(
            "--draws=10", "--parallel=1", *suggested_options, rows=rows, settings="default"
        )
        == 0
    )
    assert len(server.question_request_bodies) == 400
    assert cli.get_accuracy_range("default")[0] == pytest.approx(0.5, abs=0.06)


def test_override_is_preserved_but_not_applied_when_its_target_is_removed(
    run_evaluation, cli, server
):
    server.on_question = lambda _: make_response("You have 30 days, sir")
    assert run_evaluation(rows=["q0,30 days", "q1,30 days"]) == 0
    first_directory = cli.run_directory
    override_labels(first_directory, lambda _: "right")
    assert run_evaluation(rows=["q0,14 days", "q1,30 days|a month"]) == 0
    assert cli.get_accuracy_range("greedy") == [0.5, 1]
    assert 'not counted: your mark right for "You have 30 days, sir", in "q0"' in cli.stdout
    override_labels(cli.run_directory, lambda row: row["question"] == "q0" and "wrong")
    assert cli.invoke("report", cli.run_directory) == 0
    assert cli.get_accuracy_range("greedy") == [0.5, 0.5]
    assert cli.invoke("report", first_directory) == 0
    assert cli.get_accuracy_range("greedy") == [1, 1]


def test_rate_limited_probe_blocks_recommendation_and_is_retried(run_evaluation, cli, server):
    """A probe is a request that checks whether the server applies a parameter, here `top_k`."""
    server.on_question = lambda body: make_response("1" if body["top_k"] == 5 else "2")
    server.on_request = lambda body: body.get("top_k") == 1 and make_error_response(429)
    run_arguments = {"rows": [f"q{index},1" for index in range(40)], "settings": "greedy, T=1, k=5"}
    assert run_evaluation(**run_arguments) == 0
    assert cli.stdout.startswith("No verdict yet: the capability probes for T=1 k=5 are missing")
    server.on_request = lambda _: None
    server.request_bodies.clear()
    assert run_evaluation(**run_arguments) == 0
    assert set(map(get_prompt, server.request_bodies)) == {PROBE_PROMPT}
    assert cli.report["best"] == ["T=1 k=5"]


def test_inconclusive_report_estimates_a_sufficient_question_count(cli):
    def generate_decision_text(question_count):
        rng = random.Random(1)

        def get_outcomes(*_):
            """Return one letter per draw: "r" for a right answer, and "w" for a wrong one."""
            return {"greedy": "r" * 10, "T=1": "w" * 10 if rng.random() < 0.1 else "r" * 10}

        directory = create_run_from_outcomes(cli.output_directory, question_count, get_outcomes)
        assert cli.invoke("report", directory) == 0
        return cli.report["decision"]

    decision = generate_decision_text(40)
    assert decision.startswith("Not enough questions to tell: the difference could be up to")
    required_question_count = int(
        re.search(r"About ([\d,]+) questions", decision)[1].replace(",", "")
    )
    assert generate_decision_text(required_question_count).startswith("Use greedy")


def test_long_contexts_are_not_repeated_per_completion(run_evaluation, cli, server):
    contexts = [f"{index} " + "lorem ipsum " * 12_000 for index in range(2)]
    server.on_question = lambda _: make_response("maybe")
    rows = [f"q{index},yes,{context}" for index, context in enumerate(contexts)]
    assert run_evaluation("--draws=10", rows=rows, header="question,answer,context") == 0
    override_labels(cli.run_directory, lambda _: "right")
    assert cli.invoke("report", cli.run_directory) == 0
    assert cli.get_accuracy_range("greedy") == [1, 1]
    file_sizes = {path.name: len(content) for path, content in cli.read_files().items()}
    assert max(file_sizes.values()) < 1.1 * sum(map(len, contexts))
    assert file_sizes["answers.jsonl"] + file_sizes["corrections.jsonl"] < len(contexts[0]) / 10


def test_matcher_leaves_answers_differing_in_symbols_or_units_unscored():
    targets_and_answers = [
        *[("B", "A, B"), ("A, B", "B"), ("-sin(x)", "sin(x)"), ("x - y", "x * y")],
        *[("x != 1", "x = 1"), ("5!", "5"), ("(a+b)/c", "a+b/c"), ("(0, 1]", "[0, 1)")],
        *[("3.10", "3.1"), ("0.5", "50%"), ("8.3", "8.3 million"), ("15-Mar-27", "March 15, 2027")],
    ]
    for target, text in targets_and_answers:
        assert score_by_matcher(Answer(Question("q", (target,), group=""), text)) is None, text


def test_recommendation_is_invariant_to_resolution_of_unclear_answers():
    rng, questions, held_out_mask = random.Random(0), make_questions(40), [False, True] * 20
    outcome_counts = Counter()
    for _ in range(60):
        accuracies = {name: rng.choice([0.3, 0.6, 0.9]) for name in "abc"}
        labels = {
            (name, index): "right" if rng.random() < accuracies[name] else "wrong"
            for name, index in product(accuracies, range(40))
        }
        unclear_keys = rng.sample(sorted(labels), 4)

        def recommend_with_labels(resolution, labels=labels, unclear_keys=unclear_keys):
            resolved_labels = labels | dict(zip(unclear_keys, resolution, strict=True))
            scores_by_setting = {
                name: [[Score(name, resolved_labels[name, index], None)] for index in range(40)]
                for name in "abc"
            }
            return recommend_setting(scores_by_setting, questions, held_out_mask)

        recommendation = recommend_with_labels(["unclear"] * 4)
        outcome_counts[
            bool(recommendation.recommended_names), recommendation.depends_on_unclear_answers
        ] += 1
        if recommendation.recommended_names:
            for resolution in product(["right", "wrong"], repeat=4):
                assert (
                    recommend_with_labels(resolution).recommended_names
                    == recommendation.recommended_names
                )
    # The trials include both recommendations and pending results.
    assert min(outcome_counts[True, False], outcome_counts[False, True]) >= 5


def test_false_recommendation_rate_is_within_alpha_for_random_user_actions(
    run_evaluation, cli, server, judge
):
    """Apply random sequences of user actions to settings that are all 70% accurate.

    Only the settings' phrasing and response lengths differ, so every recommendation is false.
    """
    rng, recommendation_flags = random.Random(0), []
    rows = [f"q{index},United States" for index in range(40)]

    def answer_question(body):
        request_rng = random.Random(f"{body['model']} {body['temperature']} {get_prompt(body)}")
        is_correct, is_sampled = request_rng.random() < 0.7, body["temperature"] > 0
        if is_sampled and is_correct and request_rng.random() < 0.5 and body["max_tokens"] < 1000:
            return make_response("Well,", "length")
        correct_answer = "USA" if is_sampled else "United States"
        return make_response(correct_answer if is_correct else "Canada")

    def get_true_label(answer):
        return {"USA": "right", "Canada": "wrong"}.get(answer)

    def grade_some_answers():
        request_budget = iter(range(rng.choice([10, 40, 200])))
        judge.on_grade = lambda answer: (
            make_error_response(402)
            if next(request_budget, None) is None
            else make_grade_response(answer, get_true_label(answer))
        )
        return cli.invoke("report", cli.run_directory, *judge.options, "--parallel=1")

    def override_some_labels():
        override_rate = rng.choice([0.3, 1])
        override_labels(
            cli.run_directory,
            lambda row: rng.random() < override_rate and get_true_label(row["answer"]),
        )
        return cli.invoke("report", cli.run_directory)

    server.on_question = answer_question
    for trial_index in range(20):
        options = [f"--model={trial_index}", f"--out={cli.root / str(trial_index)}", "--draws=1"]
        assert run_evaluation(*options, rows=rows, settings="greedy") == 0
        # A step is a CLI option to add before running again, or a function to call.
        steps = [
            "--setting=T=1",
            "--max-tokens=2000",
            grade_some_answers,
            override_some_labels,
            grade_some_answers,
        ]
        was_recommended = False
        for step in rng.sample(steps, len(steps)):
            if callable(step):
                assert step() == 0
            else:
                options.append(step)
                assert run_evaluation(*options, rows=rows, settings="greedy") == 0
            was_recommended |= bool(cli.report["best"])
        assert "T=1" in {row["setting"] for row in read_rows(cli.run_directory / "answers.csv")}
        recommendation_flags.append(was_recommended)
    print(f"false recommendations = {sum(recommendation_flags)}/{len(recommendation_flags)}")
    assert sum(recommendation_flags) <= ALPHA * len(recommendation_flags)
