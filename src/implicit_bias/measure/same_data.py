"""Whether a run, a prediction and the rows that a caller brings together belong together."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.descent.run import Run
from implicit_bias.problem.objective import Objective
from implicit_bias.theory.prediction import Prediction

_SAME_MARGIN = 1e-5  # Ten times the largest error in a margin that `predict` certifies.
_SAME_STEP = 1e-9  # Of the terms that a step sums: far above their rounding.


def validation_of(
    objective: Objective,
    X: ArrayLike,
    y: ArrayLike | None,
    X_validation: ArrayLike | None,
    y_validation: ArrayLike | None,
) -> Objective | None:
    """The validation rows under the loss and the classes of the training rows."""
    if X_validation is None:
        if y_validation is not None:
            raise ValueError("y_validation needs X_validation")
        return None
    if (y is None) != (y_validation is None):
        raise ValueError("give labels for both the training and the validation rows, or neither")
    columns = [list(each.columns) for each in (X, X_validation) if hasattr(each, "columns")]
    if len(columns) == 2 and columns[0] != columns[1]:
        raise ValueError("X_validation must have the columns of X, in the same order")
    validation = Objective.of(X_validation, y_validation, classes=objective.classes)
    return replace(validation, loss=objective.loss)


def check_same_data(
    run: Run, prediction: Prediction | None, objective: Objective, validation: Objective | None
) -> None:
    shapes = {"the run": run.w.shape[1:], "X": objective.rows.weight_shape}
    if prediction is not None:
        shapes["the prediction"] = prediction.w_hat.shape
    if validation is not None:
        shapes["X_validation"] = validation.rows.weight_shape
    if len(set(shapes.values())) > 1:
        raise ValueError(f"the arguments call for different weights, of the shapes {shapes}")
    if prediction is not None and not _predicts(prediction, objective):
        raise ValueError(
            "the prediction is for other data: give the X, y and sample_weight that predict had"
        )
    if not _descended(run, objective):
        raise ValueError(
            "the run is on other data: give the X, y and sample_weight that descend had"
        )


def _predicts(prediction: Prediction, objective: Objective) -> bool:
    samples = len(objective.X if objective.kept is None else objective.kept)
    smallest = objective.margins(prediction.w_hat).min()
    return len(prediction.alpha) == samples and abs(smallest - 1) <= _SAME_MARGIN


def _descended(run: Run, objective: Objective) -> bool:
    """By its digest. A stored run of GD or momentum that has none is known by its first step."""
    if run.digest is not None:
        return run.digest == objective.digest
    settings, first = run.settings, run.w[run.log10_t == 0]
    is_plain = settings["optimizer"] in ("gd", "momentum") and not settings["batch_size"]
    if not (is_plain and settings["schedule"] == "constant" and len(first)):
        return True
    w0, step = objective.start(settings["w0"]), settings["step_size"]
    terms = objective.slope(objective.margins(w0)).sum(axis=1) @ objective.row_norms()
    miss = np.linalg.norm(first[0] - w0 + step * objective.gradient(w0))
    return miss <= _SAME_STEP * (step * terms + np.linalg.norm(w0))
