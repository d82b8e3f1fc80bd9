import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from snakemake.exceptions import WorkflowError

from tests.workflow.test_config import checked_with
from workflow.schemas.sweep import LogRange


def sweep_with(text):
    return checked_with(f"sweep: {{{text}}}").sweep


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: [irs]", "sweep.datasets: unknown name 'irs'"),
        ("datasets: []", "sweep.datasets: .* at least 1"),
        ("losses: [logistic, logistic]", "sweep.losses: logistic is listed twice"),
        ("optimizers: [adma]", "sweep.optimizers.0: unknown name 'adma'"),
        ("optimizers: [3]", "sweep.optimizers.0: should be an optimizer's name"),
        ("optimizers: [adam, {optimizer: adam, options: {eps: 0}}]", "its own `name`"),
        ("optimizers: [{step_size: 1}]", "step_size is swept"),
        ("optimizers: [{momentum: 0.5}]", "momentum: needs the optimizer"),
        ("optimizers: [{optimizer: adam, options: {epsilon: 0}}]", "optimizers.adam.options"),
        ("optimizers: [{name: a/b}]", "sweep.optimizers.0.name"),
        ("optimizers: [{optimizer: flow, batch_size: 2}]", "flow takes no steps"),
        ("step_sizes: [1, 0]", "sweep.step_sizes.1: .* greater than 0"),
        ("step_sizes: [.inf]", "finite"),
        ("step_sizes: [0.1, 1e-1]", "0.1 is listed twice"),
        ("step_sizes: {from: 1, to: 2}", "sweep.step_sizes.count: Field required"),
        ("step_scales: {count: 1e9}", "sweep.step_scales.count"),
        ("step_scales: null", "give step_sizes or step_scales"),
        ("seeds: 0", "sweep.seeds"),
        ("seeds: [1, -1]", "sweep.seeds.1"),
        ("seeds: 1e12", "sweep.seeds"),
        ("seeds: 5000", "past the limit"),
        ("seed: 3", "sweep.seed: unknown key"),
    ],
)
def test_a_bad_sweep_is_refused_by_its_key(text, message):
    with pytest.raises(WorkflowError, match=message):
        sweep_with(text)


def test_step_sizes_are_absolute_and_replace_the_default_scales():
    settings = sweep_with("step_sizes: [1, 1e-3]").settings("logistic", "sgd", "7")
    assert (settings["steps"], settings["relative"], settings["seed"]) == ([1e-3, 1], False, 7)
    settings = sweep_with("step_scales: {count: 5}").settings("logistic", "gd", "any")
    assert (settings["steps"], settings["relative"]) == ([0.01, 0.1, 1, 10, 100], True)


def test_optimizers_get_names_that_fit_a_path():
    sweep = sweep_with("optimizers: [gd, {batch_size: 4}, 'optax:lion']")
    assert [each.name for each in sweep.optimizers] == ["gd", "gd-batch4", "optax-lion"]


@given(st.floats(1e-30, 1e30), st.floats(1e-30, 1e30), st.integers(2, 200))
def test_a_range_is_geometric(first, last, count):
    values = LogRange(**{"from": first, "to": last, "count": count}).values()
    np.testing.assert_allclose(values, np.geomspace(first, last, count), rtol=1e-11)
