"""Tests the evaluation CLI's local backend and the site's recorded outputs, with real models."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from decoding import generate
from decoding.protocol.backends import local
from decoding.protocol.backends.transformer import Transformer
from decoding.protocol.config import DEFAULT_SETTINGS, RunConfig
from decoding.protocol.dataset import load_dataset
from decoding.protocol.run_store import RunStore
from docs._analysis import recording
from docs._analysis.recording import DATASET_PATH
from docs._recorders import record_all
from tests.protocol.run_files import LEGACY_RUNS_DIRECTORY
from tests.support.checkout import ROOT

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def model():
    return Transformer(recording.MODEL_ID, recording.REVISION)


def generate_with_transformers(model, prompt, max_tokens, stop_ids):
    tokens = torch.tensor([prompt])
    mask = torch.ones_like(tokens)
    options = {"do_sample": False, "max_new_tokens": max_tokens, "eos_token_id": sorted(stop_ids)}
    return model.hf_model.generate(tokens, attention_mask=mask, **options)[
        0, len(prompt) :
    ].tolist()


def test_greedy_generation_matches_transformers(model, monkeypatch):
    # Stop only at the end-of-sequence token, not at line breaks.
    monkeypatch.setattr(model, "line_end_token_ids", {model.tokenizer.eos_token_id})
    texts = [text for text, _ in record_all.PROMPTS.values()] + [
        question.text + "\n" for question in load_dataset(DATASET_PATH)[::15]
    ]
    prompts = [model.encode_text(text) for text in texts[:20]]
    expected = [
        generate_with_transformers(model, prompt, 12, model.line_end_token_ids)
        for prompt in prompts
    ]
    assert len(expected) == 20
    assert sum(map(len, expected)) > 150
    requests = [(prompt, {"greedy": True}) for prompt in prompts]
    assert local.generate_sequences(model, requests, 12) == expected
    model.clear_cache()
    token_ids = generate(
        lambda context: model.compute_logits([context])[0], prompts[0], max_tokens=12, greedy=True
    )
    assert list(token_ids)[: len(expected[0])] == expected[0]


def test_model_reproduces_recorded_logits(model):
    for prompt in recording.load_json("prompts")["prompts"]:
        (logits,) = model.compute_logits([model.encode_text(prompt["text"])])
        recorded_logits = np.fromfile(recording.DATA_DIRECTORY / f"{prompt['id']}.f32", "<f4")
        np.testing.assert_allclose(logits, recorded_logits, atol=1e-3)


def test_model_reproduces_recorded_story_continuations(model):
    assert (
        record_all.record_seeded_continuations(model).items()
        <= recording.load_json("story").items()
    )


def test_model_reproduces_subset_of_recorded_answers(model, tmp_path):
    questions, recorded_answers = (items[::47] for items in recording.load_run())
    regenerated_answers = local.generate_completions(
        model, questions, RunConfig(), tmp_path
    ).list_answers()
    for setting in DEFAULT_SETTINGS:
        is_equal = np.equal(
            [answers[setting] for answers in regenerated_answers],
            [answers[setting] for answers in recorded_answers],
        )
        # Rounding error depends on the batch, and can change a draw among low-probability tokens.
        min_match_rate = {"greedy": 1, "T=0.3": 1, "T=1.5": 0.7}.get(setting, 0.9)
        assert is_equal.mean() >= min_match_rate, setting


def test_shared_prefix_is_computed_once(model):
    assert model.supports_prefix_cache
    model.clear_cache()
    initial_logits = model.compute_logits([(5, 6, 7), (5, 6, 8), (5, 6)])
    assert model.cache.get_seq_length() == 4
    model.compute_logits([(5, 6, 7, 9)])
    assert model.cache.get_seq_length() == 5
    cached_logits = model.compute_logits([(5, 6), (5, 6, 7)])
    np.testing.assert_allclose(cached_logits, initial_logits[[2, 0]], atol=1e-3)


def save_tiny_model(directory, tokenizer, config):
    """Save a randomly initialised model. A second call on `directory` saves different weights."""
    torch.manual_seed(len(list(directory.iterdir())))
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return str(directory)


def test_model_directory_is_identified_by_its_contents(model, tmp_path):
    config = transformers.GPT2Config(n_layer=1, n_embd=16, n_head=2, vocab_size=49152)
    tiny_model = Transformer(save_tiny_model(tmp_path, model.tokenizer, config))
    assert tiny_model.supports_prefix_cache
    actual = local.generate_sequences(tiny_model, [((5, 6, 7), {"greedy": True})], 6)
    assert actual == [
        generate_with_transformers(tiny_model, (5, 6, 7), 6, tiny_model.line_end_token_ids)
    ]
    assert (
        Transformer(save_tiny_model(tmp_path, model.tokenizer, config)).metadata
        != tiny_model.metadata
    )


def test_ignored_attention_mask_disables_the_shared_cache(monkeypatch):
    forward = transformers.LlamaModel.forward

    def forward_without_mask(self, **inputs):
        return forward(self, **{**inputs, "attention_mask": None})

    monkeypatch.setattr(transformers.LlamaModel, "forward", forward_without_mask)
    assert not Transformer(SMALL_MODEL).supports_prefix_cache


TINY_DIMENSIONS = {"vocab_size": 49152, "hidden_size": 16}
UNCACHEABLE_CONFIGS = {
    "local attention window by cache index": transformers.GPTNeoConfig(
        num_layers=2, num_heads=2, attention_types=[[["global", "local"], 1]], **TINY_DIMENSIONS
    ),
    "local attention window by cache index, long context": transformers.GPTNeoConfig(
        num_layers=1,
        num_heads=2,
        attention_types=[[["local"], 1]],
        max_position_embeddings=4096,
        **TINY_DIMENSIONS,
    ),
    "no attention": transformers.MambaConfig(num_hidden_layers=1, **TINY_DIMENSIONS),
}


@pytest.mark.parametrize("architecture", UNCACHEABLE_CONFIGS)
def test_incompatible_architecture_runs_without_the_shared_cache(model, tmp_path, architecture):
    tiny_model = Transformer(
        save_tiny_model(tmp_path, model.tokenizer, UNCACHEABLE_CONFIGS[architecture])
    )
    assert not tiny_model.supports_prefix_cache
    prompts = [tuple(range(start, start + 100)) for start in (100, 200, 300, 400)]
    actual = local.generate_sequences(
        tiny_model, [(prompt, {"greedy": True}) for prompt in prompts], 3
    )
    assert actual == [
        generate_with_transformers(tiny_model, prompt, 3, tiny_model.line_end_token_ids)
        for prompt in prompts
    ]


def test_chat_completion_equals_transformers(model):
    question = load_dataset(DATASET_PATH)[0]
    config = RunConfig({"greedy": DEFAULT_SETTINGS["greedy"]}, 1, 24, "Be polite.")
    prompt = model.tokenizer.apply_chat_template(
        config.build_messages(question), add_generation_prompt=True
    )
    expected = generate_with_transformers(model, prompt["input_ids"], 24, model.eos_token_ids)
    (completion,) = local.generate_batch(model, [question], config)
    assert (completion.answer, completion.is_truncated) == (
        model.decode(expected).strip(),
        len(expected) == 24,
    )


def run_command(*arguments):
    argv = [sys.executable, "-m", "decoding.protocol", "run", *map(str, arguments)]
    return subprocess.run(argv, cwd=ROOT, capture_output=True, encoding="utf-8")


def test_run_from_earlier_release_resumes_with_its_original_answers(tmp_path):
    release_directory = LEGACY_RUNS_DIRECTORY / "0.1.0"
    (original_directory,) = release_directory.glob("run-*")
    lines = (original_directory / "answers.jsonl").read_bytes().splitlines(keepends=True)
    partial_directory = tmp_path / original_directory.name
    partial_directory.mkdir()
    shutil.copy(original_directory / "run.json", partial_directory)
    (partial_directory / "answers.jsonl").write_bytes(b"".join(lines[:6]))
    process = run_command(
        release_directory / "questions.csv", "--model", SMALL_MODEL, "--out", tmp_path
    )
    assert process.returncode == 0, process.stderr
    assert "Reusing 360 of 480 answers" in process.stderr
    # The library versions differ from those in run.json, so the run resumes in a new directory.
    (resumed_directory,) = set(tmp_path.iterdir()) - {partial_directory}
    for answers, line in zip(RunStore(resumed_directory).list_answers(), lines, strict=True):
        original_answers = json.loads(line)[1]
        for setting in "greedy", "T=0.3":
            assert answers[setting] == original_answers[setting]
    assert (resumed_directory / "figure.svg").exists()


@pytest.mark.parametrize("model_template", ["missing/model/directory", "{empty_directory}"])
def test_run_reports_unknown_model_without_a_traceback(tmp_path, model_template):
    model_name = model_template.format(empty_directory=tmp_path)
    process = run_command(DATASET_PATH, "--model", model_name, "--out", tmp_path)
    last_line = process.stderr.splitlines()[-1]
    assert "Traceback" not in process.stderr
    assert process.returncode == 1
    assert last_line.startswith(f"cannot use the model {model_name!r}: ")
