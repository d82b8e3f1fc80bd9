"""The three claims, their controls, and the rule that draws them."""

from dataclasses import replace

import numpy as np
import pytest
import yaml

import implicit_bias as ib
from implicit_bias.measure.claims.record import read_claims
from implicit_bias.measure.models.claims import model_claims
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.catalogue import ROOT
from implicit_bias.theory.passage import passage_weights
from tests.workflow.project import Project

ROWS = np.array([[-3, -3, 1], [1, 2, 1], [-2, -1, 4.0]])


def verdicts(name, **runs):
    return [claim.passed for claim in model_claims(name, Objective.of(ROWS), runs)]


@pytest.fixture(scope="module")
def diagonal():
    return ib.descend(ROWS, log10_t=1e5, model={"name": "diagonal", "scale": 10})


def test_the_predicted_path_runs_from_l2_to_l1_through_the_worked_value():
    path = passage_weights(ROWS, 100, np.array([1, 1e4 * np.log(10), 1e12]))
    expected = [[-0.3, 0.24, 0.82], [-0.275074744, 0.220054070, 0.834966603], [0, 0, 1]]
    np.testing.assert_allclose(path, expected, atol=1e-4)


def test_the_passage_fails_for_a_scale_that_is_off_by_a_tenth(diagonal):
    model = diagonal.settings["model"] | {"scale": 11}
    other = replace(diagonal, settings=diagonal.settings | {"model": model})
    assert verdicts("passage", run=diagonal, other=other, control=diagonal) == [True, False, False]
    assert verdicts("passage", control=other) == [True]


def test_only_the_deep_linear_network_returns_to_the_svm(diagonal):
    model = {"name": "deep_linear", "depth": 2}
    far, short = (ib.descend(ROWS, log10_t=end, model=model) for end in (1e5, 5))
    assert verdicts("deep-linear", far=far, short=short, other=diagonal) == [True, None, False]


def test_a_margin_that_dips_fails(diagonal):
    w = diagonal.w.copy()
    w[-20] = w[-40] * np.linalg.norm(w[-20]) / np.linalg.norm(w[-40])
    assert verdicts("two-layer", run=diagonal, dips=replace(diagonal, w=w)) == [True, False]


def test_the_rule_draws_three_figures_and_a_control_that_holds_fails_it(tmp_path):
    """Every run is the same small one, so that it is compiled once."""
    dataset = {"source": "rows", "rows": ROWS[:, 1:].tolist(), "labels": None, "intercept": False}
    defaults = yaml.safe_load((ROOT / "config/models.yaml").read_bytes())["models"]
    runs = {label: {"model": "diagonal"} for label in ("mine", "control")}
    config = {
        name: {"dataset": dataset, "log10_t": 100, "runs": dict.fromkeys(study["runs"]) | runs}
        for name, study in defaults.items()
    }
    project = Project.fresh(tmp_path)
    assert "passage-control" in project.snakemake("models", config={"models": config}, fails=True)
    assert len(read_claims(project.root / "figures/models/claims.json")) == 6
    assert {f"figures/models/{name}.png" for name in config} <= project.figures().keys()
