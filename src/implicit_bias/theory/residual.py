"""The equation that the residual obeys, level by level, and what follows from it.

Theorem 13 writes w(t) = Σₘ (ŵₘ σₘ + w̃ₘ) + r(t), with the time scales σ₁ = log t and
σₘ₊₁ = log σₘ. Data that is not degenerate has one level. Within the span of a level's rows,

    dr/dσₘ = Σₙ βₙ (e^(−xₙ·r) − 1) xₙ + f,

where βₙ = η' cₙ e^(−xₙ·(w̃₁ + … + w̃ₘ)), cₙ is the sample's weight, and Σ βₙxₙ = ŵₘ. The forcing f
is all that this leaves out, such as the other rows. At the first level, β is the dual α.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.theory.prediction import Prediction

_NEWTON_STEPS = 300  # Each may change a margin by 1, and margins start within about 100.
_WORK = 1e8  # Multiplications that finding λ itself is worth.


class Level(NamedTuple):
    members: np.ndarray  # Per row: whether it is in Sₘ.
    basis: np.ndarray  # Orthonormal rows: what Sₘ adds to the span of the earlier levels.
    direction: np.ndarray  # ŵₘ
    offset: np.ndarray  # w̃ₘ
    stiffness: float  # λ, at most the smallest non-zero eigenvalue of Σ βxxᵀ.


def per_row(objective: Objective, values: np.ndarray) -> np.ndarray:
    """One of a prediction's per-row arrays, in the order of the flattened margins."""
    values = values if objective.kept is None else values[objective.kept]
    if values.ndim == 1:
        return values
    return np.take_along_axis(values, objective.rows.order[:, 1:], axis=1).ravel()  # type: ignore[union-attr]


def row_weights(objective: Objective) -> np.ndarray:
    """The cₙ, per folded row."""
    weights = 1.0 if objective.sample_weight is None else objective.sample_weight
    return np.broadcast_to(weights, len(objective.X)).repeat(objective.rivals)


def levels_of(objective: Objective, prediction: Prediction) -> Iterator[Level]:
    """The levels in order, as far as rounding lets their offsets be found."""
    numbers = per_row(objective, prediction.row_levels)
    offsets, spanned = prediction.w_tilde.ravel(), prediction.basis
    stiffness = prediction.kappa  # At most λ, and zero on degenerate data.
    if not stiffness or np.sum(numbers == 1) * spanned.size <= _WORK:
        stiffness = support_modes(objective, prediction)[0][-1]
    yield Level(numbers == 1, spanned, prediction.w_hat.ravel(), offsets, stiffness)

    log_steps = np.log(prediction.effective_step * row_weights(objective))
    for number, direction in enumerate(prediction.levels[1:], 2):
        members = numbers == number
        whole = objective.rows.rows(np.flatnonzero(members))
        rows = whole - whole @ spanned.T @ spanned
        rows -= rows @ spanned.T @ spanned  # A second time, for what rounding left.
        _, sizes, basis = np.linalg.svd(rows, full_matrices=False)
        basis = basis[sizes > 1e-10 * np.abs(whole).max()]
        rows, log_scales = rows @ basis.T, log_steps[members] - whole @ offsets
        if (offset := _offset(rows, log_scales, basis @ direction.ravel())) is None:
            return
        stiffness = _modes(rows, np.exp(log_scales - rows @ offset))[0][-1]
        yield Level(members, basis, direction.ravel(), offset @ basis, stiffness)
        offsets, spanned = offsets + offset @ basis, np.concatenate([spanned, basis])


def support_modes(objective: Objective, prediction: Prediction) -> tuple[np.ndarray, np.ndarray]:
    """The non-zero eigenvalues of Σ αxxᵀ, falling, and their eigenvectors as rows."""
    alpha = per_row(objective, prediction.alpha)
    rows = objective.rows.rows(np.flatnonzero(alpha)) @ prediction.basis.T
    eigenvalues, vectors = _modes(rows, alpha[alpha > 0])
    return eigenvalues, vectors @ prediction.basis


def gronwall_bound(
    first: float, widths: np.ndarray, rates: np.ndarray, forcing: np.ndarray
) -> np.ndarray:
    """The most that ‖r‖ can be, from `first` on, if d‖r‖/dσ ≤ −rate·‖r‖ + forcing.

    The rate and the forcing are given for each interval of σ, and the bound for its ends.
    """
    bounds = [first]
    for width, rate, force in zip(widths, rates, forcing, strict=True):
        bounds.append(bounds[-1] * np.exp(-rate * width) + force * min(width, 1 / rate))
    return np.array(bounds)


def linear_response(rates: np.ndarray, exponents: np.ndarray, width: float) -> np.ndarray:
    """c(width) where dc/dσ = −λc + e^(−νσ) and c(0) = 0, for each rate λ and each exponent ν.

    That is (e^(−ν·width) − e^(−λ·width))/(λ − ν), written so that λ = ν is no special case.
    """
    gap = np.abs(np.subtract.outer(rates, exponents)) + np.finfo(float).tiny
    return np.exp(-np.minimum.outer(rates, exponents) * width) * -np.expm1(-gap * width) / gap


def _modes(rows: np.ndarray, dual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, roots, vectors = np.linalg.svd(np.sqrt(dual)[:, None] * rows, full_matrices=False)
    return roots**2, vectors


def _offset(rows: np.ndarray, log_scales: np.ndarray, target: np.ndarray) -> np.ndarray | None:
    """The v with Σ exp(log_scales − x·v) x = target, by Newton's method with bounded steps."""
    v = np.linalg.lstsq(rows, log_scales - np.log(target @ target / len(rows)))[0]
    for _ in range(_NEWTON_STEPS):
        dual = np.exp(np.minimum(log_scales - rows @ v, 700))  # Short of overflow.
        step = np.linalg.lstsq(rows.T @ (dual[:, None] * rows), dual @ rows - target)[0]
        change = np.abs(rows @ step).max()
        v += step / max(1, change)
        if change < 1e-8:  # The next step would be its square.
            return v if np.allclose(dual @ rows, target, 0, 1e-6 * np.abs(target).max()) else None
    return None
