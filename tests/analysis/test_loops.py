"""Tests the detection of repeated n-grams in a sequence of token IDs."""

from docs._analysis.loops import NGRAM_SIZE, has_repeated_ngram


def test_has_repeated_ngram_requires_two_complete_occurrences():
    ngram = list(range(NGRAM_SIZE))
    assert has_repeated_ngram([*ngram, 99, *ngram])
    assert has_repeated_ngram([7] * (NGRAM_SIZE + 1))
    assert not has_repeated_ngram([*ngram, 99, *ngram[:-1]])
    assert not has_repeated_ngram([])
