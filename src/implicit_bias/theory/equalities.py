"""The shortest w with given margins on independent rows, refined to the last digits."""

import numpy as np

from implicit_bias.theory.span import Span
from implicit_bias.theory.tolerances import CERTIFIED, ROUNDING, UncertifiedError

_SMALL = 4096  # With fewer entries, doubled precision costs next to nothing.
_WELL_CONDITIONED = 1e3
REFINEMENTS = 20
_BLOCK_ENTRIES = 2**16


def solve_equalities(
    span: Span, A: np.ndarray, margins: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The w and α with Aw = margins and w = αA, where `span` factorises A."""
    coordinates = span.divide(margins, transposed=True)
    w, alpha = coordinates @ span.Q, span.divide(coordinates)
    length = np.linalg.norm(w)
    cancels = np.abs(alpha) @ span.lengths > _WELL_CONDITIONED * length
    nearly_dependent = (span.lengths > _WELL_CONDITIONED * np.abs(span.R.diagonal())).any()
    residual = precise_residual if A.size < _SMALL or cancels or nearly_dependent else _residual

    excess = residual(A.T, alpha, w)  # Carried along, as if α had twice its digits.
    for refinement in range(REFINEMENTS):
        inside, outside = span.split(excess)
        lack = span.divide(-residual(A, w, margins), transposed=True)
        move, shift = (w + (outside + lack @ span.Q)) - w, span.divide(lack - inside)
        w, alpha = w + move, alpha + shift
        if refinement and np.linalg.norm(move) <= ROUNDING * length:
            break
        excess = residual(A.T, shift, move - excess)
    if not np.linalg.norm(move) <= CERTIFIED * length:
        raise UncertifiedError("refining it does not converge")
    return w, alpha


def _residual(matrix: np.ndarray, vector: np.ndarray, target: np.ndarray) -> np.ndarray:
    return matrix @ vector - target


def precise_residual(matrix: np.ndarray, vector: np.ndarray, target: np.ndarray) -> np.ndarray:
    """matrix @ vector − target as if in doubled precision, a few rows at a time."""
    blocks = 1 + matrix.size // _BLOCK_ENTRIES
    pairs = zip(np.array_split(matrix, blocks), np.array_split(target, blocks), strict=True)
    return np.concatenate([_precise_block(rows, vector, part) for rows, part in pairs])


def _precise_block(matrix: np.ndarray, vector: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Dekker's exact products, then an exact sum of their tops."""
    products = matrix * vector
    (a, a_low), (b, b_low) = _halves(matrix), _halves(vector)
    errors = a * b - products + a * b_low + a_low * b + a_low * b_low
    ceiling = 4 * np.abs(products).sum(axis=1, keepdims=True)
    tops = (products + ceiling) - ceiling
    return (tops.sum(axis=1) - target) + (products - tops + errors).sum(axis=1)


def _halves(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two parts of 26 bits each, whose products are exact."""
    scaled = values * (2**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high
