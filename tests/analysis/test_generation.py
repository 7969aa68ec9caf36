"""Tests `TokenTree`, and the format of the recorded trees of next-token candidates."""

import math

import pytest

from docs._analysis.generation import LANGUAGES, TREE_NAMES, TokenTree, count_nodes, load_tree

# A node is a list of [token_id, logprob, next_node]. The text is complete after " a". After " b"
# comes " a" or " b", and then the recording ends.
TREE = TokenTree(
    prompt="Say",
    vocabulary={"3": " a", "8": " b"},
    root=[[3, -2, []], [8, -1, [[3, -1], [8, -3]]]],
    correct_token=" a",
)


def iterate_nodes(node):
    if node:
        yield node
    for _, _, *next_nodes in node:
        for next_node in next_nodes:
            yield from iterate_nodes(next_node)


def test_get_node_distinguishes_complete_text_from_end_of_recording():
    assert TREE.get_node([0]) == []
    assert TREE.get_node([1, 0]) is None
    assert count_nodes(TREE.root) == 2


def test_generate_greedy_text_starts_with_given_root_candidate():
    assert TREE.generate_greedy_text(TREE.find_top_index()) == "b a…"
    assert TREE.generate_greedy_text(TREE.find_correct_index()) == "a"


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("tree_name", TREE_NAMES)
def test_recorded_tree_is_well_formed(tree_name, lang):
    tree = load_tree(tree_name, lang=lang)
    for node in iterate_nodes(tree.root):
        token_ids = [token_id for token_id, *_ in node]
        assert len(node) == len(tree.root)
        assert token_ids == sorted(set(token_ids))
        assert sum(math.exp(logprob) for _, logprob, *_ in node) < 1.001
        assert all(tree.vocabulary[str(token_id)] for token_id in token_ids)
    # temperature-and-truth.md states one node count for all the trees.
    assert count_nodes(tree.root) == count_nodes(load_tree("fact", lang="en").root)
