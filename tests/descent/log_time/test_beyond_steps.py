"""Where no stepper reaches: closed forms, high precision, and the limits that theory gives."""

import tracemalloc

import mpmath
import numpy as np
import pytest
from scipy.optimize import root
from scipy.special import expit, wrightomega

from implicit_bias.descent.descend import descend
from implicit_bias.theory.predict import predict
from tests.descent.log_time.cases import LN10, SMALL, real, relative_errors

TIMES = np.geomspace(0.1, 1e6, 60)
ROTATION = np.array([[0.6, 0.8], [-0.8, 0.6]])


def flow(X, y=None, **settings):
    return descend(X, y, log10_t=TIMES, optimizer="flow", step_size=1.0, **settings)


def assert_matches(run, expected):
    assert relative_errors(run.w, expected).max() <= run.error <= 1e-9
    np.testing.assert_allclose(run.w, expected, rtol=0, atol=1e-8)


def test_logistic_flow_on_one_row():
    """w + eʷ = 1 + t."""
    with mpmath.workdps(30):
        totals = [1 + mpmath.mpf(10) ** t for t in TIMES]
        w = [
            mpmath.findroot(lambda v, c=c: mpmath.log(v + mpmath.exp(v)) - mpmath.log(c), start)
            for c, start in zip(totals, TIMES * LN10 + 0.3, strict=True)
        ]
    assert_matches(flow([[1.0]]), np.array(w, dtype=float)[:, None])


def test_softmax_flow_on_three_unit_rows():
    """Each sample's margins u follow du/dt = 3e⁻ᵘ under the exponential loss."""
    u = np.logaddexp(0, np.log(3) + TIMES * LN10)
    expected = u[:, None, None] * (np.eye(3) - 1 / 3)
    assert_matches(flow(np.eye(3), [0, 1, 2], loss="exponential"), expected)


@pytest.mark.parametrize("turn", [np.eye(2), ROTATION])
def test_two_levels(turn):
    """With W Lambert's function of t, w = (W + log(1 + W), log(1 + W))."""
    W = wrightomega(TIMES * LN10)
    expected = np.column_stack([W + np.log1p(W), np.log1p(W)])
    assert_matches(flow(np.array([[1, 0], [1, 1]]) @ turn, loss="exponential"), expected @ turn)


def test_three_levels():
    """dw₂/dw₃ = 1 + exp(w₃) at all times."""
    _, second, third = flow(np.tril(np.ones((3, 3))), loss="exponential").w.T
    np.testing.assert_allclose(second, np.expm1(third) + third, rtol=0, atol=1e-8)
    assert third[-1] > 2


def test_the_discrete_iteration_keeps_its_own_clock():
    """For w ← w + e⁻ʷ and v = eʷ, each step adds 1 + O(v⁻³) to v − ½ log v + 1/(6v)."""
    w = descend([[1.0]], log10_t=[4, 6, 8], loss="exponential", step_size=1.0).w[:, 0]
    clock = np.exp(w) - w / 2 + np.exp(-w) / 6
    np.testing.assert_allclose(clock[1:] - clock[0], [1e6 - 1e4, 1e8 - 1e4], rtol=1e-9)


def test_against_high_precision_integration():
    X = [[1, 2], [1, -1], [2, 0.5]]

    def slope(clock, w):  # In log(1 + t).
        pulls = [mpmath.exp(clock) / (1 + mpmath.exp(mpmath.fdot(x, w))) for x in X]
        return [mpmath.fdot(pulls, column) for column in zip(*X, strict=True)]

    times = [0, 1, 3, 6, 12]
    with mpmath.workdps(16):
        solution = mpmath.odefun(slope, 0, [0, 0], degree=12)
        expected = [solution(mpmath.log(1 + 10**t)) for t in times]
    run = descend(X, log10_t=times, optimizer="flow", step_size=1.0)
    assert_matches(run, np.array(expected, dtype=float))


@pytest.mark.parametrize(("optimizer", "rate"), [("gd", 0.1), ("momentum", 1.0)])
def test_the_residual_stays_right_under_weights_of_a_million(optimizer, rate):
    """α = (⅓, ⅔) = η' exp(−Xw̃) and ŵ = (1, 0)."""
    X = np.array([[1, 2], [1, -1]])
    run = descend(X, log10_t=[1e2, 1e4, 1e6], step_size=0.1, optimizer=optimizer)
    residuals = run.w - np.outer(run.log10_t * LN10, [1, 0])
    expected = np.linalg.solve(X, np.log(rate / np.array([1 / 3, 2 / 3])))
    np.testing.assert_allclose(residuals, np.tile(expected, (3, 1)), rtol=0, atol=5e-9)


@pytest.mark.parametrize(
    "data",
    [
        real("breast_cancer"),
        real("breast_cancer", intercept=True),
        real("digits", [3, 8]),
        real("wine"),
        (SMALL * 1e90, None),
        (SMALL * 1e-90, None),
    ],
)
def test_hard_data_ends_on_the_predicted_line(data):
    run, prediction = descend(*data, log10_t=[5e5, 1e6]), predict(*data)
    slope = (run.w[1] - run.w[0]) / (5e5 * LN10)
    assert relative_errors([slope], [prediction.w_hat]) < 1e-9
    assert run.error < 1e-9


def test_an_overshoot_stands_still_until_time_catches_up():
    """The first step lands at w = 5000, and then eʷ gains η a step."""
    run = descend([[1.0]], log10_t=[100, 2000, 2200, 1e4], step_size=1e4)
    expected = np.logaddexp(5000, (run.log10_t + 4) * LN10)
    np.testing.assert_allclose(run.w[:, 0], expected, rtol=1e-11)


def test_exponential_flow_from_where_the_loss_overflows():
    run = flow([[1.0]], loss="exponential", w0=[-2000.0])
    np.testing.assert_allclose(run.w[:, 0], TIMES * LN10, rtol=1e-11, atol=1e-9)


def test_inseparable_data_ends_at_the_minimum():
    X, y = real("iris", [1, 2])
    rows = X * (2 * y - 3)[:, None]
    best = root(lambda w: expit(-rows @ w) @ rows, np.zeros(4), tol=1e-14).x
    assert relative_errors(descend(X, y, log10_t=[20, 1e6]).w, [best, best]).max() < 1e-10


@pytest.mark.parametrize("turn", [np.eye(2), ROTATION])
def test_partly_separable_data_rests_in_one_direction_and_grows_in_the_other(turn):
    """dw₁/dt = 2 exp(−w₁) − exp(w₁) and dw₂/dt = exp(−w₂)."""
    X = np.array([[1, 0], [1, 0], [-1, 0], [0, 1], [0, 0]]) @ turn
    t = 10 ** np.minimum(TIMES, 10)
    first = np.log(2**0.5 * np.tanh(2**0.5 * t + np.arctanh(2**-0.5)))
    expected = np.column_stack([first, np.logaddexp(0, TIMES * LN10)])
    assert_matches(flow(X, loss="exponential"), expected @ turn)


def test_iris_separates_one_class_and_settles_between_the_others():
    X, y = real("iris")
    w = descend(X, y, log10_t=[1e6]).w[0]
    np.testing.assert_allclose(w[2] - w[1], descend(*real("iris", [1, 2]), log10_t=[50]).w[0], 1e-9)
    slope = w[0] - w[1:].mean(axis=0)
    assert relative_errors([slope / (1e6 * LN10)], [predict(X, y == 0).w_hat]) < 1e-4


def test_barely_separable_rows_are_not_mistaken_for_inseparable_ones():
    run = descend([[1, 0], [-1, 1e-9]], log10_t=[5e5, 1e6])
    np.testing.assert_allclose((run.w[1] - run.w[0]) / (5e5 * LN10), [1, 2e9], rtol=1e-8)


@pytest.mark.parametrize("X", [[[1.0], [-1.0]], [[0.0]]])
def test_pulls_that_cancel_leave_w_at_zero(X):
    assert np.abs(descend(X, log10_t=1e6, step_size=1.0).w).max() < 1e-14


def test_wide_data_needs_no_square_of_its_width():
    X = np.random.default_rng(0).normal(size=(20, 20_000))
    tracemalloc.start()
    run = descend(X, log10_t=[5e5, 1e6], optimizer="flow")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * X.nbytes
    np.testing.assert_allclose(X @ (run.w[1] - run.w[0]), 5e5 * LN10, rtol=1e-9)


@pytest.mark.parametrize("loss", ["logistic", "exponential"])
@pytest.mark.parametrize("seed", range(6))
def test_turning_the_features_turns_the_iterates(loss, seed):
    """Badly scaled classes, some separable and some not: heavy rows come in several tiers."""
    rng = np.random.default_rng(seed)
    y = np.arange(12) % 4
    X = (rng.normal(size=(12, 3)) + np.outer(y == 0, [10, 0, 0])) * [30, 1, 0.03]
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    run, turned = (descend(rows, y, log10_t=1e6, loss=loss) for rows in (X, X @ turn))
    assert relative_errors(run.w @ turn, turned.w).max() <= run.error + turned.error < 1e-7


def test_margins_lost_in_rounding_are_refused_with_the_times_before():
    """ŵ is about 10¹⁰ long, so margins near 10⁶ are sums of terms near 10¹⁶."""
    X = np.array([[1, 1e-10], [-1, 1e-10], [0, 1]]) @ ROTATION
    with pytest.raises(ValueError, match="double precision cannot follow this run past") as refusal:
        descend(X, log10_t=[1e6, 50, 100])
    run = refusal.value.run
    assert run.log10_t.tolist() == [50, 100]
    slope = (run.w[1] - run.w[0]) / (50 * LN10)
    assert relative_errors([slope], [np.linalg.solve(X[:2], [1, 1])]) < 3 * run.error
