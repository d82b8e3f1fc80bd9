"""When a run arrives, against closed forms and plain steps."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import implicit_bias as ib
from implicit_bias.measure.arrival import arrival


@pytest.mark.parametrize(
    "height, bases",
    [(3, ["measured"] * 2), (500, ["measured"] * 2), (1e5, ["measured", "extrapolated"])],
)
def test_arrival_beyond_the_horizon(height, bases):
    """The flow from (0, h) on the row (1, 0) is w = (log(1 + t), h)."""
    flow = {"loss": "exponential", "optimizer": "flow", "step_size": 1, "w0": [0, height]}
    analysis = ib.analyze([[1.0, 0]], log10_t=2, **flow)
    angles = np.arccos(1 - np.array([0.1, 0.01]) ** 2 / 2)
    expected = height / np.tan(angles) / np.log(10)
    assert [each.log10_t for each in analysis.arrivals] == pytest.approx(expected, rel=1e-4)
    assert [each.basis for each in analysis.arrivals] == bases
    assert analysis.run.log10_t.max() == 2
    assert ("By extrapolation" in str(analysis)) == ("extrapolated" in bases)


def test_arrival_against_plain_steps():
    X, w, outside = np.array([[1.0, 2], [1, -1]]), np.zeros(2), 0
    for t in range(1, 3000):
        w = w + 0.1 * X.T @ (1 / (1 + np.exp(X @ w)))
        outside = t if np.linalg.norm(w / np.linalg.norm(w) - [1, 0]) > 0.1 else outside
    analysis = ib.analyze(X, log10_t=3, step_size=0.1, exact=True)
    near, nearer = analysis.arrivals
    assert 10**near.log10_t == pytest.approx(outside + 1, abs=1)
    assert (near.basis, nearer.basis, nearer.log10_t) == ("so far", "not reached", None)
    assert "not within 1% of the max-margin direction after 1,000 steps" in str(analysis)


def test_arrival_at_a_finite_fit_against_plain_steps():
    """Two rows for and one against have their least loss at w = log 2."""
    X, w, outside = np.array([1.0, 1, -1]), 0.0, []
    for _ in range(1000):
        w += 0.1 * X @ (1 / (1 + np.exp(X * w)))
        outside.append(abs(w / np.log(2) - 1))
    expected = [(np.array(outside) > tolerance).sum() + 1 for tolerance in (0.1, 0.01)]
    found = ib.analyze(X[:, None], step_size=0.1).arrivals
    assert [10**each.log10_t for each in found] == pytest.approx(expected, abs=1)
    assert {(each.target, each.basis) for each in found} == {("finite part", "measured")}


def test_arrival_where_the_gap_falls_steeply_between_saved_times():
    X, y = load_breast_cancer(return_X_y=True)
    limit, dense = ib.separation(X, y), ib.descend(X, y, log10_t=np.linspace(14, 18, 801))
    unit = limit.w_hat / np.linalg.norm(limit.w_hat)
    cosines = dense.w @ unit / np.linalg.norm(dense.w, axis=1)
    found = arrival(ib.descend(X, y, log10_t=30), limit, "direction", 0.1, settled=True)
    # Three digits are printed.
    assert found.log10_t == pytest.approx(dense.log10_t[cosines < 0.995][-1], abs=0.05)


def test_passing_through_is_not_arriving():
    w = np.array([[1, 0], [1, 1], [1, 1], [1, 0.0]])
    run = ib.Run(np.array([30.0, 0, 20, 10]), w, None, 0)
    assert 20 < arrival(run, ib.separation([[1, 0]]), "direction", 0.1, settled=True).log10_t < 30
