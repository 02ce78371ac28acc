"""OneClassSVM."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OutlierMixin

from .. import _native as native
from ._kernel_svm import NO_ITERATION_LIMIT, NU, Kernel, KernelSVM, on_demand
from ._model import Model
from ._targets import Targets


class OneClassSVM(OutlierMixin, KernelSVM):  # type: ignore[misc]
    """Finds rows that are unlike the training rows: `sklearn.svm.OneClassSVM`, with what `SVC` adds."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {**KernelSVM._parameter_constraints, "nu": [NU]}

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = NO_ITERATION_LIMIT,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def _set_task(self, params: native.kw_svm_params) -> None:
        params.task = native.KW_SVM_ONE_CLASS
        params.nu = self.nu

    def _read_targets(self, y: Any, count: int, weights: NDArray[np.float64] | None) -> Targets:
        return Targets(None, weights)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "OneClassSVM":
        """Finds a boundary around the rows of X. It takes no y."""
        return super().fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[np.intp]:
        """+1 for a row inside the boundary, and -1 for an outlier."""
        return self._evaluate(X, Model.labels).astype(np.intp)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Positive inside the boundary, and negative outside."""
        return self._evaluate(X, Model.decisions).ravel()

    def score_samples(self, X: Any) -> Any:
        """The decision values before `offset_` is subtracted."""
        return self.decision_function(X) + self.offset_

    @on_demand
    def offset_(self) -> Any:
        """The score at the boundary."""
        return -self.intercept_
