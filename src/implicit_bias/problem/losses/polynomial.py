"""ℓ(u) = Σₖ (√(1 + uₖ²) − uₖ)/2: smooth and convex like the logistic loss, with the tail 1/(4u)."""

import math
from typing import Any

from implicit_bias.problem.logs import Array, log_sum_exp

TAIL = None


def log_value(u: Array) -> Array:
    return log_sum_exp(_log_terms(u))


def slope(u: Array) -> Array:
    xp = u.__array_namespace__()
    root = xp.hypot(1.0, u)
    far = root + xp.abs(u)  # root − u cancels where u > 0, and equals 1/far there.
    return xp.where(u > 0, 1 / far, far) / (2 * root)


def log_slope(u: Array) -> Array:
    xp = u.__array_namespace__()
    # The slopes at u and −u sum to 1, which spares the logarithms a cancellation where u < 0.
    return xp.where(u < 0, xp.log1p(-slope(xp.abs(u))), _log_terms(u) - xp.log(xp.hypot(1.0, u)))


def bend(u: Array, v: Array) -> Array:
    return v * 2 * slope(-u) / u.__array_namespace__().hypot(1.0, u)


def smoothness(objective: Any, w0: Array) -> float:
    """ℓ'' ≤ 1/2, and a sample's contrasts e_y − e_k have the squared spectral norm `classes`."""
    contrasts = 1 if objective.rivals == 1 else objective.rivals + 1
    return contrasts * objective.squared_spectral_norm / 2


def safe_step(objective: Any, w0: Array) -> float:
    return 0.5 / smoothness(objective, w0)


def _log_terms(u: Array) -> Array:
    return -u.__array_namespace__().asinh(u) - math.log(2)
