"""How fast the limit is approached: the rates' constants, and the horizon."""

import numpy as np

from implicit_bias.problem.rows import Problem
from implicit_bias.spec.types import FARTHEST
from implicit_bias.theory.levels import Level
from implicit_bias.theory.offset import Offset

_SETTLED = 1e-9  # The factor by which the residual should fall after its transient.
_ROOM = 2


def rate_constants(
    w_hat: np.ndarray, w_tilde: np.ndarray, alpha: np.ndarray, step: float
) -> dict[str, float]:
    length = np.linalg.norm(w_hat)
    along = (w_hat / length) @ w_tilde / length
    direction = np.linalg.norm(w_tilde - along * w_hat) / length
    return {
        "direction_constant": float(direction),
        "angle_constant": float(direction**2 / 2),
        "margin_constant": float((along + np.log(alpha.max()) - np.log(step)) / length),
        "loss_constant": float(length**2 / step),
    }


def log10_horizon(
    problem: Problem, level: Level, offset: Offset, kappa: float, step: float, w0: np.ndarray
) -> float:
    """A power of ten by which the residual has settled: its transient, then its decay t^(−κ)."""
    if kappa == 0:
        return FARTHEST
    # The support's weights reach α only when t has grown to α/η'.
    rise = np.log(offset.alpha.max()) - np.log(step)
    # Another row weighs η' exp(−x·w̃) t^(1 − ŵ·x), which has to fall below them.
    excess = -problem.margins(offset.w.reshape(w0.shape)).ravel() - rise
    fall = np.delete(excess, level.tied) / (np.delete(level.margins, level.tied) - 1)
    # A far start, or the overshoot of a large step, comes back only linearly in log t.
    first_step = step / 2 * problem.combine(np.ones((len(problem.X), problem.rivals)))
    far = np.abs(problem.margins(w0 + first_step)).max()
    log_t = max(rise, fall.max(initial=0)) + (far - np.log(_SETTLED)) / kappa
    return float(min(10 ** np.ceil(np.log10(_ROOM * log_t / np.log(10))), FARTHEST))
