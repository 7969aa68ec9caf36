"""Tests the recorded generation trees against SmolLM3-3B, which needs 13 GB of memory.

Each node of a tree stores the model's top next tokens after one prefix.
"""

import numpy as np
import pytest
import torch

import decoding
from decoding.protocol.backends.transformer import Transformer
from docs._analysis.generation import LANGUAGES, TREE_NAMES, load_tree
from docs._recorders.generation_trees import BRANCHING_FACTOR, MODEL_ID, REVISION

pytestmark = pytest.mark.large_model


@pytest.fixture(scope="module")
def model():
    return Transformer(MODEL_ID, REVISION)


def compute_logits(model, prompt, token_ids):
    """Return the logits before each of `token_ids`, from one pass with no cache or tree mask."""
    context = [*model.encode_text(prompt), *token_ids[:-1]]
    with torch.inference_mode():
        return model.hf_model(torch.tensor([context])).logits[0, -len(token_ids) :].numpy()


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("tree_name", TREE_NAMES)
@pytest.mark.parametrize(("seed", "temperature"), [(7, 1), (8, 3)])
def test_recorded_path_matches_model(model, tree_name, lang, seed, temperature):
    tree = load_tree(tree_name, lang=lang)
    path = tree.generate_path(temperature=temperature, rng=seed)
    token_ids = tree.get_token_ids(path)
    all_logits = compute_logits(model, tree.prompt, token_ids)

    for step, logits in enumerate(all_logits):
        top_ids = sorted(np.argsort(-logits)[:BRANCHING_FACTOR].tolist())
        assert [token_id for token_id, *_ in tree.get_node(path[:step])] == top_ids
        logprobs = np.log(decoding.softmax(logits)[top_ids])
        np.testing.assert_allclose(tree.get_logits(path[:step]), logprobs, rtol=0, atol=1e-3)
    assert "".join(tree.decode_tokens(path)) == model.tokenizer.decode(token_ids)

    # With the same seed, top-k sampling from the full logits must produce the same tokens.
    sampled_ids = decoding.generate(
        lambda context: all_logits[len(context)],
        [],
        max_tokens=len(path),
        temperature=temperature,
        top_k=BRANCHING_FACTOR,
        rng=seed,
    )
    assert list(sampled_ids) == token_ids
