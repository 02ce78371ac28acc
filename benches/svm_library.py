"""The few calls of the C ABI that svm_peers.py times."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

Rows = Any
Word = ctypes.c_size_t


class Params(ctypes.Structure):
    """kw_svm_params"""

    _fields_ = (
        ("size", Word),
        *((name, ctypes.c_int32) for name in ["task", "kernel", "degree", "multiclass", "shrinking", "probability"]),
        *((name, ctypes.c_double) for name in ["gamma", "coef0", "c", "nu", "epsilon", "tolerance"]),
        ("class_weights", Word * 3),
        *((name, ctypes.c_uint64) for name in ["cache_bytes", "max_iterations", "seed"]),
        *((name, ctypes.c_int32) for name in ["loss", "bias"]),
        ("bias_scale", ctypes.c_double),
    )


class ModelInfo(ctypes.Structure):
    """kw_svm_model_info"""

    _fields_ = (
        ("size", Word),
        ("before_vectors", Word * 11),
        ("vector_count", Word),
        ("arrays", Word * 3),
        ("objective", ctypes.c_double),
        ("iterations", ctypes.c_uint64),
        ("reached_limit", ctypes.c_uint64),
    )


@dataclass
class RowsView:
    """A kw_svm_rows, and the arrays that it points to."""

    fields: Any
    count: int
    arrays: list[np.ndarray]


@dataclass
class Model:
    library: ctypes.CDLL
    handle: ctypes.c_void_p

    def summary(self) -> str:
        info = ModelInfo(ctypes.sizeof(ModelInfo))
        self.library.kw_svm_model_describe(self.handle, ctypes.byref(info))
        limit = ", at the limit" if info.reached_limit else ""
        return f"objective {info.objective:.4f}, {info.vector_count} vectors, {info.iterations} iterations{limit}"

    def __del__(self) -> None:
        self.library.kw_svm_model_free(self.handle)


class Library:
    def __init__(self, path: str, device: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.kw_last_error.restype = ctypes.c_char_p
        self.device = ctypes.create_string_buffer(device.encode())
        self.run = (Word * 6)(48, ctypes.addressof(self.device))

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.kw_last_error())

    def rows(self, x: Rows, y: np.ndarray | None = None) -> RowsView:
        count, columns = x.shape
        labels = np.zeros(count) if y is None else y.astype(np.float64)
        if sp.issparse(x):
            values, offsets, indices = x.data, x.indptr.astype(np.uint64), x.indices.astype(np.uint32)
            arrays = [values, offsets, indices]
            layout = [0, offsets.ctypes.data, indices.ctypes.data, 0]
        else:
            values = np.ascontiguousarray(x)
            arrays = [values]
            layout = [columns, 0, 0, 0]
        by_precision = [values.ctypes.data, 0] if values.dtype == np.float32 else [0, values.ctypes.data]
        return RowsView((Word * 10)(80, count, *layout, *by_precision, labels.ctypes.data), count, [*arrays, labels])

    def train(self, rows: RowsView, settings: dict[str, float]) -> Model:
        params = Params(ctypes.sizeof(Params))
        self.check(self.library.kw_svm_params_init(ctypes.byref(params)))
        for name, value in settings.items():
            setattr(params, name, value)
        handle = ctypes.c_void_p()
        self.check(self.library.kw_svm_train(rows.fields, ctypes.byref(params), self.run, ctypes.byref(handle)))
        return Model(self.library, handle)

    def predict(self, model: Model, rows: RowsView) -> np.ndarray:
        evaluator = ctypes.c_void_p()
        labels = np.empty(rows.count)
        out = ctypes.c_void_p(labels.ctypes.data)
        self.check(self.library.kw_svm_evaluator_init(model.handle, self.run, ctypes.byref(evaluator)))
        self.check(self.library.kw_svm_evaluator_predict(evaluator, rows.fields, self.run, out, None, None))
        self.library.kw_svm_evaluator_free(evaluator)
        return labels
