"""Arrays that are on the GPU already, from PyTorch and from CuPy."""

import gc
import weakref

import kernwerk
import numpy as np
import pytest
from kernwerk import _native
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs

X, Y = make_blobs(600, 12, centers=4, cluster_std=6, random_state=0)
X = X.astype(np.float32)


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture(params=["torch", "cupy"])
def to_gpu(request, gpu):
    library = pytest.importorskip(request.param)
    return library.asarray if request.param == "cupy" else lambda array: library.from_numpy(array).cuda()


class NeverOnHost:
    """Lends an array where it is, and fails if a copy on the host is asked for."""

    def __init__(self, array):
        self.array, self.shape = array, array.shape

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, *, stream):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_kmeans_works_on_the_rows_where_they_are(to_gpu, dtype):
    rows = X.astype(dtype)
    weights = np.linspace(1, 2, len(X))
    expected = kernwerk.KMeans(4, random_state=0).fit(rows, sample_weight=weights)
    on_gpu = NeverOnHost(to_gpu(rows))

    found = kernwerk.KMeans(4, random_state=0).fit(on_gpu, sample_weight=to_gpu(weights))
    assert _native.kw_last_device() == b"cuda:0"
    assert_array_equal(found.cluster_centers_, expected.cluster_centers_)
    assert_array_equal(found.predict(on_gpu), expected.labels_)
    assert_array_equal(found.partial_fit(on_gpu).cluster_centers_, expected.partial_fit(rows).cluster_centers_)
    assert_array_equal(found.transform(to_gpu(rows)), expected.transform(rows))


def test_kmeans_draws_random_starts_from_them(to_gpu):
    def centres(rows):
        return kernwerk.KMeans(4, init="random", n_init=2, random_state=0).fit(rows).cluster_centers_

    assert_array_equal(centres(to_gpu(X)), centres(X))


def test_kmeans_keeps_the_origin_of_earlier_rows(to_gpu):
    far = X.astype(np.float64) + 4096
    model = kernwerk.KMeans(4, random_state=0).fit(far)
    rounded = far.astype(np.float32)
    assert_array_equal(model.predict(to_gpu(rounded)), model.predict(rounded))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "LinearSVC"])
def test_svms_give_the_results_of_arrays(to_gpu, name, dtype):
    rows = (X / 10).astype(dtype)
    expected = getattr(kernwerk, name)(device="cuda").fit(rows, Y)
    on_gpu = NeverOnHost(to_gpu(rows))
    found = getattr(kernwerk, name)().fit(on_gpu, to_gpu(Y))

    method = "predict" if "SVR" in name else "decision_function"
    values = getattr(found, method)(on_gpu)
    assert _native.kw_last_device() == b"cuda:0"
    assert_allclose(values, getattr(expected, method)(rows), rtol=0, atol=1e-6)


@pytest.mark.parametrize("view", [lambda a: a[:, ::2], lambda a: a[::3], lambda a: a.T[:, :20], lambda a: a[5:, :]])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_other_layouts_and_types_give_the_same(to_gpu, view, dtype):
    def fitted(rows):
        return kernwerk.KMeans(3, random_state=0).fit(view(rows)).cluster_centers_

    rows = X.astype(dtype)
    assert_array_equal(fitted(to_gpu(rows)), fitted(rows))


def test_bad_input_is_named(to_gpu):
    model = kernwerk.SVC().fit(X, Y)
    with pytest.raises(ValueError, match="has 5 features"):
        model.predict(to_gpu(X[:, :5].copy()))
    spoilt = X.copy()
    spoilt[7, 2] = np.nan
    with pytest.raises(ValueError, match="row 8: feature 3 is NaN"):
        model.predict(to_gpu(spoilt))
    with pytest.raises(ValueError, match="row 7 holds NaN in column 2"):
        kernwerk.KMeans().fit(to_gpu(spoilt))


def test_a_field_is_written_and_read_there(to_gpu, device):
    start = np.abs(X[:20])
    expected = kernwerk.Field(12, 20, device=device)
    expected.write(start)
    expected.step(3)

    field = kernwerk.Field(12, 20, device=device)
    cells = to_gpu(start)
    field.write(NeverOnHost(cells))
    field.step(3)
    assert field.read(out=cells) is cells
    assert cells.tolist() == expected.read().tolist()
    with pytest.raises(ValueError, match="out must be"):
        field.read(out=cells[:, ::2])


def test_rows_are_read_after_the_work_on_the_current_stream(torch):
    source = torch.from_numpy(X).cuda()
    rows = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        rows.copy_(source)
        found = kernwerk.KMeans(4, random_state=0).fit(rows)
    assert_array_equal(found.labels_, kernwerk.KMeans(4, random_state=0).fit(X).labels_)


def test_rows_are_given_back(torch):
    before = torch.cuda.memory_allocated()
    rows = torch.from_numpy(X).cuda()
    models = kernwerk.KMeans(4).fit(rows), kernwerk.SVC().fit(rows, Y)
    watched = weakref.ref(rows)
    del rows
    gc.collect()
    assert watched() is None and torch.cuda.memory_allocated() == before
    assert models[1].predict(X).shape == models[0].labels_.shape
