"""Turns a user's y and weights into the SVM engine's labels and weights."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from .._arrays import from_tensor
from .._weights import row_weights


@dataclass(frozen=True)
class Targets:
    """What training takes besides the rows. The labels of classes count from 0."""

    labels: NDArray[np.float64] | None
    weights: NDArray[np.float64] | None
    class_weights: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))


def read_weights(sample_weight: Any, count: int) -> NDArray[np.float64] | None:
    """As in scikit-learn's SVMs, a negative weight leaves its row out."""
    weights = row_weights(sample_weight, count)
    return None if weights is None else np.maximum(weights, 0)


def read_numbers(y: Any, count: int) -> NDArray[np.float64]:
    """The targets of a regression."""
    return np.require(_read_column(y, count), np.float64, ["C", "ALIGNED"])


def read_classes(y: Any, count: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The classes in their order, and the position among them of each row's."""
    classes, positions = _number_classes(_read_column(y, count))
    # Checking all rows would sort them again. With two of each class, the check has the same outcome.
    check_classification_targets(np.resize(classes, min(count, 2 * len(classes))))
    if len(classes) < 2:
        raise ValueError("y has only one class, but training needs at least 2")
    return classes, positions


def _number_classes(column: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    # Counting close integers takes a tenth of the time of searching, which would show beside a linear fit on a GPU.
    if np.can_cast(column.dtype, np.intp) and int(column.max()) - int(column.min()) < len(column):
        lowest = int(column.min())
        offsets = np.subtract(column, lowest, dtype=np.intp)
        occurs = np.bincount(offsets) > 0
        return (lowest + np.flatnonzero(occurs)).astype(column.dtype), (np.cumsum(occurs) - 1).take(offsets)
    classes = np.unique(column)
    return classes, np.searchsorted(classes, column)


def _read_column(y: Any, count: int) -> NDArray[Any]:
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    column: NDArray[Any] = column_or_1d(from_tensor(y), warn=True)
    if len(column) != count:
        raise ValueError(f"X has {count} rows, but y has {len(column)}")
    assert_all_finite(column, input_name="y")
    return column


def class_sizes(positions: NDArray[np.intp], weights: NDArray[np.float64] | None) -> NDArray[Any]:
    """The sum of the weights of each class's rows."""
    sizes = np.bincount(positions, weights)
    if np.count_nonzero(sizes) < 2:
        raise ValueError("only one class has rows with a weight above 0, but training needs at least 2")
    return sizes


def weights_of_classes(class_weight: Any, classes: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.float64]:
    """What the parameter `class_weight` means for classes of these sizes."""
    if class_weight is None:
        return np.ones(len(classes))
    if class_weight == "balanced":
        return np.asarray(np.divide(sizes.mean(), sizes, out=np.zeros(len(classes)), where=sizes > 0))
    return np.asarray(compute_class_weight(class_weight, classes=classes, y=classes))


def class_targets(
    positions: NDArray[np.intp],
    weights: NDArray[np.float64] | None,
    class_weights: NDArray[np.float64],
    sizes: NDArray[Any],
) -> Targets:
    """Those of C-SVC, such that the model has every class."""
    # The library leaves out a class whose rows all weigh 0, but keeps one whose own weight is 0.
    is_weightless = sizes == 0
    if weights is not None and is_weightless.any():
        weights = np.where(is_weightless[positions], 1.0, weights)
        class_weights = np.where(is_weightless, 0.0, class_weights)
    return Targets(positions.astype(np.float64), weights, class_weights)
