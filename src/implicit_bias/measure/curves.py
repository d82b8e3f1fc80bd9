"""A run's curves, each beside what the theory predicts."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from implicit_bias.descent.run import Run
from implicit_bias.measure import quantities
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.asymptote import Asymptote
from implicit_bias.theory.prediction import Prediction

LN10 = np.log(10)
ROUNDING = np.finfo(float).eps  # A gap below this, relative to its scale, is reported as this.
_SAME_MARGIN = 1e-5  # Ten times the largest error in a margin that `predict` certifies.

Logs = dict[tuple[str, str], np.ndarray]  # Natural logarithms, by curve and series.


def curves(
    run: Run,
    prediction: Prediction | None,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    X_validation: ArrayLike | None = None,
    y_validation: ArrayLike | None = None,
) -> pd.DataFrame:
    """A tidy table of norm, direction, margin, loss and, given validation rows, validation_loss.

    Its columns are `curve`, `series`, `log10_t`, `value`, `log10_value` (which still holds where
    `value` underflows) and `stepped` (whether exact steps reached that time). The series are
    "descent" and "theory", or "theory of plain GD" for a run that the theorem does not cover.
    Without a prediction, the table has the norm and the losses.
    """
    if not isinstance(run, Run) or not isinstance(prediction, Prediction | None):
        raise ValueError("curves takes the result of descend, then that of predict or None")
    loss = run.settings["loss"]
    objective, validation = Objective.of(X, y, loss, sample_weight), None
    if X_validation is not None:
        if (y is None) != (y_validation is None):
            raise ValueError("give labels for both the training and validation rows, or neither")
        columns = [list(each.columns) for each in (X, X_validation) if hasattr(each, "columns")]
        if len(columns) == 2 and columns[0] != columns[1]:
            raise ValueError("X_validation must have the columns of X, in the same order")
        validation = Objective.of(X_validation, y_validation, loss, classes=objective.classes)
    elif y_validation is not None:
        raise ValueError("y_validation needs X_validation")
    _check_same_data(run, prediction, objective, validation)
    return curves_of(run, prediction, objective, validation)


def curves_of(
    run: Run, prediction: Prediction | None, objective: Objective, validation: Objective | None
) -> pd.DataFrame:
    def measured(series: str, w: np.ndarray) -> Logs:
        logs = {("norm", series): _log(quantities.norm(w), np.finfo(float).tiny)}
        if prediction is not None:
            logs["direction", series] = _log(quantities.direction_gap(w, prediction.w_hat))
            gap = quantities.margin_gap(w, prediction.w_hat, objective)
            logs["margin", series] = _log(gap, ROUNDING * prediction.margin)
        if validation is not None:
            logs["validation_loss", series] = quantities.log_loss(w, validation)
        return logs

    logs = measured("descent", run.w) | {("loss", "descent"): quantities.log_loss(run.w, objective)}
    if prediction is None:
        return _tidy(run, logs)

    descent, log_t = Descent.recorded(run.settings), run.log10_t * LN10
    theory = "theory of plain GD"
    asymptote = Asymptote(prediction, prediction.effective_step, prediction.settings.get("w0"))
    if descent.covered:
        step = descent.effective_step(run.settings["step_size"], objective.total_weight)
        theory, asymptote = "theory", Asymptote(prediction, step, run.settings.get("w0"))
    logs |= measured(theory, asymptote.w(log_t)) | {("loss", theory): asymptote.log_loss(log_t)}
    if descent.covered and not (prediction.spans_data or prediction.degenerate):
        within = quantities.flat(run.w) @ prediction.basis.T @ prediction.basis
        gap = quantities.direction_gap(within, prediction.w_hat)
        logs["direction", "descent in the support's span"] = _log(gap)
    table = _tidy(run, logs)
    early = table["series"].eq(theory) & (table["log10_t"] < asymptote.log_start / LN10)
    return table[~early].reset_index(drop=True)


def _check_same_data(
    run: Run, prediction: Prediction | None, objective: Objective, validation: Objective | None
) -> None:
    shapes = {"the run": run.w.shape[1:], "X": objective.rows.weight_shape}
    if prediction is not None:
        shapes["the prediction"] = prediction.w_hat.shape
    if validation is not None:
        shapes["X_validation"] = validation.rows.weight_shape
    if len(set(shapes.values())) > 1:
        raise ValueError(f"the arguments call for different weights, of the shapes {shapes}")
    if prediction is not None and abs(objective.margins(prediction.w_hat).min() - 1) > _SAME_MARGIN:
        raise ValueError("the prediction is for other data: give the X and y that predict had")


def _log(values: np.ndarray, floor: float = ROUNDING) -> np.ndarray:
    return np.log(np.maximum(values, floor))


@np.errstate(over="ignore")
def _tidy(run: Run, logs: Logs) -> pd.DataFrame:
    order, by_time = (
        ["norm", "direction", "margin", "loss", "validation_loss"],
        run.log10_t.argsort(),
    )
    keys = sorted(logs, key=lambda key: order.index(key[0]))
    values = np.concatenate([logs[key][by_time] for key in keys])
    table = pd.DataFrame(np.repeat(keys, len(by_time), axis=0), columns=["curve", "series"])
    table["log10_t"] = np.tile(run.log10_t[by_time], len(keys))
    stepped = run.handover is None or table["log10_t"] < np.log10(run.handover + 0.5)
    return table.assign(value=np.exp(values), log10_value=values / LN10, stepped=stepped)
