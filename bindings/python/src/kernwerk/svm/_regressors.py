"""SVR and NuSVR."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils._param_validation import Interval

from .. import _native as native
from ._kernel_svm import COST, NO_ITERATION_LIMIT, NU, Kernel, KernelSVM
from ._model import Model
from ._targets import Targets, read_numbers


class _KernelRegressor(RegressorMixin, KernelSVM):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, Any]] = {**KernelSVM._parameter_constraints, "C": [COST]}

    def _read_targets(self, y: Any, count: int, weights: NDArray[np.float64] | None) -> Targets:
        return Targets(read_numbers(y, count), weights)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The estimate for each row."""
        return self._evaluate(X, Model.labels)


class SVR(_KernelRegressor):
    """Regression that ignores errors below epsilon: `sklearn.svm.SVR`, with what `SVC` adds."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **_KernelRegressor._parameter_constraints,
        "epsilon": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = NO_ITERATION_LIMIT,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def _set_task(self, params: native.kw_svm_params) -> None:
        params.task = native.KW_SVM_EPSILON_SVR
        params.c = self.C
        params.epsilon = self.epsilon


class NuSVR(_KernelRegressor):
    """Regression in which nu bounds the share of support vectors: `sklearn.svm.NuSVR`, with what `SVC` adds."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {**_KernelRegressor._parameter_constraints, "nu": [NU]}

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = NO_ITERATION_LIMIT,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def _set_task(self, params: native.kw_svm_params) -> None:
        params.task = native.KW_SVM_NU_SVR
        params.c = self.C
        params.nu = self.nu
