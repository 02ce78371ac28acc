"""What the five estimators with a kernel share: its parameters, training, and the fitted attributes."""

import functools
import sys
from collections.abc import Callable
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils._param_validation import Interval, Options, StrOptions
from sklearn.utils.validation import check_is_fitted

from .. import _native as native
from .._arrays import copy_array
from ._base import MAX_INT32, MAX_INT64, POSITIVE, BaseSVM
from ._model import Model, default_params, scaled_gamma
from ._rows import Rows, read_kernel_matrix, read_rows
from ._targets import Targets, read_weights

if TYPE_CHECKING:
    from typing_extensions import Self

KERNELS = {
    "linear": native.KW_SVM_LINEAR,
    "poly": native.KW_SVM_POLYNOMIAL,
    "rbf": native.KW_SVM_RBF,
    "sigmoid": native.KW_SVM_SIGMOID,
    "precomputed": native.KW_SVM_PRECOMPUTED,
    "chi2": native.KW_SVM_CHI2,
    "nchi2": native.KW_SVM_NCHI2,
    "exp_chi2": native.KW_SVM_EXP_CHI2,
}
KERNELS_WITH_GAMMA = ("poly", "rbf", "sigmoid", "exp_chi2")
CHI_SQUARE_KERNELS = ("chi2", "nchi2", "exp_chi2")
NO_ITERATION_LIMIT = -1

# An infinite C asks for a hard margin.
COST = Interval(Real, 0, None, closed="right")
NU = Interval(Real, 0, 1, closed="right")

Kernel = str | Callable[[Any, Any], Any]


def on_demand(copy_out: Callable[[Any], Any]) -> Any:
    """A fitted attribute that costs nothing until it is read. Changing it would not change the model, so it is fixed."""

    @functools.wraps(copy_out)
    def get(estimator: "KernelSVM") -> Any:
        check_is_fitted(estimator)
        known = estimator._model.attributes
        if copy_out.__name__ not in known:
            value = copy_out(estimator)
            (value.data if sparse.issparse(value) else value).flags.writeable = False
            known[copy_out.__name__] = value
        return known[copy_out.__name__]

    return property(get)


class KernelSVM(BaseSVM):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseSVM._parameter_constraints,
        "kernel": [StrOptions(set(KERNELS)), callable],
        "degree": [Interval(Integral, 0, MAX_INT32, closed="both")],
        "gamma": [StrOptions({"scale", "auto"}), Interval(Real, 0, None, closed="left")],
        "coef0": [Interval(Real, None, None, closed="neither")],
        "shrinking": ["boolean"],
        "cache_size": [POSITIVE],
        "max_iter": [Interval(Integral, 1, MAX_INT64, closed="both"), Options(Integral, {NO_ITERATION_LIMIT})],
    }

    kernel: Kernel
    degree: int
    gamma: float | str
    coef0: float
    tol: float
    shrinking: bool
    max_iter: int

    def _set_task(self, params: native.kw_svm_params) -> None:
        """Sets the task, and the options that belong to it."""
        raise NotImplementedError

    def _read_targets(self, y: Any, count: int, weights: NDArray[np.float64] | None) -> Targets:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "Self":
        """Trains on the rows of X. A row counts as often as its `sample_weight` says."""
        self._validate_params()
        # A fit that fails or is interrupted must not leave the last model with the new classes and features.
        self.__dict__.pop("_model", None)

        rows = self._read_training_rows(X)
        count = rows.shape[0]
        targets = self._read_targets(y, count, read_weights(sample_weight, count))
        self._model = self._train(rows, targets, self._params_for(rows))

        info = self._model.info
        iterations = self._model.of_functions(info.function_iterations)
        self._is_sparse = rows.is_sparse
        self.shape_fit_ = getattr(X, "shape", (count,)) if callable(self.kernel) else rows.shape
        self.support_ = copy_array(info.training_rows, info.vector_count).astype(np.int32)
        self.fit_status_ = info.reached_limit
        self.n_iter_ = iterations.astype(np.int64) if info.class_count else iterations.item()
        return self

    def _read_training_rows(self, X: Any) -> Rows:
        self._kernel_X = X if callable(self.kernel) else None
        rows = self._read_rows(X, reset=True)
        if self._kernel_code() == native.KW_SVM_PRECOMPUTED and rows.shape[0] != rows.shape[1]:
            raise ValueError(f"the kernel matrix of the training rows must be square, but has the shape {rows.shape}")
        return rows

    def _read_queries(self, X: Any) -> Rows:
        check_is_fitted(self)
        rows = self._read_rows(X, reset=False)
        if callable(self.kernel) and rows.shape[1] != self.shape_fit_[0]:
            raise ValueError(f"the kernel matrix has {rows.shape[1]} columns for {self.shape_fit_[0]} training rows")
        return rows

    def _read_rows(self, X: Any, *, reset: bool) -> Rows:
        if callable(self.kernel):
            return read_kernel_matrix(self.kernel(X, self._kernel_X))
        rows = read_rows(self, X, reset=reset)
        if self.kernel == "precomputed" and rows.is_sparse:
            raise TypeError("a precomputed kernel must be dense, not sparse")
        return rows

    def _kernel_code(self) -> int:
        return native.KW_SVM_PRECOMPUTED if callable(self.kernel) else KERNELS[self.kernel]

    def _params_for(self, rows: Rows) -> native.kw_svm_params:
        params = default_params()
        params.kernel = self._kernel_code()
        params.degree = self.degree
        params.coef0 = self.coef0
        params.tolerance = self.tol
        params.shrinking = bool(self.shrinking)
        if self.kernel in KERNELS_WITH_GAMMA:
            params.gamma = self._gamma_for(rows)
        if self.max_iter != NO_ITERATION_LIMIT:
            params.max_iterations = self.max_iter
        self._set_task(params)
        return params

    def _gamma_for(self, rows: Rows) -> float:
        if self.gamma == "scale":
            with self._run() as run:
                return scaled_gamma(rows, run)
        if self.gamma == "auto":
            return 1 / rows.shape[1]
        # To the library, 0 means its default. The smallest float gives the kernel values of 0.
        return max(float(self.gamma), sys.float_info.min)

    def _evaluate(self, X: Any, output: Callable[[Model, Rows, native.kw_run], NDArray[np.float64]]) -> NDArray[Any]:
        rows = self._read_queries(X)
        with self._run() as run:
            return output(self._model, rows, run)

    def _sign(self) -> int:
        """With two classes, a positive decision value speaks for LIBSVM's first and for scikit-learn's second."""
        return -1 if self._model.info.class_count == 2 else 1

    def _like_training_rows(self, matrix: sparse.csr_matrix) -> Any:
        return matrix if self._is_sparse else matrix.toarray()

    @property
    def _gamma(self) -> float:
        """The value in use, which other packages read from scikit-learn's estimators."""
        return float(self._model.info.gamma)

    @on_demand
    def support_vectors_(self) -> Any:
        """The training rows that `support_` lists. With a precomputed kernel there are none."""
        if self._model.info.kernel == native.KW_SVM_PRECOMPUTED:
            return np.empty((0, 0))
        return self._like_training_rows(self._model.vectors(self.n_features_in_))

    @on_demand
    def n_support_(self) -> NDArray[np.int32]:
        """The number of support vectors of each class, or of the model if it has no classes."""
        info = self._model.info
        sizes = copy_array(info.class_sizes, info.class_count) if info.class_count else [info.vector_count]
        return np.array(sizes, dtype=np.int32)

    @on_demand
    def dual_coef_(self) -> Any:
        """The coefficients of the support vectors, in LIBSVM's layout."""
        coefficients = self._sign() * self._model.coefficients()
        return sparse.csr_matrix(coefficients) if self._is_sparse else coefficients

    @on_demand
    def intercept_(self) -> NDArray[np.float64]:
        """The constant term of each decision function."""
        rho: NDArray[np.float64] = self._model.of_functions(self._model.info.rho)
        return -self._sign() * rho

    @on_demand
    def coef_(self) -> Any:
        """The weights of each decision function, for the linear kernel."""
        if self._model.info.kernel != native.KW_SVM_LINEAR:
            raise AttributeError("only a model with the linear kernel has coef_")
        with self._run() as run:
            return self._like_training_rows(self._sign() * self._model.weights(self.n_features_in_, run))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        tags.input_tags.positive_only = self.kernel in CHI_SQUARE_KERNELS
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "_model" in state:
            with self._run() as run:
                state["_model"] = self._model.to_bytes(run)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            with self._run() as run:
                self._model = Model.from_bytes(state["_model"], run)
