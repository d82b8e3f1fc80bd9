"""The series for a step, and the linear algebra under Newton's method."""

import numpy as np
import pytest

from implicit_bias.descent.descend import descend
from implicit_bias.descent.log_time.collocation import NODES, Interval
from implicit_bias.descent.log_time.columns import Rows
from implicit_bias.descent.log_time.equation import heavy_ball, taylor_series
from implicit_bias.descent.log_time.hessian import Hessian
from implicit_bias.descent.log_time.integrate import pieces
from implicit_bias.descent.log_time.linear import LinearField
from implicit_bias.descent.log_time.overlap import Overlap
from implicit_bias.problem.fold import fold
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.catalogue import loss_named


@pytest.mark.parametrize("momentum", [0.0, 0.9])
def test_the_operator_is_the_difference_that_a_step_takes(momentum):
    start, h = 2000, 0.5
    t = start * np.exp(h * NODES)

    def w(t):
        return np.log(t / start) ** 5

    difference = w(t + 1) - w(t) - momentum * (w(t) - w(t - 1))
    ours = Interval(np.log(start), h).operator(heavy_ball(1.0, momentum).series) @ w(t)
    np.testing.assert_allclose(ours, t * difference / (1 - momentum), rtol=0, atol=1e-11)


@pytest.mark.parametrize("power", [1, 2])
def test_a_filter_is_the_running_mean(power):
    interval, decay = Interval(np.log(10**4), 0.5), 0.9
    t, back = np.exp(interval.nodes), np.arange(400)[:, None]

    def f(t):
        return np.log(t) ** 3 / t**power

    mean = (1 - decay) * (decay**back * f(t - back)).sum(axis=0)
    matrix = interval.filter(taylor_series({0: 1 - decay}, {0: 1, -1: -decay}), power)
    np.testing.assert_allclose(matrix @ (t**power * f(t)), t**power * mean, rtol=1e-12)


@pytest.mark.parametrize(("momentum", "start"), [(0.0, 256), (0.5, 1024)])
@pytest.mark.parametrize("terms", [1, 2])
def test_each_term_of_the_series_gains_an_order(momentum, start, terms):
    """Over a doubling of t, the flow is off by O(1/t), and with the correction by O(1/t²)."""
    X, step = np.array([[1.0, 0.5], [1.0, -0.25]]), 0.5
    times = start * np.array([1, 2, 4])
    settings = {"optimizer": "momentum", "momentum": momentum, "step_size": step}
    w = descend(X, log10_t=np.log10(times), loss="exponential", exact=True, **settings).w

    def gap(i):
        field = LinearField(Objective.of(X, loss="exponential"))
        equation = heavy_ball(step, momentum)
        equation.series = equation.series[: 1 + terms]
        end = np.log(times[[i + 1]])
        curve = pieces(field, equation, np.log(times[i]), w[i], None, 0.5)
        return np.linalg.norm(next(p for p in curve if p.interval.end >= end).at(end) - w[i + 1])

    assert np.log2(gap(0) / gap(1)) == pytest.approx(terms, abs=0.1)


def test_the_hessian_adds_up_its_chunks():
    random = np.random.default_rng(0)
    X, a = random.normal(size=(10_000, 3)), random.uniform(1e3, 2e3, (1, 10_000))
    H = Hessian(Rows(fold(X)), loss_named("exponential"), 0 * a, a, 1.0).plain(None)
    np.testing.assert_allclose(H.values, np.linalg.eigvalsh(X.T * a @ X), rtol=1e-12)


@pytest.mark.parametrize("loss", ["logistic", "exponential"])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("samples", "features", "scale"), [(30, 3, 1e3), (4, 9, 1e3), (30, 3, 1e7), (30, 3, 1e12)]
)
@pytest.mark.parametrize("entrywise", [False, True])
def test_solves_invert_the_derivative_of_g(loss, classes, samples, features, scale, entrywise):
    """Through each of the four factorisations, against a central difference."""
    rng = np.random.default_rng(0)
    problem = fold(rng.normal(size=(samples, features)), np.arange(samples) % classes)
    loss, rows = loss_named(loss), Rows(problem)
    w, v = rng.normal(0, 0.3, (2, rows.width, 1))

    def g(w):
        u = problem.margins(w.reshape(problem.weight_shape))
        return problem.combine(scale * np.exp(loss.log_slope(u))).reshape(-1, 1)

    mobility = rng.uniform(0.1, 1, rows.width) if entrywise else None
    u = rows.margins(w)[..., 0]
    a = scale * np.exp(loss.log_slope(u.T).T)
    H, overlap, everyone = (
        Hessian(rows, loss, u, a, 1.0),
        Overlap(rows, not entrywise),
        np.arange(samples),
    )
    overlap.sort(a * rows.norms**2, everyone, mobility)
    frame = overlap.frame
    curvature = H.graded(frame, everyone) if frame else H.plain(mobility)
    operator, Z = np.array([[1.0, 2.0], [-3.0, 1.0]]), np.hstack([v, -2 * v])
    HZ = (g(w - 1e-5 * v) - g(w + 1e-5 * v)) / 2e-5 * [1, -2]
    inertia = Z @ operator.T / (1 if mobility is None else mobility[:, None])
    R = frame.basis.T @ (inertia + HZ) if frame else inertia + HZ
    # The difference quotient's rounding shows in the classes' mean, where H is 0.
    np.testing.assert_allclose(rows.centred(curvature.solver(operator)(R) - Z), 0, atol=1e-6)


def test_the_gram_matrix_is_that_of_the_folded_rows():
    rng = np.random.default_rng(0)
    problem, shares = fold(rng.normal(size=(9, 2)), np.arange(9) % 4), rng.normal(size=(3, 9, 3))
    B = np.einsum("inj,njw->inw", shares, problem.rows(np.arange(27)).reshape(9, 3, 8))
    np.testing.assert_allclose(Rows(problem).gram(shares), np.tensordot(B, B, [(0, 1)] * 2))
