"""The largest margin that weights of unit norm reach, for each of several norms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Problem
from implicit_bias.problem.threads import one_blas_thread
from implicit_bias.spec.descent import Descent
from implicit_bias.storage import Stored
from implicit_bias.theory.predict import prediction_of
from implicit_bias.theory.tolerances import UncertifiedError
from implicit_bias.theory.unit_ball import best_in_polytope, best_in_spectral_ball

MAX_GAP = 1e-6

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
    problem, svm = objective.rows, prediction_of(objective, Descent.of(step_size=1))
    w, average = svm.w_hat, svm.w_hat / svm.alpha.sum()  # The certificate has checked ŵ = Σ αx.
    if norm in ("l1", "linf") or (norm == "spectral" and w.ndim == 2):
        w, rows, alpha = _solve_on_growing_rows(problem, norm, w)
        average = (alpha / alpha.sum() @ problem.rows(rows)).reshape(w.shape)

    # Any average of rows bounds the margin from above, by its dual norm.
    w = w / weight_norm(w, norm)
    margin = float(problem.margins(w).min())
    gap = 1 - margin / weight_norm(average, norm, dual=True)
    if not abs(gap) <= MAX_GAP:
        raise UncertifiedError(f"its duality gap is {gap:.1e}")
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
            best_in_spectral_ball(scaled, w.shape)
            if norm == "spectral"
            else best_in_polytope(scaled, norm)
        )
        w = found.reshape(w.shape)
        margins = problem.margins(scale * w).ravel()
        violated = np.flatnonzero(margins < margins[rows].min() - MAX_GAP / 100)
        if violated.size == 0:
            return w, rows, alpha
        rows = np.append(rows, violated[np.argsort(margins[violated], kind="stable")[:batch]])
