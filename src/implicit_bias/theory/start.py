"""What the theory needs to know of a descent: its effective step and where it starts."""

from typing import NamedTuple

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent


class Start(NamedTuple):
    descent: Descent  # With its defaults filled in, as a result records it.
    step: float  # η'
    w0: np.ndarray

    @classmethod
    def of(cls, objective: Objective, descent: Descent) -> "Start":
        w0 = objective.start(descent.w0)
        size = descent.step_size or objective.safe_step(w0)
        step = descent.effective_step(size, objective.total_weight)
        if not 0 < step < np.inf:
            raise ValueError(f"the effective step from step_size={size} does not fit a double")
        filled = {
            "step_size": size,
            "momentum": descent.gamma,
            "w0": w0.tolist() if w0.any() else None,
        }
        return cls(descent.for_theory().but(**filled), step, w0)

    def overshoot(self, objective: Objective) -> float:
        """The largest margin of a far start, or after a large first step, in absolute value."""
        slopes = objective.slope(np.zeros((len(objective.X), objective.rivals)))
        move = self.step * objective.rows.combine(slopes)
        if self.descent.traits.adaptive:  # Adam moves each weight by at most about η a step.
            move = np.sign(move) * self.descent.step_size
        return np.abs(objective.margins(self.w0 + move)).max()
