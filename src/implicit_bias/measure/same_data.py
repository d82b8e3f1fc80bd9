"""Whether a run, a prediction and the rows that a caller brings together belong together."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.descent.run import Run
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.catalogue import loss_named
from implicit_bias.theory.excess import without_separated
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.separated import Separation

Limit = Prediction | Separation | None  # What the theory says of the data.

_CERTIFIED = 1e-5  # Ten times the largest error in a margin that `predict` certifies.
_SAME_STEP = 1e-9  # Of the terms that a step sums: far above their rounding.


def parts_of(run: Run, limit: Limit) -> tuple[Prediction | None, Separation | None]:
    """The prediction for the separated rows, and the separation if any rows overlap.

    The overlap's fit depends on the loss, so it says nothing of a run under another. Neither
    says anything of a model.
    """
    if run.settings.get("model"):
        return None, None
    if not isinstance(limit, Separation):
        return limit, None
    if limit.kind == "complete":
        return limit.ray, None
    same_loss = loss_named(limit.settings["loss"]) is loss_named(run.settings["loss"])
    return (limit.ray, limit) if same_loss else (None, None)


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
    run: Run, prediction: Limit, objective: Objective, validation: Objective | None
) -> None:
    shapes = {"X": objective.rows.weight_shape}
    if not run.settings.get("model"):
        shapes["the run"] = run.w.shape[1:]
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
    is_ignored = parts_of(run, prediction) == (None, None) and not run.settings.get("model")
    if isinstance(prediction, Separation) and is_ignored:
        raise ValueError(
            f"the separation is for the {prediction.settings['loss']} loss, and the run for the "
            f"{run.settings['loss']} loss; where rows overlap, their limits differ"
        )
    if not _descended(run, objective):
        raise ValueError(
            "the run is on other data: give the X, y and sample_weight that descend had"
        )


def _predicts(limit: Prediction | Separation, objective: Objective) -> bool:
    """Whether ŵ has the margin 1 on these rows, and their weights give the predicted loss."""
    rows = limit.alpha if isinstance(limit, Prediction) else limit.separated
    if len(rows) != len(objective.X if objective.kept is None else objective.kept):
        return False
    if isinstance(limit, Separation) and limit.kind != "complete":
        separated = objective.per_margin(rows)
        smallest = objective.margins(limit.w_hat)[separated].min() if limit.ray else 1
        w, u = limit.w_finite, without_separated(objective.margins(limit.w_finite), separated)
        miss = objective.with_loss(limit.settings["loss"]).log_total(u) - np.log(limit.loss_limit)
    else:
        ray = limit if isinstance(limit, Prediction) else limit.ray
        assert ray is not None
        smallest = objective.margins(ray.w_hat).min()
        w, miss = ray.w_tilde, _offset_miss(ray, objective)
    # A margin's rounding grows with its terms.
    largest = np.maximum(objective.X.max(axis=0), -objective.X.min(axis=0))
    return all(
        abs(error) <= _CERTIFIED + 1e-14 * (np.abs(weights) @ largest).max()
        for error, weights in [(smallest - 1, limit.w_hat), (miss, w)]
    )


def _offset_miss(ray: Prediction, objective: Objective) -> float:
    """The support has α = η' c e^(−x·w̃), with c the sample's weight: the worst miss in log α."""
    alpha = objective.per_margin(ray.alpha)
    samples, rivals = np.nonzero(alpha > 0)
    weights = 1 if objective.sample_weight is None else objective.sample_weight[samples]
    miss = np.log(alpha[samples, rivals] / weights) - np.log(ray.effective_step)
    return np.abs(miss + objective.margins(ray.w_tilde)[samples, rivals]).max(initial=0)


def _descended(run: Run, objective: Objective) -> bool:
    """By its digest. A stored run of GD or momentum that has none is known by its first step."""
    if run.digest is not None and run.settings.get("model"):
        from implicit_bias.measure.models.rows import digest_under_a_model  # It imports JAX.

        return run.digest == digest_under_a_model(objective)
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
