"""Tests the recorded pairs of greedy runs for consistency at the token where they diverge."""

import pytest

from docs._analysis import divergence


@pytest.mark.parametrize("comparison", divergence.COMPARISON_DESCRIPTIONS)
def test_divergence_index_is_first_differing_token(comparison):
    for pair in divergence.load_pairs(comparison):
        first_tokens, second_tokens = pair.tokens
        index = pair.divergence_index
        assert first_tokens[:index] == second_tokens[:index]
        assert index is None or first_tokens[index] != second_tokens[index]


def test_divergent_token_has_highest_logit_in_its_run():
    pairs = divergence.get_divergent_pairs("batched_bfloat16")
    assert pairs
    for pair in pairs:
        unbatched_logits, batched_logits = pair.divergence_logits
        assert unbatched_logits[0] >= unbatched_logits[1]
        assert batched_logits[1] >= batched_logits[0]


def test_divergence_accessors_raise_when_runs_do_not_diverge():
    pair = divergence.load_pairs("repeated_bfloat16")[0]
    for accessor in pair.get_divergent_tokens, pair.count_steps, lambda: pair.get_divergent_text(0):
        with pytest.raises(ValueError, match="do not diverge"):
            accessor()
