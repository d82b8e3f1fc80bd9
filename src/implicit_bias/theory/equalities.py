"""The shortest w with given margins on independent rows, refined to the last digits."""

import numpy as np

from implicit_bias.problem.axes import exact_product
from implicit_bias.theory.span import Span
from implicit_bias.theory.tolerances import CERTIFIED, ROUNDING, UncertifiedError

_SMALL = 4096  # With fewer entries, doubled precision costs next to nothing.
_WELL_CONDITIONED = 1e3
REFINEMENTS = 20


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
    return exact_product(matrix, vector[:, None], plus=-target[:, None])[:, 0]
