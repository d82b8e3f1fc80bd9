import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets

import implicit_bias as ib
from implicit_bias.theory import unit_ball
from tests.theory import exact

NORMS = ["l2", "l1", "linf", "spectral"]


def size(w, norm):
    cp = pytest.importorskip("cvxpy")
    if norm == "spectral":
        return cp.sigma_max(w)
    return cp.norm(cp.vec(w, order="C"), {"l2": 2, "l1": 1, "linf": "inf"}[norm])


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize(
    ("norm", "w", "margin"),
    [
        ("l2", [0.6, -0.8], 5),
        ("l1", [0, -1], 4),
        ("linf", [1, -1], 7),
        ("spectral", [0.6, -0.8], 5),
    ],
)
def test_one_row_has_its_dual_norm_as_margin(scale, norm, w, margin):
    best = ib.max_margin([[3 * scale, -4 * scale]], norm=norm)
    assert_allclose(best.w, w, atol=1e-12)
    assert best.margin == pytest.approx(margin * scale, rel=1e-12)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("shape", [(1000, 4), (12, 20)])
def test_softmax_agrees_with_the_plain_program(norm, shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    y = (X[:, :3] * [1, 2, 3]).argmax(axis=1)
    rows = exact.softmax_rows(X, y)[0]
    cp = pytest.importorskip("cvxpy")
    w = cp.Variable((3, shape[1]))
    program = cp.Problem(cp.Minimize(size(w, norm)), [rows @ cp.vec(w, order="C") >= 1])
    best = ib.max_margin(X, y, norm=norm)
    assert best.margin == pytest.approx(1 / program.solve(solver=cp.CLARABEL), rel=1e-5)
    assert best.margin == pytest.approx((rows @ best.w.ravel()).min())
    assert size(best.w, norm).value == pytest.approx(1)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("load", [datasets.load_breast_cancer, datasets.load_wine])
def test_raw_real_data_is_certified(norm, load):
    assert 0 <= ib.max_margin(*load(return_X_y=True), norm=norm).gap <= 1e-6


@pytest.mark.parametrize("norm", ["l1", "linf"])
@pytest.mark.parametrize("seed", range(6))
def test_raw_breast_cancer_with_an_intercept_is_certified(norm, seed):
    """Its margin is below 10⁻⁷ of its largest feature. Seed 0 keeps every row."""
    X, y = datasets.load_breast_cancer(return_X_y=True)
    kept = np.random.default_rng(seed).random(len(X)) >= seed / 50
    X, y = np.column_stack([X, np.ones(len(X))])[kept], y[kept]
    cp = pytest.importorskip("cvxpy")
    w = cp.Variable(X.shape[1])
    program = cp.Problem(cp.Minimize(size(w, norm)), [X * (2 * y[:, None] - 1) @ w >= 1])
    expected = 1 / program.solve(solver=cp.SCIPY)
    assert ib.max_margin(X, y, norm=norm).margin == pytest.approx(expected, rel=1e-6)


def test_a_solver_that_stops_early_is_caught(monkeypatch):
    monkeypatch.setitem(unit_ball._CLARABEL, "max_iter", 5)
    with pytest.raises(ValueError, match="cannot certify"):
        ib.max_margin(*datasets.load_wine(return_X_y=True), norm="spectral")


def test_refusals():
    with pytest.raises(ValueError, match="choose from l2, l1, linf, spectral"):
        ib.max_margin([[1]], norm="l3")
    with pytest.raises(ib.NotSeparableError):
        ib.max_margin([[1], [-1]], norm="l1")
