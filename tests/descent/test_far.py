"""Far times for Adam, AdaGrad, Nesterov and SGD. `benchmarks.optimizers` goes on to step 10⁸."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import implicit_bias as ib
from implicit_bias.spec.catalogue import ROOT
from tests.descent.reference import three_classes, two_classes

X = two_classes() + 0.5
TWO_POINTS = [[1, 2], [1, -1]]
LN10 = np.log(10)


def true_error(run, data, settings):
    """The largest relative distance from exact steps, which both runs take up to 10⁶."""
    exact = ib.descend(*data, log10_t=run.log10_t[:-1], exact=True, **settings)
    if run.handover >= 10**6:
        assert_array_equal(run.w[:2], exact.w[:2])
    distances = [
        np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in zip(run.w[:-1], exact.w, strict=True)
    ]
    return max(distances)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ((X,), {"optimizer": "adam"}),
        ((X,), {"optimizer": "adam", "step_size": 1e-5, "options": {"eps": 1e-4, "b1": 0.5}}),
        ((X,), {"optimizer": "adagrad", "step_size": 1e-3}),  # Its sums of squares still grow.
        (three_classes(6, 3), {"optimizer": "adagrad", "sample_weight": [1, 2, 3, 1, 1, 0.5]}),
        (([[1.7e9, 30], [-1.7e9, 400], [1.7e9, 80]],), {"optimizer": "adagrad"}),  # Unix times.
        ((X,), {"optimizer": "nesterov"}),
    ],
)
def test_each_equation_meets_the_exact_steps(data, settings):
    run = ib.descend(*data, log10_t=[3, 6, 6.3, 6.6, 1e6], **settings)
    assert run.handover < 2e6
    assert true_error(run, data, settings) <= run.error < 1e-7


@pytest.mark.parametrize(
    "settings",
    [
        {"batch_size": 4},
        {"batch_size": 4, "optimizer": "momentum", "step_size": 0.002},
        {"batch_size": 5, "replacement": False},
    ],
)
def test_the_error_of_sgd_covers_its_noise(settings):
    run = ib.descend(X, log10_t=[3, 6, *np.linspace(6.05, 6.6, 12), 1e6], **settings)
    assert run.handover == 10**6
    assert run.error / 100 < true_error(run, (X,), settings) <= run.error


@pytest.mark.parametrize(
    ("settings", "effective_step"),
    [
        ({"optimizer": "adam", "step_size": 1e-3, "options": {"eps": 0.01}}, 0.1),
        ({"optimizer": "nesterov", "step_size": 0.01}, 0.1),
        ({"batch_size": 1, "step_size": 0.2}, 0.1),
        ({"batch_size": 3, "step_size": 0.1, "replacement": False}, 0.1),
    ],
)
def test_far_runs_end_at_the_offset_of_their_effective_step(settings, effective_step):
    """With α = (1/3, 2/3), w̃ solves η' exp(−w̃·xₙ) = αₙ."""
    w_tilde = np.linalg.solve(TWO_POINTS, np.log(effective_step / np.array([1 / 3, 2 / 3])))
    run = ib.descend(TWO_POINTS, log10_t=[1000], **settings)
    assert_allclose(run.w[0] - [1000 * LN10, 0], w_tilde, atol=1e-6)
    assert_allclose(ib.predict(TWO_POINTS, **settings).w_tilde, w_tilde, atol=1e-9)


def test_adam_comes_back_on_the_data_of_figure_3():
    """The values are from another integrator of the first-order equation."""
    points = np.loadtxt(ROOT / "data/paper/figure3-points.csv", delimiter=",", skiprows=1)
    run = ib.descend(points[:, :2], points[:, 2], log10_t=[9, 50, 300, 1000], optimizer="adam")
    w_hat = np.array([1.5, 10]) / (1.5**2 + 10**2)  # The one support row, over its squared length.
    gaps = run.w / np.linalg.norm(run.w, axis=1)[:, None] - w_hat / np.linalg.norm(w_hat)
    assert_allclose(
        np.linalg.norm(gaps, axis=1), [0.42029, 0.119814, 0.022027, 0.006701], atol=1e-6
    )


def test_sgd_goes_far_when_only_a_few_rows_still_matter():
    rows = np.array([*TWO_POINTS, *100 * X])
    run = ib.descend(rows, log10_t=[1000], batch_size=2, step_size=0.01)
    assert_allclose(run.w[0], ib.descend(rows, log10_t=[1000], step_size=0.01 / 9).w[0], rtol=1e-3)


def test_sgd_on_overlapping_data_takes_every_step_or_says_how_far_it_can():
    rows = [[1.0, 0.5], [-1.0, 0.2], [0.3, -1.0]]
    run = ib.descend(rows, log10_t=[6.2], batch_size=1)
    assert run.handover is None
    assert_array_equal(run.w, ib.descend(rows, log10_t=[6.2], batch_size=1, exact=True).w)
    with pytest.raises(ib.UnreachableError, match=r"noise never dies.*log10_t to 10\.1") as caught:
        ib.descend(rows, log10_t=[2, 30], batch_size=1)
    assert_array_equal(caught.value.run.log10_t, [2])
