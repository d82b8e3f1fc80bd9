"""Random data against exact rational arithmetic, cvxpy and plain linear algebra."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import implicit_bias as ib
from tests.theory import exact

seeds = st.integers(0, 2**32 - 1)


def separable(rng, samples, features, classes=2):
    X = rng.normal(size=(samples, features))
    while len(set(y := (X @ rng.normal(size=(features, classes))).argmax(axis=1))) < classes:
        pass
    return X, y


@settings(max_examples=150)
@given(seeds)
def test_small_integer_data_has_the_exact_levels(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-1, 3, (rng.integers(1, 8), rng.integers(1, 5)))
    if seed % 3:
        X[:, 0] = 1  # Many ties, and so many levels.
    levels, row_levels = exact.levels(X)
    if len(levels) == 0:
        with pytest.raises(ib.NotSeparableError):
            ib.predict(X)
    else:
        p = ib.predict(X)
        assert_allclose(p.levels, levels, atol=1e-14)
        assert_array_equal(p.row_levels, row_levels)


@pytest.mark.parametrize(
    ("X", "y", "depth"),
    [
        ([[1, 0], [0, 1], [-1, -1]], [0, 1, 2], 1),
        ([[1, 0], [1, 0], [0, 1], [-1, 0]], [0, 0, 1, 2], 1),
        ([[1, 0, 0], [1, 0, 1], [0, 1, 0], [-1, -1, 0]], [0, 0, 1, 2], 2),
    ],
)
def test_softmax_has_the_exact_levels(X, y, depth):
    rows, rival = exact.softmax_rows(np.array(X), y)
    levels, row_levels = exact.levels(rows)
    p = ib.predict(X, y)
    assert len(levels) == depth
    assert_allclose(p.levels.reshape(depth, -1), levels, atol=1e-14)
    assert_array_equal(p.row_levels[rival], row_levels)
    assert not p.alpha[~rival].any()


@given(seeds, st.sampled_from([2, 3]))
def test_features_of_any_size_give_the_exact_solution(seed, classes):
    rng = np.random.default_rng(seed)
    X, y = separable(rng, 30, 5, classes)
    X *= 10 ** rng.uniform(-6, 6, 5)
    p = ib.predict(X, y)
    rows, rival = exact.softmax_rows(X, y)
    if classes == 2:
        rows, support = rows[:, 5:], p.support
    else:
        support = np.flatnonzero(p.on_margin[rival])
    w = exact.kkt_point(exact.rational(rows), support).astype(float)
    assert np.linalg.norm(p.w_hat.ravel() - w) < 1e-13 * np.linalg.norm(w)


@pytest.mark.parametrize("shape", [(300, 8), (50, 60), (12, 300)])
@pytest.mark.parametrize("classes", [2, 4])
def test_agrees_with_cvxpy(shape, classes):
    X, y = separable(np.random.default_rng(0), *shape, classes)
    rows = X * (2 * y[:, None] - 1) if classes == 2 else exact.softmax_rows(X, y)[0]
    cp = pytest.importorskip("cvxpy")
    w = cp.Variable(rows.shape[1])
    cp.Problem(cp.Minimize(cp.sum_squares(w)), [rows @ w >= 1]).solve(solver=cp.CLARABEL)
    p = ib.predict(X, y)
    assert np.linalg.norm(p.w_hat.ravel() - w.value) < 1e-4 * np.linalg.norm(w.value)
    assert p.kkt_residual < 1e-12


@pytest.mark.parametrize("kind", ["plain", "centred", "repeated", "scaled"])
def test_wide_rows_that_are_all_on_the_margin(kind):
    rng = np.random.default_rng(0)
    X, w0 = rng.normal(size=(40, 2000)), rng.normal(size=2000)
    X = {
        "plain": X,
        "centred": X - X.mean(axis=0),
        "repeated": X[[*range(38), 0, 1]],
        "scaled": X * rng.uniform(1, 30, 2000),
    }[kind]
    rows = X * np.resize([-1, 1], (40, 1))
    p = ib.predict(X, np.arange(40) % 2, step_size=0.1, w0=w0)
    inverse = np.linalg.pinv(rows, rcond=1e-10)
    assert p.spans_data
    assert_allclose(p.w_hat, inverse.sum(axis=1), atol=1e-15)
    assert_allclose(p.alpha @ rows, p.w_hat, atol=1e-15)
    assert_allclose(p.w_tilde, w0 + inverse @ (np.log(0.1 / p.alpha) - rows @ w0), atol=1e-12)
    assert_allclose(p.basis.T @ (p.basis @ w0), inverse @ (rows @ w0), atol=1e-12)


@pytest.mark.parametrize("noise", [0, 1e-16, 1e-13, 1e-9])
def test_thousands_of_rows_on_the_margin(noise):
    rng = np.random.default_rng(0)
    ties = np.column_stack([np.ones(4000), rng.integers(-1, 3, (4000, 10))])
    X = ties + noise * rng.normal(size=ties.shape)
    p = ib.predict(X, step_size=0.1)
    assert_allclose(p.w_hat, np.eye(11)[0], atol=1e-15 + 100 * noise)
    assert_allclose(p.alpha @ X, p.w_hat, atol=1e-12)
    if noise < 1e-12:
        assert (p.row_levels == 1).all()
        assert_allclose(p.alpha, 0.1 * np.exp(-X @ p.w_tilde), rtol=1e-12)


@given(seeds, st.sampled_from([2, 3]))
def test_offsets_beside_an_intercept_give_the_exact_solution(seed, classes):
    rng = np.random.default_rng(seed)
    X, y = separable(rng, 20, 2, classes)
    X = np.column_stack([1000 * X + 10 ** rng.uniform(3, 14, 2), np.ones(20)])
    p = ib.predict(X, y)
    rows, rival = exact.softmax_rows(X, y)
    rows, support = (rows[:, 3:], p.support) if classes == 2 else (rows, p.on_margin[rival])
    w = exact.kkt_point(exact.rational(rows), np.arange(len(rows))[support]).astype(float)
    assert np.linalg.norm(p.w_hat.ravel() - w) < 1e-11 * np.linalg.norm(w)
