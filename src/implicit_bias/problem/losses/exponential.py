"""ℓ(u) = Σₖ e^(−uₖ)."""

import math
from typing import Any

from implicit_bias.problem.logs import Array, log_sum_exp

TAIL = (math.inf, math.inf)


def log_value(u: Array) -> Array:
    return log_sum_exp(-u)


def slope(u: Array) -> Array:
    return u.__array_namespace__().exp(-u)


def log_slope(u: Array) -> Array:
    return -u


def bend(u: Array, v: Array) -> Array:
    return v


def smoothness(objective: Any, w0: Array) -> float:
    """There is no global bound, but ‖∇²L‖ ≤ L max‖xₙ‖², and a descent never raises L."""
    return objective.slope(objective.margins(w0)).sum() * objective.row_norms().max() ** 2


def safe_step(objective: Any, w0: Array) -> float:
    return 1 / smoothness(objective, w0)
