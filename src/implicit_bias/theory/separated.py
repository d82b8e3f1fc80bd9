"""What `separation` returns. Opening a stored one needs NumPy alone."""

from dataclasses import dataclass

import numpy as np

from implicit_bias.storage import Stored
from implicit_bias.theory.prediction import Prediction, listing


@dataclass(frozen=True, eq=False, repr=False)
class Separation(Stored):
    """w(t) = w_finite + ŵ log t + w̃ + a bounded rest, for any data. An absent part is zero.

    A row is separated if some weights get it strictly right and no row wrong. The rest overlap.
    """

    kind: str  # "complete" if every row is separated, "none" if no row is, else "partial".
    kind_with_intercept: str  # Once a constant feature is added, which folded rows cannot have.
    classes: np.ndarray
    separated: np.ndarray  # Per row, like a prediction's `alpha`.
    misclassified: np.ndarray  # Per sample: whether the limit gets it wrong, or ties.
    conflict: np.ndarray  # The indices of a few samples that no weights classify together.

    w_finite: np.ndarray  # The shortest weights that minimise the overlap's loss.
    loss_limit: float  # That minimum, L*, which is the infimum of the whole loss.
    overlap_basis: np.ndarray  # Orthonormal rows that span the overlap, in flattened weights.
    curvature: float  # The overlap's least curvature in that span; on large data within 15%.
    overlap_residual: float  # The largest relative residual of the conflicts and the gradient.

    # The prediction for the separated rows, once the overlap's span is projected out of them.
    # Its `basis` spans the overlap as well as the support.
    ray: Prediction | None
    w_tilde: np.ndarray  # Without a ray, the part of w(0) outside the data's span.

    effective_step: float  # η'
    log10_horizon: float  # By when the run has settled, with room to spare.

    @property
    def prediction(self) -> Prediction | None:
        """What `predict` returns; None where it raises."""
        return self.ray if self.kind == "complete" else None

    @property
    def w_hat(self) -> np.ndarray:
        return self.ray.w_hat if self.ray else np.zeros_like(self.w_finite)

    @property
    def levels(self) -> np.ndarray:
        return self.ray.levels if self.ray else np.zeros((0, *self.w_finite.shape))

    def __repr__(self) -> str:
        rows = self.separated.size - len(self.separated) * (self.separated.ndim - 1)
        return listing(
            "Separation",
            kind=self.kind,
            separated=f"{self.separated.sum()} of {rows} rows",
            w_finite=self.w_finite,
            w_hat=self.w_hat,
            w_tilde=self.w_tilde,
            loss_limit=f"{self.loss_limit:.10g}",
            log10_horizon=f"{self.log10_horizon:g}",
        )
