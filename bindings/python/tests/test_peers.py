"""Fields, N-Queens and lazy rules against independent programs, on generated data. The other engines' own tests do so."""

import itertools

import numpy as np
import pandas as pd
import pytest
from kernwerk import Field, LazyRuleClassifier, count_queens
from numpy.testing import assert_allclose
from scipy import ndimage


# With this scope a skip comes before `device`, which would expect a job to have run.
@pytest.fixture(scope="module")
def constraint():
    return pytest.importorskip("constraint")


@pytest.fixture(scope="module")
def apriori():
    return pytest.importorskip("efficient_apriori").apriori


@pytest.mark.parametrize(("edges", "mode"), [("torus", "wrap"), ("clamp", "nearest"), ("sink", "constant")])
def test_a_field_is_scipys_convolution(device, edges, mode):
    diffusion, evaporation, steps = 0.4, 0.05, 6
    expected = np.random.default_rng(0).random((37, 53))
    field = Field(53, 37, diffusion=diffusion, evaporation=evaporation, edges=edges, device=device)
    field.write(expected)
    field.step(steps)

    stencil = np.full((3, 3), diffusion / 8)
    stencil[1, 1] = 1 - diffusion
    for _ in range(steps):
        expected = ndimage.convolve(expected, stencil, mode=mode) * (1 - evaporation)
    assert_allclose(field.read(), expected, rtol=1e-5)


@pytest.mark.parametrize("n", [5, 6, 8])
def test_queens_are_a_constraint_solvers_solutions(constraint, device, n):
    problem = constraint.Problem()
    problem.addVariables(range(n), range(n))
    for upper, lower in itertools.combinations(range(n), 2):
        problem.addConstraint(lambda a, b, gap=lower - upper: abs(a - b) not in (0, gap), (upper, lower))
    assert count_queens(n, device=device) == len(problem.getSolutions())


def test_lazy_rules_are_those_that_apriori_mines(apriori, device):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.choice(list("abc"), (120, 5)), columns=list("vwxyz"))
    y = np.where((X.v == X.w) ^ (random.random(len(X)) < 0.1), "yes", "no")
    model = LazyRuleClassifier(max_items=2, rule_score="sum", device=device).fit(X[:100], y[:100])

    rows = [set(map(str, row.items())) for row in X.to_dict("records")]
    transactions = [(*row, label) for row, label in zip(rows[:100], y[:100].tolist(), strict=True)]
    _, rules = apriori(transactions, min_support=0.5 / len(transactions), min_confidence=0, max_length=3)

    def points(row, label):
        return sum(rule.confidence for rule in rules if rule.rhs == (label,) and row.issuperset(rule.lhs))

    expected = np.array([[points(row, label) for label in model.classes_] for row in rows[100:]])
    assert_allclose(model.predict_proba(X[100:]), expected / expected.sum(axis=1, keepdims=True))
