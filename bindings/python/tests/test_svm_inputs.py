"""What the SVM estimators take as data and parameters, and what they refuse."""

import ctypes
import gc
import weakref

import kernwerk
import numpy as np
import pandas as pd
import pytest
from kernwerk import _native
from kernwerk._arrays import pointer
from kernwerk.svm._rows import read_rows
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError
from svm_cases import ESTIMATORS, training_data

X, Y = training_data(kernwerk.SVC(), classes=2)
# Quarters are exact in every precision.
X = (X * 4).round() / 4


class Tensor:
    """It offers nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def with_long_indices(X):
    matrix = sparse.csr_array(X)
    matrix.indices = matrix.indices.astype(np.int64)
    matrix.indptr = matrix.indptr.astype(np.int64)
    return matrix


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


LAYOUTS = {
    "float32": np.float32,
    "float16": np.float16,
    "big-endian": lambda X: X.astype(">f8"),
    "Fortran order": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "unaligned and read-only": unaligned,
    "lists": np.ndarray.tolist,
    "data frame": pd.DataFrame,
    "CSR": sparse.csr_matrix,
    "CSC of float32": lambda X: sparse.csc_array(np.float32(X)),
    "COO": sparse.coo_array,
    "long indices": with_long_indices,
    "DLPack": Tensor,
    "PyTorch": lambda X: pytest.importorskip("torch").from_numpy(X),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", [kernwerk.SVC, kernwerk.LinearSVC])
def test_every_layout_gives_the_same_model(kind, layout, device):
    expected = kind(tol=1e-6, device=device).fit(X, Y).decision_function(X)
    converted = LAYOUTS[layout](X)
    model = kind(tol=1e-6, device=device).fit(converted, Y)
    assert_allclose(model.decision_function(converted), expected, atol=1e-3)
    assert_allclose(model.decision_function(X), expected, atol=1e-3)


def address(target):
    return ctypes.addressof(target.contents)


@pytest.mark.parametrize(("dtype", "field"), [(np.float32, "values_f32"), (np.float64, "values_f64")])
def test_rows_are_not_copied(dtype, field):
    def describe(data):
        return read_rows(kernwerk.SVC(), data, reset=True).describe()

    array = X.astype(dtype)
    assert address(getattr(describe(array), field)) == array.ctypes.data
    assert address(getattr(describe(Tensor(array)), field)) == array.ctypes.data
    matrix = sparse.csr_array(array)
    assert address(getattr(describe(matrix), field)) == matrix.data.ctypes.data
    assert address(describe(matrix).indices) == matrix.indices.ctypes.data


def test_a_struct_keeps_its_arrays_alive():
    labels = np.ones(3)
    watcher = weakref.ref(labels)
    rows = _native.kw_svm_rows(labels=pointer(labels))
    del labels
    gc.collect()
    assert watcher() is not None
    del rows
    assert watcher() is None


def test_columns_of_a_data_frame_go_by_name():
    frame = pd.DataFrame(X, columns=list("abcdef"))
    model = kernwerk.SVC().fit(frame, pd.Series(Y, dtype="category"))
    assert_array_equal(model.feature_names_in_, list("abcdef"))
    assert_array_equal(model.predict(frame), kernwerk.SVC().fit(X, Y).predict(X))
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(frame[list("fedcba")])


def test_targets_and_weights_may_be_tensors():
    targets = X[:, 0].copy()
    weights = np.arange(len(X)) % 3
    expected = kernwerk.SVR().fit(X, targets, weights).predict(X)
    assert_array_equal(kernwerk.SVR().fit(X, Tensor(targets), Tensor(weights)).predict(X), expected)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_nan_is_named(kind, layout, device):
    X, y = training_data(kind())
    model = kind(device=device).fit(X, y)
    X[7, 2] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        model.predict(layout(X))
    with pytest.raises(ValueError, match="row 8: feature 3 is NaN"):
        model.fit(layout(X), y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_malformed_sparse_matrices_are_refused():
    short = sparse.csr_array(X)
    short.data = short.data[:10]
    with pytest.raises(ValueError, match="malformed CSR"):
        kernwerk.SVC().fit(short, Y)

    repeated = sparse.csr_array(([1.0, 2.0, 3.0], [0, 0, 1], [0, 2, 3]))
    with pytest.raises(ValueError, match="row 1: index 0 comes twice"):
        kernwerk.SVC().fit(repeated, [0, 1])


@pytest.mark.parametrize(
    ("estimator", "error", "message"),
    [
        (kernwerk.LinearSVC(penalty="l1"), ValueError, "'penalty'"),
        (kernwerk.LinearSVC(multi_class="crammer_singer"), ValueError, "'multi_class'"),
        (kernwerk.SVC(max_iter=0), ValueError, "'max_iter'"),
        (kernwerk.SVC(degree=2**32 + 2), ValueError, "'degree'"),
        (kernwerk.SVC(n_threads=0), ValueError, "'n_threads'"),
        (kernwerk.SVC(device="tpu"), ValueError, "tpu"),
        (kernwerk.SVC(device="cuda:4096"), RuntimeError, "(?i)gpu|cuda"),
        (kernwerk.SVC(kernel="precomputed"), ValueError, "must be square"),
        (kernwerk.SVC(class_weight={"pear": -1}), ValueError, "weight -1"),
        (kernwerk.NuSVC(class_weight={"pear": 0.01}), ValueError, "nu is infeasible"),
    ],
    ids=str,
)
def test_what_cannot_be_honoured_is_an_error(estimator, error, message):
    with pytest.raises(error, match=message):
        estimator.fit(X, Y)


def test_verbose_names_the_device(device, capsys):
    kernwerk.SVC(device=device).fit(X, Y)
    assert capsys.readouterr().out == ""
    kernwerk.SVC(verbose=True, device=device).fit(X, Y)
    assert capsys.readouterr().out.startswith(f"[Kernwerk] {device}")


@pytest.mark.parametrize(
    "classes", [np.int8([-128, 5, 127]), np.uint64([1, 2, 2**63]), np.array([-(2**62), 0, 2**62]), [False, True]]
)
def test_classes_keep_their_values_and_type(classes):
    y = np.repeat(classes, 100)
    X = np.repeat(np.eye(len(classes)), 100, axis=0)
    model = kernwerk.SVC().fit(X, y)
    assert_array_equal(model.classes_, np.asarray(classes), strict=True)
    assert_array_equal(model.predict(X), y, strict=True)
