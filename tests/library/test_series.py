"""Tests that a pandas Series is read by its values or its index, or is rejected if ambiguous."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from decoding import generate, penalise, plot


class FakeIndex(list):
    name = None


class FakeSeries:
    """Implements the subset of `pandas.Series` that the library uses."""

    iloc = None
    ndim = 1

    def __init__(self, values, index, name):
        self.values, self.index, self.name = values, FakeIndex(index), name

    def __iter__(self):
        return iter(self.values)

    def __contains__(self, label):
        return label in self.index

    def __array__(self, dtype=None, copy=None):
        return np.array(self.values, dtype=dtype)

    def tolist(self):
        return list(self.values)


class FakeDataFrame:
    columns = (0, 1)

    def __iter__(self):
        return iter(self.columns)


def create_series(values, index=None, name=None, index_name=None):
    series = FakeSeries(values, index=index or range(len(values)), name=name)
    series.index.name = index_name
    return series


@pytest.mark.parametrize(
    "previous_tokens",
    [
        pytest.param(create_series([3, 3, 0]), id="default index"),
        pytest.param(create_series([3, 3, 0], [5, 7, 8], "token"), id="filtered column"),
        pytest.param(create_series([2, 1], [3, 0], "count"), id="value_counts"),
        pytest.param(create_series([2, 1], [3, 0], "count", "token"), id="column value_counts"),
    ],
)
def test_penalise_reads_series_of_tokens_or_of_counts(previous_tokens):
    assert_array_equal(penalise([0, 0, 0, 0], previous_tokens, frequency=1), [-1, 0, 0, -2])


@pytest.mark.parametrize(
    "previous_tokens",
    [
        pytest.param(create_series([2, 1], [0, 1], index_name="token"), id="groupby size"),
        pytest.param(create_series([2, 1], [1, 3], "token", "token"), id="groupby count"),
        pytest.param(create_series([2, 1], [2, 3]), id="from a Counter"),
    ],
)
def test_penalise_rejects_ambiguous_series(previous_tokens):
    with pytest.raises(ValueError, match=r"seen must .*\.tolist\(\).*\.to_dict\(\)"):
        penalise([0, 0, 0, 0], previous_tokens, frequency=1)


def test_penalise_rejects_dataframe_instead_of_reading_its_column_labels():
    with pytest.raises(ValueError, match="seen must be one column of token ids, got a DataFrame"):
        penalise([0, 0], FakeDataFrame(), frequency=1)


def test_generate_stops_at_values_of_series_not_at_its_index():
    def predict_context_length(context):
        return np.eye(5)[len(context)]

    tokens = generate(
        predict_context_length, [], max_tokens=5, stop=create_series([3]), greedy=True
    )
    assert list(tokens) == [0, 1, 2, 3]


@pytest.mark.parametrize("index", [[1, 0], ["b", "a"]])
def test_counts_rejects_series_that_is_not_in_token_order(index):
    observed = create_series([7, 3], index, "count")
    with pytest.raises(ValueError, match="observed must be in the order of probs"):
        plot.counts([0.3, 0.7], observed, names=["a", "b"], lang="en")


@pytest.mark.parametrize("index", [[0, 1], ["a", "b"], [9, 4]])
def test_counts_accepts_series_whose_index_is_token_ids_names_or_index_of_probs(index):
    probs, observed = create_series([0.3, 0.7], [9, 4]), create_series([3, 7], index, "count")
    chart = plot.counts(probs, observed, names=["a", "b"], lang="en")
    assert chart.axes[0].containers[-1].datavalues.tolist() == [3, 7]


def test_panels_rejects_series_with_different_indexes():
    before, after = create_series([0.6, 0.4], ["a", "b"]), create_series([0.9, 0.1], ["b", "a"])
    with pytest.raises(ValueError, match="distributions must have the same Series index"):
        plot.panels({"before": before, "after": after}, lang="en")
