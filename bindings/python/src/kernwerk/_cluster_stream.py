"""The library's streaming clusterer, which serves `KMeans.partial_fit`."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native as native
from ._arrays import pointer, take_bytes
from ._errors import check


class ClusterStream:
    """A summary of all rows so far. It is opened at its first use, so that unpickling needs no device."""

    def __init__(self, source: native.kw_cluster_options | bytes) -> None:
        """`source` has the options of a new stream, or what `save` gave."""
        self._source = source
        self._handle = native.kw_cluster()

    def push(self, rows: native.kw_cluster_rows, weights: NDArray[Any] | None, run: native.kw_run) -> None:
        check(native.kw_cluster_push_rows(self._opened(run), rows, pointer(weights), run))

    def centres(self, run: native.kw_run) -> tuple[NDArray[np.float32], float]:
        """The centres of the rows so far, and an upper bound on their cost."""
        handle = self._opened(run)
        info = native.kw_cluster_info()
        check(native.kw_cluster_describe(handle, info))

        centres = np.empty((info.k_max, info.dim), np.float32)
        count = ctypes.c_size_t()
        cost = ctypes.c_double()
        check(native.kw_cluster_centres(handle, run, info.k_max, count, pointer(centres), None, None, cost))
        return centres[: count.value], cost.value

    def save(self, run: native.kw_run) -> bytes:
        if not self._handle and isinstance(self._source, bytes):
            return self._source
        saved = ctypes.POINTER(ctypes.c_uint8)()
        length = ctypes.c_size_t()
        check(native.kw_cluster_save(self._opened(run), run, saved, length))
        return take_bytes(saved, length)

    def _opened(self, run: native.kw_run) -> native.kw_cluster:
        if not self._handle:
            # Another thread may be opening one too, and neither may write to the other's handle.
            handle = native.kw_cluster()
            if isinstance(self._source, bytes):
                saved = np.frombuffer(self._source, np.uint8)
                check(native.kw_cluster_load(pointer(saved), saved.size, run, handle))
            else:
                check(native.kw_cluster_create(self._source, run, handle))
            self._handle = handle
        return self._handle
