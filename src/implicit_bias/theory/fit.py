"""The least loss of the rows that overlap, by Newton's method."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, lu, solve_triangular

from implicit_bias.problem.objective import Objective
from implicit_bias.theory.certificate import certified, feature_sizes
from implicit_bias.theory.excess import without_separated
from implicit_bias.theory.folded import blocks, class_shares, contrasts
from implicit_bias.theory.tolerances import ROUNDING, UncertifiedError

_NEWTON_STEPS = 1000  # A margin far from its limit moves by about 1 a step, and e⁻⁷⁰⁰ underflows.
_STALE = 1e-2  # Once the margins have moved so far, the Hessian is off by that share.
_RIDGE = 1e-13  # Of the Hessian's diagonal: more than its rounding errors.


class Fit(NamedTuple):
    margins: np.ndarray  # Shape (samples, rivals). Those of the separated rows mean nothing.
    loss: float
    residual: float  # The gradient, relative to the size of its terms.
    spread: np.ndarray  # S with SSᵀ = AH⁺Aᵀ, for the independent rows A and the Hessian H.


def independent_columns(A: np.ndarray) -> np.ndarray:
    """As many as A has rows, which are independent: the pivots of Gaussian elimination."""
    return np.sort(np.argsort(lu(A.T, p_indices=True)[0])[: len(A)])


def fit_overlap(objective: Objective, separated: np.ndarray, independent: np.ndarray) -> Fit:
    """`separated` is shaped like the margins, and the rows `independent` span the others.

    Only as many weights move as there are independent rows, so that the minimum is unique.
    """
    rows, A = objective.rows, objective.rows.rows(independent)
    free = independent_columns(A)
    u, step = np.zeros(separated.shape), np.zeros(A.shape[1])
    moved = previous = np.inf
    for _ in range(_NEWTON_STEPS):
        margins = without_separated(u, separated)
        with np.errstate(over="ignore"):
            slopes = objective.slope(margins) * ~separated
        descent = rows.combine(slopes).ravel()
        if moved > _STALE:
            root, moved = _hessian_root(objective, margins, slopes, free), 0.0
        step[free] = cho_solve((root, True), descent[free])
        change = rows.margins(step.reshape(rows.weight_shape)) * ~separated
        size = np.abs(change).max(initial=0)
        # Where the loss is flat to the last digit, the steps stay large but the gradient is noise.
        stalled = size > previous / 2 and step @ descent < ROUNDING * slopes.sum()
        if size < ROUNDING or stalled:
            sizes = feature_sizes(rows, slopes)
            residual = (np.abs(descent) / (sizes + (sizes == 0)))[free].max(initial=0)
            if size < ROUNDING or residual < ROUNDING / 10:
                spread = solve_triangular(root, A[:, free].T, lower=True).T
                loss = float(np.exp(objective.log_total(margins)))
                return Fit(u, loss, certified("gradient", residual), spread)
        length = _step_length(objective, margins, change, size)
        u, moved, previous = u + length * change, moved + length * size, size
    raise UncertifiedError("the fit of the rows that overlap does not converge")


def _step_length(objective: Objective, u: np.ndarray, change: np.ndarray, size: float) -> float:
    """Halve a step until it lowers the loss, as one does that moves no margin by more than 1."""
    length, loss = 1.0, objective.log_total(u) if size > 1 else np.inf
    while length * size > 1 and objective.log_total(u + length * change) > loss:
        length /= 2
    return length


def _hessian_root(
    objective: Objective, u: np.ndarray, slopes: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """The Cholesky factor of ∇²L in the free weights, built from a block per pair of classes."""
    unit = contrasts(objective.rows)
    classes, features = np.divmod(free, objective.X.shape[1])
    hessian = np.zeros((len(free), len(free)))
    for first, second in combinations_with_replacement(np.unique(classes), 2):
        if first == second:  # The second derivatives by this class's score and each other's.
            score = np.eye(unit.weight_shape[0])[first].reshape(unit.weight_shape)
            curvatures = class_shares(unit, slopes * objective.bend(u, unit.margins(score)))
        here, there = classes == second, classes == first
        used = np.union1d(features[here], features[there])
        block = _weighted_gram(objective.X, used, np.abs(curvatures[:, second]))
        block = block[np.ix_(*(np.searchsorted(used, features[each]) for each in (here, there)))]
        hessian[np.ix_(here, there)] = block if first == second else -block
    hessian[np.diag_indices(len(free))] *= 1 + _RIDGE
    hessian[np.diag_indices(len(free))] += np.finfo(float).tiny
    return cholesky(hessian, lower=True, overwrite_a=True, check_finite=False)


def _weighted_gram(X: np.ndarray, features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    gram, roots = np.zeros((len(features), len(features))), np.sqrt(weights)[:, None]
    for part in blocks(len(X), min(len(features), 64)):  # Fewer rows would slow the product.
        rows = X[part] if len(features) == X.shape[1] else X[part].take(features, axis=1)
        rows = rows * roots[part]
        gram += rows.T @ rows
    return gram
