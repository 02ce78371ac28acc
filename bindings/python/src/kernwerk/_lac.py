"""Lazy associative classification with scikit-learn's interface."""

import ctypes
import sys
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from . import _native as native
from ._arrays import from_tensor, pointer, take_bytes
from ._errors import check
from ._lac_table import learn_codes, make_table, read_cells
from ._pickling import with_version, without_version
from ._run import Run

RULE_SCORES = {"average": native.KW_LAC_AVERAGE, "sum": native.KW_LAC_SUM}
# The defaults of the parameters that tuning chooses.
TUNED = {"max_items": 3, "min_conf": 0.0, "rule_score": "average"}


class LazyRuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies each row by the association rules that its own values have in the training rows.

    Columns of strings or of pandas' categories are taken as they are. Numbers are binned by Fayyad and Irani's rule,
    but up to 10 different whole numbers count as categories.

    Parameters
    ----------
    max_items : int
        Maximum number of items per rule, up to 6.
    min_count : int
        Minimum number of training rows that have a rule's items and class.
    min_support : float
        Raises that to a share of the training rows that have an item in common with the test row.
    min_conf : float
        Minimum confidence of a rule.
    rule_score : "average" or "sum"
        How the confidences of a class's rules make its score.
    tune : bool
        Chooses `max_items`, `min_conf` and `rule_score` by cross-validation on the training rows.
    skip_missing : bool
        Gives a missing value no item, where it would be one of its own.
    device : None, "auto", "cpu", "cuda" or "cuda:N"
        None follows KERNWERK_DEVICE.
    n_threads : None or int
        None means one for each core.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_
    class_prior_
        Each class's share of the training rows.
    max_items_, min_conf_, rule_score_
        The values in use, as given or as tuned.
    """

    def __init__(
        self,
        *,
        max_items: int = 3,
        min_count: int = 1,
        min_support: float = 0.0,
        min_conf: float = 0.0,
        rule_score: str = "average",
        tune: bool = False,
        skip_missing: bool = False,
        device: str | None = None,
        n_threads: int | None = None,
    ) -> None:
        self.max_items = max_items
        self.min_count = min_count
        self.min_support = min_support
        self.min_conf = min_conf
        self.rule_score = rule_score
        self.tune = tune
        self.skip_missing = skip_missing
        self.device = device
        self.n_threads = n_threads

    def fit(self, X: Any, y: Any) -> "LazyRuleClassifier":
        """Bins the rows and keeps them. Rules are found at prediction."""
        params = self._native_params()
        cells = read_cells(self, X, reset=True)
        y = check_array(column_or_1d(from_tensor(y), warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(cells, y)
        check_classification_targets(y)
        classes, class_numbers = np.unique(y, return_inverse=True)
        codes = learn_codes(X, cells)

        classifier = native.kw_lac()
        with Run(self.device, self.n_threads) as run:
            table = make_table(cells, codes, class_numbers, run)
            check(native.kw_lac_from_table(table, self.skip_missing, run, classifier))
            if self.tune:
                check(native.kw_lac_tune(classifier, params, run, None))
            # Predicting no rows checks the parameters and the device now.
            check(native.kw_lac_predict(classifier, None, None, 0, params, run, len(classes), None, None, None, None))

        self._classifier = classifier
        self._params = params
        self._codes = codes
        self.classes_: NDArray[Any] = classes
        self.class_prior_ = np.bincount(class_numbers) / len(y)
        self.max_items_: int = params.max_items
        self.min_conf_: float = params.min_conf
        self.rule_score_ = next(name for name, number in RULE_SCORES.items() if number == params.score)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the highest score. A row with no rule gets the commonest."""
        class_numbers, _ = self._classify(X)
        return self.classes_.take(class_numbers)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the scores. A row with no rule gets `class_prior_`."""
        _, probabilities = self._classify(X)
        probabilities[~probabilities.any(axis=1)] = self.class_prior_
        return probabilities

    def _native_params(self) -> native.kw_lac_params:
        # The library would take 0 for the default, and ctypes would wrap what does not fit.
        check_scalar(self.max_items, "max_items", Integral, min_val=1, max_val=sys.maxsize)
        check_scalar(self.min_count, "min_count", Integral, min_val=1, max_val=np.iinfo(np.uint32).max)
        if self.rule_score not in RULE_SCORES:
            raise ValueError(f"rule_score must be 'average' or 'sum', not {self.rule_score!r}")
        for name, default in TUNED.items():
            if self.tune and getattr(self, name) != default:
                raise ValueError(f"tune=True chooses {name}; leave it at {default!r}")
        return native.kw_lac_params(
            max_items=self.max_items,
            min_count=self.min_count,
            score=RULE_SCORES[self.rule_score],
            min_support=self.min_support,
            min_conf=self.min_conf,
        )

    def _classify(self, X: Any) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
        check_is_fitted(self, "classes_")
        cells = read_cells(self, X, reset=False)
        class_count = len(self.classes_)
        class_numbers = np.empty(len(cells), np.uint32)
        probabilities = np.empty((len(cells), class_count), np.float64)

        text = ctypes.POINTER(ctypes.c_char)()
        length = ctypes.c_size_t()
        with Run(self.device, self.n_threads) as run:
            table = make_table(cells, self._codes, None, run)
            check(native.kw_lac_bin(self._classifier, table, run, text, length))
            binned = np.frombuffer(take_bytes(text, length), np.uint8)
            addresses, lengths = _find_items(binned)
            rows = addresses.ctypes.data_as(ctypes.POINTER(ctypes.c_char_p)), pointer(lengths), len(cells)
            outputs = pointer(class_numbers), pointer(probabilities), None, None
            check(native.kw_lac_predict(self._classifier, *rows, self._params, run, class_count, *outputs))
        return class_numbers, probabilities

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = with_version(self.__dict__)
        if "_classifier" in state:
            saved = ctypes.POINTER(ctypes.c_uint8)()
            length = ctypes.c_size_t()
            check(native.kw_lac_save(self._classifier, state.pop("_params"), saved, length))
            state["_classifier"] = take_bytes(saved, length)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(without_version(state))
        if "_classifier" in state:
            saved = np.frombuffer(state["_classifier"], np.uint8)
            self._classifier = native.kw_lac()
            self._params = native.kw_lac_params()
            check(native.kw_lac_load(pointer(saved), saved.size, self._params, self._classifier))


def _find_items(binned: NDArray[np.uint8]) -> tuple[NDArray[np.uintp], NDArray[np.uintp]]:
    """The address of each item in what kw_lac_bin gave, and the number of items in each row."""
    ends = np.flatnonzero(binned == 0)
    starts = np.concatenate([[0], ends[:-1] + 1])
    # An empty text follows the items of each row.
    ends_row = starts == ends
    lengths = np.diff(np.flatnonzero(ends_row), prepend=-1) - 1
    return starts[~ends_row].astype(np.uintp) + np.uintp(binned.ctypes.data), lengths.astype(np.uintp)
