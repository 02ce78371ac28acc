"""LinearSVC. Its model is `coef_` and `intercept_` alone, which a user may change."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import ClassifierMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from .. import _native as native
from ._base import CLASS_WEIGHT, MAX_INT64, POSITIVE, BaseSVM
from ._model import default_params
from ._rows import read_rows
from ._targets import Targets, class_sizes, class_targets, read_classes, read_weights, weights_of_classes

LOSSES = {"hinge": native.KW_SVM_HINGE, "squared_hinge": native.KW_SVM_SQUARED_HINGE}


class LinearSVC(ClassifierMixin, BaseSVM):  # type: ignore[misc]
    """Linear classification, one class against the rest: `sklearn.svm.LinearSVC`, with a `device` and `n_threads`.

    It has no `penalty="l1"` and no `multi_class="crammer_singer"`. `dual` and `random_state` choose among ways to the
    same optimum. The library takes its own way there, so they change nothing.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseSVM._parameter_constraints,
        "penalty": [StrOptions({"l2"})],
        "loss": [StrOptions(set(LOSSES))],
        "dual": ["boolean", StrOptions({"auto"})],
        "C": [POSITIVE],
        "multi_class": [StrOptions({"ovr"})],
        "fit_intercept": ["boolean"],
        "intercept_scaling": [POSITIVE],
        "class_weight": CLASS_WEIGHT,
        "random_state": ["random_state"],
        "max_iter": [Interval(Integral, 1, MAX_INT64, closed="both")],
    }

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: dict[Any, float] | str | None = None,
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
        max_iter: int = 1000,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self._keep_parameters(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "LinearSVC":
        """Trains on the rows of X. A row counts as often as its `sample_weight` says."""
        self._validate_params()
        # A fit that fails or is interrupted must not leave the last weights with the new classes and features.
        self.__dict__.pop("coef_", None)

        rows = read_rows(self, X, reset=True)
        count, columns = rows.shape
        self.classes_, positions = read_classes(y, count)

        coefficients = []
        thresholds = []
        iterations = []
        for targets in self._problems(positions, read_weights(sample_weight, count)):
            model = self._train(rows, targets, self._params_for(targets))
            with self._run() as run:
                coefficients.append(model.weights(columns, run).toarray())
            thresholds.append(model.of_functions(model.info.rho))
            iterations.append(model.of_functions(model.info.function_iterations))

        # The one function of two classes favours the library's first, and scikit-learn's second.
        sign = -1 if len(self.classes_) == 2 else 1
        self.n_iter_ = int(np.max(iterations))
        self.intercept_: Any = -sign * np.concatenate(thresholds) if self.fit_intercept else 0.0
        # In any other order, SciPy would copy them for each prediction.
        self.coef_: Any = np.asfortranarray(sign * np.vstack(coefficients))
        return self

    def _problems(self, positions: NDArray[np.intp], weights: NDArray[np.float64] | None) -> Iterator[Targets]:
        """What to train on, such that the models together have the decision functions in order."""
        sizes = class_sizes(positions, weights)
        class_weights = weights_of_classes(self.class_weight, self.classes_, sizes)
        if len(self.classes_) == 2 or self.class_weight is None:
            yield class_targets(positions, weights, class_weights, sizes)
            return

        # In LIBLINEAR, a class's weight holds in its own function alone. In the library it would hold in all.
        for position, class_weight in enumerate(class_weights):
            sides = (positions != position).astype(np.intp)
            yield class_targets(sides, weights, np.array([class_weight, 1.0]), np.bincount(sides, weights))

    def _params_for(self, targets: Targets) -> native.kw_svm_params:
        params = default_params()
        params.kernel = native.KW_SVM_LINEAR
        params.loss = LOSSES[self.loss]
        params.c = self.C
        params.tolerance = self.tol
        params.max_iterations = self.max_iter
        params.bias = native.KW_SVM_BIAS_REGULARISED if self.fit_intercept else native.KW_SVM_BIAS_ABSENT
        params.bias_scale = self.intercept_scaling
        if len(targets.class_weights) > 2:
            params.multiclass = native.KW_SVM_ONE_AGAINST_REST
        return params

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """A value for each class. With two classes there is one, which favours the second."""
        check_is_fitted(self)
        with self._run() as run:
            values = read_rows(self, X, reset=False).times(self.coef_, run)
        values += self.intercept_
        return values.ravel() if values.shape[1] == 1 else values

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the greatest decision value."""
        values = self.decision_function(X)
        return np.take(self.classes_, (values > 0).astype(np.intp) if values.ndim == 1 else values.argmax(axis=1))

    def sparsify(self) -> "LinearSVC":
        """Stores `coef_` as a sparse matrix."""
        check_is_fitted(self)
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> "LinearSVC":
        """Stores `coef_` as an array, as `fit` does."""
        check_is_fitted(self)
        if sparse.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
