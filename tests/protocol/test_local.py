"""Tests for evaluations with an in-process model.

For the question "q0 0.7", `FakeModel` generates the correct answer, "v", with probability 0.7, and
otherwise "n". A run directory stores one evaluation's configuration, completions and reports. In
answers.csv, "mark" is the label and "cut" is 1 for a truncated answer.
"""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from decoding import generate
from decoding.protocol.backends import local
from decoding.protocol.config import FEW_SHOT_PROMPT, RunConfig
from decoding.protocol.dataset import load_dataset
from decoding.protocol.files import dump_record
from decoding.protocol.run_store import RunStore, build_manifest
from docs._analysis import recording
from tests.protocol.fake_model import FakeModel, make_questions
from tests.protocol.run_files import read_rows
from tests.support.checkout import ROOT

ROWS = [f"q{index} 0.7,v" for index in range(8)]


def generate_answers(questions, config, **kwargs):
    completions = local.generate_batch(FakeModel(), questions, config, **kwargs)
    return {completion.key: completion.answer for completion in completions}


def test_run_prints_the_report_and_writes_every_file(plotting_cli):
    cli = plotting_cli
    assert cli.run_dataset(ROWS, model=FakeModel()) == 0
    assert (
        " ".join((cli.run_directory / "table.txt").read_text(encoding="utf-8").split())
        in cli.stdout
    )
    assert "8/8" in cli.stderr
    assert b"Repeatability" in (cli.run_directory / "figure.svg").read_bytes()
    rows = read_rows(cli.run_directory / "answers.csv")
    assert len(rows) == 8 * 6 * 10  # questions * default settings * draws
    outcomes = {(row["answer"], row["mark"], row["cut"]) for row in rows}
    assert outcomes == {("v", "right", "0"), ("n", "wrong", "0")}


def test_interrupted_run_resumes_with_identical_answers(cli):
    assert cli.run_dataset(ROWS, model=FakeModel(interrupt_batch_index=3)) == 130  # 128 + SIGINT
    assert "to resume" in cli.stderr
    with (cli.get_single_run_directory() / "answers.jsonl").open("ab") as log:
        log.write(b'{"half a li')  # An incomplete last line.
    assert cli.run_dataset(ROWS, model=(model := FakeModel())) == 0
    assert len(model.batches[0]) == 8 - local.MAX_BATCH_SIZE
    answers = RunStore(cli.run_directory).list_answers()
    shutil.rmtree(cli.output_directory)
    assert cli.run_dataset(ROWS, model=FakeModel()) == 0
    assert RunStore(cli.run_directory).list_answers() == answers


def test_run_with_different_config_leaves_earlier_files_unchanged(cli):
    rows = ["a 0.7,v", "b 0.7,v"]
    cli.run_dataset(rows, model=FakeModel())
    original_files = cli.read_files()
    cli.run_dataset(["a 0.7,v", "b 0.7,n"], model=FakeModel())
    for model_name, *options in ["another"], ["fake", "--setting=k=1"], ["fake", "--chat"]:
        cli.run_dataset(rows, *options, model=(model := FakeModel(model_name)))
        assert model.batches
    assert len(list(cli.output_directory.iterdir())) == 5
    assert original_files.items() <= cli.read_files().items()


def test_chat_uses_the_template_and_continues_past_line_breaks(cli):
    (cli.root / "system.txt").write_bytes(b"Be brief.")
    model, options = FakeModel(), ["--system", cli.root / "system.txt", "--max-tokens=3"]
    rows = ["a,v,Facts.", "b,v,"]
    assert cli.run_dataset(rows, *options, model=model, header="question,answer,context") == 1
    assert model.decode(model.batches[0][0]) == "<system>Be brief.<user>Facts.\n\na"
    assert "truncated at 3 tokens" in cli.stderr
    assert f"--max-tokens {model.max_context_tokens - len(model.batches[0][0])}" in cli.stderr


@pytest.mark.parametrize(
    ("rows", "option", "expected_message"),
    [
        (["a 0.7,v", "b" * 400 + ",v"], "--draws=1", "the limit is 400"),
        (["a 0.7,v", "\x1b[2J,a very long answer"], "--draws=1", r"'\x1b[2J' has no target of"),
        (ROWS, f"--out={__file__}", "exists"),
        (ROWS, "--setting=default", "needs --server"),
        (ROWS, "--field=a=1", "needs --server"),
        (ROWS, "--judge-server=http://127.0.0.1/v1", "needs --judge"),
        (ROWS, "--draws=101", "at most 100"),
        (ROWS, "--system=Be brief.", "No such file"),
    ],
)
def test_invalid_input_is_rejected_before_any_forward_pass(cli, rows, option, expected_message):
    assert cli.run_dataset(rows, option, model=(model := FakeModel())) == 1
    assert expected_message in cli.stderr
    assert model.batches == []


def test_bos_token_does_not_count_towards_target_length(cli):
    class ModelWithBos(FakeModel):
        def encode_text(self, text):
            return (1, *super().encode_text(text))

    assert (
        cli.run_dataset(["a,abc", "b,abc"], "--max-tokens=4", "--draws=1", model=ModelWithBos())
        == 0
    )


def test_generate_sequences_deduplicates_contexts_and_matches_generate():
    model = FakeModel()
    prompt = model.encode_text(FEW_SHOT_PROMPT.format("q 0.5"))
    jobs = [(prompt, {"rng": seed}) for seed in range(20)]
    sequences = local.generate_sequences(model, jobs, max_tokens=5)
    assert list(map(len, model.batches)) == [1, 2]
    for seed, tokens in enumerate(sequences):
        expected_tokens = generate(
            lambda ids: model.compute_logits([ids])[0], prompt, max_tokens=2, rng=seed
        )
        assert tokens == list(expected_tokens)


def test_seed_depends_only_on_prompt_and_draw():
    questions, config = make_questions(3), RunConfig({"T=1": {}})
    answers = generate_answers(questions, config)
    sequences = {
        "".join(answers[question.id, "T=1", draw_index] for draw_index in range(10))
        for question in questions
    }
    assert len(sequences) == 3
    existing_keys = {key for key in answers if key.draw_index < 7}
    remaining_answers = generate_answers(questions[::-1], config, existing_keys=existing_keys)
    assert remaining_answers == {key: answers[key] for key in answers.keys() - existing_keys}


@pytest.mark.skipif(sys.platform == "win32", reason="needs make and a POSIX shell")
def test_make_protocol_passes_its_variables_verbatim():
    special_characters = """a b's "ñ" $x $(error expanded) `false` ; #"""
    echo_command = shlex.join([sys.executable, "-c", "import sys; print(ascii(sys.argv[2:]))"])
    # MODEL_PYTHON is the Makefile's Python command. Here it prints the arguments that it receives.
    variables = [
        f"MODEL_PYTHON={echo_command}",
        f"QUESTIONS={special_characters}",
        f"OUT=-{special_characters}",
        "MODEL=",
    ]
    command = ["make", "-s", "-o", ".venv-live/.model", "protocol", *variables]
    output = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    expected = [
        "run",
        f"--model={recording.MODEL_ID}",
        f"--out=-{special_characters}",
        "--",
        special_characters,
    ]
    assert output.strip() == ascii(expected)


def test_site_recording_matches_the_default_config():
    """protocol.json is the stored evaluation from which the site's pages compute their values."""
    path = recording.DATA_DIRECTORY / "protocol.json"
    model_metadata = {"model": recording.MODEL_ID, "revision": recording.REVISION}
    manifest = build_manifest(model_metadata, RunConfig(), load_dataset(recording.DATASET_PATH))
    expected = json.loads(json.dumps(dump_record(manifest, exclude_none=True)))
    assert json.loads(path.read_bytes()).items() >= expected.items()
    assert path.stat().st_size < 400_000  # bytes
