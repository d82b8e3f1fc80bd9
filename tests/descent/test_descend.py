import json
import pickle
import re
from inspect import signature

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import implicit_bias as ib
from implicit_bias.descent.batch import descend_each
from implicit_bias.descent.divergence import DivergedError
from implicit_bias.descent.span import in_span
from implicit_bias.descent.times import nearest_steps, times_up_to
from implicit_bias.problem.objective import Objective
from tests.descent.reference import gradient, heavy_ball, three_classes, two_classes

X = two_classes()
CONFLICTING = [[1.0, 0.5], [-1.0, 0.2], [0.3, -1.0]]


@pytest.mark.parametrize("exact", [True, False])
def test_times_come_back_in_the_order_asked_to_the_nearest_step(exact):
    run = ib.descend(X, log10_t=[2, 0, 0.49, 2, 0.1], step_size=0.01, exact=exact)
    path = heavy_ball(lambda w, t: gradient(X, w), [0, 0], 100, 0.01)
    assert_array_equal(run.log10_t, [2, 0, 0.49, 2, 0.1])
    assert_allclose(run.w, path[[99, 0, 2, 99, 0]], rtol=1e-12)
    assert run.handover is None


@given(st.floats(0, 14) | st.floats(0, 1e6))
def test_a_horizon_gives_increasing_times_with_the_powers_of_ten(horizon):
    times = times_up_to(horizon)
    assert times[-1] == horizon
    assert (np.diff(times) > 0).all()
    assert len(times) < 400
    assert (np.diff(nearest_steps(times[times <= 12])) > 0).all() or horizon > 12
    assert set(range(min(13, int(horizon - 0.2) + 1))) <= set(times) or horizon < 0.2


def test_a_far_horizon_fills_both_kinds_of_axis():
    times = times_up_to(1e6)
    assert np.diff(times).max() <= 1e4
    assert np.diff(np.log10(times[times >= 1])).max() < 0.06
    assert {1e2, 1e3, 1e4, 1e5} <= set(times)


@pytest.mark.parametrize("optimizer", ["gd", "momentum"])
def test_wide_data_reaches_far_times_in_its_span(optimizer):
    """Rotating three features into forty, beside a start outside their span, changes nothing."""
    rows = two_classes(5, 3) + 1
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(40, 40)))[0]
    settings = {"log10_t": [1, 30], "optimizer": optimizer, "step_size": 1e-3}
    wide = ib.descend(rows @ rotation[:3], w0=rotation[7], **settings)
    assert_allclose(wide.w, ib.descend(rows, **settings).w @ rotation[:3] + rotation[7], atol=1e-7)
    assert wide.handover is not None


def test_the_span_keeps_short_rows_and_invents_no_direction():
    first, second, third = two_classes(3, 50)
    rows = np.array([first, -first, second, first + second, 1e-20 * third, 0 * third])
    reduced, inside, back = in_span(Objective.of(rows), np.zeros(50))
    assert reduced.X.shape == (6, 3)
    assert_allclose(back(inside + reduced.X), rows, rtol=1e-10)


def test_settings_are_resolved_stored_and_printed(tmp_path):
    ib.descend(X, log10_t=2, optimizer="momentum", batch_size=4, seed=3).save(tmp_path / "run.npz")
    run = ib.Run.load(tmp_path / "run.npz")
    assert run.settings == {
        "loss": "logistic",
        "optimizer": "momentum",
        "step_size": pytest.approx(np.linalg.norm(X, 2) ** -2),
        "momentum": 0.9,
        "options": {},
        "schedule": "constant",
        "w0": None,
        "batch_size": 4,
        "replacement": True,
        "seed": 3,
    }
    assert "optimizer='momentum'" in repr(run)
    assert "up to t = 10^2; every step taken" in repr(run)


def test_numbers_of_any_type_give_the_same_run():
    plain = {"step_size": 0.125, "momentum": 0.5, "batch_size": 100, "seed": 1, "w0": [2, 2]}
    typed = {
        "step_size": jnp.array(0.125),
        "momentum": np.array(0.5),
        "batch_size": np.int8(100),
        "seed": np.array(1),
        "w0": 2,
    }
    first, second = (ib.descend(X, log10_t=1, optimizer="momentum", **s) for s in (plain, typed))
    assert_array_equal(first.w, second.w)
    assert json.dumps(first.settings) == json.dumps(second.settings)
    assert first.settings["w0"] == [2, 2]


def test_the_callers_strict_jax_settings_do_not_reach_the_steps():
    with jax.numpy_rank_promotion("raise"), jax.numpy_dtype_promotion("strict"):
        run = ib.descend(np.eye(3), [0, 1, 2], log10_t=[0], optimizer="adam", step_size=2)
    assert_allclose(run.w[0], 4 * np.eye(3) - 2, rtol=1e-7)  # Adam's first step is η sign(g).


def test_softmax_names_the_logistic_loss():
    settings = {"log10_t": [0], "step_size": 3, "loss": "softmax"}
    assert_allclose(ib.descend(np.eye(3), [0, 1, 2], **settings).w[0], 3 * np.eye(3) - 1)


@pytest.mark.skipif(
    "accumulator_dtype" not in signature(optax.MultiSteps).parameters, reason="an older optax"
)
def test_accumulated_gradients_take_every_other_step_in_double_precision():
    def in_pairs(step):
        return optax.MultiSteps(optax.sgd(jnp.asarray(step)), 2, accumulator_dtype=float)

    run = ib.descend(X, log10_t=[1], optimizer=in_pairs, step_size=0.01)
    path = heavy_ball(lambda w, t: gradient(X, w), [0, 0], 5, 0.01)
    assert_allclose(run.w[0], path[-1], rtol=1e-12)


def test_a_factory_is_not_recorded_as_the_built_in_of_its_name():
    assert ib.descend(X, log10_t=0, optimizer=optax.adam).settings["optimizer"] == "optax:adam"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"log10_t": 1.1e6}, "limit of 10\\^6"),
        ({"log10_t": [-1]}, "at least 0"),
        ({"log10_t": []}, "shape"),
        ({"log10_t": [1, np.nan]}, "finite"),
        ({"log10_t": 30, "optimizer": "sign"}, "'sign' needs every step.*week"),
        ({"log10_t": 30, "optimizer": "adam", "options": {"eps": 0}}, "eps = 0 needs every step"),
        ({"replacement": False}, "needs a batch size"),
        ({"replacement": False, "batch_size": 2, "sample_weight": [0.5] * 16}, "whole weights"),
        ({"log10_t": 1e6, "exact": True}, "exact=True needs every step"),
        ({"log10_t": 30, "batch_size": 2, "optimizer": "adam"}, "batch size needs every step"),
        ({"log10_t": 30, "schedule": "power"}, "schedule needs every step"),
        ({"log10_t": 30, "loss": "polynomial"}, "polynomial loss needs every step"),
        ({"optimizer": "flow", "exact": True}, "flow takes no steps"),
        ({"optimizer": "flow", "batch_size": 2}, "flow takes no steps"),
        ({"optimizer": "adma"}, "unknown name 'adma'.*adam"),
        ({"optimizer": 3}, "optimizer: "),
        ({"optimizer": (3,)}, "optimizer must be"),
        ({"optimizer": "optax:adma"}, "cannot import 'optax:adma'"),
        ({"optimizer": "math:sqrt"}, "not an optax transformation"),
        ({"optimizer": optax.sgd(0.1), "step_size": 0.1}, "its own step size"),
        ({"optimizer": optax.scale_by_adam}, "'b1' first, not a step size"),
        ({"optimizer": optax.sgd(0.1), "options": {"a": 1}}, "no options"),
        ({"optimizer": "optax:sgd", "options": {"epz": 1}}, "epz"),
        ({"optimizer": "adam", "options": {"epz": 1}}, "unknown name 'epz'"),
        ({"optimizer": "adam", "options": {"name": 1}}, "unknown name 'name'"),
        ({"optimizer": "adam", "options": {"eps": -1}}, "eps must be"),
        ({"optimizer": "adam", "options": {"b2": 1}}, "b2 must be"),
        ({"optimizer": "adam", "options": {"eps": [0]}}, "should be a number"),
        ({"optimizer": "adam", "momentum": 0.5}, "momentum"),
        ({"schedule": "cosine"}, "schedule: unknown name"),
        ({"schedule": {"name": "power", "exponnt": 1}}, "exponnt"),
        ({"schedule": {"name": "power", "delay": 0}}, "delay"),
        ({"schedule": lambda t: 1 / t}, "inf at t = 0"),
        ({"schedule": lambda t: 5.0 - t}, "-1.0 at t = 6"),
        ({"schedule": lambda: 1}, "a number for t"),
        ({"schedule": lambda t: [1.0, 0.5][t]}, "a number for t"),
        ({"step_size": optax.constant_schedule(0.1)}, "step_size"),
        ({"optimizer": "sgd"}, "with a batch size"),
        ({"batch_size": True}, "batch_size"),
        ({"log10_t": None}, "it is None"),
        ({"seed": -1}, "seed"),
        ({"batch_size": 10**9}, "batch"),
        ({"step_size": 0}, "step_size"),
        ({"w0": [1, 2, 3]}, "w0"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, message):
    with pytest.raises(ValueError, match=message):
        ib.descend(X, **{"log10_t": 2} | settings)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("rows", "loss", "step_size"),
    [
        (CONFLICTING, "exponential", 30.0),
        ([[1, 0], [-2, 1]], "exponential", 1e4),
        ([[1e10, 1]], "logistic", 1e300),
    ],
)
def test_divergence_names_the_step_size(rows, loss, step_size, exact):
    with pytest.raises(DivergedError, match=re.escape(f"step_size={step_size}")) as caught:
        ib.descend(rows, log10_t=[9], loss=loss, step_size=step_size, exact=exact)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_an_overshoot_that_freezes_at_huge_finite_weights_is_divergence():
    rows = np.array([[1.0, 0.1], [0.1, 1.0], [0.2, 5.0], [1.0, -0.6]])
    path = heavy_ball(lambda w, t: gradient(rows, w, "exponential"), [0, 0], 2, 100.0)
    assert 1e10 < np.abs(path[-1]).max() < 1e100  # And what follows is finite or not, by luck.
    with pytest.raises(DivergedError):
        ib.descend(rows, log10_t=[np.log10(2)], loss="exponential", step_size=100, exact=True)


@pytest.mark.parametrize(
    ("rows", "loss", "step_size", "w0"),
    [
        (CONFLICTING, "logistic", 1e9, [0, 0]),  # It oscillates for ever.
        (CONFLICTING, "exponential", 0.1, [0, 0]),
        ([[1, 1], [2, 1]], "exponential", 1e3, [0, 0]),  # One leap, the right way.
        ([[1, 0], [0, 1]], "exponential", 1e-22, [-50, 0]),  # The first gradient is huge.
    ],
)
def test_large_steps_and_conflicting_rows_just_run(rows, loss, step_size, w0):
    settings = {"loss": loss, "step_size": step_size, "w0": w0, "exact": True}
    run = ib.descend(rows, log10_t=[1, 4], **settings)
    path = heavy_ball(lambda w, t: gradient(np.array(rows), w, loss), w0, 10, step_size)
    assert_allclose(run.w[0], path[-1], rtol=1e-9)
    assert np.isfinite(run.w).all()


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ((X,), {"batch_size": 4, "seed": 5, "optimizer": "momentum"}),
        ((X,), {"optimizer": "adam", "options": {"eps": 0}}),
        ((X,), {"optimizer": "optax:rmsprop"}),
        ((X + 2,), {"log10_t": [3, 20]}),
        ((two_classes(40, 70),), {"exact": True}),
        (three_classes(), {"optimizer": "spectral"}),
    ],
)
def test_a_batch_of_step_sizes_equals_separate_descents(data, settings):
    settings, steps = {"log10_t": [1.5, 0, 1]} | settings, [1e-3, 0.01, 0.003]
    for step, run in zip(steps, descend_each(*data, step_sizes=steps, **settings), strict=True):
        alone = ib.descend(*data, step_size=step, **settings)
        assert_allclose(run.w, alone.w, rtol=1e-10, atol=1e-13)
        assert run.settings == alone.settings


@pytest.mark.parametrize("count", [2, 682, 683])  # Both sides of the one-kernel size.
def test_one_diverged_run_leaves_the_others_alone(count):
    settings = {"log10_t": 3, "loss": "exponential", "exact": True}
    wild, *tame = descend_each(CONFLICTING, step_sizes=[30] + [0.1] * (count - 1), **settings)
    assert isinstance(wild, DivergedError)
    assert wild.step_size == 30
    assert_allclose(tame[-1].w, ib.descend(CONFLICTING, step_size=0.1, **settings).w, rtol=1e-11)
