"""The split, the finite part and the ray, against worked values, HiGHS, mpmath and descent."""

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from sklearn import datasets
from sklearn.linear_model import LogisticRegression

import implicit_bias as ib
from implicit_bias.problem.objective import Objective
from implicit_bias.theory.excess import log_excess_loss
from tests.theory import exact

seeds = st.integers(0, 2**32 - 1)
PARTIAL = np.array([[1.0, 0], [1, 0], [-1, 0], [1, 1], [-2, 1], [0, 3]])


def iris():
    X, y = datasets.load_iris(return_X_y=True)
    return np.column_stack([X, np.ones(len(X))]), y


def folded(X, y):
    """The rows, and where each is in a per-row result."""
    if max(y) == 1:
        return X * (2 * y[:, None] - 1), np.ones(len(X), dtype=bool)
    return exact.softmax_rows(X, y)


def separated_by_highs(rows):
    """Maximise Σ s with 0 ≤ s ≤ 1 and Xw ≥ s."""
    n, d = rows.shape
    bounds = [(None, None)] * d + [(0, 1)] * n
    matrix = np.hstack([-rows, np.eye(n)])
    return linprog(np.repeat([0, -1], [d, n]), matrix, np.zeros(n), bounds=bounds).x[d:] > 0.5


def kind_of(separated):
    return "complete" if separated.all() else "partial" if separated.any() else "none"


def small_table(rng, classes):
    """Whole numbers with many ties, so that all three kinds are common."""
    samples = rng.integers(classes + 1, 25)
    X = rng.integers(-2, 3, (samples, 3)) * (rng.random((samples, 3)) < rng.random(3) + 0.1)
    scores = X @ rng.normal(size=(3, classes)) + rng.random() * rng.normal(size=(samples, classes))
    y = scores.argmax(axis=1)
    y[:classes] = np.arange(classes)
    return X.astype(float), y


@pytest.mark.parametrize(
    ("rows", "w_finite", "w_hat", "w_tilde", "loss"),
    [
        (PARTIAL, [np.log(2), 0], [0, 1], [0, -0.798507696], 1.9095425049),
        (
            [*[[1, 1, 0]] * 3, [-1, -1, 0], [1, 0, 0], [0, 1, 2], [2, 0, 1]],
            np.log(3) / 2 * np.array([1, 1, 0]),
            [1, -1, 1],
            [-3.768181969, 3.768181969, -2.963463013],
            2.2493405785,
        ),
        ([[0, 0], [2, 0]], [0, 0], [0.5, 0], [np.log(0.4) / 2, 0], np.log(2)),
    ],
)
def test_worked_values(rows, w_finite, w_hat, w_tilde, loss):
    s = ib.separation(rows, step_size=0.1)
    assert s.kind == "partial" and s.prediction is None
    assert_array_equal(s.separated, np.array(rows) @ w_hat > 0)
    assert_allclose([s.w_finite, s.w_hat, s.w_tilde], [w_finite, w_hat, w_tilde], atol=1e-9)
    assert s.loss_limit == pytest.approx(loss, abs=1e-10)


def test_iris_separates_only_setosa():
    X, y = iris()
    s = ib.separation(X, y)
    assert s.separated.sum() == 200 and s.separated[:50, 1:].all() and s.separated[50:, 0].all()
    assert np.linalg.norm(s.w_hat) == pytest.approx(1.08994485371, abs=1e-11)
    assert np.flatnonzero(s.misclassified).tolist() == [83, 133]
    assert "200 of 300 rows" in repr(s)


def test_the_two_ends():
    s = ib.separation([[1, 1], [1, 1], [-1, -1]], w0=[1, 0])
    assert s.kind == "none" and s.ray is None and not s.w_hat.any() and len(s.levels) == 0
    assert_allclose([s.w_finite, s.w_tilde], [[np.log(2) / 2] * 2, [0.5, -0.5]])
    assert s.curvature == pytest.approx(4 / 3, rel=0.01)
    s = ib.separation(np.zeros((3, 2)), [0, 1, 2], step_size=1)
    assert s.kind == "none" and s.loss_limit == pytest.approx(3 * np.log(3))
    s = ib.separation([[1, 2], [1, -1]], step_size=0.1)
    assert s.kind == "complete" and s.separated.all() and s.loss_limit == 0
    assert_allclose(
        [s.w_hat, s.prediction.w_tilde], [[1, 0], [-1.666070925, 0.23104906]], atol=1e-9
    )


@settings(max_examples=100)
@given(seeds, st.sampled_from([2, 2, 3, 4]))
def test_the_split_is_that_of_the_linear_program(seed, classes):
    X, y = small_table(np.random.default_rng(seed), classes)
    rows, places = folded(X, y)
    s = ib.separation(X, y)
    assert_array_equal(s.separated[places], separated_by_highs(rows))
    with_intercept = folded(np.column_stack([X, np.ones(len(X))]), y)[0]
    assert s.kind_with_intercept == kind_of(separated_by_highs(with_intercept))
    if s.kind != "complete":
        conflict = rows.reshape(len(X), classes - 1, -1)[s.conflict].reshape(-1, rows.shape[1])
        assert not separated_by_highs(conflict).all()


def raw_columns(rng, X):
    """Exact offsets and scales, a dependent column and an intercept. None moves the split."""
    raw = X + rng.integers(0, 2, 3) * np.round(10 ** rng.uniform(0, 10, 3))
    raw = np.column_stack([raw, raw[:, 0] + raw[:, 1]])[:, : rng.integers(3, 5)]
    raw *= 2.0 ** (rng.integers(-40, 40, raw.shape[1]) * rng.integers(0, 2))
    return np.column_stack([raw, np.ones(len(X))])


@settings(max_examples=100)
@given(seeds, st.sampled_from([2, 2, 3, 4]))
def test_offsets_scales_and_dependent_columns_change_no_verdict(seed, classes):
    rng = np.random.default_rng(seed)
    X, y = small_table(rng, classes)
    plain, raw = np.column_stack([X, np.ones(len(X))]), raw_columns(rng, X)
    rows, places = folded(plain, y)
    expected = separated_by_highs(rows)
    try:
        s = ib.separation(raw, y)
    except ib.IllConditionedError as error:
        assert error.kind == kind_of(expected)
    else:
        assert_array_equal(s.separated[places], expected)
        assert s.loss_limit == pytest.approx(ib.separation(plain, y).loss_limit, rel=1e-10)


@given(seeds)
def test_the_finite_part_on_raw_columns_is_that_of_mpmath(seed):
    rng = np.random.default_rng(seed)
    X, y = np.tile(rng.integers(-50, 50, (8, 3)), (3, 1)), np.repeat([0, 1, 1], 8)
    y[16:] = rng.integers(0, 2, 8)
    raw = raw_columns(rng, X)
    rows, w = folded(raw, y)[0], ib.separation(raw, y).w_finite
    with mpmath.workdps(200):  # Newton's method from zero, with a ridge that picks the shortest.
        A, v = mpmath.matrix(rows.tolist()), mpmath.zeros(rows.shape[1], 1)
        for _ in range(7):
            slopes = (A * v).apply(lambda u: 1 / (1 + mpmath.exp(u)))
            hessian = A.T * mpmath.diag([a * (1 - a) for a in slopes]) * A
            v += mpmath.lu_solve(hessian + mpmath.eye(len(v)) / 10**100, A.T * slopes)
    expected = np.array(v.tolist(), dtype=float).ravel()
    assert np.linalg.norm(w - expected) <= 1e-8 * np.linalg.norm(expected) + 1e-12


@pytest.mark.parametrize(
    ("X", "y", "options"),
    [
        (PARTIAL, None, {"w0": [1, -2]}),
        (PARTIAL, None, {"loss": "exponential", "optimizer": "momentum"}),
        (PARTIAL[:, [0, 1, 0]], None, {"w0": [1, 2, 3], "sample_weight": [1, 0, 3, 2, 0.5, 1]}),
        (*iris(), {}),
        (*iris(), {"loss": "exponential"}),
        (iris()[0][50:], iris()[1][50:], {}),
    ],
)
def test_descent_has_got_there_by_the_horizon(X, y, options):
    s = ib.separation(X, y, **options)
    w = ib.descend(X, y, log10_t=[s.log10_horizon], **options).w[0]
    residual = (w - s.w_finite - s.w_hat * s.log10_horizon * np.log(10) - s.w_tilde).ravel()
    if s.ray and not s.ray.spans_data:
        residual = s.ray.basis @ residual
    assert np.linalg.norm(residual) < 1e-7


@pytest.mark.parametrize("log_t", [0, 3, 9, 15, 25, 2000])
@pytest.mark.parametrize("loss", ["logistic", "exponential"])
def test_the_excess_loss_does_not_cancel(log_t, loss):
    X, y = np.array([[1.0, 0], [1, 0], [1, 0], [0, 1]]), np.array([0, 0, 1, 2])
    s = ib.separation(X, y, loss=loss)
    w = s.w_finite + s.w_hat * log_t + np.exp(-log_t / 2) * np.array([[1, 0], [-1, 0], [0, 0]])
    with mpmath.workdps(1200):
        scores = [[mpmath.mpf(value) for value in row] for row in X @ w.T]
        if log_t == 2000:  # There the doubles cannot hold the finite part to its error.
            gap = mpmath.log(2) / (1 if loss == "logistic" else 2)
            scores[:3] = [[a, a - gap, c] for a, _, c in scores[:3]]
        sums = [sum(mpmath.exp(z - row[k]) for z in row) for row, k in zip(scores, y, strict=True)]
        if loss == "logistic":
            excess = sum(map(mpmath.log, sums)) - mpmath.log(mpmath.mpf(27) / 4)
        else:
            excess = sum(sums) - 4 - 2 * mpmath.sqrt(2)
        expected = float(mpmath.log(excess))
    assert log_excess_loss(Objective.of(X, y, loss), s, w[None])[0] == pytest.approx(
        expected, abs=1e-7
    )


def test_weights_move_only_the_offset():
    p = ib.predict([[1, 2], [-1, 0], [1, -1]], sample_weight=[5, 0, 1], step_size=0.1)
    assert_allclose([p.w_hat, p.w_tilde], [[1, 0], [-1.129591621, 0.767528364]], atol=1e-9)
    assert p.support.tolist() == [0, 2]
    assert_allclose(p.alpha, [1 / 3, 0, 2 / 3])
    with pytest.raises(ib.NotSeparableError) as caught:
        ib.predict([[1], [1], [-1]], sample_weight=[0, 1, 1])
    assert caught.value.rows.tolist() == [1, 2] and "separation" in str(caught.value)


@given(seeds, st.sampled_from([2, 3]))
def test_whole_weights_are_repeated_rows(seed, classes):
    rng = np.random.default_rng(seed)
    X, y = small_table(rng, classes)
    X[0, 0], counts = 1, rng.integers(np.arange(len(X)) < classes, 4)
    rows = np.repeat(np.arange(len(X)), counts)
    weighted, repeated = ib.separation(X, y, sample_weight=counts), ib.separation(X[rows], y[rows])
    assert_array_equal(weighted.separated[rows], repeated.separated)
    assert not weighted.separated[counts == 0].any()
    for name in ["w_finite", "w_hat", "w_tilde", "loss_limit", "effective_step"]:
        assert_allclose(getattr(weighted, name), getattr(repeated, name), rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("rows", [PARTIAL, PARTIAL[:3], PARTIAL[3:]])
def test_a_separation_is_stored(rows, tmp_path):
    s = ib.separation(rows)
    s.save(tmp_path / "s.npz")
    loaded = ib.Separation.load(tmp_path / "s.npz")
    assert repr(loaded) == repr(s) and repr(loaded.ray) == repr(s.ray)
    assert loaded.settings == s.settings


@pytest.mark.parametrize("far", [1, 30, 1000])
def test_the_offset_when_the_finite_part_favours_some_tied_rows(far):
    """With w_finite = (log 2, 0), the rows (±far, 1) weigh 2^∓far. So w̃₂ = log(η Σ of those)."""
    s = ib.separation([*PARTIAL[:3], [far, 1], [-far, 1], [0, 1]], step_size=0.1)
    total = np.logaddexp.reduce(np.log(2) * np.array([far, -far, 0]))
    assert_allclose(s.w_tilde, [0, np.log(0.1) + total], rtol=1e-12)


@pytest.mark.parametrize(("classes", "offset"), [(2, 0), (2, 1e9), (3, 0)])
def test_long_data_has_the_maximum_likelihood_fit(classes, offset):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.round(10 * rng.normal(size=(9000, 2))), np.ones(9000)])
    y = (X @ rng.normal(size=(3, classes)) + 10 * rng.gumbel(size=(9000, classes))).argmax(axis=1)
    model = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cg", tol=1e-12)
    expected = model.fit(X, y).coef_
    expected[:, 2] -= offset * expected[:, 0]
    s = ib.separation(X + np.array([offset, 0, 0]), y)
    assert s.kind == s.kind_with_intercept == "none"
    assert_allclose(s.w_finite, expected.squeeze(), rtol=1e-7)
    assert not separated_by_highs(
        folded(X, y)[0].reshape(9000, classes - 1, -1)[s.conflict].reshape(-1, s.w_hat.size)
    ).all()


def test_a_split_too_large_for_the_dense_solver_is_refused():
    with pytest.raises(ValueError, match="limit"):
        ib.separation(np.tile(np.eye(70), (5, 1))[:300], np.arange(300))


def test_many_classes_with_noisy_labels_take_several_conflicts():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 12))
    y = (X[:, :8] + rng.gumbel(size=(500, 8))).argmax(axis=1)
    model = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cg", tol=1e-12)
    assert_allclose(ib.separation(X, y).w_finite, model.fit(X, y).coef_, atol=1e-8)
