"""Offsets, scales and dependent columns: every run ends, and no error is above its estimate."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from implicit_bias.descent.descend import descend
from implicit_bias.problem.axes import exact_product
from tests.descent.log_time.cases import LN10, default_step, raw_columns, relative_errors
from tests.descent.log_time.precise import precise_flow

fractions = np.frompyfunc(Fraction, 1, 1)


def folded(X, y):
    unit = np.eye(y.max() + 1)
    if len(unit) == 2:
        return X * (2 * y - 1)[:, None]
    pairs = [(x, own, rival) for x, own in zip(X, y, strict=True) for rival in {*y} - {own}]
    return np.array([np.kron(unit[own] - unit[rival], x) for x, own, rival in pairs])


def max_margin(rows, candidate):
    """ŵ in 100 digits, by an active set that starts from the rows nearest to the candidate's."""
    with mpmath.workdps(100):
        exact = np.array(mpmath.matrix(rows).tolist())
        margins = (exact @ candidate).astype(float)
        support = list(np.flatnonzero(margins < margins.min() + 1e-3))
        for _ in range(50):
            kernel = mpmath.matrix(exact[support] @ exact[support].T)
            ridge = mpmath.eye(len(support)) * mpmath.mpf(10) ** -60  # For dependent rows.
            alpha = np.array(list(mpmath.lu_solve(kernel + ridge, mpmath.ones(len(support), 1))))
            w = alpha @ exact[support]
            if alpha.min() < 0:
                del support[alpha.argmin()]
            elif (exact @ w).min() < 1 - mpmath.mpf(10) ** -25:
                support.append((exact @ w).argmin())
            else:
                return w.astype(float)
    raise AssertionError("the optimality conditions never held")


@pytest.mark.parametrize("seed", range(24))
def test_separable_data_ends_on_the_exact_max_margin_line(seed):
    X, y = raw_columns(seed, overlap=0)
    run = descend(X, y, log10_t=[5e5, 1e6], optimizer=["gd", "momentum", "flow"][seed % 3])
    slope = (run.w[1] - run.w[0]).ravel() / (5e5 * LN10)
    # The errors of the two iterates are at most 1 and 2 times run.error of their difference.
    assert relative_errors([slope], [max_margin(folded(X, y), slope)]) <= 3 * run.error < 1e-6


@pytest.mark.parametrize("seed", [1, 3])
def test_the_whole_path_against_high_precision(seed):
    X, y = raw_columns(seed, samples=6, overlap=seed // 2)
    times, weights = [3, 10, 20, 30], np.arange(1, 7)
    settings = {"step_size": default_step(X), "sample_weight": weights}
    run = descend(X, y, log10_t=times, optimizer="flow", **settings)
    expected = precise_flow(X, y, default_step(X), times, weights)
    assert relative_errors(run.w, expected).max() <= run.error < 1e-8


def test_what_the_dynamics_conserve_stays():
    """The classes' sum, and each class's part along start + duration − end."""
    rng = np.random.default_rng(0)
    start, duration = 1_700_000_000 + rng.integers(10**6, size=18), rng.integers(10**4, size=18)
    X = np.column_stack([start, duration, start + duration, np.ones(18)])
    y = np.argsort(np.argsort(start + 50 * duration)) // 6
    w0 = rng.normal(size=(3, 4)) * 1e-9
    moves = descend(X, y, log10_t=1e6, w0=w0).w - w0
    terms = np.abs(moves) + np.abs(w0)
    assert (np.abs(moves.sum(axis=1)) <= 1e-13 * terms.sum(axis=1)).all()
    assert (np.abs(moves @ [1, 1, -1, 0]) <= 1e-13 * terms[..., :3].sum(axis=2)).all()


def test_fourteen_digit_stamps():
    """The margin's edges are at the fifth and the sixth stamp, which are 100 apart."""
    stamps = 20250607080000 + 100.0 * np.arange(10)
    run = descend(np.column_stack([stamps, np.ones(10)]), np.arange(10) > 4, log10_t=[5e5, 1e6])
    slope = (run.w[1] - run.w[0]) / (5e5 * LN10)
    np.testing.assert_allclose(slope, [0.02, -0.02 * (stamps[4] + 50)], rtol=1e-10)


def test_a_product_whose_terms_cancel_is_exact():
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(5, 40)) * 10 ** rng.uniform(-9, 9, 40), rng.normal(size=(40, 3))
    error = fractions(A) @ fractions(B) - fractions(A @ B)
    np.testing.assert_allclose(exact_product(A, B, plus=-A @ B), error.astype(float), rtol=1e-10)


@pytest.mark.parametrize("seed", range(4))
def test_a_far_start_on_the_curve_stays_on_it(seed):
    """Nothing moves until t nears 10¹⁰⁰⁰, which must not be taken for rest."""
    X, y = raw_columns(seed, overlap=0)
    run = descend(X, y, log10_t=[1000, 2000], optimizer="flow")
    resumed = descend(X, y, log10_t=[2000], optimizer="flow", w0=run.w[0])
    assert relative_errors(resumed.w, run.w[1:]) <= run.error + resumed.error < 1e-7
