"""Support vector machines that take the place of those in `sklearn.svm`.

`_rows` and `_targets` turn X and y into the library's arrays, and `_model` trains and predicts with them. `_base` and
`_kernel_svm` hold what the estimators share. Pickles name the module of each estimator, so none may move.
"""

from ._classifiers import SVC, NuSVC
from ._linear import LinearSVC
from ._one_class import OneClassSVM
from ._regressors import SVR, NuSVR
from ._saved import SavedSVM

__all__ = ["SVC", "SVR", "LinearSVC", "NuSVC", "NuSVR", "OneClassSVM", "SavedSVM"]
