import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.class_weight import compute_sample_weight

from implicit_bias.datasets.memory import dataset_of
from implicit_bias.datasets.prepare import prepared


def sample(seed, rows=30):
    """Rows, three classes of unequal sizes, and whole weights, some of them 0."""
    rng = np.random.default_rng(seed)
    weights = np.r_[np.ones(12, dtype=int), rng.integers(4, size=rows - 12)]
    return rng.normal(5, 2, (rows, 3)), np.resize([0, 1, 1, 2, 2, 2], rows), weights


@given(st.integers(0, 2**32))
def test_whole_weights_are_prepared_like_repeated_rows(seed):
    X, y, weights = sample(seed)
    X[:, 0] = np.where(weights, 7, X[:, 0])  # It varies only where that does not count.
    settings = {"standardize": True, "intercept": True, "class_weight": "balanced"}
    weighted = prepared(dataset_of(X, y, sample_weight=weights), **settings)
    repeated = prepared(dataset_of(X.repeat(weights, 0), y.repeat(weights)), **settings)
    np.testing.assert_allclose(weighted.X.repeat(weights, 0), repeated.X, atol=1e-13)
    w = np.random.default_rng(seed).normal(size=(3, 4))
    np.testing.assert_allclose(
        weighted.objective().gradient(w), repeated.objective().gradient(w), atol=1e-11
    )


def test_balanced_weights_are_scikit_learns():
    X, y, _ = sample(0)
    data = dataset_of(X, y, X_validation=X[:4], y_validation=y[:4])
    data = prepared(data, class_weight="balanced")
    expected = compute_sample_weight("balanced", y)
    np.testing.assert_allclose(data.sample_weight, expected)
    np.testing.assert_allclose(data.validation(data.objective()).sample_weight, expected[:4])


def test_held_out_rows_take_their_weights_along():
    X, y, weights = sample(1)
    data = prepared(dataset_of(X, y, sample_weight=weights), held_out=0.4)
    assert np.array_equal(data.sample_weight, weights[data.indices])
    assert np.array_equal(data.validation_weight, np.delete(weights, data.indices))
    assert data.validation_weight.all()


def test_noisy_rows_are_drawn_by_weight():
    data = prepared(dataset_of([[1], [2], [3]], [0, 1, 2], sample_weight=[9, 0, 1]), noise=1)
    assert np.bincount(data.y_validation) / 200 == pytest.approx([0.9, 0, 0.1], abs=0.07)
