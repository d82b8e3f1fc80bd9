"""A run's curves, each beside what the theory predicts."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from implicit_bias.descent.run import Run
from implicit_bias.measure import quantities
from implicit_bias.measure.same_data import check_same_data, validation_of
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from implicit_bias.spec.style import curve_names
from implicit_bias.theory.asymptote import Asymptote, stability_limit
from implicit_bias.theory.prediction import Prediction

LN10 = np.log(10)
ROUNDING = np.finfo(float).eps  # A gap below this, relative to its scale, is reported as this.
# The curves whose asymptote is their own value on the predicted path.
_ON_THE_PATH = ("norm", "direction", "margin", "relative_margin", "validation_loss")

Which = str | Iterable[str] | None
Measure = Callable[[np.ndarray], np.ndarray]  # From a stack of weights to natural logarithms.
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
    which: Which = None,
) -> pd.DataFrame:
    """A tidy table of norm, direction, margin, loss and, given validation rows, validation_loss.

    Its columns are `curve`, `series`, `log10_t`, `value`, `log10_value` (which still holds where
    `value` underflows) and `stepped` (whether exact steps reached that time). The series are
    "descent" and "theory", or "theory of plain GD" for a run that the theorem does not cover.
    Without a prediction, the table has the norm and the losses. A model's run needs none, and adds
    those that apply of margin_growth, normalised_margin, kkt_residual, l2_gap and l1_gap.

    `which` names the curves to measure instead. Among them may be relative_margin, error,
    validation_error, curvature and support_share; "all" gives every one that the arguments allow.
    """
    if not isinstance(run, Run) or not isinstance(prediction, Prediction | None):
        raise ValueError("curves takes the result of descend, then that of predict or None")
    objective = Objective.of(X, y, run.settings["loss"], sample_weight)
    validation = validation_of(objective, X, y, X_validation, y_validation)
    check_same_data(run, prediction, objective, validation)
    if which is not None and not (isinstance(which, str) and which == "all"):
        which, possible = curve_names(which), _measures(run, prediction, objective, validation)
        if absent := [name for name in which if name not in possible]:
            raise ValueError(f"these arguments give no {absent[0]!r}, only {', '.join(possible)}")
    return curves_of(run, prediction, objective, validation, which)


def curves_of(
    run: Run,
    prediction: Prediction | None,
    objective: Objective,
    validation: Objective | None = None,
    which: Which = None,
) -> pd.DataFrame:
    """The table of `curves`, without any curve of `which` that the arguments do not allow."""
    possible = _measures(run, prediction, objective, validation)
    measures = {name: possible[name] for name in curve_names(which) if name in possible}
    logs = {(name, "descent"): measure(run.w) for name, measure in measures.items()}
    descent = Descent.recorded(run.settings)
    if limit := stability_limit(descent):
        logs["curvature", "stability limit"] = np.full(len(run.w), np.log(limit))
    if prediction is not None and descent.model is None:
        logs |= _theory(run, descent, prediction, objective, measures)
    return _tidy(run, {key: logs[key] for name in measures for key in logs if key[0] == name})


def _measures(
    run: Run, prediction: Prediction | None, objective: Objective, validation: Objective | None
) -> dict[str, Measure]:
    """How to measure each curve that these arguments allow."""
    if run.settings.get("model"):  # Imported here, since the linear model needs no JAX.
        from implicit_bias.measure.models.curves import model_measures
        from implicit_bias.measure.models.rows import modelled

        objective, validation = modelled(run, objective), validation and modelled(run, validation)
        prediction, measures = None, model_measures(run, objective)
    else:
        measures = {"curvature": lambda w: quantities.log_curvature(w, objective)}
    measures |= {
        "norm": lambda w: _log(quantities.norm(w), np.finfo(float).tiny),
        "loss": lambda w: quantities.log_loss(w, objective),
        "error": lambda w: _log(quantities.error(w, objective), 0),
    }
    if validation is not None:
        measures["validation_loss"] = lambda w: quantities.log_loss(w, validation)
        measures["validation_error"] = lambda w: _log(quantities.error(w, validation), 0)
    if prediction is not None:
        w_hat, margin = prediction.w_hat, prediction.margin
        support = objective.per_margin(prediction.on_margin)

        def relative_margin(w: np.ndarray) -> np.ndarray:
            return _log(quantities.margin_gap(w, w_hat, objective) / margin)

        measures |= {
            "direction": lambda w: _log(quantities.direction_gap(w, w_hat)),
            "margin": lambda w: relative_margin(w) + np.log(margin),
            "relative_margin": relative_margin,
            "support_share": lambda w: quantities.log_share(w, objective, support),
        }
    return measures


def _theory(
    run: Run, descent: Descent, p: Prediction, objective: Objective, measures: dict[str, Measure]
) -> Logs:
    """The asymptotes, which are NaN before they mean anything."""
    series, asymptote = "theory of plain GD", Asymptote(p, p.effective_step, p.settings.get("w0"))
    if descent.covered and descent.step_size:
        step = descent.effective_step(descent.step_size, objective.total_weight)
        series, asymptote = "theory", Asymptote(p, step, run.settings.get("w0"))
    log_t = run.log10_t * LN10
    w, late = asymptote.w(log_t), log_t >= asymptote.log_start
    found = {name: measure(w) for name, measure in measures.items() if name in _ON_THE_PATH}
    found["loss"] = asymptote.log_loss(log_t)
    logs = {(name, series): np.where(late, values, np.nan) for name, values in found.items()}
    if series == "theory" and "direction" in measures and not (p.spans_data or p.degenerate):
        within = quantities.flat(run.w) @ p.basis.T @ p.basis
        logs["direction", "descent in the support's span"] = measures["direction"](within)
    return logs


@np.errstate(divide="ignore")
def _log(values: np.ndarray, floor: float = ROUNDING) -> np.ndarray:
    return np.log(np.maximum(values, floor))


@np.errstate(over="ignore")
def _tidy(run: Run, logs: Logs) -> pd.DataFrame:
    by_time = run.log10_t.argsort()
    values = np.ravel([each[by_time] for each in logs.values()])
    keys = np.array(list(logs), dtype=object).reshape(-1, 2).repeat(len(by_time), axis=0)
    table = pd.DataFrame(keys, columns=["curve", "series"])
    table["log10_t"] = np.tile(run.log10_t[by_time], len(logs))
    stepped = run.handover is None or table["log10_t"] < np.log10(run.handover + 0.5)
    table = table.assign(value=np.exp(values), log10_value=values / LN10, stepped=stepped)
    return table.dropna(ignore_index=True)
