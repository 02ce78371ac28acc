"""The SVM estimators in pickles, pipelines, searches and workers."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kernwerk
import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from svm_cases import ESTIMATORS, queries, training_data, values_of

# A list of each estimator with the values that it gave for `queries()`. It must open in every later release.
FIRST_PICKLE = Path(__file__).with_name("fixtures") / "svm-1.pickle"


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_pickle_keeps_every_bit(kind, device):
    model = kind(device=device).fit(*training_data(kind()))
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(values_of(copy, queries()), values_of(model, queries()))
    fitted = [name for name in dir(model) if name.endswith("_") and name[0] != "_" and hasattr(model, name)]
    assert "intercept_" in fitted
    for name in fitted:
        assert_array_equal(getattr(copy, name), getattr(model, name))


def test_the_first_releases_pickles_open():
    stored = pickle.loads(FIRST_PICKLE.read_bytes())
    assert [type(model) for model, _ in stored] == ESTIMATORS
    for model, values in stored:
        assert_allclose(values_of(model, queries()), values, atol=1e-4)
        assert model.get_params().keys() == type(model)().get_params().keys()
    assert_allclose(stored[0][0].predict_proba(queries()).sum(axis=1), 1)


def test_a_later_releases_pickle_is_refused():
    state = kernwerk.SVC().__getstate__() | {"kernwerk_pickle": 1000}
    with pytest.raises(ValueError, match="later release"):
        kernwerk.SVC().__setstate__(state)


def test_a_search_in_worker_processes_agrees_with_scikit_learns(device):
    def search(svc, jobs):
        grid = {"svc__C": [0.1, 10], "svc__gamma": [0.01, 0.3]}
        return GridSearchCV(make_pipeline(StandardScaler(), svc), grid, cv=3, n_jobs=jobs, error_score="raise")

    X, y = training_data(kernwerk.SVC())
    ours = search(kernwerk.SVC(tol=1e-6, device=device), jobs=2).fit(X, y)
    theirs = search(sklearn.svm.SVC(tol=1e-6), jobs=1).fit(X, y)
    assert ours.best_params_ == theirs.best_params_
    # One row on a boundary may fall either way.
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"], atol=1.1 / len(X))


def test_threads_share_a_model(device):
    model = kernwerk.SVR(device=device).fit(*training_data(kernwerk.SVR()))
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(model.predict, [queries()] * 16))
    assert_array_equal(results, np.tile(model.predict(queries()), (16, 1)))


def test_a_model_follows_a_change_of_device(gpu):
    model = kernwerk.SVR(device="cuda").fit(*training_data(kernwerk.SVR()))
    on_gpu = model.predict(queries())
    assert_allclose(model.set_params(device="cpu").predict(queries()), on_gpu, atol=1e-4)
    assert kernwerk._native.kw_last_device() == b"cpu"
