"""scikit-learn's own checks of its conventions."""

import inspect

import kernwerk
import pytest
import sklearn.svm
from sklearn.utils.estimator_checks import parametrize_with_checks
from svm_cases import ESTIMATORS

WITHIN_TOLERANCE = "weights equal repeated rows only to the solver's tolerance, and gamma='scale' ignores them"
INFEASIBLE = "the check's weights make nu infeasible"


def expected_failures(estimator):
    is_nu_svc = isinstance(estimator, kernwerk.NuSVC)
    checks = ["check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data"]
    if is_nu_svc:
        checks.append("check_class_weight_classifiers")
    return dict.fromkeys(checks, INFEASIBLE if is_nu_svc else WITHIN_TOLERANCE)


@parametrize_with_checks([kind() for kind in ESTIMATORS], expected_failed_checks=expected_failures)
def test_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_parameters_and_defaults_are_scikit_learns(kind):
    def described(kind):
        return [(p.name, p.kind, p.default) for p in inspect.signature(kind).parameters.values()]

    # scikit-learn 1.9 writes probability=False as "deprecated".
    theirs = [
        (name, passing, False if default == "deprecated" else default)
        for name, passing, default in described(getattr(sklearn.svm, kind.__name__))
    ]
    added = [(name, inspect.Parameter.KEYWORD_ONLY, None) for name in ("device", "n_threads")]
    assert described(kind) == theirs + added
