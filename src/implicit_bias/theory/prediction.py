"""What `predict` returns. Opening a stored prediction needs NumPy alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from implicit_bias.storage import Stored


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Stored):
    """w(t) = ŵ₁ log t + ŵ₂ log log t + … + w̃ + a bounded rest, which vanishes within `basis`.

    S₁ is the set of rows on the margin that carry weight: all of them, unless the data is
    degenerate. "Per row" means shape (samples,), or with softmax (samples, classes), where the
    entry of a sample's own class is zero.
    """

    classes: np.ndarray  # Sorted; −1 and 1 where the rows came folded.
    w_hat: np.ndarray  # The hard-margin SVM: the shortest w with every margin at least 1.
    margin: float  # The largest margin that a unit vector reaches, 1/‖ŵ‖.
    support: np.ndarray  # The indices of the samples on the margin.
    levels: np.ndarray  # ŵ₁, ŵ₂, …, each shaped like the weights.
    w_tilde: np.ndarray  # In the span of S₁, plus the frozen part of w(0) if `spans_data`.
    alpha: np.ndarray  # Per row: η' exp(−x·w̃) on S₁, and zero elsewhere.
    on_margin: np.ndarray  # Per row: whether ŵ·x = 1.
    row_levels: np.ndarray  # Per row: m if it is in Sₘ, and zero if it is in no level.
    theta: float  # The smallest ŵ·x off the margin; infinite if there is none.
    spans_data: bool  # Whether S₁ spans every row; with Adam, every weight.

    # `spanning_rows` in factors: row i is contrasts[i] ⊗ samples[index[i]].
    spanning_samples: np.ndarray
    spanning_index: np.ndarray
    spanning_contrasts: np.ndarray

    # The KKT conditions' relative residuals.
    kkt_feasibility: float  # ŵ·x ≥ 1.
    kkt_slackness: float  # ŵ·x = 1 where α > 0.
    kkt_stationarity: float  # ŵ = Σ αx.

    effective_step: float  # η'
    kappa: float  # The residual decays like t^(−κ); zero on degenerate data.
    log10_horizon: float  # By when the residual has settled, with room to spare.

    # Limits as t → ∞. The first two describe w's projection on `basis` unless `spans_data`.
    direction_constant: float  # log t · ‖w/‖w‖ − ŵ/‖ŵ‖‖
    angle_constant: float  # log²t · (1 − cos)
    margin_constant: float  # log t · (1/‖ŵ‖ − min x·w/‖w‖)
    loss_constant: float  # t · L

    @property
    def spanning_rows(self) -> np.ndarray:
        """Independent rows that span S₁, in flattened weights."""
        samples = self.spanning_samples[self.spanning_index]
        return (self.spanning_contrasts[:, :, None] * samples[:, None]).reshape(len(samples), -1)

    @cached_property
    def basis(self) -> np.ndarray:
        """Orthonormal rows that span S₁, in flattened weights."""
        return _orthonormal(self.spanning_rows)

    def within_span(self, w: np.ndarray) -> np.ndarray:
        """The projection on `basis` of weights, or of a stack, with no large matrix if d > n."""
        samples = self.spanning_samples
        if samples.shape[1] <= 2 * len(samples):
            return (w.reshape(-1, self.w_hat.size) @ self.basis.T @ self.basis).reshape(w.shape)
        frame = _orthonormal(samples)
        narrow = replace(self, spanning_samples=samples @ frame.T, w_hat=self.w_hat @ frame.T)
        return narrow.within_span(w @ frame.T) @ frame

    @property
    def degenerate(self) -> bool:
        return len(self.levels) > 1

    @property
    def kkt_residual(self) -> float:
        return max(self.kkt_feasibility, self.kkt_slackness, self.kkt_stationarity)

    def __repr__(self) -> str:
        spans = "spans" if self.spans_data else "does not span"
        return listing(
            "Prediction",
            w_hat=self.w_hat,
            w_tilde=self.w_tilde,
            margin=f"{self.margin:.6g}",
            support=f"{len(self.support)} of {len(self.alpha)} rows; {spans} the data",
            levels=f"{len(self.levels)}{' (degenerate)' if self.degenerate else ''}",
            theta=f"{self.theta:.10g}",
            kappa=f"{self.kappa:.3g}",
            log10_horizon=f"{self.log10_horizon:g}",
            kkt_residual=f"{self.kkt_residual:.1e}",
        )


def listing(title: str, **values: str | np.ndarray) -> str:
    """A line per value, with arrays cut short."""
    lines = [title]
    for name, value in values.items():
        if not isinstance(value, str):
            value = np.array2string(value, precision=6, threshold=8, edgeitems=2, separator=", ")
        lines.append(f"  {name:<14}{' '.join(value.split())}")
    return "\n".join(lines)


def _orthonormal(rows: np.ndarray) -> np.ndarray:
    """With the largest features first, QR keeps the digits of the small ones."""
    order = np.argsort(-np.abs(rows).max(axis=0), kind="stable")
    return np.linalg.qr(rows.T[order]).Q[np.argsort(order)].T
