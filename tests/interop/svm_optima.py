"""svm_optima.py KERNWERK: each method of the linear solver reaches the optima of LIBSVM and LIBLINEAR, and so do many classes.

We run with the default tolerance, and the peers with a tight one.
"""

import itertools
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

warnings.simplefilter("error")
RANDOM = np.random.default_rng(0)
C, EPSILON, BIAS_SCALE = 2, 0.1, 0.5
SETS = {
    "few rows": RANDOM.normal(size=(300, 10)) / 3,
    "many rows": RANDOM.normal(size=(2000, 12)) / 3,
    "sparse rows": sp.random(2000, 3000, 0.005, random_state=0, format="csr") / 2,
    "more columns than rows": RANDOM.normal(size=(150, 600)) / 25,
}


def kernwerk(line):
    subprocess.run([sys.argv[1], *line.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def our_function(x, y, flags):
    """The weights and the bias in the model's file. They are positive for the label 1."""
    dump_svmlight_file(x, y, str(folder / "rows"), zero_based=False)
    kernwerk(f"svm-train -t 0 -c {C} -p {EPSILON} {flags} rows model")
    header, lines = (folder / "model").read_text().split("SV\n")
    (folder / "vectors").write_text(lines)
    vectors, coefficients = load_svmlight_file(folder / "vectors", n_features=x.shape[1], zero_based=False)
    return coefficients @ vectors, -float(header.split("rho ")[1].split()[0])


def primal_objective(x, y, function, is_regression, power, bias_cost):
    weights, bias = function
    values = x @ weights + bias
    errors = abs(y - values) - EPSILON if is_regression else 1 - y * values
    return (weights @ weights + bias_cost * bias**2) / 2 + C * np.sum(np.maximum(errors, 0) ** power)


def peers(is_regression):
    """Our flags, the peer for them, the power of its loss, and what its bias costs."""
    libsvm = SVR(epsilon=EPSILON) if is_regression else SVC()
    yield "", libsvm.set_params(kernel="linear", C=C, tol=1e-7), 1, 0
    for power, has_bias in itertools.product([1, 2], [True, False]):
        flags = f"--loss {'squared-' * (power - 1)}hinge --bias {'regularised' if has_bias else 'absent'}"
        liblinear = LinearSVR(epsilon=EPSILON) if is_regression else LinearSVC()
        loss = "squared_" * (power - 1) + ("epsilon_insensitive" if is_regression else "hinge")
        liblinear.set_params(C=C, loss=loss, fit_intercept=has_bias, intercept_scaling=BIAS_SCALE)
        liblinear.set_params(dual=True, tol=1e-8, max_iter=10**7, random_state=0)
        yield f"{flags} --bias-scale {BIAS_SCALE}", liblinear, power, BIAS_SCALE**-2


def compare_linear(name, x, is_regression):
    y = x @ RANDOM.normal(size=x.shape[1]) + RANDOM.normal(0.3, 0.5, x.shape[0])
    y = y if is_regression else np.sign(y)
    for flags, peer, power, bias_cost in peers(is_regression):
        ours = our_function(x, y, f"-s {3 * is_regression} {flags}")
        peer.fit(x, y)
        theirs = sp.csr_matrix(peer.coef_).toarray().ravel(), np.ravel(peer.intercept_)[0]
        found, expected = (primal_objective(x, y, each, is_regression, power, bias_cost) for each in (ours, theirs))
        assert abs(found - expected) <= 1e-4 * expected, (name, peer, found, expected)


def compare_many_classes(kernel, flags):
    classes = 60
    y = np.arange(6 * classes) % classes
    x = RANDOM.normal(size=(classes, 20))[y] + RANDOM.normal(size=(len(y), 20))
    dump_svmlight_file(x[: 5 * classes], y[: 5 * classes], str(folder / "rows"), zero_based=False)
    dump_svmlight_file(x[5 * classes :], y[5 * classes :], str(folder / "queries"), zero_based=False)
    kernwerk(f"svm-train -c {C} -g 0.03 -e 1e-6 {flags} rows model")
    kernwerk("svm-predict --decision-values values queries model out")
    kernwerk("svm-predict queries model labels")

    peer = SVC(kernel=kernel, C=C, gamma=0.03, tol=1e-6, decision_function_shape="ovo")
    peer.fit(x[: 5 * classes], y[: 5 * classes])
    np.testing.assert_allclose(np.loadtxt(folder / "values"), peer.decision_function(x[5 * classes :]), atol=1e-4)
    np.testing.assert_array_equal(np.loadtxt(folder / "labels"), peer.predict(x[5 * classes :]))


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    for (name, rows), is_regression in itertools.product(SETS.items(), [False, True]):
        compare_linear(name, rows, is_regression)
    print("the linear solver's objectives are within 1e-4 of LIBSVM's and LIBLINEAR's")
    compare_many_classes("rbf", "-t 2")
    compare_many_classes("linear", "-t 0")
    print("60 classes have LIBSVM's decision values and labels")
