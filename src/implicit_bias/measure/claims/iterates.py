"""Iterates beside their prediction, and the sums over the rows that several claims need."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from implicit_bias.measure.claims.trajectory import ROUNDING, Trajectory
from implicit_bias.measure.quantities import norm
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.residual import Level, levels_of


class Sums(NamedTuple):
    """Each is an array over time."""

    log_loss: np.ndarray
    smallest_margin: np.ndarray
    worst_ratio: np.ndarray  # The aₙ/αₙ on the support that is farthest from 1.
    fading_force: np.ndarray  # Σ aₙ‖xₙ‖ over the rows that are in no level.
    fading_weight: np.ndarray  # Σ aₙ over those rows.
    level_weights: np.ndarray  # Σ aₙ over each Sₘ.

    total_weight = property(lambda self: self.level_weights.sum(axis=0) + self.fading_weight)


@dataclass(frozen=True, eq=False)
class Iterates(Trajectory):
    prediction: Prediction

    coupling = 0.0  # What an overlap may add to the logarithm of a weight. Here there is none.
    w_hat = property(lambda self: self.prediction.w_hat.ravel())
    w_tilde = property(lambda self: self.prediction.w_tilde.ravel())
    length = property(lambda self: np.linalg.norm(self.w_hat), doc="‖ŵ‖")
    full_rank = property(lambda self: len(self.prediction.spanning_index) == self.w_hat.size)
    r = property(lambda self: self.w - np.outer(self.s, self.w_hat) - self.w_tilde)
    support = property(lambda self: self.row_levels == 1, doc="S, or S₁ on degenerate data")

    @cached_property
    def alpha(self) -> np.ndarray:
        return self.objective.per_margin(self.prediction.alpha).ravel()

    @cached_property
    def row_levels(self) -> np.ndarray:
        return self.objective.per_margin(self.prediction.row_levels).ravel()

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

    @property
    def dual_rounding(self) -> float:
        """Σ αx equals ŵ only to within this, as its terms may cancel."""
        return (ROUNDING + self.prediction.kkt_stationarity) * self.alpha @ self.row_lengths

    @cached_property
    def size(self) -> np.ndarray:
        """What relative errors refer to: the largest ‖w‖ so far, or that of ŵ log t + w̃."""
        predicted = self.s * self.length + np.linalg.norm(self.w_tilde)
        return np.maximum.accumulate(np.maximum(norm(self.w), predicted))

    def levels(self) -> Iterable[Level]:
        return levels_of(self.objective, self.prediction)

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
