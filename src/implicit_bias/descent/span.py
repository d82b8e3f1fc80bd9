"""Descend in the span of the samples, where that is quicker or more accurate."""

from collections.abc import Callable

import numpy as np

from implicit_bias.problem.axes import DEPENDENT, columns_cancel, principal_axes
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import TwoClass
from implicit_bias.spec.descent import Descent

_MOST_AXES = 300  # Finding more of them exactly would take longer than the descent.


def repays_span(objective: Objective, descent: Descent, horizon: float) -> bool:
    """Whether far times need the data's own axes, or a long run gains by fewer coordinates."""
    samples, features = objective.X.shape
    if descent.skips_steps and not descent.batch_size and _needs_axes(objective.X):
        return True
    rows_visited = horizon + np.log10(descent.batch_size or samples)
    return features > samples and rows_visited >= np.log10(samples**2 / 4)


def in_span(
    objective: Objective, w0: np.ndarray
) -> tuple[Objective, np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """The objective and the start in an orthonormal basis of that span, and the way back.

    The rest of w never changes, and neither does the classes' mean, so both are set aside.
    """
    if _needs_axes(objective.X):
        basis, X = principal_axes(objective.X)
    else:
        basis = _basis(objective.X)
        X = objective.X @ basis
    mean = w0.mean(axis=0) if w0.ndim == 2 else 0.0
    inside = (w0 - mean) @ basis
    constant = mean if len(basis) == X.shape[1] else w0 - inside @ basis.T

    def back(w: np.ndarray) -> np.ndarray:
        w = (w.reshape(-1, X.shape[1]) @ basis.T).reshape(*w.shape[:-1], len(basis))
        w += constant  # In place, since the iterates of wide data can outweigh all else.
        return w

    return objective.with_features(X), inside, back


def _needs_axes(X: np.ndarray) -> bool:
    """In wide data, columns always cancel; a raw one shows in rows that are nearly parallel."""
    return min(X.shape) <= _MOST_AXES and columns_cancel(X if len(X) >= X.shape[1] else X.T)


def _basis(X: np.ndarray) -> np.ndarray:
    """Without the directions that rounding invents, which would separate contradictory rows."""
    basis, triangle = np.linalg.qr(X.T)
    lengths = TwoClass(X).row_norms()
    directions, sizes, _ = np.linalg.svd(triangle / np.where(lengths > 0, lengths, 1))
    real = sizes >= DEPENDENT * sizes[0]
    return basis if real.all() else basis @ directions[:, real]
