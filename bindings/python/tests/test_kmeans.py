"""KMeans against known results and against scikit-learn's."""

import pickle
import signal
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from kernwerk import KMeans, _cluster_rows
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

POINTS = np.array([[0, 0], [0, 2], [9, 0], [9, 4]], float)
BLOBS, BLOB_LABELS = make_blobs(600, 5, centers=4, cluster_std=0.5, random_state=0)

ORDER_OF_CENTRES = "the check shuffles the rows, which changes the order of the centres; scikit-learn fails it too"
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": ORDER_OF_CENTRES,
    "check_sample_weight_equivalence_on_sparse_data": ORDER_OF_CENTRES,
}


class Tensor:
    """Offers its values through DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def in_batches(model, X, size):
    for start in range(0, len(X), size):
        model.partial_fit(X[start : start + size])
    return model


@parametrize_with_checks([KMeans(3)], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_parameters_and_defaults_are_those_of_scikit_learn():
    extras = {"metric": "euclidean", "device": None, "n_threads": None}
    assert KMeans().get_params() == sklearn.cluster.KMeans().get_params() | extras


def test_known_clusters(device):
    model = KMeans(2, device=device).fit(POINTS)
    assert_array_equal(model.cluster_centers_, [[0, 1], [9, 2]])
    assert_array_equal(model.labels_, [0, 0, 1, 1])
    assert model.inertia_ == 10
    assert_array_equal(model.predict([[8, 8], [1, 1]]), [1, 0])
    assert_allclose(model.transform([[0, 2]]), [[1, 9]])
    assert model.score(POINTS, sample_weight=[1, 1, 1, 2]) == -14
    assert list(model.get_feature_names_out()) == ["kmeans0", "kmeans1"]


def test_weights_move_the_centres(device):
    model = KMeans(2, device=device).fit(POINTS, sample_weight=[3, 1, 1, 0])
    assert_array_equal(model.cluster_centers_, [[0, 0.5], [9, 0]])
    assert model.inertia_ == 3


def test_inertia_is_no_worse_than_scikit_learns(device):
    X = load_digits().data
    ours = KMeans(30, random_state=0, device=device).fit(X)
    assert ours.inertia_ <= sklearn.cluster.KMeans(30, random_state=0).fit(X).inertia_
    assert_allclose(ours.inertia_, cdist(X, ours.cluster_centers_, "sqeuclidean").min(axis=1).sum(), rtol=1e-6)


def test_given_centres_lead_to_scikit_learns_result(device):
    X = np.random.default_rng(0).normal(size=(500, 3))
    ours = KMeans(6, init=X[:6], tol=0, device=device).fit(X)
    theirs = sklearn.cluster.KMeans(6, init=X[:6], tol=0).fit(X)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-6)
    assert KMeans(6, init=X[:6], max_iter=2, device=device).fit(X).n_iter_ == 2
    assert KMeans(6, init=X[:6], tol=0.01, device=device).fit(X).n_iter_ < ours.n_iter_


def test_the_best_of_several_starts_is_kept():
    starts = iter([[[0, 0], [0, 2]], [[9, 0], [0, 0]], [[0, 0], [0, 2]]])
    wide = np.array([[0, 0], [0, 2], [9, 0], [9, 2]])
    model = KMeans(2, init=lambda X, k, random_state: next(starts), n_init=3).fit(wide)
    assert_array_equal(model.cluster_centers_, [[9, 1], [0, 1]])
    assert adjusted_rand_score(KMeans(4, init="random", random_state=0).fit_predict(BLOBS), BLOB_LABELS) == 1


def test_cosine_goes_by_angles(device):
    model = KMeans(2, metric="cosine", device=device).fit([[1, 0], [100, 0], [0, 2], [0, 300]])
    assert_array_equal(model.cluster_centers_, [[1, 0], [0, 1]])
    assert_allclose(model.transform([[3, 4]]), [[0.4, 0.2]], rtol=1e-6)


def test_transform_takes_many_centres(device):
    model = KMeans(300, init=BLOBS[:300], max_iter=1, device=device).fit(BLOBS)
    assert_allclose(model.transform(BLOBS), cdist(BLOBS, model.cluster_centers_), atol=1e-5)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_timestamps_keep_their_differences(method, container):
    X = container(POINTS + [1.7e12, 0])
    model = getattr(KMeans(2), method)(X)
    assert sorted(model.cluster_centers_.tolist()) == [[1.7e12, 1], [1.7e12 + 9, 2]]
    assert model.score(X) == -10


def test_a_far_column_is_centred_only_where_no_other_values_suffer():
    mostly_far = np.repeat([1e7, 0.1, 0.2, 0.3], [2760, 80, 80, 80])
    assert_allclose(np.sort(KMeans(4).fit(mostly_far[:, None]).cluster_centers_.ravel()), [0.1, 0.2, 0.3, 1e7], 1e-6)
    some_missing = np.repeat([1.7e12, 1.7e12 + 9, 0], [500, 500, 10])
    assert len(set(KMeans(3).fit_predict(some_missing[:, None])[[0, 500, 1000]])) == 3


def test_a_failed_fit_leaves_no_model():
    model = KMeans(4).fit(BLOBS)
    with pytest.raises(ValueError, match="n_samples=2"):
        model.fit(BLOBS[:2, :1])
    with pytest.raises(NotFittedError):
        model.predict(BLOBS)


def test_the_iteration_limit_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        KMeans(10, init=BLOBS[:10], max_iter=1).fit(BLOBS)


def test_score_refuses_negative_weights():
    with pytest.raises(ValueError, match="negative"):
        KMeans(2).fit(POINTS).score(POINTS, sample_weight=[1, 1, 1, -1])


@pytest.mark.parametrize(
    "container",
    [np.asfortranarray, np.ndarray.tolist, sparse.csr_matrix, sparse.coo_array, pd.DataFrame, Tensor],
)
def test_every_container_gives_the_same_bits(container):
    expected = KMeans(4, random_state=0).fit(BLOBS)
    model = KMeans(4, random_state=0).fit(container(BLOBS))
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert_array_equal(model.predict(container(BLOBS)), expected.labels_)


def test_a_large_sparse_matrix_is_never_dense_in_memory(monkeypatch):
    X = sparse.random(2000, 500, density=0.01, format="csr", random_state=0)
    dense = X.toarray().astype(np.float32)
    expected = KMeans(3, n_init=1, random_state=0).fit(dense)

    monkeypatch.setattr(_cluster_rows, "MAX_BLOCK_BYTES", dense.nbytes // 16)
    tracemalloc.start()
    model = KMeans(3, n_init=1, random_state=0).fit(X)
    labels = model.predict(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < dense.nbytes / 2
    assert_array_equal(model.cluster_centers_, expected.cluster_centers_)
    assert_array_equal(labels, expected.labels_)


@pytest.mark.parametrize(("dtype", "result_dtype"), [(np.float32, np.float32), (np.float16, np.float64)])
def test_float32_and_float16_are_not_copied(dtype, result_dtype):
    X = np.random.default_rng(0).normal(size=(20_000, 256)).astype(dtype)
    tracemalloc.start()
    model = KMeans(2, n_init=1, random_state=0).fit(X)
    distances = model.transform(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 4
    assert model.cluster_centers_.dtype == distances.dtype == result_dtype
    assert_array_equal(model.labels_, KMeans(2, n_init=1, random_state=0).fit_predict(X.astype(float)))


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_too_few_distinct_rows_warn(method):
    model = KMeans(3)
    with pytest.warns(ConvergenceWarning, match=r"distinct clusters \(2\)"):
        assert getattr(model, method)([[0], [0], [5], [5]]).cluster_centers_.shape == (3, 1)
    assert sorted(model.predict([[0], [5]])) == [0, 1]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"algorithm": "elkan"}, "algorithm must be 'lloyd'"),
        ({"metric": "manhattan"}, "metric must be"),
        ({"init": "first"}, "init must be"),
        ({"init": [[0, 0]]}, r"init has the shape \(1, 2\)"),
        ({"max_iter": 0}, "max_iter == 0"),
        ({"n_init": -1}, "n_init == -1"),
        ({"tol": float("nan")}, "tolerance is NaN"),
        ({"n_clusters": 5}, "n_samples=4"),
        ({"device": "tpu"}, "tpu"),
    ],
)
def test_bad_parameters_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        KMeans(2).set_params(**parameters).fit(POINTS)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_a_bad_value_is_named_by_its_row(value):
    with pytest.raises(ValueError, match="row 4 holds"):
        KMeans(2).fit([*POINTS, [value, 0]])


def test_partial_fit_does_not_depend_on_the_batches(device):
    whole = KMeans(4, random_state=0, device=device).partial_fit(BLOBS)
    model = in_batches(KMeans(4, random_state=0, device=device), BLOBS, 70)
    assert_array_equal(model.cluster_centers_, whole.cluster_centers_)
    assert adjusted_rand_score(model.predict(BLOBS), BLOB_LABELS) == 1
    assert_allclose(model.inertia_, -model.score(BLOBS), rtol=1e-5)


def test_partial_fit_goes_on_from_fit_and_fit_starts_again():
    model = KMeans(2).fit(POINTS)
    model.partial_fit([[0, 4]], sample_weight=[2])
    assert sorted(model.cluster_centers_.tolist()) == [[0, 2.5], [9, 2]]
    assert model.inertia_ == pytest.approx(19)
    assert not hasattr(model, "labels_")
    model.partial_fit([[9, 5]])
    assert sorted(model.cluster_centers_.tolist()) == [[0, 2.5], [9, 3]]
    assert model.fit(POINTS).inertia_ == 10


def test_partial_fit_refuses_what_it_cannot_honour():
    with pytest.raises(ValueError, match="cannot honour init"):
        KMeans(2, init=POINTS[:2]).partial_fit(POINTS)
    with pytest.raises(ValueError, match="n_clusters or metric has changed"):
        KMeans(2).partial_fit(POINTS).set_params(n_clusters=3).partial_fit(POINTS)


def test_a_failed_first_batch_leaves_it_unfitted():
    model = KMeans(2)
    with pytest.raises(ValueError, match="NaN"):
        model.partial_fit([[np.nan, 0]])
    with pytest.raises(NotFittedError):
        model.predict(POINTS)


def test_a_stream_goes_on_after_pickling(device):
    model = KMeans(4, random_state=0, device=device).partial_fit(BLOBS[:300])
    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(model))))
    assert_array_equal(copy.partial_fit(BLOBS[300:]).cluster_centers_, model.partial_fit(BLOBS[300:]).cluster_centers_)


def test_grid_search_over_a_pipeline_in_workers():
    pipeline = make_pipeline(StandardScaler(), KMeans(random_state=0, device="cpu"))
    search = GridSearchCV(pipeline, {"kmeans__n_clusters": [2, 4, 8]}, scoring="adjusted_rand_score", cv=2, n_jobs=2)
    assert search.fit(BLOBS, BLOB_LABELS).best_params_ == {"kmeans__n_clusters": 4}


def test_ctrl_c_stops_a_fit():
    X = np.random.default_rng(0).normal(size=(5000, 16))
    model = KMeans(100, n_init=10_000, device="cpu")
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    assert not hasattr(model, "labels_")
