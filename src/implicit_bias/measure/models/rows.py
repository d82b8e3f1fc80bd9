"""A run's model, put back on the data."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from implicit_bias.descent.models.model import model_of
from implicit_bias.descent.models.rows import rows_of, under
from implicit_bias.descent.run import Run
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import MultiClass
from implicit_bias.spec.models import built_in


def modelled(run: Run, objective: Objective) -> Objective:
    """The linear model's objective, under the run's model. A file's text is never imported."""
    choice = run.settings["model"] if run.model is None else run.model
    if run.model is None and not built_in(choice):
        raise ValueError(
            f"a stored run does not hold your model {choice!r}: pass run.with_model(your_model)"
        )
    X, classes = objective.unfolded()[0], len(objective.classes)
    return under(model_of(choice, run.theta(), X, classes, 0)[0], objective)


def digest_under_a_model(objective: Objective) -> str:
    """A model tells a sample from its mirror image in the other class, as folded rows do not."""
    return replace(objective, rows=MultiClass(*objective.unfolded())).digest


def scores_of(run: Run, objective: Objective) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """From flat weights and any points to their scores: one each, or one for each class."""
    rows = rows_of(modelled(run, objective))
    return lambda w, points: replace(rows, X=points).scores(w)
