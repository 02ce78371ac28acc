"""Kernwerk's engines for Python, on an NVIDIA GPU where there is one and on all CPU cores where there is not."""

from . import _native
from ._field import Field as Field
from ._kmeans import KMeans as KMeans
from ._lac import LazyRuleClassifier as LazyRuleClassifier
from ._nqueens import count_queens as count_queens
from .svm import SVC as SVC
from .svm import SVR as SVR
from .svm import LinearSVC as LinearSVC
from .svm import NuSVC as NuSVC
from .svm import NuSVR as NuSVR
from .svm import OneClassSVM as OneClassSVM

__version__: str = _native.kw_version().decode()
