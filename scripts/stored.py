"""A dataset's stored results, opened for the scripts that measure or draw them."""

from typing import Any, NamedTuple

import numpy as np

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.run import Run
from implicit_bias.problem.objective import Objective
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.separated import Separation


class Results(NamedTuple):
    """In the order that `curves_of` takes them."""

    run: Run
    theory: Any  # A Prediction, or the Separation of data that is not completely separable.
    objective: Objective
    validation: Objective | None


def results(dataset: str, prediction: str, run: str, model: Any = None) -> Results:
    data, iterates = Dataset.load(dataset), Run.load(run).with_model(model)
    objective = data.objective(iterates.settings["loss"])
    return Results(iterates, theory_at(prediction), objective, data.validation(objective))


def theory_at(path: str) -> Prediction | Separation:
    with np.load(path) as archive:
        return (Prediction if archive["kind"] == "Prediction" else Separation).load(path)
