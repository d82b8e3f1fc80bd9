"""Iterates beside their prediction, and the sums over the rows that several claims need."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from implicit_bias.measure.quantities import norm
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.prediction import Prediction

ROUNDING = 8 * float(np.finfo(float).eps)  # The relative error of a few operations.
_BLOCK = 2**16  # Margins held at once, on small data: they stay in the cache.


class Sums(NamedTuple):
    """Each is an array over time."""

    log_loss: np.ndarray
    smallest_margin: np.ndarray
    worst_ratio: np.ndarray  # The aₙ/αₙ on the support that is farthest from 1.
    fading_force: np.ndarray  # Σ aₙ‖xₙ‖ over the rows that are in no level.
    fading_weight: np.ndarray  # Σ aₙ over those rows.
    level_weights: np.ndarray  # Σ aₙ over each Sₘ.


@dataclass(frozen=True, eq=False)
class Iterates:
    """Vectors are flat, and so are the folded rows. An array over time has a row per iterate.

    The gradient weight of row n is aₙ = −t η' ∂L/∂uₙ, so that dw/d log t = Σ aₙxₙ.
    """

    objective: Objective
    descent: Descent  # With its step size filled in.
    prediction: Prediction
    s: np.ndarray  # log t
    w: np.ndarray
    error: float  # The run's estimate of its error, relative to ‖w‖.

    w_hat = property(lambda self: self.prediction.w_hat.ravel())
    w_tilde = property(lambda self: self.prediction.w_tilde.ravel())
    length = property(lambda self: np.linalg.norm(self.w_hat), doc="‖ŵ‖")
    w0 = property(lambda self: self.objective.start(self.descent.w0).ravel())
    r = property(lambda self: self.w - np.outer(self.s, self.w_hat) - self.w_tilde)
    support = property(lambda self: self.row_levels == 1, doc="S, or S₁ on degenerate data")

    @cached_property
    def step(self) -> float:
        """η', the step of the plain descent that the run follows."""
        return self.descent.effective_step(self.descent.step_size, self.objective.total_weight)  # type: ignore[arg-type]

    @cached_property
    def alpha(self) -> np.ndarray:
        return self.objective.per_margin(self.prediction.alpha).ravel()

    @cached_property
    def row_levels(self) -> np.ndarray:
        return self.objective.per_margin(self.prediction.row_levels).ravel()

    @cached_property
    def row_lengths(self) -> np.ndarray:
        return self.objective.row_norms().repeat(self.objective.rivals)

    @cached_property
    def rounding(self) -> float:
        """The relative error of a support row's margin, whose terms xᵢŵᵢ may cancel."""
        samples = np.unique(np.flatnonzero(self.support) // self.objective.rivals)
        terms = np.abs(self.objective.X[samples]) @ np.abs(self.prediction.w_hat.T)
        scores = min(self.objective.rivals, 2)  # With softmax, a margin is a difference of two.
        size = scores * terms.max()
        # The certificate bounds ŵ's own error, but often by far more than there is.
        solved = np.abs(self.margins_of(self.w_hat)[self.support] - 1).max()
        own = min(solved, self.prediction.kkt_residual * size)
        return float((ROUNDING + self.prediction.kkt_stationarity) * size + own)

    @cached_property
    def size(self) -> np.ndarray:
        """What relative errors refer to: the largest ‖w‖ so far, or that of ŵ log t + w̃."""
        predicted = self.s * self.length + np.linalg.norm(self.w_tilde)
        return np.maximum.accumulate(np.maximum(norm(self.w), predicted))

    def at(self, times: Any) -> Self:
        return replace(self, s=self.s[times], w=self.w[times])

    def margins_of(self, w: np.ndarray) -> np.ndarray:
        stack = w.shape[:-1]
        u = self.objective.margins(w.reshape(*stack, *self.objective.rows.weight_shape))
        return u.reshape(*stack, -1)

    def by_sample(self, u: np.ndarray) -> np.ndarray:
        return u.reshape(len(u), -1, self.objective.rivals)

    def weights(self, s: np.ndarray, u: np.ndarray) -> np.ndarray:
        """The gradient weights aₙ at the margins u."""
        log_slopes = self.objective.log_slope(self.by_sample(u)).reshape(u.shape)
        return np.exp(np.log(self.step) + s[:, None] + log_slopes)

    def in_blocks(self, measure: Callable[..., Any], *over_time: np.ndarray) -> np.ndarray:
        """Apply `measure` to a few times at once, so that no array of all margins is held."""
        count = max(_BLOCK, self.objective.X.size // 8) // len(self.row_lengths) + 1
        starts = range(0, len(over_time[0]), count)
        blocks = [measure(*(each[at : at + count] for each in over_time)) for at in starts]
        return np.concatenate(blocks, axis=-1)

    @cached_property
    def sums(self) -> Sums:
        levels = self.prediction.levels.reshape(len(self.prediction.levels), -1)
        # Only a row that lies beyond some level's margin may be in no level.
        fading = (self.row_levels == 0) & (self.margins_of(levels) > 1).any(axis=0)
        members = [self.row_levels == number + 1 for number in range(len(levels))]
        groups, support = np.array([fading * self.row_lengths, fading, *members]), self.support

        def measure(s: np.ndarray, w: np.ndarray) -> list[np.ndarray]:
            u = self.margins_of(w)
            a = self.weights(s, u)
            ratios = a[:, support] / self.alpha[support]
            worst = ratios[np.arange(len(s)), np.abs(ratios - 1).argmax(axis=1)]
            log_loss = self.objective.log_total(self.by_sample(u))
            return [log_loss, u.min(axis=1), worst, *groups @ a.T]

        sums = self.in_blocks(measure, self.s, self.w)
        return Sums(*sums[:5], sums[5:])  # type: ignore[call-arg]

    @cached_property
    def losses(self) -> np.ndarray:
        """L, ‖∇L‖², and the rounding error of L: its own, and that which w passes on to it."""

        def measure(w: np.ndarray) -> list[np.ndarray]:
            u = self.by_sample(self.margins_of(w))
            log_loss, slopes = self.objective.log_total(u), self.objective.slope(u)
            spread = slopes.reshape(len(w), -1) @ self.row_lengths
            error = ROUNDING * (np.exp(log_loss) * (1 + np.abs(log_loss)) + spread * norm(w))
            return [np.exp(log_loss), norm(self.objective.rows.combine(slopes)) ** 2, error]

        return self.in_blocks(measure, self.w)
