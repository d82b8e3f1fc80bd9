"""A dataset with its prediction and its descents, and what several claims measure on them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from implicit_bias.measure import stacks
from implicit_bias.measure.claims.check import DoesNotApply
from implicit_bias.measure.claims.traces import Traces
from implicit_bias.measure.stacks import EPS, lengths
from implicit_bias.problem.logs import log_sum_exp
from implicit_bias.problem.losses import loss_named
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Problem
from implicit_bias.theory.prediction import Prediction, effective_step


@dataclass(frozen=True, eq=False)
class Evidence:
    """Vectors are flat. An array over time has a row per saved iterate."""

    problem: Problem
    prediction: Prediction
    traces: Traces
    validation: Problem | None = None

    loss = property(lambda self: loss_named(self.traces.settings["loss"]))
    w = property(lambda self: self.traces.w)
    w_hat = property(lambda self: self.prediction.w_hat.ravel())
    w_tilde = property(lambda self: self.prediction.w_tilde.ravel())
    length = property(lambda self: np.linalg.norm(self.w_hat), doc="‖ŵ‖")
    is_flow = property(lambda self: self.traces.settings["optimizer"] == "flow")

    @cached_property
    def s(self) -> np.ndarray:
        log10_t: Any = self.traces.log10_t
        return log10_t * np.log(10) if self.is_flow else stacks.log_steps(log10_t)

    @cached_property
    def rate(self) -> float:
        """η' = η/(1−γ)."""
        settings = self.traces.settings
        return effective_step(settings["step_size"], settings["momentum"], None, len(self.alpha))

    @cached_property
    def lag(self) -> float:
        """k in dw/ds = g + k Hg/t, the equation that the steps follow."""
        momentum = self.traces.settings["momentum"]
        return 0.0 if self.is_flow else (1 + momentum) / (2 * (1 - momentum))

    @cached_property
    def alpha(self) -> np.ndarray:
        return stacks.per_row(self.problem, self.prediction.alpha)

    @cached_property
    def on_margin(self) -> np.ndarray:
        return stacks.per_row(self.problem, self.prediction.on_margin)

    @cached_property
    def row_levels(self) -> np.ndarray:
        return stacks.per_row(self.problem, self.prediction.row_levels)

    support = property(lambda self: self.row_levels == 1, doc="S₁")
    degenerate = property(lambda self: (self.on_margin & ~self.support).any())

    @cached_property
    def row_lengths(self) -> np.ndarray:
        return stacks.row_lengths(self.problem)

    def margins_of(self, w: np.ndarray) -> np.ndarray:
        return stacks.margins(self.problem, np.atleast_2d(w)).reshape(*w.shape[:-1], -1)

    @cached_property
    def u(self) -> np.ndarray:
        return self.margins_of(self.w)

    @cached_property
    def r(self) -> np.ndarray:
        return self.w - np.outer(self.s, self.w_hat) - self.w_tilde

    @cached_property
    def log_weights(self) -> np.ndarray:
        return (
            np.log(self.rate) + self.s[:, None] + stacks.log_slopes(self.problem, self.loss, self.u)
        )

    @cached_property
    def weights(self) -> np.ndarray:
        """aₙ = t η' (−ℓ'(w·xₙ)), so that t Δw = Σ aₙxₙ."""
        return np.exp(self.log_weights)

    @cached_property
    def velocity(self) -> np.ndarray:
        return stacks.combine(self.problem, self.weights)

    @cached_property
    def log_loss(self) -> np.ndarray:
        return log_sum_exp(self._log_values)

    @cached_property
    def tail(self) -> np.ndarray:
        """Per row, a bound on how far the slope is from e^(−u), as |log(−ℓ' eᵘ)|."""
        return self.tail_at(self._log_values).repeat(self.problem.rivals, axis=1)

    def tail_at(self, log_value: np.ndarray) -> np.ndarray:
        """That bound where the loss is at most this: ℓ^μ, which for the logistic loss is exact."""
        exponent = min(self.loss.TAIL)
        return np.exp(exponent * log_value) if np.isfinite(exponent) else np.zeros_like(log_value)

    @cached_property
    def rounding(self) -> float:
        """The relative error of a support row's margin, whose terms may cancel."""
        sizes = np.abs(self.problem.rows(np.flatnonzero(self.support))) @ np.abs(self.w_hat)
        return float((8 * EPS + self.prediction.kkt_residual) * sizes.max())

    @cached_property
    def reached(self) -> np.ndarray:
        """The largest ‖w‖ so far, and no less than the predicted path's."""
        path = self.s * self.length + np.linalg.norm(self.w_tilde)
        return np.maximum.accumulate(np.maximum(lengths(self.w), path))

    @cached_property
    def smoothness(self) -> float:
        w0: Any = self.traces.w0
        return float(
            self.loss.smoothness(
                Objective(self.problem, self.loss, np.empty(0)),
                w0.reshape(self.problem.weight_shape),
            )
        )

    @cached_property
    def log_first_loss(self) -> float:
        u = self.margins_of(np.atleast_2d(self.traces.w0))  # type: ignore[arg-type]
        return float(log_sum_exp(stacks.log_values(self.problem, self.loss, u))[0])

    first_loss = property(lambda self: np.exp(self.log_first_loss), doc="L(w(0))")

    @cached_property
    def _log_values(self) -> np.ndarray:
        return stacks.log_values(self.problem, self.loss, self.u)

    def assume_tail(self) -> None:
        if self.loss.TAIL is None:
            raise DoesNotApply("the loss has no exponential tail")

    def assume_one_level(self) -> None:
        self.assume_tail()
        if self.degenerate:
            raise DoesNotApply("the data is degenerate: a row on the margin has no weight")

    def assume_degenerate(self) -> None:
        self.assume_tail()
        if not self.degenerate:
            raise DoesNotApply("the data is not degenerate: every row on the margin has weight")

    def assume_safe_descent(self, *, steps: bool = False) -> None:
        """Plain descent with η < 2/β_L, or, unless the claim is about `steps`, the flow."""
        if self.traces.settings["momentum"]:
            raise DoesNotApply("the proof's constants are those of descent without momentum")
        if self.is_flow and steps:
            raise DoesNotApply("the gradient flow takes no steps")
        if not self.is_flow and self.rate * self.smoothness >= 2:
            raise DoesNotApply(f"the step size is not below 2/β_L = {2 / self.smoothness:.3g}")
