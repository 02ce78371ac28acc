"""What all SVM estimators share: their parameters' limits, where they run, and how they report."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar

from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval, StrOptions

from .. import _native as native
from .._pickling import with_version, without_version
from .._run import Run
from ._model import Model
from ._rows import Rows
from ._targets import Targets

# The largest values that the C structs hold. ctypes would wrap larger ones round.
MAX_INT32 = 2**31 - 1
MAX_INT64 = 2**63 - 1

POSITIVE = Interval(Real, 0, None, closed="neither")
CLASS_WEIGHT = [StrOptions({"balanced"}), dict, None]


class BaseSVM(BaseEstimator):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "tol": [POSITIVE],
        "verbose": ["verbose"],
        "device": [str, None],
        "n_threads": [Interval(Integral, 1, MAX_INT32, closed="both"), None],
    }

    verbose: int
    device: str | None
    n_threads: int | None

    def _keep_parameters(self, arguments: dict[str, Any]) -> None:
        """Stores a constructor's `locals()` unchecked and under their own names, as scikit-learn requires."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def _run(self) -> Run:
        return Run(self.device, self.n_threads)

    def _train(self, rows: Rows, targets: Targets, params: native.kw_svm_params) -> Model:
        with self._run() as run:
            model = Model.train(rows, targets, params, run)
        if self.verbose:
            info = model.info
            print(
                f"[Kernwerk] {native.kw_last_device().decode()}: {info.iterations} iterations, "
                f"objective {info.objective:g}, {info.vector_count} support vectors"
            )
        # Those that can arise here all say that the solution is not good to the tolerance.
        for warning in model.warnings.splitlines():
            warnings.warn(warning, ConvergenceWarning, stacklevel=3)
        return model

    def __getstate__(self) -> dict[str, Any]:
        return with_version(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(without_version(state))
