"""The largest margin that weights of unit norm reach, for each of several norms."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import null_space, orth

from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Problem
from implicit_bias.problem.threads import one_blas_thread
from implicit_bias.storage import Stored
from implicit_bias.theory.svm import solve_svm
from implicit_bias.theory.tolerances import uncertified

MAX_GAP = 1e-6
_LINEAR = {"solver": "HIGHS"}
_CONIC = {
    "solver": "CLARABEL",
    "tol_gap_abs": 1e-11,
    "tol_gap_rel": 1e-11,
    "tol_feas": 1e-11,
    "dynamic_regularization_enable": False,  # With it, the gap stalls near 10⁻⁶ on many classes.
}

# Each norm and its dual, as orders of a vector norm: of the entries, or of the singular values.
NORMS = {"l2": (2, 2), "l1": (1, np.inf), "linf": (np.inf, 1), "spectral": (np.inf, 1)}


@dataclass(frozen=True, eq=False)
class MaxMargin(Stored):
    w: np.ndarray  # Of unit norm. Only the l2 direction is always unique.
    margin: float  # The smallest of w's margins.
    gap: float  # The relative duality gap: no direction's margin exceeds margin / (1 − gap).


def weight_norm(w: np.ndarray, norm: str, *, dual: bool = False) -> float:
    """The named norm of the weights. A vector's spectral norm is its length."""
    values = np.linalg.svdvals(np.atleast_2d(w)) if norm == "spectral" else w.ravel()
    return float(np.linalg.norm(values, NORMS[norm][dual]))


@one_blas_thread()
def max_margin(X: ArrayLike, y: ArrayLike | None = None, *, norm: str = "l2") -> MaxMargin:
    """Maximise min x·w over ‖w‖ ≤ 1. The data is given as to `predict`."""
    if not isinstance(norm, str) or norm not in NORMS:
        raise ValueError(f"unknown norm {norm!r}; choose from {', '.join(NORMS)}")
    objective = Objective.of(X, y)
    problem, svm = objective.rows, solve_svm(objective.rows, objective.signs)
    w, rows, alpha = svm.w.reshape(problem.weight_shape), svm.rows, svm.alpha
    if norm in ("l1", "linf") or (norm == "spectral" and w.ndim == 2):
        w, rows, alpha = _solve_on_growing_rows(problem, norm, w)

    # Any average of rows bounds the margin from above, by its dual norm.
    w = w / weight_norm(w, norm)
    margin = float(problem.margins(w).min())
    average = (alpha / alpha.sum() @ problem.rows(rows)).reshape(w.shape)
    gap = 1 - margin / weight_norm(average, norm, dual=True)
    if not abs(gap) <= MAX_GAP:
        raise uncertified(f"its duality gap is {gap:.1e}")
    return MaxMargin(w, margin, max(gap, 0.0), settings={"norm": norm})


def _solve_on_growing_rows(
    problem: Problem, norm: str, w: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start from the rows nearest to ŵ's margin, and add violated rows until there is none."""
    scale = weight_norm(w, norm)
    batch = max(2 * w.size, 256)
    rows = np.argsort(problem.margins(w).ravel(), kind="stable")[:batch]
    while True:
        scaled = scale * problem.rows(rows)
        found, alpha = (
            _best_spectral(scaled, w.shape) if norm == "spectral" else _best(scaled, norm)
        )
        w = found.reshape(w.shape)
        margins = problem.margins(scale * w).ravel()
        violated = np.flatnonzero(margins < margins[rows].min() - MAX_GAP / 100)
        if violated.size == 0:
            return w, rows, alpha
        rows = np.append(rows, violated[np.argsort(margins[violated], kind="stable")[:batch]])


def _best_spectral(rows: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Rotations keep this norm, so drop what no row sees: Clarabel loses digits on it."""
    classes, features = shape
    contrasts = null_space(np.ones((1, classes)))
    directions = orth(rows.reshape(-1, features).T)
    rows = contrasts.T @ rows.reshape(-1, *shape) @ directions
    w, alpha = _best(rows, "spectral")
    return contrasts @ w @ directions.T, alpha


def _best(rows: np.ndarray, norm: str) -> tuple[np.ndarray, np.ndarray]:
    """The best w in the unit ball, shaped like a row, and the rows' dual weights."""
    import cvxpy as cp

    # The linear programs keep their norms in the variables' bounds, which cost the solver least.
    shape, margin = rows.shape[1:], cp.Variable()
    if norm == "linf":
        w, ball = cp.Variable(shape, bounds=[-1, 1]), []
    elif norm == "l1":
        parts = cp.Variable((2, *shape), nonneg=True)
        w, ball = parts[0] - parts[1], [cp.sum(parts) <= 1]
    else:
        w = cp.Variable(shape)
        ball = [cp.sigma_max(w) <= 1]
    separates = rows.reshape(len(rows), -1) @ cp.vec(w, order="C") >= margin
    program = cp.Problem(cp.Maximize(margin), [separates, *ball])
    try:
        with warnings.catch_warnings(action="ignore"):  # The gap judges the solver's accuracy.
            program.solve(**(_CONIC if norm == "spectral" else _LINEAR))
    except (cp.SolverError, ValueError) as error:  # The latter where HiGHS gives no status.
        raise uncertified("the convex solver failed") from error
    if w.value is None:
        raise uncertified(f"the convex solver reports it {program.status}")
    best, alpha = np.asarray(w.value), np.maximum(separates.dual_value, 0)
    if norm != "spectral":
        alpha[alpha > 0] = _polished(alpha[alpha > 0], rows[alpha > 0], norm, best)
    return best, alpha


def _polished(alpha: np.ndarray, rows: np.ndarray, norm: str, w: np.ndarray) -> np.ndarray:
    """The vertex's dual weights to the last digits, since large features magnify their errors.

    Where a weight is free to move, the rows' average is the margin times the norm's slope.
    """
    free, slope = (w != 0, np.sign(w)) if norm == "l1" else (np.abs(w) < 1, np.zeros_like(w))
    sizes = np.abs(rows).max(axis=0, initial=np.finfo(float).tiny)
    lack = ((rows @ w).min() * slope - alpha @ rows) / sizes
    return np.maximum(alpha + np.linalg.lstsq((rows / sizes).T[free], lack[free])[0], 0)
