"""Tests the sampling functions: known results, bugs known from other samplers, and errors.

`temper` applies a temperature to probabilities. `seen`, in `penalise`, is the previous token ids.
"""

import array
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from decoding import (
    distribution,
    draw,
    greedy,
    keep_min_p,
    keep_top_k,
    keep_top_p,
    penalise,
    sample,
    softmax,
    stages,
    temper,
)

LOGITS = [2, 1, 0.5, 0.1]
PROBS = [0.57452172, 0.21135473, 0.12819312, 0.08593042]
TOP_TWO_PROBS = [0.73105858, 0.26894142, 0, 0]
TOP_ONE_PROBS = [1, 0, 0, 0]

# Maps a test id to (function to call, expected result). T is the temperature.
KNOWN_RESULTS = {
    "T = 1": (lambda: softmax(LOGITS), PROBS),
    "T = 0.5": (
        lambda: softmax(LOGITS, temperature=0.5),
        [0.82816207, 0.11207955, 0.04123176, 0.01852662],
    ),
    "T = 2": (
        lambda: softmax(LOGITS, temperature=2),
        [0.4055745, 0.24599337, 0.19157983, 0.1568523],
    ),
    "the token that crosses p is kept": (lambda: distribution(LOGITS, top_p=0.7), TOP_TWO_PROBS),
    "a sum equal to p needs no more tokens": (
        lambda: keep_top_p([1 / 2, 1 / 4, 1 / 8, 1 / 8], p=0.75),
        [2 / 3, 1 / 3, 0, 0],
    ),
    "rounding error in a sum equal to p": (
        lambda: distribution([0] * 10, top_p=0.8),
        [1 / 8] * 8 + [0, 0],
    ),
    "rounding in float32": (
        lambda: keep_top_p(np.float32([0.7, 0.2, 0.1]), p=0.7),
        [1, 0, 0],
    ),
    "p in float32": (lambda: keep_top_p([0.5, 0.3, 0.2], p=np.float32(0.8)), [0.625, 0.375, 0]),
    "p in float32, a repeating decimal": (
        lambda: keep_top_p([2 / 3, 1 / 3], p=np.float32(2 / 3)),
        [1, 0],
    ),
    "min-p in float16": (
        lambda: keep_min_p([10 / 13, 3 / 13], p=np.float16(0.3)),
        [10 / 13, 3 / 13],
    ),
    "min-p equal to a ratio": (lambda: keep_min_p([0.7, 0.21, 0.09], p=0.3), [10 / 13, 3 / 13, 0]),
    "min-p of 1 keeps ties": (lambda: distribution([1, 0, 1], min_p=1), [0.5, 0, 0.5]),
    "min-p comes after top-p": (lambda: distribution(LOGITS, top_p=0.7, min_p=0.3), TOP_TWO_PROBS),
    "min-p comes after temperature": (
        lambda: distribution(LOGITS, temperature=0.5, min_p=0.3),
        TOP_ONE_PROBS,
    ),
    "masked array": (lambda: greedy(np.ma.array([5, 1, 0.5], mask=[1, 0, 0])), 1),
    "masked NaN is ignored": (
        lambda: softmax(np.ma.masked_invalid([2, 1, nan, nan])),
        TOP_TWO_PROBS,
    ),
    "list with a masked row": (lambda: greedy([[5, 1], np.ma.array([5, 1], mask=[1, 0])]), [0, 1]),
    "nested list with a masked row": (
        lambda: greedy([[[5, 1], np.ma.array([5, 1], mask=[1, 0])]]),
        [[0, 1]],
    ),
    "masked probs": (lambda: draw(np.ma.array([9, 1], mask=[1, 0]), size=3), [1, 1, 1]),
    "repetition penalty depends on sign and applies once": (
        lambda: penalise([2, -1, 3, -inf], [0, 0, 1, 3], repetition=2),
        [1, -2, 3, -inf],
    ),
    "frequency and presence come after repetition": (
        lambda: penalise(
            [[4, 1, 0], [-1, 0, 1]], (0, 1, 0), repetition=2, frequency=1, presence=0.5
        ),
        [[-0.5, -1, 0], [-4.5, -1.5, 1]],
    ),
    "seen is a Counter": (lambda: penalise([0, 0], Counter([0, 0, 0]), frequency=1), [-3, 0]),
    "count of zero is not penalised": (lambda: penalise([0, 0], {0: 0, 1: 2}, presence=1), [0, -1]),
    "seen is empty": (lambda: penalise(LOGITS, [], repetition=2, presence=1), LOGITS),
    "p = 1 keeps every token": (lambda: distribution([0] * 10, top_p=1), [0.1] * 10),
    "tiny p keeps the top token": (
        lambda: distribution(np.float32(LOGITS), top_p=1e-8),
        TOP_ONE_PROBS,
    ),
    "temperature comes before top-p": (
        lambda: distribution(LOGITS, temperature=0.5, top_p=0.8),
        TOP_ONE_PROBS,
    ),
    "top-p comes after top-k": (lambda: distribution(LOGITS, top_k=2, top_p=0.7), TOP_ONE_PROBS),
    "top-k keeps exactly k in a tie": (lambda: distribution([2, 1, 1, 0], top_k=2), TOP_TWO_PROBS),
    "tiny T in float16": (lambda: softmax(np.float16([20, 19, 18]), temperature=1e-4), [1, 0, 0]),
    "tiny T": (lambda: softmax(LOGITS, temperature=1e-308), TOP_ONE_PROBS),
    "tiny T in float32": (lambda: softmax(np.float32(LOGITS), temperature=1e-308), TOP_ONE_PROBS),
    "huge T with a mask": (
        lambda: softmax(np.float32([1, 2, -inf]), temperature=1e300),
        [0.5, 0.5, 0],
    ),
    "huge T keeps the ranking": (lambda: distribution([1, 2], temperature=1e300, top_k=1), [0, 1]),
    "k above the vocabulary size": (lambda: distribution(LOGITS, top_k=50), PROBS),
    "log(0)": (lambda: temper([0.75, 0.25, 0], temperature=0.5), [0.9, 0.1, 0]),
    "None disables a truncation": (lambda: keep_top_p(keep_top_k(PROBS, k=None), p=None), PROBS),
    "stages": (
        lambda: np.array(stages(LOGITS, top_k=2, top_p=0.7)),
        [PROBS, TOP_TWO_PROBS, TOP_ONE_PROBS],
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("compute", "expected"), KNOWN_RESULTS.values(), ids=KNOWN_RESULTS)
def test_function_returns_known_result(compute, expected):
    assert_allclose(compute(), expected, rtol=1e-6)  # a relative tolerance keeps zeros exact


def test_keep_top_k_of_batch_accepts_k_beyond_int64():
    assert_allclose(keep_top_k([PROBS, PROBS], k=10**30), [PROBS, PROBS], rtol=1e-6)


def test_distribution_has_no_default_top_k():
    assert np.count_nonzero(distribution(np.linspace(0, 5, 100))) == 100


def test_top_p_of_one_keeps_a_token_below_the_tolerance():
    assert distribution([0, -100], top_p=1)[1] > 0


class UnconvertibleTensor:
    """Fails conversion as a PyTorch tensor in bfloat16 (TypeError) or with grad (RuntimeError)."""

    def __init__(self, error_type):
        self.error_type = error_type

    def __array__(self, dtype=None, copy=None):
        raise self.error_type("original message")


# Each case is (function to call, expected exception type, message pattern).
ERROR_CASES = [
    (
        lambda: softmax(UnconvertibleTensor(TypeError)),
        TypeError,
        r"logits .*\.float\(\).* original message",
    ),
    (
        lambda: draw(UnconvertibleTensor(RuntimeError)),
        TypeError,
        r"probs .*\.detach\(\).* original message",
    ),
    (
        lambda: greedy(np.ma.array([1, 2], mask=True)),
        ValueError,
        "logits .* have a finite value",
    ),
    (lambda: sample(LOGITS, size=(None, 2)), TypeError, "size must be an integer, got None"),
    (lambda: sample(LOGITS, rng=-1), ValueError, "rng must be .* got -1"),
    (lambda: draw(PROBS, rng=1.5), TypeError, "rng must be .* got 1.5"),
    (lambda: sample(LOGITS, min_p=1.5), ValueError, "min_p must be from 0 to 1, got 1.5"),
    (lambda: keep_min_p(PROBS, p=nan), ValueError, "^p must be from 0 to 1, got nan"),
    (lambda: penalise(LOGITS, [4]), ValueError, "seen must .* got 4"),
    (lambda: penalise(LOGITS, [-1]), ValueError, "seen must be at least 0, got -1"),
    (lambda: penalise(LOGITS, [[0], [1]]), TypeError, r"seen must be an integer, got \[0\]"),
    (lambda: penalise(LOGITS, {1: -2}), ValueError, r"seen\[1\] must be at least 0, got -2"),
    (lambda: penalise(LOGITS, 0), TypeError, "seen must be a list of token ids, got 0"),
    (
        lambda: penalise(LOGITS, [0], repetition=0),
        ValueError,
        "repetition must be greater than 0, got 0",
    ),
    (lambda: penalise(LOGITS, [0], presence=nan), ValueError, "presence must be finite, got nan"),
    (lambda: greedy([1, nan, 3]), ValueError, "logits must be finite or -inf, got nan"),
    (lambda: softmax([[1, 2], [inf, 0]]), ValueError, "logits .* got inf"),
    (lambda: sample([[-inf, 2], [nan, -inf]]), ValueError, "logits .* got nan"),
    (lambda: sample([[1, 2], [-inf, -inf]]), ValueError, "logits .* all -inf"),
    (lambda: softmax([]), ValueError, r"logits .* shape \(0,\)"),
    (lambda: softmax(3), ValueError, r"logits .* shape \(\)"),
    (lambda: softmax([[1], [1, 2]]), ValueError, "logits must have rows of equal length"),
    (lambda: softmax(["1", "2"]), TypeError, "logits must be real numbers"),
    (lambda: softmax([1j]), TypeError, "logits .* complex"),
    (lambda: softmax(LOGITS, temperature=0), ValueError, "temperature .* got 0; .* greedy"),
    (lambda: sample(LOGITS, temperature=-1), ValueError, "temperature .* greater than 0, got -1$"),
    (lambda: softmax(LOGITS, temperature=nan), ValueError, "temperature .* got nan"),
    (lambda: softmax(LOGITS, temperature=inf), ValueError, "temperature .* got inf"),
    (lambda: softmax(LOGITS, temperature="1"), TypeError, "temperature must be a number, got '1'"),
    (lambda: distribution(LOGITS, top_k=0), ValueError, "top_k must be at least 1, got 0"),
    (lambda: keep_top_k(PROBS, k=2.0), TypeError, "k must be an integer, got 2.0"),
    (lambda: distribution(LOGITS, top_k=True), TypeError, "top_k .* got True"),
    (lambda: distribution(LOGITS, top_p=0), ValueError, "top_p .* got 0"),
    (lambda: keep_top_p(PROBS, p=1.5), ValueError, "p .* at most 1, got 1.5"),
    (lambda: distribution(LOGITS, top_p=nan), ValueError, "top_p .* got nan"),
    (lambda: draw([1.5, -0.5]), ValueError, "probs .* got -0.5"),
    (lambda: draw([nan, 1]), ValueError, "probs .* got nan"),
    (lambda: draw([inf, 1]), ValueError, "probs .* sum of inf"),
    (lambda: temper([0.5, 0.502], temperature=1), ValueError, "probs .* sum of 1.002"),
    (lambda: sample(LOGITS, size=-1), ValueError, "size must be at least 0, got -1"),
    (lambda: sample(LOGITS, size=1e3), TypeError, "size must be an integer"),
    (lambda: sample([LOGITS] * 3, size=(10**6, 10**6)), ValueError, "size .* at most 100,000,000"),
]


@pytest.mark.parametrize(
    ("call", "error_type", "message"), ERROR_CASES, ids=[message for *_, message in ERROR_CASES]
)
def test_error_message_names_argument_requirement_and_value(call, error_type, message):
    with pytest.raises(error_type, match=message):
        call()


@pytest.mark.parametrize(
    "invalid_argument", [{"temperature": 0}, {"top_k": 0}, {"top_p": 2}, {"min_p": 2}, {"size": -1}]
)
@pytest.mark.parametrize("logits", [LOGITS, [LOGITS, LOGITS]])
def test_sample_does_not_advance_rng_when_it_raises(logits, invalid_argument):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match=next(iter(invalid_argument))):
        sample(logits, rng=rng, **invalid_argument)
    assert rng.random() == np.random.default_rng(0).random()


@pytest.mark.parametrize("row_length", [4, 3000])
def test_sample_does_not_advance_rng_when_last_row_is_invalid(row_length):
    batch, rng = np.zeros((2, row_length)), np.random.default_rng(0)
    batch[-1, -1] = nan
    with pytest.raises(ValueError, match="got nan"):
        sample(batch, top_k=2, rng=rng)
    assert rng.random() == np.random.default_rng(0).random()


class FakeTensor:
    def __array__(self, dtype=None, copy=None):
        return np.array(LOGITS)


@pytest.mark.parametrize(
    "logits",
    [
        tuple(LOGITS),
        array.array("d", LOGITS),
        FakeTensor(),
        np.float16(LOGITS),
        np.array(LOGITS, dtype=">f4"),
        np.array(LOGITS[::-1])[::-1],
        np.longdouble(LOGITS),
    ],
)
def test_distribution_accepts_any_array_like(logits):
    assert_allclose(distribution(logits, top_k=2), TOP_TWO_PROBS, rtol=1e-6)


def test_softmax_does_not_overflow_when_logits_are_unsigned():
    assert_allclose(softmax(np.uint8([2, 1])), TOP_TWO_PROBS[:2], rtol=1e-6)


def test_sample_consumes_rng_row_by_row_in_a_batch():
    batch = np.random.default_rng(0).normal(size=(2, 3, 3000))
    batch.flags.writeable = False
    settings = {"temperature": 0.7, "top_k": 600, "top_p": 0.9}
    rng = np.random.default_rng(5)
    expected = [sample(row, size=(4, 5), rng=rng, **settings) for row in batch.reshape(6, -1)]
    token_ids = sample(batch, size=(4, 5), rng=5, **settings)
    assert_array_equal(token_ids, np.reshape(expected, (2, 3, 4, 5)))
    assert_array_equal(distribution(batch, **settings)[1, 2], distribution(batch[1, 2], **settings))
    assert greedy(batch).shape == sample(batch).shape == (2, 3)
    assert sample(batch, size=0).shape == (2, 3, 0)
    assert isinstance(sample(LOGITS), np.integer)


def test_import_loads_no_third_party_package_except_numpy():
    code = """
import sys, numpy.random
initial_modules = set(sys.modules)
import decoding
packages = {name.split(".")[0] for name in sys.modules.keys() - initial_modules}
print(packages - sys.stdlib_module_names - {"numpy"})
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'decoding'}\n"
