"""One job of a sweep: a descent for each step size, measured at log-spaced times."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.batch import Outcome, run_each
from implicit_bias.descent.divergence import DivergedError
from implicit_bias.descent.method import step_size_of
from implicit_bias.descent.run import Run
from implicit_bias.descent.times import nearest_steps
from implicit_bias.measure import quantities
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent

Columns = dict[str, np.ndarray]

_WHOLE_STEPS = 12  # Up to this log10_t, times are even in log t and rounded to steps.
_HELD = 2**25  # Entries of the iterates in memory at once.


def sweep_times(horizon: float) -> np.ndarray:
    """log₁₀ t: four times in each decade of t, later sixteen in each decade of log t."""
    early = np.log10(np.unique(nearest_steps(np.arange(4 * _WHOLE_STEPS + 1) / 4)))
    late = 10 ** (np.arange(6 * 16) / 16)
    times = np.append(early, late[late > _WHOLE_STEPS])
    if horizon <= _WHOLE_STEPS:
        horizon = np.log10(nearest_steps(np.array(horizon)))
    return np.append(times[times < horizon * (1 - 1e-9)], horizon)


def sweep_steps(
    data: Dataset,
    w_hat: np.ndarray,
    steps: Sequence[float],
    *,
    relative: bool,
    log10_t: float,
    **settings: Any,
) -> Columns:
    """A table with a row per step size and time, and a single row for a run that did not finish.

    If `relative`, the steps multiply the optimizer's default. The settings are `descend`'s.
    """
    times = sweep_times(log10_t)
    descent = Descent.of(**settings)
    objective = data.objective(descent.loss)
    if (default := step_size_of(objective, descent)) is None:
        raise ValueError(
            f"{settings['optimizer']} has its own step size; to sweep it, name the function that "
            "makes it from a step size, such as optax:adam"
        )
    given = np.array(steps, dtype=float)
    sizes, scales = (given * default, given) if relative else (given, given / default)
    validation = data.validation(objective)

    status, measured = [], []
    together = max(1, _HELD // (len(times) * w_hat.size))
    for start in range(0, len(sizes), together):
        batch = sizes[start : start + together].tolist()
        for run in run_each(objective, descent, times, batch):
            w = run.w if isinstance(run, Run) else np.full((1, *w_hat.shape), np.nan)
            status.append(_status(run))
            columns = _measured(w, w_hat, objective, validation)
            measured.append({"log10_t": times[-len(w) :], **columns})
    rows = [len(each["log10_t"]) for each in measured]
    return {
        "step_size": sizes.repeat(rows),
        "step_scale": scales.repeat(rows),
        "status": np.repeat(status, rows),
        **{name: np.concatenate([each[name] for each in measured]) for name in measured[0]},
    }


def _status(outcome: Outcome) -> str:
    if isinstance(outcome, Run):
        return "finished"
    return "diverged" if isinstance(outcome, DivergedError) else "unreachable"


@np.errstate(over="ignore", invalid="ignore")  # NaN weights give NaN, and a loss may be infinite.
def _measured(
    w: np.ndarray, w_hat: np.ndarray, objective: Objective, validation: Objective | None
) -> Columns:
    log_loss = quantities.log_loss(w, objective)
    validation_loss = validation_error = np.full(len(w), np.nan)
    if validation is not None:
        validation_loss = np.exp(quantities.log_loss(w, validation))
        validation_error = quantities.error(w, validation)
    return {
        "norm": quantities.norm(w),
        "direction_gap": quantities.direction_gap(w, w_hat),
        "margin_gap": quantities.margin_gap(w, w_hat, objective),
        "train_loss": np.exp(log_loss),
        "log10_train_loss": log_loss / np.log(10),
        "validation_loss": validation_loss,
        "validation_error": validation_error,
    }
