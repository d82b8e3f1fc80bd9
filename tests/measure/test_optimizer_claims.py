"""Each claim holds for its optimizer and fails for a control, on the shipped experiments' data."""

from functools import cache
from pathlib import Path

import numpy as np
import optax
import pytest
import yaml
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit

import implicit_bias as ib
from implicit_bias.measure.optimizers.claims import NEAR, claims_about
from implicit_bias.measure.optimizers.margins import NORMS, Margins
from implicit_bias.plots.optimizers import margins_figure
from implicit_bias.plots.style import journal_style

CONFIG = yaml.safe_load((Path(__file__).parents[2] / "config/optimizers.yaml").read_bytes())
DATA = {
    name: (np.array(each["dataset"]["rows"], float), each["dataset"].get("labels"))
    for name, each in CONFIG["optimizers"].items()
}
ADAGRAD = {"optimizer": "adagrad", "step_size": 1}
RUNS = {
    "gd": {},
    "gd-small-step": {"step_size": 0.01},
    "gd-other-start": {"w0": [1, 1, 1]},
    "momentum": {"optimizer": "momentum", "step_size": 0.002},
    "normalized": {"optimizer": "normalized"},
    "sign": {"optimizer": "sign", "step_size": 2},
    "underflowing-sign": {"optimizer": optax.sign_sgd, "step_size": 2, "schedule": "power"},
    "coordinate": {"optimizer": "coordinate"},
    "spectral": {"optimizer": "spectral", "log10_t": 5},
    "adam-without-eps": {"optimizer": "adam", "options": {"eps": 0}},
    "adam-with-eps": {"optimizer": "adam", "step_size": 0.1, "schedule": "power", "log10_t": 7},
    "adagrad": ADAGRAD,
    "adagrad-small-step": ADAGRAD | {"step_size": 0.01, "log10_t": 7},
    "adagrad-other-start": ADAGRAD | {"w0": [1, 1, 1]},
    "polynomial": {"loss": "polynomial"},
}


@cache
def run(name, data="two-classes"):
    return ib.descend(*DATA[data], **{"log10_t": 6} | RUNS[name])


@cache
def margins(data="two-classes"):
    return Margins(*DATA[data])


def verdict(name, data="two-classes", **stated):
    others = [value for key, value in stated.items() if key != "maximises" and type(value) is str]
    runs = {each: run(each, data) for each in [name, *others]}
    (claim,) = claims_about(name, runs, margins(data), data, **stated)
    return claim.passed


@pytest.mark.parametrize(
    ("stated", "holds_for", "control"),
    [
        ({"maximises": "l2"}, "normalized", "sign"),
        ({"maximises": "linf"}, "sign", "normalized"),
        ({"maximises": "l1"}, "coordinate", "sign"),
        ({"maximises": "linf"}, "adam-without-eps", "adam-with-eps"),
        ({"maximises": "l2"}, "adam-with-eps", "adam-without-eps"),
        ({"misses": ["l2"]}, "polynomial", "gd"),
        ({"misses": ["l2"]}, "adagrad", "momentum"),
        ({"sooner_than": "gd"}, "normalized", "momentum"),
        ({"outlives_underflow": True}, "normalized", "gd"),
        ({"outlives_underflow": True}, "sign", "underflowing-sign"),
        ({"same_limit_as": "gd"}, "gd-other-start", "adagrad"),
    ],
)
def test_a_claim_holds_and_its_control_fails(stated, holds_for, control):
    assert verdict(holds_for, **stated) is True
    assert verdict(control, **stated) is False


@pytest.mark.parametrize("change", ["small-step", "other-start"])
def test_adagrads_limit_moves_with_its_settings_and_gds_does_not(change):
    assert verdict(f"adagrad-{change}", differs_from="adagrad") is True
    assert verdict(f"gd-{change}", differs_from="gd") is False


def test_spectral_descent_maximises_the_spectral_margin_and_gd_does_not():
    assert verdict("spectral", "margins", maximises="spectral") is True
    assert verdict("gd", "margins", maximises="spectral") is False


@pytest.mark.parametrize(("data", "norms"), [("margins", NORMS), ("two-classes", NORMS[:3])])
def test_the_norms_disagree_on_the_shipped_data(data, norms):
    for norm in norms:
        best = ib.max_margin(*DATA[data], norm=norm).w
        assert min(margins(data).gap(best, other) for other in norms if other != norm) > 9 * NEAR


def test_the_polynomial_loss_heads_for_the_least_sum_of_inverse_margins():
    X = DATA["two-classes"][0]
    best = minimize(lambda w: (1 / (X @ w)).sum() + w @ w, [-0.3, 0.3, 0.9], method="Nelder-Mead")
    heading = margins().heading(run("polynomial")).direction
    assert_allclose(heading, best.x / np.linalg.norm(best.x), atol=1e-3)


def test_adagrad_heads_for_the_svm_in_the_metric_that_it_accumulates():
    X, w, squares = DATA["two-classes"][0], np.zeros(3), np.full(3, 0.1)
    for _ in range(10_000):
        g = expit(-X @ w) @ X
        squares += g * g
        w += g / np.sqrt(squares)
    limit = ib.predict(X / squares**0.25).w_hat / squares**0.25
    heading = margins().heading(run("adagrad")).direction
    assert_allclose(heading, limit / np.linalg.norm(limit), atol=1e-3)


@pytest.mark.parametrize("stated", [{"maximises": "l2"}, {"misses": ["l2"]}])
@pytest.mark.parametrize("log10_t", [0.5, 1.5, 6])
def test_a_short_run_or_a_plateau_decides_nothing(stated, log10_t):
    """From this start the second row stays out of play until t is about e^50."""
    rows = np.eye(2)
    runs = {"gd": ib.descend(rows, log10_t=log10_t, w0=[0, 50], step_size=1)}
    (claim,) = claims_about("gd", runs, Margins(rows), "plateau", **stated)
    assert claim.passed is None


def test_underflow_is_undecided_until_the_loss_has_underflowed():
    runs = {"short": ib.descend(*DATA["two-classes"], log10_t=3, optimizer="normalized")}
    (claim,) = claims_about("short", runs, margins(), "", outlives_underflow=True)
    assert claim.passed is None


def test_each_panel_names_its_margin_and_keeps_its_title_as_text():
    runs = {name: run(name) for name in ["sign", "polynomial"]}
    runs["short"] = ib.descend(*DATA["two-classes"], log10_t=0.5)
    with journal_style():
        figure = margins_figure(margins().table(runs), dict.fromkeys(runs, r"$\nothing$"), NEAR)
    figure.draw_without_rendering()
    assert [ax.texts[0].get_text() for ax in figure.axes] == [
        "heads for ℓ∞",
        "heads for none of these",
        "has not settled",
    ]
