"""Each loss against its formula, differentiated by mpmath."""

from pkgutil import iter_modules

import jax
import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from implicit_bias.descent.jax_settings import jax_settings
from implicit_bias.problem import losses
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.catalogue import loss_named

FORMULAS = {
    "exponential": lambda u: sum(mpmath.exp(-each) for each in u),
    "logistic": lambda u: mpmath.log1p(sum(mpmath.exp(-each) for each in u)),
    "polynomial": lambda u: sum(mpmath.sqrt(1 + each**2) - each for each in u) / 2,
}
each_loss = pytest.mark.parametrize(
    "name", [module.name for module in iter_modules(losses.__path__)]
)
margins = st.lists(st.floats(-45, 45), min_size=1, max_size=3)


@each_loss
@given(margins)
def test_value_slope_and_bend_match_the_formula(name, u):
    loss, row, v = loss_named(name), np.array([u]), np.array([[1.0, -2.0, 0.5][: len(u)]])

    def at(k, along_k, along_v):
        moved = [mpmath.mpf(u[j]) + along_k * (j == k) + along_v * v[0, j] for j in range(len(u))]
        return FORMULAS[name](moved)

    with mpmath.workdps(80):
        assert_allclose(loss.log_value(row), float(mpmath.log(at(0, 0, 0))), atol=1e-13)
        for k in range(len(u)):
            slope, curvature = (
                mpmath.diff(lambda a, b, k=k: at(k, a, b), (0, 0), order)
                for order in [(1, 0), (1, 1)]
            )
            assert_allclose(loss.slope(row)[0, k], float(-slope), rtol=1e-13)
            assert_allclose(loss.log_slope(row)[0, k], float(mpmath.log(-slope)), atol=1e-13)
            assert_allclose(loss.bend(row, v)[0, k], float(-curvature / slope), atol=1e-13)


@each_loss
@pytest.mark.parametrize("rivals", [1, 2])
def test_logs_stay_right_far_out_in_numpy_and_jax(name, rivals):
    loss, u = loss_named(name), np.array([[-1e6, 5.0], [800, 900], [1e7, 1e7]])[:, :rivals]
    with mpmath.workdps(80):
        expected = [float(mpmath.log(FORMULAS[name](list(map(mpmath.mpf, row))))) for row in u]
    assert_allclose(loss.log_value(u), expected, rtol=1e-14)
    assert np.isfinite(loss.log_slope(u)).all()
    with jax_settings():
        assert_allclose(jax.jit(loss.log_value)(u), expected, rtol=1e-14)
        assert_allclose(jax.jit(loss.log_slope)(u), loss.log_slope(u), rtol=1e-14)
        assert_allclose(jax.jit(loss.slope)(u), jax.numpy.exp(loss.log_slope(u)), rtol=1e-13)


@each_loss
def test_the_declared_tail_bounds_the_slope(name):
    loss, u = loss_named(name), np.linspace(0.1, 30, 100)[:, None]
    relative = np.exp(loss.log_slope(u) + u)
    if loss.TAIL is None:
        assert relative[-1] > 1e6
    else:
        assert (relative >= 1 - np.exp(-loss.TAIL[0] * u) - 1e-14).all()
        assert (relative <= 1 + np.exp(-loss.TAIL[1] * u) + 1e-14).all()


@each_loss
@given(st.integers(0, 1000), st.integers(2, 4))
def test_smoothness_bounds_the_hessian_and_the_safe_step_is_below_its_limit(name, seed, classes):
    rng, loss = np.random.default_rng(seed), loss_named(name)
    weights = rng.uniform(0.1, 5, 8)
    objective = Objective.of(rng.normal(1, 1, (8, 3)), np.arange(8) % classes, name, weights)
    w0 = rng.normal(0, 0.1, objective.rows.weight_shape)
    u, units = objective.margins(w0), np.eye(w0.size).reshape(-1, *w0.shape)
    hessian = [
        objective.rows.combine(objective.slope(u) * loss.bend(u, objective.margins(unit))).ravel()
        for unit in units
    ]
    assert np.linalg.norm(hessian, 2) <= loss.smoothness(objective, w0)
    assert objective.safe_step(w0) < 2 / loss.smoothness(objective, w0)
