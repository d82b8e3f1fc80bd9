"""What `predict` returns. Opening a stored prediction needs NumPy alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from implicit_bias.problem.axes import orthonormal
from implicit_bias.storage import Stored

_SMALL_BASIS = 10**6  # Entries.
_LEAST_PIVOT = 1e-7  # With smaller ones, a single correction may not restore all digits.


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
        return orthonormal(self.spanning_rows.T).T

    def within_span(self, w: np.ndarray) -> np.ndarray:
        """The projection on `basis` of weights or of a stack, without `basis` if that is large."""
        samples, index, contrasts = (
            self.spanning_samples,
            self.spanning_index,
            self.spanning_contrasts,
        )
        if len(index) * self.w_hat.size <= _SMALL_BASIS or self._gram_inverse is None:
            return (w.reshape(-1, self.w_hat.size) @ self.basis.T @ self.basis).reshape(w.shape)
        stack = w.reshape(-1, contrasts.shape[1], samples.shape[1])
        projections = np.zeros(stack.shape)
        for _ in range(2):  # The second time corrects the first.
            rests = stack - projections
            margins = [((samples @ rest.T)[index] * contrasts).sum(axis=1) for rest in rests]
            for projection, a in zip(
                projections, self._gram_inverse(np.transpose(margins)).T, strict=True
            ):
                shares = np.zeros((len(samples), contrasts.shape[1]))
                np.add.at(shares, index, a[:, None] * contrasts)
                projection += shares.T @ samples
        return projections.reshape(w.shape)

    @cached_property
    def _gram_inverse(self) -> Callable[[np.ndarray], np.ndarray] | None:
        """Of the spanning rows' Gram matrix; None if that is too badly conditioned."""
        from scipy.linalg import cho_solve, lapack

        gram = self.spanning_contrasts @ self.spanning_contrasts.T
        kernel = self.spanning_samples @ self.spanning_samples.T
        for row, sample in zip(gram, self.spanning_index, strict=True):
            row *= kernel[sample, self.spanning_index]
        squares = gram.diagonal().copy()
        root, failed = lapack.dpotrf(gram.T, overwrite_a=True)
        if failed or (root.diagonal() ** 2 < _LEAST_PIVOT * squares).any():
            return None
        return partial(cho_solve, (root, False), check_finite=False)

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
