"""The path that the theory predicts for a run, as a function of log t."""

from typing import NamedTuple

import numpy as np

from implicit_bias.spec.descent import Descent
from implicit_bias.theory.prediction import Prediction


class Asymptote(NamedTuple):
    """One prediction serves every covered run on its data, once restated for that run."""

    prediction: Prediction
    step: float  # The run's effective step η'.
    w0: list | None  # The run's start, as its settings record it.

    def w(self, log_t: np.ndarray) -> np.ndarray:
        """ŵ₁ log t + ŵ₂ log log t + … + w̃ (Theorem 13). A logarithm counts once it is positive."""
        p = self.prediction
        w, scale = p.w_tilde + p.w_hat * np.log(self.step / p.effective_step), log_t
        change = np.ravel(self.w0 or 0.0) - np.ravel(p.settings.get("w0") or 0.0)
        if p.spans_data and change.any():  # No gradient moves the start outside the data's span.
            w += change.reshape(w.shape) - p.within_span(change.reshape(w.shape))
        for level in p.levels:
            w = w + np.multiply.outer(scale, level)
            scale = np.log(np.maximum(scale, 1))
        return w

    def log_loss(self, log_t: np.ndarray) -> np.ndarray:
        """The logarithm of ‖ŵ‖²/(η't) (Theorem 5, eq. 11)."""
        return -2 * np.log(self.prediction.margin) - np.log(self.step) - log_t

    @property
    def log_start(self) -> float:
        """Where the support's predicted margins pass 1. Before, w may even point away from ŵ."""
        return 1 + np.log(self.prediction.alpha.max()) - np.log(self.step)


def stability_limit(descent: Descent) -> float | None:
    """The largest curvature at which steps on a quadratic do not grow; None if it is not known.

    That is 2/η for GD, 2(1+γ)/η for the heavy ball, and 2(1+γ)/((1+2γ)η) for Nesterov's: there a
    root of the step's characteristic polynomial reaches −1.
    """
    is_plain = descent.schedule_name == "constant" and not descent.batch_size
    if descent.optimizer not in ("gd", "momentum", "nesterov") or not (
        is_plain and descent.step_size
    ):
        return None
    ahead = 1 + 2 * descent.gamma if descent.optimizer == "nesterov" else 1
    return 2 * (1 + descent.gamma) / (ahead * descent.step_size)
