"""With more features than samples, descend in the span of the samples."""

from collections.abc import Callable

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import TwoClass
from implicit_bias.spec.descent import Descent

_NOISE = 1e-14  # A singular value below this share of the largest comes from rounding.


def repays_span(objective: Objective, descent: Descent, horizon: float) -> bool:
    """Whether n coordinates are fewer, and the run is long enough to repay finding them."""
    samples, features = objective.X.shape
    rows_visited = horizon + np.log10(descent.batch_size or samples)
    return features > samples and rows_visited >= np.log10(samples**2 / 4)


def in_span(
    objective: Objective, w0: np.ndarray
) -> tuple[Objective, np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """The objective and the start in an orthonormal basis of that span, and the way back."""
    basis = _basis(objective.X)
    inside = w0 @ basis

    def back(w: np.ndarray) -> np.ndarray:
        moves = (w - inside).reshape(-1, basis.shape[1]) @ basis.T
        return w0 + moves.reshape(*w.shape[:-1], -1)

    return objective.with_features(objective.X @ basis), inside, back


def _basis(X: np.ndarray) -> np.ndarray:
    """Without the directions that rounding invents, which would separate contradictory rows."""
    basis, triangle = np.linalg.qr(X.T)
    lengths = TwoClass(X).row_norms()
    directions, sizes, _ = np.linalg.svd(triangle / np.where(lengths > 0, lengths, 1))
    real = sizes >= _NOISE * sizes[0]
    return basis if real.all() else basis @ directions[:, real]
