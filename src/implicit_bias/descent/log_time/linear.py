"""The field of the linear model, uₙ = w·xₙ, over a working set: the samples that matter for now."""

import numpy as np

from implicit_bias.descent.log_time.collocation import MIDDLE
from implicit_bias.descent.log_time.columns import Rows, outside
from implicit_bias.descent.log_time.curvature import Curvature
from implicit_bias.descent.log_time.field import Field, Trial
from implicit_bias.descent.log_time.hessian import factorise
from implicit_bias.descent.log_time.overlap import Overlap
from implicit_bias.problem.objective import Objective

_SLACK = 3.0  # How far margins may stray from those that the working set was chosen by.


class LinearField(Field):
    def __init__(self, objective: Objective) -> None:
        super().__init__(objective)
        # Two objects, so that what the working set caches goes when it does.
        self._all, self._rows = Rows(objective.rows), Rows(objective.rows)
        self.samples: np.ndarray = np.arange(len(objective.X))
        self.row_length = float(self._all.norms.max()) or 1.0
        self.rank = min(np.prod(self._all.shape), self._all.width)
        self.seconds_to_factorise = 2e-10 * float(self.rank) ** 3
        lengths = np.maximum(self._all.norms, np.finfo(float).tiny)
        self._log_sizes = np.log(np.prod(self._all.shape) * lengths) + self.log_weights
        self.reset()

    def reset(self) -> None:
        self._overlap = Overlap(self._all)
        self.at_rest = bool(self._overlap.dropped.all())

    def margins(self, W: np.ndarray) -> np.ndarray:
        return self._all.margins(W)

    def margin_change(self, trial: Trial, step: np.ndarray) -> np.ndarray:
        return self._rows.margins(step)

    def combine(self, W: np.ndarray, A: np.ndarray) -> np.ndarray:
        return self._overlap.by_tier(self._rows.combine, A, self.samples)

    def margin_terms(self, w: np.ndarray) -> np.ndarray:
        return self._rows.margin_terms(w[:, None])

    def combine_terms(self, w: np.ndarray, A: np.ndarray) -> np.ndarray:
        return self._rows.combine_terms(A)

    def rounding_of_sum(self, trial: Trial, draw: np.ndarray) -> np.ndarray:
        A = trial.A.max(axis=2, keepdims=True)
        return self._overlap.by_tier(lambda a: draw * self._rows.combine_terms(a), A, self.samples)

    def coefficients(self, log_time: np.ndarray, U: np.ndarray) -> np.ndarray:
        A = super().coefficients(log_time, U)
        if self._overlap.dropped.any():
            A[self._overlap.dropped[:, self.samples]] = 0.0
        return A

    def curvature(self, trial: Trial, h: float, mobility: np.ndarray | None) -> Curvature:
        self._overlap.sort(trial.A.max(axis=2) * self._rows.norms**2, self.samples)
        u, a = trial.U[..., MIDDLE], trial.A[..., MIDDLE]
        return factorise(self._rows, self.objective.loss, u, a, h, self._overlap.frozen, mobility)

    def free_part(self, Z: np.ndarray) -> np.ndarray:
        return outside(self._overlap.frozen, Z)

    def trial(self, log_time: np.ndarray, w: np.ndarray, Z: np.ndarray, negligible: float) -> Trial:
        """Copying rows is dear, so the working set stays unless it lacks some or has too many."""
        margins = self.margins(np.column_stack([w, Z]))
        excess = self._log_shares(log_time, margins[..., :1] + margins[..., 1:]) - np.log(
            negligible
        )
        useful = excess >= min(-4 * _SLACK, excess.max())
        if self._lacks(excess >= -_SLACK) or useful.sum() < 0.8 * len(self.samples):
            self.samples = np.flatnonzero(useful)
            del self._rows  # Before the next copy is made.
            self._rows = Rows(self._all.problem.take(self.samples))
        margins = margins[:, self.samples]
        return Trial(self.coefficients, log_time, w, margins[..., :1], Z, margins[..., 1:])

    def lacks_rows(self, trial: Trial, guess: np.ndarray, negligible: float) -> bool:
        if np.linalg.norm(trial.Z - guess, axis=0).max() * self.row_length <= _SLACK:
            return False
        shares = self._log_shares(trial.log_time, self.margins(trial.W))
        return self._lacks(shares >= np.log(negligible))

    def freeze(self, trial: Trial, curvature: Curvature, tolerance: np.ndarray) -> bool:
        """If w stands still in a tier's span, and all the other rows could not move it there."""
        for tier in reversed(self._overlap.tiers):
            in_w = np.linalg.norm(tier.span.T @ trial.Z[:, -1])
            in_margins = np.abs(trial.dU[tier.heavy[:, self.samples]]).max(initial=0)
            if in_w > tolerance[0] or in_margins > tolerance[1]:
                continue
            # ‖(1 + H)⁻¹‖ on the span: how far a unit of g moves w. Near 1, H does not hold w.
            span = self.free_part(tier.span)
            response = np.linalg.norm(span.T @ curvature.solver(np.eye(span.shape[1]))(span))
            others = (trial.A[..., -1] * self._rows.norms)[~tier.within[:, self.samples]].sum()
            if response < 0.01 and response * others <= tolerance[0]:
                self._overlap.freeze(tier)
                self.at_rest = bool(tier.within.all())
                return True
        return False

    def _log_shares(self, log_time: np.ndarray, U: np.ndarray) -> np.ndarray:
        """log(a‖x‖ times the number of rows) for each sample, from above since −ℓ'(u) ≤ e^(−u)."""
        exponents = np.where(self._overlap.dropped, -np.inf, (log_time - U).max(axis=2))
        return exponents.max(axis=0) + self._log_sizes

    def _lacks(self, needed: np.ndarray) -> bool:
        return needed[self.samples].sum() < needed.sum()
