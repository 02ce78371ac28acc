"""The SVM estimators' results and fitted attributes, against scikit-learn's."""

import itertools

import kernwerk
import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import additive_chi2_kernel, chi2_kernel, rbf_kernel
from svm_cases import CLASS_NAMES, ESTIMATORS, KERNEL_ESTIMATORS, queries, training_data, values_of

TOLERANCE = 1e-6
# Kernel values are float32, and a decision value may lose this much to them.
VALUE_ERROR = 1e-3
# A coefficient is less well determined than the sum that it is part of.
COEFFICIENT_ERROR = 1e-2


def fit_both(kind, device, classes=4, layout=np.asarray, sample_weight=None, **parameters):
    X, y = training_data(kind(), classes)
    ours = kind(tol=TOLERANCE, device=device, **parameters)
    theirs = getattr(sklearn.svm, kind.__name__)(tol=TOLERANCE, **parameters)
    return [estimator.fit(layout(X), y, sample_weight=sample_weight) for estimator in (ours, theirs)]


def assert_same_values(ours, theirs):
    assert_allclose(values_of(ours, queries()), values_of(theirs, queries()), rtol=VALUE_ERROR, atol=VALUE_ERROR)


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def pairwise(kind):
    """With votes, a decision value near 0 would change a score by 1."""
    return {"decision_function_shape": "ovo"} if kind in (kernwerk.SVC, kernwerk.NuSVC) else {}


@pytest.mark.parametrize("kind", KERNEL_ESTIMATORS)
@pytest.mark.parametrize(
    "kernel",
    [
        {"kernel": "rbf"},
        {"kernel": "rbf", "gamma": "auto", "shrinking": False},
        {"kernel": "poly", "degree": 2, "coef0": 1.0, "gamma": 0.1},
    ],
    ids=str,
)
def test_values(kind, kernel, device):
    assert_same_values(*fit_both(kind, device, **kernel, **pairwise(kind)))


@pytest.mark.parametrize("kernel", [{"kernel": "linear"}, {"kernel": "sigmoid", "gamma": 0.01}, {"gamma": 0}], ids=str)
def test_values_of_other_kernels(kernel, device):
    assert_same_values(*fit_both(kernwerk.SVR, device, C=0.5, epsilon=0.2, **kernel))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(("kind", "classes"), [(kernwerk.SVC, 2), *((kind, 4) for kind in KERNEL_ESTIMATORS)])
def test_fitted_attributes(kind, classes, layout, device):
    ours, theirs = fit_both(kind, device, classes, layout)
    assert_array_equal(ours.support_, theirs.support_, strict=True)
    assert_array_equal(ours.n_support_, theirs.n_support_, strict=True)
    assert_array_equal(dense(ours.support_vectors_), dense(theirs.support_vectors_), strict=True)
    assert_allclose(dense(ours.dual_coef_), dense(theirs.dual_coef_), rtol=COEFFICIENT_ERROR, atol=COEFFICIENT_ERROR)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=VALUE_ERROR)
    assert sparse.issparse(ours.support_vectors_) == sparse.issparse(ours.dual_coef_) == (layout is not np.asarray)
    assert (ours.shape_fit_, ours.n_features_in_, ours.fit_status_) == ((160, 6), 6, 0)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)
    assert np.min(ours.n_iter_) > 0
    assert not hasattr(ours, "coef_")
    if is_classifier(ours):
        assert_array_equal(ours.classes_, theirs.classes_)
        assert_array_equal(ours.class_weight_, theirs.class_weight_)
    if kind is kernwerk.OneClassSVM:
        assert_allclose(ours.offset_, theirs.offset_, atol=VALUE_ERROR)
        assert_allclose(ours.score_samples(queries()), theirs.score_samples(queries()), atol=VALUE_ERROR)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("classes", [2, 4])
def test_weights_of_the_linear_kernel(classes, layout, device):
    ours, theirs = fit_both(kernwerk.SVC, device, classes, layout, kernel="linear")
    assert sparse.issparse(ours.coef_) == sparse.issparse(theirs.coef_)
    assert_allclose(dense(ours.coef_), dense(theirs.coef_), atol=VALUE_ERROR)
    with pytest.raises(ValueError, match="read-only"):
        ours.intercept_[0] = 0


@pytest.mark.parametrize("break_ties", [False, True])
def test_votes_and_their_ties(break_ties, device):
    ours, theirs = fit_both(kernwerk.SVC, device, gamma=1.0, break_ties=break_ties)
    X = np.random.RandomState(2).normal(size=(4000, 6))
    margins = theirs.set_params(decision_function_shape="ovo").decision_function(X)
    X = X[np.abs(margins).min(axis=1) > VALUE_ERROR]
    scores = theirs.set_params(decision_function_shape="ovr").decision_function(X)
    assert_allclose(ours.decision_function(X), scores, atol=VALUE_ERROR)

    second, best = np.sort(scores, axis=1)[:, -2:].T
    is_clear = best - second > VALUE_ERROR
    assert np.any(is_clear & (best.round() == second.round())), "no row has tied votes"
    assert_array_equal(ours.predict(X[is_clear]), theirs.predict(X[is_clear]))


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 4])
def test_probabilities(classes, device):
    ours, theirs = fit_both(kernwerk.SVC, device, classes, probability=True, random_state=0)
    probabilities = ours.predict_proba(queries())
    # The folds are other ones.
    assert np.abs(probabilities - theirs.predict_proba(queries())).mean() < 0.05
    assert_allclose(probabilities.sum(axis=1), 1)
    assert ours.probA_.shape == ours.probB_.shape == theirs.probA_.shape
    if classes == 2:
        of_first = 1 / (1 + np.exp(-ours.probA_ * ours.decision_function(queries()) + ours.probB_))
        assert_allclose(probabilities[:, 0], of_first, atol=COEFFICIENT_ERROR)

    slopes = ours.probA_
    assert_array_equal(ours.fit(*training_data(ours, classes)).probA_, slopes)
    assert not np.array_equal(ours.set_params(random_state=1).fit(*training_data(ours, classes)).probA_, slopes)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_weight_counts_as_repeated_rows(kind, device):
    gamma = {} if kind is kernwerk.LinearSVC else {"gamma": 0.2}
    parameters = {"tol": TOLERANCE, "device": device, **gamma, **pairwise(kind)}
    X, y = training_data(kind())
    counts = np.random.RandomState(3).randint(4, size=len(X))
    weighted = kind(**parameters).fit(X, y, sample_weight=np.where(counts == 0, -1, counts))
    repeated = kind(**parameters).fit(X.repeat(counts, axis=0), None if y is None else y.repeat(counts))
    assert_same_values(weighted, repeated)


@pytest.mark.parametrize("class_weight", ["balanced", {"apple": 4, "pear": 0.25}], ids=str)
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kind", [kernwerk.SVC, kernwerk.LinearSVC])
def test_class_weights(kind, classes, class_weight, device):
    assert_same_values(*fit_both(kind, device, classes, class_weight=class_weight, **pairwise(kind)))


def test_class_weights_of_nu_svc_multiply_its_rows_weights(device):
    X, y = training_data(kernwerk.NuSVC())
    by_class = kernwerk.NuSVC(class_weight={"fig": 2}, device=device).fit(X, y)
    by_row = kernwerk.NuSVC(device=device).fit(X, y, sample_weight=np.where(y == "fig", 2, 1))
    assert_array_equal(by_class.dual_coef_, by_row.dual_coef_)


@pytest.mark.parametrize("kind", [kernwerk.SVC, kernwerk.LinearSVC])
def test_a_class_without_weight_keeps_its_column(kind, device):
    X, y = training_data(kind())
    model = kind(device=device).fit(X, y, sample_weight=y != "fig")
    assert_array_equal(model.classes_, np.sort(CLASS_NAMES))
    assert model.decision_function(X).shape == (len(X), 4)
    assert set(model.predict(X)) == {"apple", "pear", "quince"}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "parameters",
    [{}, {"loss": "hinge", "C": 0.1, "max_iter": 100_000}, {"fit_intercept": False}, {"intercept_scaling": 0.1}],
    ids=str,
)
def test_linear_svc(parameters, classes, device):
    ours, theirs = fit_both(kernwerk.LinearSVC, device, classes, random_state=0, **parameters)
    assert_allclose(ours.coef_, theirs.coef_, atol=VALUE_ERROR)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=VALUE_ERROR)
    assert_same_values(ours, theirs)
    assert_array_equal(ours.predict(queries()), theirs.predict(queries()))


def half_harmonic_mean_kernel(X, Z):
    return (X[:, None] * Z / (X[:, None] + Z)).sum(axis=2)


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [
        ("chi2", lambda X, Z: 1 + additive_chi2_kernel(X, Z) / 2),
        ("nchi2", half_harmonic_mean_kernel),
        ("exp_chi2", lambda X, Z: chi2_kernel(X, Z, gamma=0.5)),
    ],
    ids=["chi2", "nchi2", "exp_chi2"],
)
def test_chi_square_kernels(kernel, formula, device):
    X, y = training_data(kernwerk.SVR())
    histograms = np.abs(X) + 0.01
    ours = kernwerk.SVR(kernel=kernel, gamma=0.5, tol=TOLERANCE, device=device).fit(histograms, y)
    theirs = sklearn.svm.SVR(kernel=formula, tol=TOLERANCE).fit(histograms, y)
    assert_allclose(ours.predict(np.abs(queries())), theirs.predict(np.abs(queries())), atol=VALUE_ERROR)
    with pytest.raises(ValueError, match="takes no negative values"):
        ours.fit(X, y)


def test_callable_and_precomputed_kernels(device):
    ours, theirs = fit_both(kernwerk.SVC, device, kernel=rbf_kernel, decision_function_shape="ovo")
    assert_same_values(ours, theirs)
    assert ours.support_vectors_.shape == (0, 0)

    X, y = training_data(ours)
    precomputed = kernwerk.SVC(**{**ours.get_params(), "kernel": "precomputed"}).fit(rbf_kernel(X, X), y)
    assert_array_equal(precomputed.decision_function(rbf_kernel(queries(), X)), ours.decision_function(queries()))


@pytest.mark.parametrize(
    ("layout", "offset"), [*itertools.product([np.asarray, np.float32], [0, 1e6]), (sparse.csr_matrix, 0)]
)
def test_gamma_scale(layout, offset):
    random = np.random.RandomState(4)
    # The last columns are empty, and the values fill several of the library's tasks.
    X = np.hstack([random.exponential(size=(30, 5000)), np.zeros((30, 1000))]) + offset
    model = kernwerk.OneClassSVM().fit(layout(X))
    assert model._gamma == pytest.approx(1 / (6000 * dense(layout(X)).var(dtype=np.float64)), rel=1e-9)


def test_gamma_scale_of_equal_values_is_one():
    assert kernwerk.SVR().fit(np.full((7, 3), 0.1), np.arange(7))._gamma == 1


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_stopping_early_warns(kind, device):
    with pytest.warns(ConvergenceWarning, match="iteration limit"):
        model = kind(max_iter=1, tol=TOLERANCE, device=device).fit(*training_data(kind()))
    assert kind is kernwerk.LinearSVC or model.fit_status_ == 1


@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_a_class_without_weight_gets_no_made_up_probability(name):
    X, y = np.arange(30.0).reshape(-1, 1), np.repeat([0, 1, 2], 10)
    with pytest.raises(ValueError, match="class 2 has no weight|infeasible"):
        getattr(kernwerk, name)(probability=True).fit(X, y, sample_weight=(y < 2) * 1.0)
