"""The diagonal network of depth 2, between its ℓ2 and its ℓ1 max margin (Moroshko et al., 2020).

From u = v = α the flow keeps uv = α², so w = u² − v² = 2α² sinh(z) with z a positive mix of the
rows. Those are the KKT conditions of min Σ q(wᵢ/2α²) with q' = asinh, at the run's own margins.
The function q is quadratic near 0 and grows like |w| log |w|: hence ℓ2 first, and ℓ1 in the end.
"""

import numpy as np
from scipy.optimize import minimize


def passage_weights(rows: np.ndarray, scale: float, log_t: np.ndarray) -> np.ndarray:
    """w/log t at each time, with every margin at least log t."""
    return np.array([_least(rows, ratio) for ratio in log_t / (2 * scale**2)])


def _least(rows: np.ndarray, ratio: float) -> np.ndarray:
    """argmin Σ q(ratio · vᵢ) with rows·v ≥ 1. Dividing by asinh(ratio) keeps the slopes near 1."""

    def value_and_gradient(v: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = np.arcsinh(ratio * v)
        q = v * slopes - ratio * v**2 / (1 + np.hypot(1, ratio * v))
        return q.sum() / np.arcsinh(ratio), slopes / np.arcsinh(ratio)

    margins = {"type": "ineq", "fun": lambda v: rows @ v - 1, "jac": lambda v: rows}
    start, options = np.zeros(rows.shape[1]), {"ftol": 1e-12, "maxiter": 1000}
    found = minimize(value_and_gradient, start, jac=True, constraints=margins, options=options)
    if not found.success:
        raise ValueError(f"the diagonal network's path was not found: {found.message}")
    return found.x
