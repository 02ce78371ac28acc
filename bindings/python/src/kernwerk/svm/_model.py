"""A model that the library holds, and the calls that make and use one."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .. import _native as native
from .._arrays import copy_array, pointer, take_bytes
from .._errors import check
from ._rows import Rows
from ._targets import Targets


def default_params() -> native.kw_svm_params:
    """LIBSVM's, but with the classes in scikit-learn's order."""
    params = native.kw_svm_params()
    check(native.kw_svm_params_init(params))
    params.sort_classes = True
    return params


def scaled_gamma(rows: Rows, run: native.kw_run) -> float:
    gamma = ctypes.c_double()
    check(native.kw_svm_scaled_gamma(rows.describe(), rows.shape[1], run, gamma))
    return gamma.value


class Model:
    """It never changes, so threads may share it. Its signs and layouts are LIBSVM's."""

    def __init__(self, handle: native.kw_svm_model, warnings: str = "") -> None:
        self._handle = handle
        self.warnings = warnings
        # Its arrays are the handle's.
        self.info = native.kw_svm_model_info()
        check(native.kw_svm_model_describe(handle, self.info))
        self._evaluators: dict[bytes | None, native.kw_svm_evaluator] = {}
        # The estimator's fitted attributes that are copied out on demand. Kept here, they stay out of its pickle.
        self.attributes: dict[str, Any] = {}

    @classmethod
    def train(cls, rows: Rows, targets: Targets, params: native.kw_svm_params, run: native.kw_run) -> "Model":
        problem = rows.describe()
        problem.labels = pointer(targets.labels)
        problem.weights = pointer(targets.weights)
        params.class_weight_count = len(targets.class_weights)
        params.class_weight_labels = pointer(np.arange(len(targets.class_weights), dtype=np.int32))
        params.class_weights = pointer(targets.class_weights)

        handle = native.kw_svm_model()
        check(native.kw_svm_train(problem, params, run, handle))
        return cls(handle, native.kw_svm_last_warnings().decode())

    @classmethod
    def from_bytes(cls, text: bytes, run: native.kw_run) -> "Model":
        handle = native.kw_svm_model()
        check(native.kw_svm_model_from_memory(text, len(text), run, handle))
        return cls(handle)

    def to_bytes(self, run: native.kw_run) -> bytes:
        """Its model file, which keeps every value exactly."""
        text = ctypes.POINTER(ctypes.c_char)()
        length = ctypes.c_size_t()
        check(native.kw_svm_model_to_memory(self._handle, run, text, length))
        return take_bytes(text, length)

    def class_names(self) -> list[str]:
        """The name of each label. Only a classifier for tables has any."""
        text = ctypes.POINTER(ctypes.c_char)()
        length = ctypes.c_size_t()
        check(native.kw_svm_model_class_names(self._handle, text, length))
        return take_bytes(text, length).decode().split("\0")[:-1]

    def labels(self, rows: Rows, run: native.kw_run) -> NDArray[np.float64]:
        return self._labels(rows.describe(), run)

    def labels_of_table(self, table: native.kw_table, run: native.kw_run) -> tuple[NDArray[np.float64], str]:
        """With the library's warnings about the table."""
        data = native.kw_svm_data()
        check(native.kw_svm_model_encode(self._handle, table, run, data))
        warnings = native.kw_svm_last_warnings().decode()
        rows = native.kw_svm_rows()
        check(native.kw_svm_data_rows(data, rows))
        return self._labels(rows, run), warnings

    def _labels(self, rows: native.kw_svm_rows, run: native.kw_run) -> NDArray[np.float64]:
        labels = np.empty(rows.count)
        check(native.kw_svm_evaluator_predict(self._evaluator(run), rows, run, pointer(labels), None, None))
        return labels

    def decisions(self, rows: Rows, run: native.kw_run) -> NDArray[np.float64]:
        values = np.empty((rows.shape[0], self.info.decision_count))
        check(native.kw_svm_evaluator_predict(self._evaluator(run), rows.describe(), run, None, pointer(values), None))
        return values

    def probabilities(self, rows: Rows, run: native.kw_run) -> NDArray[np.float64]:
        values = np.empty((rows.shape[0], self.info.probability_count))
        check(native.kw_svm_evaluator_predict(self._evaluator(run), rows.describe(), run, None, None, pointer(values)))
        return values

    def class_scores(self, rows: Rows, run: native.kw_run) -> NDArray[np.float64]:
        decisions = self.decisions(rows, run)
        scores = np.empty((len(decisions), self.info.class_count))
        check(native.kw_svm_model_class_scores(self._handle, pointer(decisions), len(decisions), run, pointer(scores)))
        return scores

    def _evaluator(self, run: native.kw_run) -> native.kw_svm_evaluator:
        """Packing the support vectors takes far longer than a small prediction, so each device's are kept."""
        if run.device not in self._evaluators:
            evaluator = native.kw_svm_evaluator()
            check(native.kw_svm_evaluator_init(self._handle, run, evaluator))
            self._evaluators[run.device] = evaluator
        return self._evaluators[run.device]

    def of_functions(self, values: Any) -> NDArray[Any]:
        """A copy of an array in `info` that has an element for each decision function, or is NULL."""
        return copy_array(values, self.info.decision_count if values else 0)

    def coefficients(self) -> NDArray[np.float64]:
        rows = max(self.info.class_count - 1, 1)
        return copy_array(self.info.coefficients, self.info.coefficient_count).reshape(rows, self.info.vector_count)

    def vectors(self, columns: int) -> sparse.csr_matrix:
        vectors = native.kw_svm_rows()
        check(native.kw_svm_model_vectors(self._handle, vectors))
        return _copy_rows(vectors, columns)

    def weights(self, columns: int, run: native.kw_run) -> sparse.csr_matrix:
        """Those of each decision function of a linear model."""
        weights = native.kw_svm_rows()
        check(native.kw_svm_model_weights(self._handle, run, weights))
        return _copy_rows(weights, columns)


def _copy_rows(rows: native.kw_svm_rows, columns: int) -> sparse.csr_matrix:
    offsets = copy_array(rows.offsets, rows.count + 1).view(np.int64)
    count = int(offsets[-1])
    indices = copy_array(rows.indices, count).view(np.int32)
    indices -= rows.index_base
    matrix = sparse.csr_matrix((copy_array(rows.values_f64, count), indices, offsets), shape=(rows.count, columns))
    # SciPy would write past a dense copy's end for an index beyond `columns`, which a malformed X may have had.
    matrix.check_format()
    return matrix
