"""How far a run may still be from the path that the theory predicts for it.

Every limit's tolerance starts here. The path is ŵ log t + w̃, plus the further levels of degenerate
data. `theory.residual` states the equation of the residual r within each level's span. With
z = x·r, the support's term in ½ d‖r‖²/dσ is −Σ β z (1 − e^(−z)) ≤ −Σ β z²/(1 + |z|), so

    d‖r‖/dσ ≤ −λ‖r‖/(1 + max|z|) + ‖f‖.

We integrate this from one early iterate on, with z and the forcing f as the run has them. The
bound tends to zero whatever w̃ is, so a wrong prediction ends up outside it.
"""

from typing import Any

import numpy as np

from implicit_bias.measure.claims.check import Terms
from implicit_bias.measure.claims.iterates import Iterates
from implicit_bias.measure.quantities import norm
from implicit_bias.theory.residual import Level, gronwall_bound, remaining, row_weights

_SMOOTH = 0.05  # The share of a step that the flow's equation may leave out where we start.
_MEMORY = 100  # Momentum forgets an earlier velocity within this many times k steps.
_UNKNOWN_LAG = 1e12  # Stands for k with batches and Adam, which so get twelve decades to settle.


class Expansion:
    """w = `path` + a residual within each level's span + a drift outside all those spans.

    Outside them the theory predicts no value, only that w comes to rest. There the path takes the
    value that the run has once nothing moves it any more, or else at half of its last log t.
    """

    def __init__(self, run: Iterates) -> None:
        self.tail, self.step_share, self.settled = _departures_from_the_flow(run)
        settled = self.settled
        self.levels: list[Level] = []
        self.time_scales: list[np.ndarray] = []  # σ₁ = log t, σ₂ = log log t, …
        sigma = run.s
        for level in run.levels():
            if self.levels and not (settled & (sigma >= 1))[:-1].any():
                break  # The run ends before this level has begun.
            self.levels.append(level)
            self.time_scales.append(sigma)
            sigma = np.log(np.maximum(sigma, 1))
        directions = np.array([level.direction for level in self.levels])
        offset = sum(level.offset for level in self.levels)
        self.path = np.transpose(self.time_scales) @ directions + offset

        # Twice the run's own estimate. Rounding moves a mode by more, the softer it is.
        softest = min(1, *(level.stiffness for level in self.levels))
        self.numerical_error = (2 * run.error + run.rounding / np.sqrt(softest)) * run.size

        self.bounds: list[np.ndarray] = []  # On ‖r‖ within each level's span.
        residual = run.w - self.path
        self.outside = residual.copy()
        for m, level in enumerate(self.levels):
            within = level.project(residual)
            earlier = run.largest_margin(residual - self.outside, level.members) if m else 0.0
            self.bounds.append(self._bound(run, m, within, earlier))
            self.outside -= within

        # A bound on the way between now and that rest. Nothing damps the rounding of Σ αx there.
        self.drift = run.dual_rounding * run.s * (not run.full_rank)
        if not run.prediction.spans_data:
            stepping = self.step_share * _force_beyond(run, 0)
            way = remaining(run.s, _force_beyond(run, len(self.levels)) + stepping)
            rest = np.argmax((settled & (way <= self.numerical_error)) | (run.s >= run.s[-1] / 2))
            way = np.maximum(way, way[rest]) + np.maximum(self.drift, self.drift[rest])
            self.drift = np.where(settled & settled[rest], way, np.inf)
            self.path += self.outside[rest]
        self.offset = norm(self.path - np.outer(run.s, run.w_hat))  # ‖ρ‖ on the path.

        # The support's margins feel the first level alone. A numerical error δ is damped in stiff
        # directions, as Σ α (x·δ)² ≤ ‖δ‖², so a row with a large α feels less of it.
        lengths, alpha = run.row_lengths[run.support], run.alpha[run.support]
        self.margin_error: Terms = {
            "residual": lengths.max() * self.bounds[0],
            "numerical error": np.minimum(lengths, alpha**-0.5).max() * self.numerical_error,
        }

    @property
    def error(self) -> Terms:
        """A bound on ‖w − path‖."""
        noise = (len(self.levels) + 2) * self.numerical_error  # The drift has two ends.
        return {"residual": sum(self.bounds), "drift": self.drift, "numerical error": noise}

    @property
    def span_error(self) -> Terms:
        """A bound on ‖w − path‖ within the support's span."""
        return {"residual": self.bounds[0], "numerical error": 2 * self.numerical_error}

    def forcing(self, run: Iterates, m: int = 0, earlier: Any = 0.0) -> np.ndarray:
        """‖f‖ for the level with index m, per unit of log t.

        The loss's tail, and the `earlier` levels' residual, change the level's own weights by a
        factor. The later rows push freely, and a finite step bends the whole gradient.
        """
        longest = run.row_lengths[self.levels[m].members].max()
        own = run.sums.level_weights[m] * longest * np.expm1(self.tail + earlier)
        return own + _force_beyond(run, m + 1) + self.step_share * _force_beyond(run, 0)

    def _bound(self, run: Iterates, m: int, r: np.ndarray, earlier: Any) -> np.ndarray:
        level, sigma = self.levels[m], self.time_scales[m]
        bound = np.full(len(sigma), np.inf)
        if (begun := np.flatnonzero(self.settled & (sigma >= 1))).size:
            first = begun[0]
            rates = level.stiffness / (1 + run.largest_margin(r, level.members))
            # ds/dσₘ is the product of the earlier time scales.
            forcing = self.forcing(run, m, earlier) * np.prod(self.time_scales[:m], axis=0)
            size = np.linalg.norm(r[first]) + self.numerical_error[first]
            bound[first:] = gronwall_bound(size, sigma[first:], rates[first:], forcing[first:])
        return bound


def _departures_from_the_flow(run: Iterates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two shares by which the run departs from the exponential loss's flow; and when it settles.

    A row's slope is within a factor e^(±2p^μ) of e^(−u), where p is the largest slope of a sample.
    Steps follow dw/ds = g + k η' ∇²L g, with k ≤ (1 + γ)/(2(1 − γ)) and ‖∇²L‖ at most the summed
    slopes times max‖x‖²; we allow twice that term for those of higher order.
    """
    descent, mu = run.descent, min(run.objective.loss.TAIL)  # type: ignore[arg-type]
    slopes = np.exp(np.log(run.sums.total_weight / run.step) - run.s)
    largest = slopes / row_weights(run.objective).min()
    tail = (2 * largest**mu if np.isfinite(mu) else np.zeros(len(slopes))) + run.coupling

    k = 0 if descent.optimizer == "flow" else (1 + descent.gamma) / (2 * (1 - descent.gamma))
    k = _UNKNOWN_LAG if descent.least_steps else k
    step_share = 2 * k * run.step * slopes * run.row_lengths.max() ** 2

    rough = np.flatnonzero(~((tail <= 1) & (step_share <= 2 * _SMOOTH)))
    smooth_from = np.append(run.s, np.inf)[rough.max(initial=-1) + 1]
    return tail, step_share, run.s >= np.log(2) + max(smooth_from, np.log(_MEMORY * k))


def _force_beyond(run: Iterates, count: int) -> np.ndarray:
    """A bound on Σ a‖x‖ over the rows that are not in the first `count` levels."""
    later = run.sums.level_weights[count:].sum(axis=0)
    return later * run.row_lengths[run.row_levels > count].max(initial=0) + run.sums.fading_force
