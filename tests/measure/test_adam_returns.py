import pytest

import implicit_bias as ib
from implicit_bias.measure.optimizers.adam import adam_returns
from implicit_bias.problem.objective import Objective

ROWS = [[1.5, 10], [0.5, 30], [2, 40]]
ADAM = {"optimizer": "adam", "step_size": 1e-4}


def passes(run, **predicted):
    prediction = ib.predict(ROWS, **ADAM | predicted)
    return adam_returns(run, prediction, Objective.of(ROWS), id="adam", dataset="rows").passed


@pytest.fixture(scope="module")
def run():
    return ib.descend(ROWS, log10_t=1000, **ADAM)


def test_adam_returns(run):
    assert passes(run) is True


def test_an_eps_that_is_off_by_a_thousandth_fails(run):
    assert passes(run, options={"eps": 1.001e-8}) is False


def test_adam_without_eps_fails():
    run = ib.descend(ROWS, log10_t=5.5, options={"eps": 0}, schedule="constant", **ADAM)
    assert passes(run) is False
