import math

import mpmath
import numpy as np
import optax
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

import implicit_bias as ib
from tests.descent.reference import (
    adam,
    every_step,
    gradient,
    heavy_ball,
    iterates,
    three_classes,
    two_classes,
)

X = two_classes(features=3)
DATA = {"two classes": (X, None), "softmax": three_classes()}
NAMES = ["gd", "momentum", "adam", "adagrad", "normalized", "sign", "coordinate", "spectral"]


def one_coordinate(g):
    return np.sign(g) * (np.abs(g) == np.abs(g).max())


def polar(g):
    left, _, right = np.linalg.svd(np.atleast_2d(g), full_matrices=False)
    rank = max(1, len(left) - 1)
    return (left[:, :rank] @ right[:rank]).reshape(g.shape)


def start(rows, y):
    return np.random.default_rng(3).normal(0, 0.1, rows.shape[1] if y is None else (3, 4))


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(
    ("name", "direction"), [("sign", np.sign), ("coordinate", one_coordinate), ("spectral", polar)]
)
def test_steepest_descents_match_their_formulas(name, direction, data):
    rows, y = DATA[data]
    w0 = start(rows, y)
    run = ib.descend(rows, y, log10_t=every_step(60), optimizer=name, step_size=0.1, w0=w0)
    expected = iterates(
        lambda w, t: -0.1 / (t + 1) ** 0.5 * direction(gradient(rows, w, y=y)), w0, 60
    )
    assert_allclose(run.w, expected, atol=1e-9)


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize(
    ("options", "exponent"), [({}, 0), ({"b1": 0.5, "b2": 0.9, "eps": 0.01}, 0), ({"eps": 0}, 0.5)]
)
def test_adam_matches_its_formula(options, exponent, data):
    rows, y = DATA[data]
    w0 = start(rows, y)
    run = ib.descend(
        rows, y, log10_t=every_step(500), optimizer="adam", step_size=0.02, options=options, w0=w0
    )
    expected = adam(
        lambda w: gradient(rows, w, y=y), w0, 500, lambda t: 0.02 / (t + 1) ** exponent, **options
    )
    assert_allclose(run.w, expected, atol=1e-11)


def test_nesterov_takes_the_gradient_a_move_ahead():
    """Sutskever's form, whose look-ahead points are the iterates of PyTorch's."""
    x = v = np.zeros(3)
    for _ in range(200):
        v = 0.8 * v - 0.01 * gradient(X, x + 0.8 * v)
        x = x + v
    run = ib.descend(X, log10_t=np.log10([200]), optimizer="nesterov", momentum=0.8, step_size=0.01)
    assert_allclose(run.w[0], x + 0.8 * v, rtol=1e-12)


def test_adagrad_matches_its_formula():
    squares = np.full(3, 0.1)

    def move(w, t):
        squares[:] += gradient(X, w) ** 2
        return -0.3 * gradient(X, w) / np.sqrt(squares + 1e-7)

    run = ib.descend(X, log10_t=every_step(300), optimizer="adagrad", step_size=0.3)
    assert_allclose(run.w, iterates(move, np.zeros(3), 300), rtol=1e-12)


@pytest.mark.parametrize("loss", ["exponential", "logistic"])
def test_normalized_descent_goes_on_after_the_loss_underflows(loss):
    """So far out, both losses are e^(−u), and ∇L/L is a softmax's average of the rows."""
    rows, w0 = np.array([[1.0, 2.0], [1.0, -1.0], [3.0, 0.0]]), [2000.0, 0.0]
    run = ib.descend(rows, log10_t=every_step(2000), optimizer="normalized", loss=loss, w0=w0)
    expected = iterates(lambda w, t: softmax(-rows @ w) @ rows / 9, w0, 2000)
    assert_allclose(run.w, expected, rtol=1e-10)


@pytest.mark.parametrize("data", DATA)
@pytest.mark.parametrize("name", ["sign", "coordinate", "spectral", "adam"])
def test_a_vanishing_loss_does_not_slow_the_scale_free_optimizers(name, data):
    """A start along a feature that is 1 in every margin only scales the exponential loss."""
    rows, y = DATA[data]
    if y is None:
        rows, far = np.c_[rows, np.ones(len(rows))], np.array([0, 0, 0, 3000.0])
    else:
        rows, far = np.c_[rows, np.eye(3)[y]], np.c_[np.zeros((3, 4)), 3000 * np.eye(3)]
    options = {"eps": 0} if name == "adam" else {}
    settings = {"log10_t": [1.5], "optimizer": name, "options": options, "loss": "exponential"}
    w0 = np.random.default_rng(0).normal(0, 0.1, far.shape)
    near, distant = (ib.descend(rows, y, w0=w, **settings).w for w in (w0, w0 + far))
    assert np.abs(near - w0).max() > 0.1
    assert_allclose(distant - far, near, atol=1e-8)


def test_sign_descent_sees_a_feature_whose_rows_are_far_from_the_margin():
    rows = [[1, 0, 0], [0, 50, 0]]
    run = ib.descend(rows, log10_t=[3], optimizer="sign", step_size=1, schedule="constant")
    assert_array_equal(run.w, [[1000, 1000, 0]])


def test_sign_descent_sees_a_class_that_is_far_from_the_margin():
    settings = {"optimizer": "sign", "step_size": 1, "schedule": "constant"}
    run = ib.descend(np.diag([1, 1, 50]), [0, 1, 2], log10_t=[3], **settings)
    assert_array_equal(run.w[0], 1000 * (2 * np.eye(3) - 1))


def test_adam_without_eps_matches_unbounded_exponents():
    """The two gradients end near e^(−1600) and e^(−4000), and the third feature has none."""
    scales, steps = [4, 10], 600
    settings = {"options": {"eps": 0, "b1": 0.01, "b2": 0.02}, "schedule": "constant"}
    rows = [[4, 0, 0], [0, 10, 0]]
    run = ib.descend(rows, log10_t=[np.log10(steps)], optimizer="adam", step_size=4, **settings)
    for j, x in enumerate(scales):
        w = m = v = mpmath.mpf(0)
        for t in range(1, steps + 1):
            g = x / (1 + mpmath.exp(x * w))
            m, v = 0.01 * m + 0.99 * g, 0.02 * v + 0.98 * g * g
            w += 4 * m / (1 - 0.01**t) / mpmath.sqrt(v / (1 - 0.02**t))
        assert x * w > 800
        assert run.w[0, j] == pytest.approx(float(w), rel=1e-9)
    assert run.w[0, 2] == 0


@pytest.mark.parametrize("name", NAMES)
def test_a_zero_gradient_moves_nothing(name):
    assert_array_equal(ib.descend([[1, 2], [-1, -2]], log10_t=[1], optimizer=name).w, [[0, 0]])


@pytest.mark.parametrize("name", ["gd", "normalized", "sign", "coordinate", "spectral"])
@pytest.mark.parametrize("scale", [2.0**-20, 2.0**20])
def test_default_steps_follow_the_scale_of_the_data(name, scale):
    plain, scaled = (ib.descend(X * s, log10_t=[2], optimizer=name).w for s in (1, scale))
    assert_allclose(scaled * scale, plain, rtol=1e-9)


@pytest.mark.parametrize(
    ("schedule", "factor"),
    [
        ({"name": "power", "exponent": 0.7, "delay": 10}, lambda t: (1 + t / 10) ** -0.7),
        (lambda t: 1 / math.sqrt(t + 1), lambda t: (t + 1) ** -0.5),
        (lambda t: 1.0 if t < 20 else 0.1, lambda t: 1 if t < 20 else 0.1),
        (lambda t: 0.5, lambda t: 0.5),
        (np.linspace(1, 0.01, 100).__getitem__, lambda t: 1 - t / 100),
        (optax.linear_schedule(1, 0.2, 40), lambda t: max(0.2, 1 - t / 50)),
        (
            {"name": "optax:cosine_decay_schedule", "init_value": 1, "decay_steps": 70},
            lambda t: (1 + np.cos(np.pi * min(t, 70) / 70)) / 2,
        ),
    ],
)
def test_a_schedule_scales_each_step(schedule, factor):
    run = ib.descend(X, log10_t=every_step(100), step_size=0.02, schedule=schedule)
    expected = iterates(lambda w, t: -0.02 * factor(t) * gradient(X, w), np.zeros(3), 100)
    assert_allclose(run.w, expected, rtol=1e-12)


def test_a_schedule_counts_on_across_legs():
    run = ib.descend([[1.0]], log10_t=[5.5], optimizer="sign", step_size=1)
    assert run.w[0, 0] == pytest.approx(math.fsum(np.arange(1, 316_229) ** -0.5), rel=1e-14)


def branching_factory(step_size):
    return optax.sgd(step_size if step_size < 1 else 1, momentum=0.5)


FINISHED = optax.sgd(0.02, momentum=0.5)


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": FINISHED},
        {"optimizer": f"{__name__}:FINISHED"},
        {"optimizer": branching_factory, "step_size": 0.02},
        {"optimizer": "optax:sgd", "step_size": 0.02, "options": {"momentum": 0.5}},
    ],
)
def test_a_users_own_transformation(settings):
    run = ib.descend(X, log10_t=every_step(100), **settings)
    expected = heavy_ball(lambda w, t: gradient(X, w), np.zeros(3), 100, 0.02, 0.5)
    assert_allclose(run.w, expected, rtol=1e-12)
    assert "0x" not in str(run.settings)


def test_a_transformation_may_ask_for_the_loss():
    def polyak(w, t):
        g = gradient(X, w)
        return -min(1, np.logaddexp(0, -X @ w).sum() / (g @ g)) * g

    run = ib.descend(X, log10_t=every_step(8), optimizer=optax.polyak_sgd())
    assert_allclose(run.w, iterates(polyak, np.zeros(3), 8), rtol=1e-10)


@pytest.mark.parametrize("opaque", [False, True])
def test_sharpness_aware_minimisation_takes_the_gradient_uphill(opaque):
    """Unless it is opaque, its move uphill counts as a step of its own."""
    sam = optax.contrib.sam(optax.sgd(0.02), optax.sgd(0.01), opaque_mode=opaque)
    run = ib.descend(X, log10_t=np.log10([10 if opaque else 20]), optimizer=optax.chain(sam))
    expected = iterates(lambda w, t: -0.02 * gradient(X, w + 0.01 * gradient(X, w)), [0] * 3, 10)
    assert_allclose(run.w[0], expected[-1], rtol=1e-12)


@pytest.mark.parametrize("name", ["sign", "coordinate", "spectral", "normalized", "adam"])
def test_single_rows_lead_the_scale_free_optimizers_to_separate_the_data(name):
    """The mean of these rows, of their signs and of their directions gets the last one wrong."""
    rows = np.array([[1, 1]] * 20 + [[-1, 0.2]])
    options = {"eps": 0} if name == "adam" else {}
    times = np.linspace(4, 4.5, 20)
    run = ib.descend(rows, log10_t=times, optimizer=name, options=options, batch_size=1)
    assert (run.w @ rows.T > 0).all()
