"""Data and estimators for the SVM tests."""

import kernwerk
import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.datasets import make_classification

KERNEL_ESTIMATORS = [kernwerk.SVC, kernwerk.NuSVC, kernwerk.SVR, kernwerk.NuSVR, kernwerk.OneClassSVM]
ESTIMATORS = [*KERNEL_ESTIMATORS, kernwerk.LinearSVC]
# The order of these names is not that of the classes' first rows.
CLASS_NAMES = np.array(["pear", "apple", "quince", "fig"])


def training_data(estimator, classes=4, rows=160):
    """X, and the y that suits this estimator."""
    X, positions = make_classification(
        rows, 6, n_informative=4, n_redundant=0, n_classes=classes, n_clusters_per_class=1, flip_y=0.1, random_state=0
    )
    X[np.abs(X) < 0.3] = 0
    if is_classifier(estimator):
        return X, CLASS_NAMES[positions]
    return X, np.sin(X[:, 0]) + X[:, 1] / 2 if is_regressor(estimator) else None


def queries():
    return np.random.RandomState(1).normal(size=(50, 6))


def values_of(estimator, X):
    """Decision values, or a regressor's predictions."""
    return getattr(estimator, "decision_function", estimator.predict)(X)
