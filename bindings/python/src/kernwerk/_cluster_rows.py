"""Turns what a user passes as X into the k-means engine's rows. No other module looks inside X."""

import ctypes
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.validation import validate_data

from . import _native as native
from ._arrays import from_tensor, pointer
from ._device_array import DeviceMatrix

# The point that is subtracted from each row before it is rounded to float32, or None for 0.
Origin = NDArray[np.float64] | None

# A column is moved to 0 if it lies this many times as far from there as its values lie from each other.
MIN_OFFSET_PER_RANGE = 16
ORIGIN_SAMPLE_ROWS = 128
# The engine takes dense rows. A sparse matrix is filled in this much at a time.
MAX_BLOCK_BYTES = 256 << 20
HOST_BLOCK_VALUES = 1 << 17
MIN_HOST_BLOCK_ROWS = 512


class ClusterRows:
    """A matrix in float16, float32 or float64. Its values are left for the library to check."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self.shape: tuple[int, int] = matrix.shape
        # That of centres and distances, as in scikit-learn.
        self.result_dtype = np.dtype(np.float32 if matrix.dtype == np.float32 else np.float64)

    @classmethod
    def from_input(cls, estimator: Any, X: Any, *, reset: bool) -> "ClusterRows":
        """With `reset`, it records the number and names of the features in `estimator`. Otherwise it checks them."""
        if on_gpu := DeviceMatrix.borrow(X, bits=(16, 32)):
            validate_data(estimator, X, reset=reset, skip_check_array=True)
            return _DeviceClusterRows(X, on_gpu)
        matrix = validate_data(
            estimator,
            from_tensor(X),
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32, np.float16],
            # The library would count a bad row from the start of its block.
            ensure_all_finite=sparse.issparse(X),
        )
        return cls(matrix)

    def take(self, indices: Any) -> NDArray[Any]:
        """Some rows, as a dense array on the host."""
        rows = self.matrix[indices]
        return np.asarray(rows.toarray() if sparse.issparse(rows) else rows)

    def blocks_on_host(self, origin: Origin) -> Iterator[tuple[slice, Any]]:
        """The rows less `origin`, in parts that are small enough to convert, each with its place."""
        count, dim = self.shape
        for block in gen_batches(count, max(MIN_HOST_BLOCK_ROWS, HOST_BLOCK_VALUES // dim)):
            yield block, from_tensor(self.matrix[block]) if origin is None else self.take(block) - origin

    def find_origin(self) -> Origin:
        """One that keeps the last digits of float64 columns such as timestamps, in which alone their values differ."""
        if self.matrix.dtype != np.float64:
            return None
        step = max(1, self.shape[0] // ORIGIN_SAMPLE_ROWS)
        sample = np.sort(self.take(slice(None, None, step)), axis=0)
        tenth = len(sample) // 10
        median = sample[len(sample) // 2]
        with np.errstate(invalid="ignore", over="ignore"):
            spread = sample[-1 - tenth] - sample[tenth]
            is_far = np.abs(median) > MIN_OFFSET_PER_RANGE * spread
        for column in np.flatnonzero(is_far):
            # Values that lie nearer to 0 would lose their digits, unless they are one mark for what is missing.
            values = self.take((slice(None), [column]))
            is_far[column] = len(np.unique(values[values / median[column] < 0.5])) <= 1
        return np.where(is_far, median, 0.0) if is_far.any() else None

    def whole(self, origin: Origin) -> native.kw_cluster_rows:
        """All rows at once. A large sparse matrix is filled in on disk, from where the system pages it in."""
        if len(self._block_slices()) == 1:
            return _describe(_for_engine(self.matrix, origin))
        with tempfile.TemporaryFile() as file:
            for block in self._block_slices():
                file.write(_for_engine(self.matrix[block], origin).data)
            file.flush()
            return _describe(np.memmap(file, np.float32, "r", shape=self.shape))

    def blocks(self, origin: Origin) -> Iterator[tuple[slice, native.kw_cluster_rows]]:
        """The rows in as few parts as memory allows, each with its place."""
        for block in self._block_slices():
            yield block, _describe(_for_engine(self.matrix[block], origin))

    def _block_slices(self) -> list[slice]:
        count, dim = self.shape
        if not sparse.issparse(self.matrix):
            return [slice(0, count)]
        return list(gen_batches(count, max(1, MAX_BLOCK_BYTES // (dim * np.dtype(np.float32).itemsize))))


class _DeviceClusterRows(ClusterRows):
    """A matrix on a GPU, in float16 or float32 and in C order."""

    def __init__(self, matrix: Any, borrowed: DeviceMatrix) -> None:
        super().__init__(borrowed)
        self.matrix = matrix
        self._borrowed = borrowed

    def take(self, indices: Any) -> NDArray[Any]:
        return np.asarray(from_tensor(self.matrix[indices]))

    def find_origin(self) -> Origin:
        return None

    def whole(self, origin: Origin) -> native.kw_cluster_rows:
        # Only earlier rows in float64 can have set one.
        if origin is not None:
            return ClusterRows(from_tensor(self.matrix)).whole(origin)
        rows = native.kw_cluster_rows(rows=self.shape[0], dim=self.shape[1], on_device=True)
        if self._borrowed.dtype == np.float16:
            rows.values_f16 = self._borrowed.pointer(ctypes.c_uint16)
        else:
            rows.values = self._borrowed.pointer(ctypes.c_float)
        return rows

    def blocks(self, origin: Origin) -> Iterator[tuple[slice, native.kw_cluster_rows]]:
        yield slice(0, self.shape[0]), self.whole(origin)


def _for_engine(matrix: Any, origin: Origin) -> NDArray[Any]:
    """Dense rows in C order, in float16 or float32. There is no copy of those that are so already."""
    # What overflows becomes infinite, and the library names its row.
    with np.errstate(over="ignore"):
        if origin is not None:
            dense = matrix.toarray() if sparse.issparse(matrix) else matrix
            rows = np.empty(matrix.shape, np.float32)
            np.subtract(dense, origin, out=rows)
            return rows
        if sparse.issparse(matrix):
            matrix = matrix.astype(np.float32, copy=False).toarray()
        return np.require(matrix, np.float16 if matrix.dtype == np.float16 else np.float32, ["C", "ALIGNED"])


def _describe(rows: NDArray[Any]) -> native.kw_cluster_rows:
    """The struct keeps `rows` alive."""
    count, dim = rows.shape
    if rows.dtype == np.float16:
        return native.kw_cluster_rows(rows=count, dim=dim, values_f16=pointer(rows.view(np.uint16)))
    return native.kw_cluster_rows(rows=count, dim=dim, values=pointer(rows))
