import subprocess
import sys

import numpy as np
import pytest

from implicit_bias.spec.descent import Descent


@pytest.mark.parametrize("schedule", [None, "constant", {"name": "constant"}])
def test_every_spelling_of_a_constant_step_is_covered(schedule):
    assert Descent.of(schedule=schedule).skips_steps


@pytest.mark.parametrize(
    "settings", [{"optimizer": "sign"}, {"schedule": "power"}, {"loss": "polynomial"}]
)
def test_where_the_theorem_is_silent_the_prediction_is_that_of_plain_gd(settings):
    descent = Descent.of(step_size=0.1, **settings)
    assert not descent.covered
    assert descent.for_theory() == Descent()


@pytest.mark.parametrize(("seconds", "log10_t"), [(1e-7, 6), (2e-3, 4), (100, 2)])
def test_a_stepped_run_ends_at_a_power_of_ten_that_is_worth_the_wait(seconds, log10_t):
    assert Descent(optimizer="sign").horizon(300, seconds) == log10_t
    assert Descent(optimizer="sign", log10_t=7).horizon(300, seconds) == 7
    assert Descent().horizon(300, seconds) == 300


def test_numpy_numbers_are_numbers():
    descent = Descent.of(step_size=np.array(0.5), batch_size=np.uint8(200), seed=2**70 + 1)
    assert (descent.step_size, descent.batch_size * 2, descent.seed) == (0.5, 400, 2**70 + 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"step_size": -1}, "^step_size: should be greater than 0, not -1$"),
        ({"stepsize": 1}, "^stepsize: unknown key$"),
        ({"momentum": 0.5}, "^momentum: needs"),
        ({"optimizer": "flow", "exact": True}, "takes no steps"),
        ({"optimizer": "adam", "options": {"beta": 1}}, "choose from b1, b2, eps"),
    ],
)
def test_a_fault_is_one_line_under_its_key(settings, message):
    with pytest.raises(ValueError, match=message):
        Descent.of(**settings)


def test_the_spec_answers_without_numpy():
    code = """
import sys
from implicit_bias.spec.descent import Descent
assert Descent.of(loss="softmax").covered and Descent.of(loss="exponential").covered
assert not Descent.of(loss="polynomial").covered and "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
