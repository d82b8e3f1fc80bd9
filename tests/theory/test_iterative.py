"""Conjugate gradients against the active-set method, and the projection without a basis."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import implicit_bias as ib
from implicit_bias.theory import ray


def features(samples, size, classes, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(samples) % classes
    return rng.normal(size=(samples, size)) + rng.normal(size=(classes, size))[y] / 2, y


@pytest.mark.parametrize(
    ("samples", "size", "classes"), [(120, 200, 7), (45, 3000, 7), (260, 1100, 2)]
)
def test_both_solvers_agree(samples, size, classes, monkeypatch):
    X, y = features(samples, size, classes)
    X[classes : 2 * classes] = X[:classes]
    options = {"sample_weight": 1 + np.arange(samples) % 3, "w0": 0.01}
    with monkeypatch.context() as patch:
        patch.delattr(ray, "solve_svm")
        p = ib.predict(X, y, **options)
    monkeypatch.setattr(ray, "suits", lambda objective: False)
    q = ib.predict(X, y, **options)
    assert p.spans_data == q.spans_data
    assert_array_equal(p.row_levels, q.row_levels)
    for name in ["w_hat", "w_tilde", "alpha", "theta", "kappa", "log10_horizon"]:
        expected = getattr(q, name)
        assert_allclose(getattr(p, name), expected, atol=1e-9 * np.abs(expected).max())


def test_ties_and_conflicts_are_left_to_the_active_set():
    rows = np.eye(300, 1100)
    rows[1, 0] = 1
    assert_array_equal(ib.predict(rows).row_levels[:3], [1, 2, 1])
    rows[1] = (rows[0] + rows[2]) / 2
    p = ib.predict(rows)
    assert len(p.spanning_index) == 299 and p.row_levels[1] == 1


def test_the_projection_needs_no_basis():
    p = ib.predict(*features(120, 400, 10))
    w = np.random.default_rng(1).normal(size=(3, 10, 400))
    projections = p.within_span(w)
    assert "basis" not in vars(p)
    assert_allclose(projections.reshape(3, -1), w.reshape(3, -1) @ p.basis.T @ p.basis, atol=1e-12)


@pytest.mark.parametrize("conflict", [False, True])
def test_many_classes_of_wide_samples_never_become_folded_rows(conflict):
    X, y = features(40, 20_000, 10)
    X[1] = X[0] if conflict else X[1]
    separation = ib.separation
    tracemalloc.start()
    s = separation(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert s.kind == ("partial" if conflict else "complete")
    assert peak < 10 * X.nbytes  # The rows would take 90 times as much.
