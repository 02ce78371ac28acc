"""Turns what a user passes as X into the SVM engine's rows. No other module looks inside X."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import assert_all_finite, check_array
from sklearn.utils.validation import validate_data

from .. import _native as native
from .._arrays import from_tensor, pointer
from .._device_array import DeviceMatrix
from ._device_rows import DeviceRows

MAX_SPARSE_COLUMNS = np.iinfo(np.int32).max

# Both precisions go in as they are, and any other type becomes the first. The library finds NaN in its own first pass.
_CONVERSION = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "order": "C", "ensure_all_finite": False}


class Rows(Protocol):
    """All that an estimator may ask of X."""

    shape: tuple[int, int]
    is_sparse: bool

    def describe(self) -> native.kw_svm_rows:
        """A new struct with no labels or weights. It keeps the rows alive."""

    def times(self, coefficients: Any, run: native.kw_run) -> NDArray[np.float64]:
        """The dot product of each row with each row of `coefficients`, which are dense or sparse."""


def read_rows(estimator: Any, X: Any, *, reset: bool) -> Rows:
    """With `reset`, it records the number and names of the features in `estimator`. Otherwise it checks them."""
    if on_gpu := DeviceMatrix.borrow(X, bits=(32, 64)):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        return DeviceRows(on_gpu)
    return _HostRows(validate_data(estimator, from_tensor(X), reset=reset, **_CONVERSION))


def read_kernel_matrix(matrix: Any) -> Rows:
    """What a user's kernel function has returned."""
    dense = matrix.toarray() if sparse.issparse(matrix) else from_tensor(matrix)
    return _HostRows(check_array(dense, input_name="the kernel matrix", **_CONVERSION))


class _HostRows:
    """An array in C order, or a CSR matrix."""

    def __init__(self, matrix: Any) -> None:
        self._matrix = matrix
        self.shape: tuple[int, int] = matrix.shape
        self.is_sparse: bool = sparse.issparse(matrix)

    def describe(self) -> native.kw_svm_rows:
        rows = native.kw_svm_rows(count=self.shape[0])
        if self.is_sparse:
            offsets, indices, values = _sparse_arrays(self._matrix)
            rows.offsets = pointer(offsets)
            rows.indices = pointer(indices)
        else:
            values = _contiguous(self._matrix)
            rows.columns = self.shape[1]

        if values.dtype == np.float32:
            rows.values_f32 = pointer(values)
        else:
            rows.values_f64 = pointer(values)
        return rows

    def times(self, coefficients: Any, run: native.kw_run) -> NDArray[np.float64]:
        with np.errstate(invalid="ignore"):
            products = self._matrix @ coefficients.T
        products = np.asarray(products.toarray() if sparse.issparse(products) else products)
        # A value that is not finite spoils its row's products, which are far fewer to look through.
        if not np.isfinite(products).all():
            assert_all_finite(self._matrix, input_name="X")
        return products


def _contiguous(array: NDArray[Any], dtype: Any = None) -> NDArray[Any]:
    return np.require(array, dtype, ["C", "ALIGNED"])


def _sparse_arrays(matrix: Any) -> tuple[NDArray[np.uint64], NDArray[np.uint32], NDArray[Any]]:
    """The offsets, indices and values of a CSR matrix. Only indices of 64 bits are copied."""
    count, columns = matrix.shape
    if columns > MAX_SPARSE_COLUMNS:
        raise ValueError(f"X has {columns} features, but at most {MAX_SPARSE_COLUMNS} are possible")

    # The library takes the arrays' lengths on trust.
    offsets = _contiguous(matrix.indptr, np.uint64)
    if len(offsets) != count + 1 or offsets[-1] > min(len(matrix.indices), len(matrix.data)):
        raise ValueError("X is a malformed CSR matrix: its indptr does not match its other arrays")
    return offsets, _contiguous(matrix.indices, np.int32).view(np.uint32), _contiguous(matrix.data)
