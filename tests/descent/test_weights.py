import numpy as np
import pytest
from numpy.testing import assert_allclose

import implicit_bias as ib
from tests.descent.reference import three_classes, two_classes

WEIGHTS = np.array([3, 1, 0, 2, 5, 1])


@pytest.mark.parametrize(
    ("labelled", "settings"),
    [
        (False, {"loss": "exponential"}),
        (False, {"optimizer": "adagrad"}),
        (False, {"optimizer": "normalized"}),
        (False, {"optimizer": "momentum", "batch_size": 3}),
        (False, {"batch_size": 5, "replacement": False}),
        (True, {"optimizer": "adam", "options": {"eps": 0}}),
    ],
)
def test_whole_weights_equal_repeated_rows(labelled, settings):
    X, y = three_classes(6) if labelled else (two_classes(6), None)
    weighted = ib.descend(X, y, log10_t=[0, 2], sample_weight=WEIGHTS, **settings)
    rows = np.arange(6).repeat(WEIGHTS)
    repeated = ib.descend(X[rows], y[rows] if labelled else None, log10_t=[0, 2], **settings)
    assert weighted.settings["step_size"] == pytest.approx(repeated.settings["step_size"])
    assert_allclose(weighted.w, repeated.w, rtol=1e-9)


def test_batches_draw_in_proportion_to_fractional_weights():
    """Steps this small leave every slope at ½, so w counts the draws of each row."""
    weights = np.array([0.1, 0.25, 0.65])
    run = ib.descend(np.eye(3), log10_t=[4], batch_size=3, step_size=2e-12, sample_weight=weights)
    assert_allclose(run.w[0] / 3e-8, weights, atol=4 * 0.5 / 3e4**0.5)
