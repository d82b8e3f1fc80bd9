"""The field of the linear model, uₙ = w·xₙ, over a working set: the samples that matter for now."""

from collections.abc import Callable

import numpy as np

from implicit_bias.descent.log_time.collocation import MIDDLE
from implicit_bias.descent.log_time.columns import Rows, outside
from implicit_bias.descent.log_time.curvature import Curvature
from implicit_bias.descent.log_time.field import EPSILON, Field, Trial
from implicit_bias.descent.log_time.hessian import LARGEST_RANK, Hessian, seconds_to_factorise
from implicit_bias.descent.log_time.overlap import Overlap
from implicit_bias.problem.objective import Objective

_MOST_ROWS = 10**7  # Each takes about 2 kB.
_MOST_PRODUCTS = 10**10  # Samples × weights. So many take over an hour.
_SLACK = 3.0  # How far margins may stray from those that the working set was chosen by.


class LinearField(Field):
    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        # Two objects, so that what the working set caches goes when it does.
        self._all, self._rows = Rows(objective.rows), Rows(objective.rows)
        self.samples: np.ndarray = np.arange(len(objective.X))
        self.row_length = float(self._all.norms.max()) or 1.0
        self.seconds_to_factorise = seconds_to_factorise(self._all)
        rows, products = np.prod(self._all.shape), len(objective.X) * self._all.width
        self.too_large = bool(rows > _MOST_ROWS or products > _MOST_PRODUCTS)
        lengths = np.maximum(self._all.norms, np.finfo(float).tiny)
        self._log_sizes = np.log(rows * lengths) + self.log_weights
        self.reset(isotropic=True)

    def reset(self, isotropic: bool) -> None:
        self._overlap, self._isotropic = Overlap(self._all, isotropic), isotropic
        self.at_rest = bool(self._overlap.dropped.all())

    def margins(self, W: np.ndarray) -> np.ndarray:
        return self._all.margins(W)

    def margin_change(self, trial: Trial, step: np.ndarray) -> np.ndarray:
        return self._rows.margins(step)

    def combine(self, W: np.ndarray, A: np.ndarray) -> np.ndarray:
        """In the frame's coordinates, while there are heavy rows or frozen directions."""
        return self._sum(self._rows.combine, A)

    def gradient(self, trial: Trial) -> np.ndarray:
        return self._rows.combine(trial.A)

    def residual(self, trial: Trial, required: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        if not (frame := self._overlap.frame):
            return super().residual(trial, required)
        g = self._sum(self._rows.combine, trial.A)
        return g - frame.basis.T @ required(frame.dual @ g)

    def margin_terms(self, w: np.ndarray) -> np.ndarray:
        return self._rows.margin_terms(w)

    def combine_terms(self, w: np.ndarray, A: np.ndarray) -> np.ndarray:
        return self._rows.combine_terms(A)

    def rounding_of_sum(self, trial: Trial, draw: np.ndarray) -> np.ndarray:
        A = trial.A.max(axis=2, keepdims=True)
        return self._sum(lambda a: draw * self._rows.combine_terms(a), A)

    def coefficients(self, log_time: np.ndarray, U: np.ndarray) -> np.ndarray:
        A = super().coefficients(log_time, U)
        if self._overlap.dropped.any():
            A[self._overlap.dropped[:, self.samples]] = 0.0
        return A

    def curvature(self, trial: Trial, h: float, mobility: np.ndarray | None) -> Curvature:
        if self._all.width <= LARGEST_RANK:
            self._overlap.sort(trial.A.max(axis=2) * self._rows.norms**2, self.samples, mobility)
        u, a = trial.U[..., MIDDLE], trial.A[..., MIDDLE]
        H, frame = Hessian(self._rows, self.objective.loss, u, a, h), self._overlap.frame
        return H.graded(frame, self.samples) if frame else H.plain(mobility)

    def free_part(self, Z: np.ndarray) -> np.ndarray:
        Z = outside(self._overlap.frozen, Z)
        return self._all.centred(Z) if self._isotropic else Z

    def trial(self, log_time: np.ndarray, w: np.ndarray, Z: np.ndarray, negligible: float) -> Trial:
        """Copying rows is dear, so the working set stays unless it lacks some or has too many."""
        margins = self.margins(np.column_stack([w, Z]))
        excess = self._log_excess(log_time, margins[..., :1] + margins[..., 1:], negligible)
        useful = (excess >= min(-2 * _SLACK, excess.max())).any(axis=0)
        lacking = np.delete(excess, self.samples, axis=1) >= -_SLACK
        if lacking.any() or useful.sum() < 0.8 * len(self.samples):
            self.samples = np.flatnonzero(useful)
            del self._rows, self.working  # Before the next copy is made.
            self.working = self.objective.take(self.samples)
            self._rows = Rows(self.working.rows)
        # A negligible row's margin may be off by a hundredth of its distance from mattering.
        self._negligible = excess < -_SLACK
        importance = np.where(self._negligible, 100 * self.margin_tolerance / -excess, 1.0)
        u, dU = np.split(margins.T.take(self.samples, axis=1).T, [1], axis=2)
        return Trial(self.coefficients, log_time, w, u, Z, dU, importance[:, self.samples, None])

    def stray(self, trial: Trial, h: float) -> float:
        """By the tilt of the spans, but no further than if nothing confined the rounding of g."""
        tilt = self._overlap.frame.tilt if self._overlap.frame else 0.0
        aside = tilt * np.linalg.norm(trial.Z[:, -1])
        if aside and not self._overlap.frozen.size:
            return min(aside, 10 * EPSILON * h * (trial.A.max(axis=2) @ self._rows.norms).sum())
        return aside

    def lacks_rows(self, trial: Trial, guess: np.ndarray, negligible: float) -> bool:
        if np.linalg.norm(trial.Z - guess, axis=0).max() * self.row_length <= _SLACK:
            return False
        excess = self._log_excess(trial.log_time, self.margins(trial.W), negligible)
        return bool((excess[self._negligible] >= 0).any())

    def freeze(self, trial: Trial, curvature: Curvature, tolerance: np.ndarray) -> bool:
        """If w stands still in a tier's span, its rows balance, and the others cannot move it."""
        for tier in reversed(self._overlap.tiers):
            frame, depth = self._overlap.frame, self._overlap.depth(tier)
            assert frame
            inside, span = tier.span.rows[:, self.samples], frame.dual[:, :depth]
            in_margins = np.abs(trial.dU[inside]).max(initial=0)
            if np.linalg.norm(trial.Z[:, -1] @ span) > tolerance[0] or in_margins > tolerance[1]:
                continue
            # (1 + H)⁻¹ on the span: how far a unit of g moves w. Near 1, H does not hold w.
            moves = curvature.solver(np.eye(depth))(np.eye(frame.basis.shape[1], depth))
            response, a = np.linalg.norm(span.T @ moves), trial.A[..., -1]
            # Newton's step for the tier's own loss is 0 at its minimum, and 1 in some margin if
            # its rows can be separated.
            step = moves @ self.combine(trial.W, (a * inside)[..., None])[:depth]
            balanced = np.abs(self._rows.margins(step)[inside]).max(initial=0) <= 10 * tolerance[1]
            others = (a * self._rows.norms)[~inside].sum()
            if balanced and response < 0.01 and response * others <= tolerance[0]:
                self._overlap.freeze(tier)
                self.at_rest = bool(tier.span.rows.all())
                return True
        return False

    def _sum(self, total: Callable[[np.ndarray], np.ndarray], A: np.ndarray) -> np.ndarray:
        frame = self._overlap.frame
        return frame.coordinates(total, A, self.samples) if frame else total(A)

    def _log_excess(self, log_time: np.ndarray, U: np.ndarray, negligible: float) -> np.ndarray:
        """log of each row's a‖x‖ over its share of `negligible`, by the bound −ℓ'(u) ≤ e^(−u)."""
        exponents = np.where(self._overlap.dropped, -np.inf, (log_time - U).max(axis=2))
        return exponents + (self._log_sizes - np.log(negligible))
