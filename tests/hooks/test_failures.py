"""Applying text edits, and masking spans of a text."""

from docs._hooks.failures import Edit, apply_edits, mask_spans


def test_mask_spans_masks_the_union_of_overlapping_spans():
    assert mask_spans("0123456789", [(0, 5), (3, 8), (4, 6)]) == "\0" * 8 + "89"


def test_apply_edits_deduplicates_insertions_at_one_offset_and_keeps_their_order():
    edits = [Edit(1, 1, letter) for letter in "abcdefgh"]
    assert apply_edits("<>", edits + edits) == "<abcdefgh>"
