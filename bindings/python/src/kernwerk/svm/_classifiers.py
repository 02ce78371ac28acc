"""SVC and NuSVC."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .. import _native as native
from ._base import CLASS_WEIGHT, MAX_INT32
from ._kernel_svm import COST, NO_ITERATION_LIMIT, NU, Kernel, KernelSVM, on_demand
from ._model import Model
from ._targets import Targets, class_sizes, class_targets, read_classes, weights_of_classes


class _KernelClassifier(ClassifierMixin, KernelSVM):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **KernelSVM._parameter_constraints,
        "probability": ["boolean"],
        "class_weight": CLASS_WEIGHT,
        "decision_function_shape": [StrOptions({"ovr", "ovo"})],
        "break_ties": ["boolean"],
        "random_state": ["random_state"],
    }

    def _set_task(self, params: native.kw_svm_params) -> None:
        # Only the folds of probability estimates are random.
        if self.probability:
            params.probability = True
            params.seed = check_random_state(self.random_state).randint(MAX_INT32)

    def _read_classes(self, y: Any, count: int) -> NDArray[np.intp]:
        self.classes_, positions = read_classes(y, count)
        self.class_weight_ = weights_of_classes(self.class_weight, self.classes_, np.bincount(positions))
        return positions

    def predict(self, X: Any) -> NDArray[Any]:
        """The class that wins the most pairs. Of several it is the first, or with `break_ties` the most confident."""
        check_is_fitted(self)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties needs decision_function_shape='ovr'")
        if self.break_ties and len(self.classes_) > 2:
            positions = self._evaluate(X, Model.class_scores).argmax(axis=1)
        else:
            positions = self._evaluate(X, Model.labels).astype(np.intp)
        return np.asarray(self.classes_[positions])

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """A value for each class ("ovr") or pair ("ovo"). With two classes there is one, which favours the second."""
        check_is_fitted(self)
        if len(self.classes_) == 2:
            return -self._evaluate(X, Model.decisions).ravel()
        return self._evaluate(X, Model.class_scores if self.decision_function_shape == "ovr" else Model.decisions)

    def _offers_probabilities(self) -> bool:
        if not self.probability:
            raise AttributeError("probability estimates need probability=True")
        return True

    @available_if(_offers_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class in `classes_`."""
        check_is_fitted(self)
        if not self._model.info.probability_count:
            raise NotFittedError("the model was fitted without probability=True")
        return self._evaluate(X, Model.probabilities)

    @available_if(_offers_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba`."""
        return np.log(self.predict_proba(X))

    @on_demand
    def probA_(self) -> NDArray[np.float64]:
        """The slope of each pair's sigmoid. It is empty without probability estimates."""
        return self._model.of_functions(self._model.info.sigmoid_slopes)

    @on_demand
    def probB_(self) -> NDArray[np.float64]:
        """The offset of each pair's sigmoid."""
        return self._model.of_functions(self._model.info.sigmoid_offsets)


class SVC(_KernelClassifier):
    """Classification with a cost C for errors. It has the parameters and attributes of `sklearn.svm.SVC`.

    It adds the kernels "chi2", "nchi2" and "exp_chi2", a `device` ("auto", "cpu", "cuda" or "cuda:N") and `n_threads`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {**_KernelClassifier._parameter_constraints, "C": [COST]}

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        verbose: int = False,
        max_iter: int = NO_ITERATION_LIMIT,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: int | np.random.RandomState | None = None,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def _set_task(self, params: native.kw_svm_params) -> None:
        super()._set_task(params)
        params.task = native.KW_SVM_C_SVC
        params.c = self.C

    def _read_targets(self, y: Any, count: int, weights: NDArray[np.float64] | None) -> Targets:
        positions = self._read_classes(y, count)
        targets = class_targets(positions, weights, self.class_weight_, class_sizes(positions, weights))
        if self.probability and not targets.class_weights.all():
            weightless = self.classes_[targets.class_weights.argmin()]
            raise ValueError(f"the class {weightless} has no weight, and so no probability; leave its rows out")
        return targets


class NuSVC(_KernelClassifier):
    """Classification in which nu bounds the share of errors: `sklearn.svm.NuSVC`, with what `SVC` adds.

    `class_weight` multiplies the weights of each class's rows, where scikit-learn ignores it.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {**_KernelClassifier._parameter_constraints, "nu": [NU]}

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        verbose: int = False,
        max_iter: int = NO_ITERATION_LIMIT,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: int | np.random.RandomState | None = None,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def _set_task(self, params: native.kw_svm_params) -> None:
        super()._set_task(params)
        params.task = native.KW_SVM_NU_SVC
        params.nu = self.nu

    def _read_targets(self, y: Any, count: int, weights: NDArray[np.float64] | None) -> Targets:
        positions = self._read_classes(y, count)
        if self.class_weight is not None:
            weights = self.class_weight_[positions] * (1 if weights is None else weights)

        weightless_classes = self.classes_[class_sizes(positions, weights) == 0]
        if len(weightless_classes):
            raise ValueError(f"nu is infeasible: no row of class {weightless_classes[0]} has a weight above 0")
        return Targets(positions.astype(np.float64), weights)
