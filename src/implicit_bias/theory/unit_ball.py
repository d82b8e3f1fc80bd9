"""Maximise m over w in a norm's unit ball, with every row's margin at least m.

Each function gives w and the rows' dual weights, by which the caller judges the solver's accuracy.
"""

import clarabel
import numpy as np
from scipy import sparse
from scipy.linalg import null_space, orth
from scipy.optimize import linprog

from implicit_bias.theory.tolerances import UncertifiedError

_CLARABEL = {
    "verbose": False,
    "tol_gap_abs": 1e-11,
    "tol_gap_rel": 1e-11,
    "tol_feas": 1e-11,
    "dynamic_regularization_enable": False,  # With it, the gap stalls near 10⁻⁶ on many classes.
}


def best_in_polytope(rows: np.ndarray, norm: str) -> tuple[np.ndarray, np.ndarray]:
    """A linear program in (w, m). Under ℓ1, w is a difference of two parts that sum to 1."""
    columns = rows if norm == "linf" else np.hstack([rows, -rows])
    size, lowest = columns.shape[1], -1 if norm == "linf" else 0
    matrix, limits = np.column_stack([-columns, np.ones(len(rows))]), np.zeros(len(rows))
    if norm == "l1":
        matrix, limits = np.vstack([matrix, np.append(np.ones(size), 0)]), np.append(limits, 1)
    bounds = [(lowest, 1)] * size + [(None, None)]
    solution = linprog(np.append(np.zeros(size), -1), matrix, limits, bounds=bounds)
    if not solution.success:
        raise UncertifiedError("the convex solver failed")
    w = solution.x[:-1] if norm == "linf" else np.subtract(*solution.x[:-1].reshape(2, -1))
    alpha = np.maximum(-solution.ineqlin.marginals[: len(rows)], 0)
    alpha[alpha > 0] = _polished(alpha[alpha > 0], rows[alpha > 0], norm, w)
    return w, alpha


def best_in_spectral_ball(
    rows: np.ndarray, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """A semidefinite program: ‖W‖ ≤ 1 exactly if [[I, W], [Wᵀ, I]] is positive semidefinite."""
    # Rotations keep this norm, so drop what no row sees: Clarabel loses digits on it.
    contrasts = null_space(np.ones((1, shape[0])))
    directions = orth(rows.reshape(-1, shape[1]).T)
    rows = contrasts.T @ rows.reshape(-1, *shape) @ directions
    count, height, width = rows.shape
    size = height * width

    # Clarabel lists a matrix's upper triangle by columns, times √2 off the diagonal.
    column, row = np.tril_indices(height + width)
    in_w = np.flatnonzero((row < height) & (column >= height))
    places = (in_w, row[in_w] * width + column[in_w] - height)
    block = sparse.coo_array((np.full(size, -np.sqrt(2)), places), (len(row), size + 1))
    margins = sparse.coo_array(np.column_stack([-rows.reshape(count, size), np.ones(count)]))

    settings = clarabel.DefaultSettings()
    for name, value in _CLARABEL.items():
        setattr(settings, name, value)
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix((size + 1, size + 1)),
        np.append(np.zeros(size), -1),
        sparse.csc_matrix(sparse.vstack([margins, block])),
        np.append(np.zeros(count), row == column),
        [clarabel.NonnegativeConeT(count), clarabel.PSDTriangleConeT(height + width)],
        settings,
    ).solve()
    w = contrasts @ np.reshape(solution.x[:-1], (height, width)) @ directions.T
    if not (np.isfinite(w).all() and w.any()):
        raise UncertifiedError(f"the convex solver reports {solution.status}")
    return w, np.maximum(solution.z[:count], 0)


def _polished(alpha: np.ndarray, rows: np.ndarray, norm: str, w: np.ndarray) -> np.ndarray:
    """The vertex's dual weights to the last digits, since large features magnify their errors.

    Where a weight is free to move, the rows' average is the margin times the norm's slope.
    """
    free, slope = (w != 0, np.sign(w)) if norm == "l1" else (np.abs(w) < 1, np.zeros_like(w))
    sizes = np.abs(rows).max(axis=0, initial=np.finfo(float).tiny)
    lack = ((rows @ w).min() * slope - alpha @ rows) / sizes
    return np.maximum(alpha + np.linalg.lstsq((rows / sizes).T[free], lack[free])[0], 0)
