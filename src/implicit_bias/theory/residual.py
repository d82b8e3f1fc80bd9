"""The equation that the residual obeys, level by level, and what follows from it.

Theorem 13 writes w(t) = Σₘ (ŵₘ σₘ + w̃ₘ) + r(t), with the time scales σ₁ = log t and
σₘ₊₁ = log σₘ. Data that is not degenerate has one level. Within the span of a level's rows,

    dr/dσₘ = Σₙ βₙ (e^(−xₙ·r) − 1) xₙ + f,

where βₙ = η' cₙ e^(−xₙ·(w̃₁ + … + w̃ₘ)), cₙ is the sample's weight, and Σ βₙxₙ = ŵₘ. The forcing f
is all that this leaves out, such as the other rows. At the first level, β is the dual α.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from implicit_bias.problem.objective import Objective
from implicit_bias.theory.dual_weights import dual_weights
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.tolerances import CERTIFIED

_WORK = 1e8  # Multiplications that finding λ itself is worth, where κ ≤ λ is known.


class Level(NamedTuple):
    members: np.ndarray  # Per row: whether it is in Sₘ.
    project: Callable[[np.ndarray], np.ndarray]  # On what Sₘ adds to the earlier levels' span.
    direction: np.ndarray  # ŵₘ
    offset: np.ndarray  # w̃ₘ
    stiffness: float  # λ, at most the smallest non-zero eigenvalue of Σ βxxᵀ.


def row_weights(objective: Objective) -> np.ndarray:
    """The cₙ, per folded row."""
    weights = 1.0 if objective.sample_weight is None else objective.sample_weight
    return np.broadcast_to(weights, len(objective.X)).repeat(objective.rivals)


def first_level(objective: Objective, p: Prediction, overlap: np.ndarray | None = None) -> Level:
    """`overlap` is an orthonormal basis for the rows that are not separated, if there are any."""
    support, stiffness = objective.per_margin(p.row_levels).ravel() == 1, p.kappa
    if not stiffness or support.sum() * len(p.spanning_index) * p.w_hat.size <= _WORK:
        stiffness = support_modes(objective, p, overlap)[0][-1]

    def within_span(w: np.ndarray) -> np.ndarray:
        return p.within_span(w.reshape(-1, *p.w_hat.shape)).reshape(w.shape)

    return Level(support, within_span, p.w_hat.ravel(), p.w_tilde.ravel(), stiffness)


def levels_of(objective: Objective, p: Prediction) -> Iterator[Level]:
    yield first_level(objective, p)
    numbers, offsets = objective.per_margin(p.row_levels).ravel(), p.w_tilde.ravel()
    spanned = p.basis if p.degenerate else np.empty(0)
    for number, direction in enumerate(p.levels.reshape(len(p.levels), -1)[1:], 2):
        members = numbers == number
        whole = objective.rows.rows(np.flatnonzero(members))
        rows = whole - whole @ spanned.T @ spanned
        Q, R, order = qr((rows - rows @ spanned.T @ spanned).T, mode="economic", pivoting=True)
        basis = Q[:, np.abs(R.diagonal()) > CERTIFIED * np.abs(whole).max()].T
        # As for w̃, the unknowns are the margins of independent rows.
        rows, inverse = rows @ basis.T, np.linalg.inv(rows[order[: len(basis)]] @ basis.T)
        log_factors = np.log(p.effective_step * row_weights(objective)[members]) - whole @ offsets
        margins, dual, _ = dual_weights(rows @ inverse, basis @ direction @ inverse, log_factors)
        offset, stiffness = inverse @ margins, _modes(rows, dual)[0][-1]
        yield Level(members, lambda w, B=basis: w @ B.T @ B, direction, offset @ basis, stiffness)
        offsets, spanned = offsets + offset @ basis, np.concatenate([spanned, basis])


def support_modes(
    objective: Objective, p: Prediction, overlap: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The non-zero eigenvalues of Σ αxxᵀ, falling, and their eigenvectors as rows."""
    alpha, rank = objective.per_margin(p.alpha).ravel(), len(p.basis)
    rows = objective.rows.rows(np.flatnonzero(alpha))
    if overlap is not None:
        rows, rank = rows - rows @ overlap.T @ overlap, rank - len(overlap)
    eigenvalues, vectors = _modes(rows @ p.basis.T, alpha[alpha > 0])
    return eigenvalues[:rank], vectors[:rank] @ p.basis


def gronwall_bound(
    first: float, times: np.ndarray, rates: np.ndarray, forcing: np.ndarray
) -> np.ndarray:
    """The most that ‖r‖ can be at each time, from `first`, if d‖r‖ ≤ (−rate·‖r‖ + forcing) dt."""
    bounds, intervals = [first], (np.diff(times), -_between(-rates), _between(forcing))
    for width, rate, force in zip(*intervals, strict=True):
        bounds.append(bounds[-1] * np.exp(-rate * width) + force * min(width, 1 / rate))
    return np.array(bounds)


def remaining(times: np.ndarray, forcing: np.ndarray) -> np.ndarray:
    """A bound on the integral of the forcing, from each time to the last."""
    return np.append(np.cumsum((_between(forcing) * np.diff(times))[::-1])[::-1], 0)


def linear_response(rates: np.ndarray, exponents: np.ndarray, width: float) -> np.ndarray:
    """c(width) where dc/dσ = −λc + e^(−νσ) and c(0) = 0, for each rate λ and each exponent ν.

    That is (e^(−ν·width) − e^(−λ·width))/(λ − ν), written so that λ = ν is no special case.
    """
    gap = np.abs(np.subtract.outer(rates, exponents)) + np.finfo(float).tiny
    return np.exp(-np.minimum.outer(rates, exponents) * width) * -np.expm1(-gap * width) / gap


def _modes(rows: np.ndarray, dual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, roots, vectors = np.linalg.svd(np.sqrt(dual)[:, None] * rows, full_matrices=False)
    return roots**2, vectors


def _between(values: np.ndarray) -> np.ndarray:
    """A sum of exponentials is convex, so between two times it stays below its larger end."""
    return np.maximum(values[1:], values[:-1])
