"""Proofs of the solver's answers, checked on the data itself and not on the solver's factors.

A sum's error is relative to the size of its terms, as rounding the data would move it that much.
"""

import numpy as np

from implicit_bias.problem.rows import Problem
from implicit_bias.theory.folded import blocks, class_shares, contrasts
from implicit_bias.theory.tolerances import CERTIFIED, UncertifiedError

_NEGLIGIBLE = 1e-13  # An error this small is reported as it is, without the size of its terms.
_MAX_MARGIN_ERROR = 1e-6  # Beyond this, rounding hides which rows are on the margin.


def margin_sizes(problem: Problem, rows: np.ndarray, w: np.ndarray) -> np.ndarray:
    """Σⱼ|wⱼxⱼ| for each of the rows."""
    X, unit, w = problem.X, contrasts(problem), np.abs(w).reshape(-1, problem.X.shape[1])
    parts = (rows[part] for part in blocks(len(rows), X.shape[1]))
    terms = (np.abs(X[part // problem.rivals]) @ w.T * np.abs(unit.rows(part)) for part in parts)
    return np.concatenate([each.sum(axis=1) for each in terms])


def feature_sizes(problem: Problem, a: np.ndarray) -> np.ndarray:
    """Σ|aₙxₙ| over all rows, for each weight."""
    shares = np.abs(class_shares(problem, np.abs(a)))
    used = np.flatnonzero(shares.any(axis=1))
    parts = (used[part] for part in blocks(len(used), problem.X.shape[1]))
    return np.ravel(sum(shares[part].T @ np.abs(problem.X[part]) for part in parts))


def certify_margins(
    problem: Problem, w: np.ndarray, least: np.ndarray, exact: np.ndarray
) -> dict[str, float]:
    """Check that the margins reach `least`, and do not pass it on the rows marked `exact`."""
    shortfall = least - problem.margins(w).ravel()
    errors = np.where(exact, np.abs(shortfall), shortfall)
    if not errors.max() <= _MAX_MARGIN_ERROR:
        raise UncertifiedError(f"a margin is off by {errors.max():.1e}")
    rows = np.flatnonzero(errors > _NEGLIGIBLE)
    shortfall[rows] /= np.maximum(margin_sizes(problem, rows, w), 1)
    return {
        "kkt_feasibility": certified("feasibility", shortfall.max(initial=0)),
        "kkt_slackness": certified("slackness", np.abs(shortfall[exact]).max(initial=0)),
    }


def certify_optimum(
    problem: Problem, w: np.ndarray, alpha: np.ndarray, separated: np.ndarray
) -> dict[str, float]:
    """The residuals of the KKT conditions. α ≥ 0 on separated rows, and any sign on the others."""
    residuals = certify_margins(problem, w, 1.0 * separated, (alpha > 0) | ~separated)
    by_sample = alpha.reshape(-1, problem.rivals)
    support = np.flatnonzero(by_sample.any(axis=1))
    used = support if 4 * len(support) < len(by_sample) else np.s_[:]  # Few are quicker to copy.
    error = np.abs(problem.take(used).combine(by_sample[used]) - w).ravel()
    size = np.linalg.norm(w)
    if error.max() > _NEGLIGIBLE * size:
        size = np.maximum(size, feature_sizes(problem, alpha))
    return residuals | {"kkt_stationarity": certified("stationarity", (error / size).max())}


def certify_conflict(
    problem: Problem, rows: np.ndarray, weights: np.ndarray, held: np.ndarray
) -> float:
    """Check that the rows with these positive weights cancel the `held` ones, in every feature.

    Those are multiples of rows that are known to overlap. Finding them spreads rounding errors
    over all features, so then the largest feature sets the scale.
    """
    terms = np.concatenate([weights[:, None] * problem.rows(rows), -held])
    sizes = np.abs(terms).sum(axis=0)
    sizes = sizes.max() if len(held) else sizes + (sizes == 0)
    return certified("conflict", (np.abs(terms.sum(axis=0)) / sizes).max())


def certified(name: str, residual: float) -> float:
    if not residual <= CERTIFIED:
        raise UncertifiedError(f"the {name} residual is {residual:.1e}")
    return float(residual)
