"""The SVM's rows, for a matrix that is on a GPU already."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .. import _native as native
from .._arrays import pointer
from .._device_array import DeviceMatrix
from .._errors import check


class DeviceRows:
    """It follows the protocol `Rows`."""

    is_sparse = False

    def __init__(self, matrix: DeviceMatrix) -> None:
        self._matrix = matrix
        self.shape = matrix.shape

    def describe(self) -> native.kw_svm_rows:
        rows = native.kw_svm_rows(count=self.shape[0], columns=self.shape[1], on_device=True)
        if self._matrix.dtype == np.float32:
            rows.values_f32 = self._matrix.pointer(ctypes.c_float)
        else:
            rows.values_f64 = self._matrix.pointer(ctypes.c_double)
        return rows

    def times(self, coefficients: Any, run: native.kw_run) -> NDArray[np.float64]:
        vectors = coefficients.toarray() if sparse.issparse(coefficients) else coefficients
        products = np.empty((len(vectors), self.shape[0]))
        for vector, of_vector in zip(np.ascontiguousarray(vectors, np.float64), products, strict=True):
            evaluator = _dot_product_with(vector, run)
            check(native.kw_svm_evaluator_predict(evaluator, self.describe(), run, None, pointer(of_vector), None))
        return products.T


def _dot_product_with(vector: NDArray[np.float64], run: native.kw_run) -> native.kw_svm_evaluator:
    """It is the decision value of a linear model with this one support vector."""
    rows = native.kw_svm_rows(count=1, columns=len(vector), values_f64=pointer(vector))
    kernel = native.kw_svm_kernel_params(kernel=native.KW_SVM_LINEAR)
    model = native.kw_svm_model()
    check(native.kw_svm_model_from_vectors(rows, pointer(np.ones(1)), 0.0, kernel, model))
    evaluator = native.kw_svm_evaluator()
    check(native.kw_svm_evaluator_init(model, run, evaluator))
    return evaluator
