"""What a release has pickled opens in every later one. Add a file for each new version, and change none."""

import pickle
from pathlib import Path

import pytest
from kernwerk import KMeans
from numpy.testing import assert_allclose, assert_array_equal

FIXTURES = Path(__file__).with_name("fixtures")
TIMESTAMP = 1.7e12


def load(name):
    return pickle.loads((FIXTURES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["kmeans-1", "kmeans-stream-1"])
def test_kmeans(name):
    """Both have seen the rows (0, 0), (0, 2), (9, 0) and (9, 4), with TIMESTAMP added to the first column."""
    model = load(name)
    assert model.inertia_ == 10
    assert_array_equal(model.cluster_centers_[model.predict([[TIMESTAMP + 8, 0]])], [[TIMESTAMP + 9, 2]])
    model.partial_fit([[TIMESTAMP, 4]])
    assert sorted(model.cluster_centers_.tolist()) == [[TIMESTAMP, 2], [TIMESTAMP + 9, 2]]


def test_lazy_rule_classifier():
    """It has rule_score="sum", and the rows (sun, 0.5) to (sun, 9.5) as "no" and (rain, 10.5) to (rain, 19.5) as "yes"."""
    model = load("lac-1")
    assert list(model.predict([["sun", 3.0], ["rain", 12.0]])) == ["no", "yes"]
    assert_allclose(model.predict_proba([["sun", 12.0]]), [[0.5, 0.5]])


def test_field():
    """It is 3 x 1 with the edges "sink", 4 neighbours, the rates 1 and 0.5, and 8 in the middle."""
    field = load("field-1")
    field.step()
    assert_array_equal(field.read(), [[1, 0, 1]])


def test_a_later_version_is_refused():
    with pytest.raises(ValueError, match="needs a later release"):
        KMeans().__setstate__({"kernwerk_pickle": 99})
