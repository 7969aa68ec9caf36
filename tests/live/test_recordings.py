"""Tests that the real model reproduces the site's recorded greedy texts and probabilities."""

import numpy as np
import pytest
import torch

from decoding.protocol.backends.transformer import Transformer
from docs._analysis import loops, recording
from docs._recorders import greedy_decoding

QUESTION_STRIDE = 47  # Only a subset of the questions is checked, for speed.


@pytest.fixture(scope="module")
def model():
    return Transformer(recording.MODEL_ID, recording.REVISION)


@pytest.mark.parametrize(
    ("penalty_name", "repetition_penalty"), [("none", 1.0), ("repetition", 1.2)]
)
def test_transformers_reproduces_recorded_text_with_and_without_penalty(
    model, penalty_name, repetition_penalty
):
    prompt_text = "On Sundays we usually"
    prompt_index = loops.get_prompts().index(prompt_text)
    recorded_ids = loops.get_continuations(penalty_name)[prompt_index]["tokens"]
    prompt = torch.tensor([model.encode_text(prompt_text)])
    output_ids = model.hf_model.generate(
        prompt,
        do_sample=False,
        max_new_tokens=len(recorded_ids),
        repetition_penalty=repetition_penalty,
    )
    assert output_ids[0, prompt.shape[1] :].tolist() == recorded_ids


def test_model_reproduces_recorded_probabilities(model):
    questions = recording.load_run()[0][::QUESTION_STRIDE]
    actual = greedy_decoding.record_answer_probabilities(model, questions)["probabilities"]
    stem = recording.SMALL_MODEL_RUN + recording.GREEDY_PROBABILITIES_SUFFIX
    expected = recording.load_json(stem)["probabilities"][::QUESTION_STRIDE]
    assert actual == pytest.approx(expected, rel=0.002)
    actual = greedy_decoding.record_prefix_effects(model)
    expected = recording.load_json(recording.PREFIX_EFFECTS_STEM)
    for lang in greedy_decoding.CAPITAL_PROMPTS:
        np.testing.assert_allclose(actual[lang]["probs"], expected[lang]["probs"], rtol=0.002)
