"""The settings that `predict` and `descend` share, checked and given their defaults."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.problem.fold import finite_array
from implicit_bias.problem.losses import Loss
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Problem

StepRule = Callable[[Problem, Loss, np.ndarray], float]


def start(problem: Problem, w0: ArrayLike | None) -> np.ndarray:
    if w0 is None:
        return np.zeros(problem.weight_shape)
    w0 = finite_array(w0, "w0")
    if w0.ndim == 0:
        return np.full(problem.weight_shape, w0)
    if w0.shape != problem.weight_shape:
        raise ValueError(f"w0 must have shape {problem.weight_shape}, not {w0.shape}")
    return w0


def recorded_start(w0: np.ndarray) -> list | None:
    """The start as a result's settings hold it: None for zeros."""
    return w0.tolist() if w0.any() else None


def safe_step(problem: Problem, loss: Loss, w0: np.ndarray) -> float:
    return loss.safe_step(Objective(problem, loss, np.empty(0)), w0)


def checked_step(
    problem: Problem,
    loss: Loss,
    w0: np.ndarray,
    step_size: float | None,
    default: StepRule = safe_step,
) -> float:
    """The given step size, or else the default."""
    if step_size is None:
        with np.errstate(all="ignore"):
            step_size = float(default(problem, loss, w0))
        if not 0 < step_size < np.inf:
            raise ValueError(
                "no safe step size fits a double here: check the scale of X and w0, "
                "or give step_size"
            )
    if callable(step_size):
        raise ValueError("step_size must be a number; a function of t goes in `schedule`")
    if not 0 < (step := _number(step_size)) < np.inf:
        raise ValueError(f"step_size must be a positive number, not {step_size!r}")
    return step


def checked_momentum(optimizer: object, momentum: float | None) -> float:
    """The heavy ball's γ: 0.9 unless given, and 0 for any other optimizer."""
    if optimizer != "momentum":
        if momentum:
            raise ValueError(f'momentum={momentum} needs optimizer="momentum", not {optimizer!r}')
        return 0.0
    if momentum is None:
        return 0.9
    if not 0 <= (gamma := _number(momentum)) < 1:
        raise ValueError(f"momentum must be at least 0 and below 1, not {momentum!r}")
    return gamma


def checked_batch(batch_size: int | None) -> int | None:
    return None if batch_size is None else whole_number(batch_size, "batch_size", least=1)


def whole_number(value: int, name: str, least: int) -> int:
    """As Python's own integer, since a NumPy one would overflow in products."""
    number = _unwrapped(value)
    if isinstance(number, bool) or not isinstance(number, Integral) or int(number) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(number)


def _number(value: Any) -> float:
    """NaN, which is in no range, for anything else."""
    value = _unwrapped(value)
    return float(value) if isinstance(value, Real) else np.nan


def _unwrapped(value: Any) -> Any:
    """The number in a NumPy or JAX array of no dimensions."""
    return value.item() if getattr(value, "ndim", None) == 0 else value
