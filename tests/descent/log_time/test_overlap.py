"""Data that is partly separable or overlaps, and sample weights."""

import mpmath
import numpy as np
import pytest

from implicit_bias.descent.descend import descend
from tests.descent.log_time.cases import LN10, against_steps, relative_errors

TIMES = np.array([1e2, 1e4, 1e6])


@pytest.mark.parametrize(("optimizer", "step"), [("gd", 0.1), ("momentum", 0.01), ("flow", 0.1)])
@pytest.mark.parametrize(
    ("rows", "weights", "w_hat", "offset"),
    [
        (
            [[1, 0], [-1, 0], [1, 1], [-2, 1], [0, 3]],
            [2, 1, 1, 1, 1],
            [0, 1],
            [np.log(2), np.log(0.1 * (1 / 2 + 4))],
        ),
        (
            [[1, 1, 0], [-1, -1, 0], [1, 0, 0], [0, 1, 2], [2, 0, 1]],
            [3, 1, 1, 1, 1],
            [1, -1, 1],
            np.log(3) / 2 * np.array([1, 1, 0]) + [-3.768181969, 3.768181969, -2.963463013],
        ),
        (
            [[1, 2], [1, -1]],
            [5, 1],
            [1, 0],
            np.linalg.solve([[1, 2], [1, -1]], np.log([1.5, 0.15])),
        ),
    ],
)
def test_the_ray_and_its_offset(rows, weights, w_hat, offset, optimizer, step):
    run = descend(rows, log10_t=TIMES, sample_weight=weights, optimizer=optimizer, step_size=step)
    residuals = run.w - np.outer(TIMES * LN10, w_hat)
    np.testing.assert_allclose(residuals, np.tile(offset, (3, 1)), rtol=0, atol=1e-8)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("loss", ["logistic", "exponential"])
def test_whole_weights_equal_repeated_rows(classes, loss):
    rng = np.random.default_rng(classes)
    y, weights = np.arange(15) % classes, rng.integers(0, 5, 15)
    X = np.column_stack([rng.normal(size=(15, 2)), (y == 0) & (np.arange(15) < 7)])
    weighted = descend(X, y, log10_t=1e6, loss=loss, sample_weight=weights)
    repeated = descend(X.repeat(weights, axis=0), y.repeat(weights), log10_t=1e6, loss=loss)
    assert relative_errors(weighted.w, repeated.w).max() <= weighted.error + repeated.error < 2e-9


def test_weights_far_apart_agree_with_steps():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(0.5, 1, (20, 3)), 10 ** rng.uniform(-6, 6, 20)
    run, error = against_steps(X, horizon=6, sample_weight=weights)
    assert run.handover
    assert error <= run.error <= 1e-9


@pytest.mark.parametrize("seed", range(6))
def test_overlap_on_raw_columns_ends_at_the_exact_fit(seed):
    rng = np.random.default_rng(seed)
    offsets, scales = 10 ** rng.uniform(3, 10, 2), 10 ** rng.uniform(-2, 4, 2)
    X = np.column_stack([offsets + scales * rng.normal(size=(30, 2)), np.ones(30)])
    rows, weights = X * rng.choice([-1, 1], (30, 1)), rng.uniform(0.1, 10, 30)
    run = descend(rows, log10_t=[1e6], sample_weight=weights)
    with mpmath.workdps(90):
        exact, w = np.array(mpmath.matrix(rows).tolist()), mpmath.zeros(3, 1)
        for _ in range(12):  # Newton's method.
            p = np.array([1 / (1 + mpmath.exp(u)) for u in exact @ list(w)])
            H = mpmath.matrix(exact.T * (weights * p * (1 - p)) @ exact)
            w += mpmath.lu_solve(H, mpmath.matrix(weights * p @ exact))
    assert relative_errors(run.w, [np.array(list(w), dtype=float)]) <= run.error < 1e-8


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_category_grows_beside_overlapping_classes_on_raw_columns(seed):
    """The overlap pins all else, so each rare sample's margins must grow like log t or faster."""
    rng = np.random.default_rng(seed)
    rare, y = np.arange(40) < 3, np.append([0, 0, 0], np.arange(37) % 3)
    X = np.column_stack([1.7e9 + 1e4 * rng.normal(size=40), rng.normal(size=40), rare, np.ones(40)])
    run = descend(X, y, log10_t=[5e5, 1e6])
    expected = np.outer([2 / 3, -1 / 3, -1 / 3], [0, 0, 1, 0])
    bound = 2 * run.error * np.linalg.norm(run.w[1])
    assert np.linalg.norm(run.w[1] - run.w[0] - 5e5 * LN10 * expected) <= bound < 0.1
