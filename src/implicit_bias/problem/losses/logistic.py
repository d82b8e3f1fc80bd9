"""ℓ(u) = log(1 + Σₖ e^(−uₖ)): the logistic loss, and with several rivals the softmax loss."""

import math
from typing import Any

from implicit_bias.problem.logs import Array, log_sum_exp

TAIL = (1.0, math.inf)
_LINEAR_BELOW = -37.0  # log(1 + eᶻ) is eᶻ to the last digit.


def log_value(u: Array) -> Array:
    xp = u.__array_namespace__()
    z = log_sum_exp(-u)
    return xp.where(z < _LINEAR_BELOW, z, xp.log(xp.logaddexp(0.0, xp.maximum(z, _LINEAR_BELOW))))


def slope(u: Array) -> Array:
    xp = u.__array_namespace__()
    if u.shape[1] == 1:
        return 1 / (1 + xp.exp(u))
    worst = xp.minimum(u.min(axis=1, keepdims=True), 0.0)
    terms = xp.exp(worst - u)
    return terms / (xp.exp(worst) + terms.sum(axis=1, keepdims=True))


def log_slope(u: Array) -> Array:
    xp = u.__array_namespace__()
    z = log_sum_exp(-u)[:, None]
    top = xp.maximum(-z, 0.0)  # The rest is logaddexp(0, −z), which NumPy computes far slower.
    return (-u - z) - (top + xp.log1p(xp.exp(-z - 2 * top)))


def bend(u: Array, v: Array) -> Array:
    xp = u.__array_namespace__()
    return v - (xp.exp(log_slope(u)) * v).sum(axis=1, keepdims=True)


def smoothness(objective: Any, w0: Array) -> float:
    return objective.squared_spectral_norm / (4 if objective.rivals == 1 else 2)


def safe_step(objective: Any, w0: Array) -> float:
    return 1 / objective.squared_spectral_norm
