"""LazyRuleClassifier against rules that are worked out by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest
from kernwerk import LazyRuleClassifier
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

WEATHER = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain", "sun"], "wind": ["calm", "gale", "calm", "gale", "calm"]})
PLAYED = ["yes", "no", "no", "no", "yes"]
SUNNY_AND_CALM = WEATHER[:1]


@parametrize_with_checks([LazyRuleClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


# For "yes", sun and calm each have the confidence 2/3, and both together 1. For "no", each has 1/3.
@pytest.mark.parametrize(
    ("parameters", "score_of_no", "score_of_yes"),
    [
        ({}, (2 / 3) / 3, (7 / 3) / 4),
        ({"rule_score": "sum"}, 2 / 3, 7 / 3),
        ({"max_items": 1}, (2 / 3) / 3, (4 / 3) / 3),
        ({"min_conf": 0.5}, 0, 1),
        ({"min_count": 2}, 0, 1),
        ({"min_support": 0.5}, 0, 1),
    ],
)
def test_known_rules(device, parameters, score_of_no, score_of_yes):
    model = LazyRuleClassifier(device=device, **parameters).fit(WEATHER, PLAYED)
    scores = np.array([[score_of_no, score_of_yes]])
    assert_allclose(model.predict_proba(SUNNY_AND_CALM), scores / scores.sum())
    assert list(model.predict(SUNNY_AND_CALM)) == ["yes"]


def test_a_row_with_no_rule_gets_the_commonest_class():
    model = LazyRuleClassifier().fit(WEATHER, PLAYED)
    unseen = pd.DataFrame({"sky": ["snow"], "wind": ["breeze"]})
    assert list(model.predict(unseen)) == ["no"]
    assert_allclose(model.predict_proba(unseen), [[0.6, 0.4]])


@pytest.mark.parametrize("container", [np.asarray, np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
def test_numbers_are_binned(container):
    X = np.arange(40).reshape(-1, 1) / 2
    model = LazyRuleClassifier().fit(container(X), X[:, 0] > 12)
    assert_array_equal(model.predict(container(np.array([[-5], [12.2], [12.3], [99]]))), [False, False, True, True])


@pytest.mark.parametrize(
    "column",
    [
        ["1", "1.0", " 1", "NA", "", "?", 'a,"b"\n', "é"],
        pd.Categorical(range(30)),
    ],
)
def test_each_text_or_category_is_an_item_of_its_own(column):
    X = pd.DataFrame({"id": column})
    y = np.arange(len(X)) % 2
    assert_array_equal(LazyRuleClassifier().fit(X, y).predict_proba(X)[:, 1], y)


@pytest.mark.parametrize(("values", "dtype"), [([1, 2], "float64"), ([1, 2], "Int64"), (["a", "b"], "string")])
def test_a_missing_value_is_an_item_unless_it_is_skipped(values, dtype):
    X = pd.DataFrame({"value": pd.Series([*values, None], dtype=dtype)})
    assert list(LazyRuleClassifier().fit(X, [0, 0, 1]).predict(X)) == [0, 0, 1]
    assert list(LazyRuleClassifier(skip_missing=True).fit(X, [0, 0, 1]).predict(X)) == [0, 0, 0]


def test_text_beside_numbers():
    X = pd.DataFrame({"size": np.arange(60) / 3, "colour": ["red", "blue"] * 30, "is_new": True})
    y = (X["size"] > 8) & (X["colour"] == "red")
    model = LazyRuleClassifier(min_conf=1).fit(X, y)
    assert model.score(X, y) == 1
    with pytest.raises(ValueError, match="column 0 of X held numbers"):
        model.predict(X.assign(size="large"))
    with pytest.raises(ValueError, match="column 0 of X holds infinity"):
        model.predict(X.assign(size=np.inf))


def test_tuning_finds_the_rule_length_that_parity_needs(device):
    X = np.random.default_rng(0).integers(2, size=(400, 4))
    y = X.sum(axis=1) % 2
    model = LazyRuleClassifier(tune=True, device=device).fit(X, y)
    assert model.max_items_ == 4
    assert model.score(X, y) == 1
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))


def test_iris_in_a_cross_validation():
    assert cross_val_score(LazyRuleClassifier(), *load_iris(return_X_y=True)).mean() > 0.9


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"max_items": 0}, "max_items"),
        ({"max_items": 7}, "max_items"),
        ({"min_conf": 2}, "min_conf"),
        ({"min_count": 2**32}, "min_count"),
        ({"rule_score": "best"}, "rule_score"),
        ({"tune": True, "max_items": 2}, "tune=True chooses max_items"),
        ({"device": "tpu"}, "tpu"),
    ],
)
def test_bad_parameters_are_named_by_fit(parameters, message):
    with pytest.raises(ValueError, match=message):
        LazyRuleClassifier(**parameters).fit(WEATHER, PLAYED)
