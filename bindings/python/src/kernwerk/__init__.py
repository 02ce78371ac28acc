"""Kernwerk's engines for Python, on an NVIDIA GPU where there is one and on all CPU cores where there is not."""

from . import _native
from ._field import Field
from ._kmeans import KMeans
from ._lac import LazyRuleClassifier
from ._nqueens import count_queens
from .svm import SVC, SVR, LinearSVC, NuSVC, NuSVR, OneClassSVM, SavedSVM

__all__ = [
    "SVC",
    "SVR",
    "Field",
    "KMeans",
    "LazyRuleClassifier",
    "LinearSVC",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "SavedSVM",
    "count_queens",
]
__version__: str = _native.kw_version().decode()
