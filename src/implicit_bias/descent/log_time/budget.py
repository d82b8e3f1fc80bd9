"""How many exact steps are worth taking, by estimates of time that are the same on any machine."""

import math

import numpy as np

from implicit_bias.descent.log_time.equation import Equation
from implicit_bias.descent.log_time.field import Field
from implicit_bias.descent.log_time.integrate import fewest_steps

# In seconds of stepping.
_RATHER_STEP = 1.0  # To a rough patch, where a jump would also do but is less accurate.
_PATIENCE = 10.0  # For a run to settle.
_FEASIBLE = 600.0  # For a run that must take every step.


class Budget:
    """All in steps."""

    def __init__(self, field: Field, equation: Equation, seconds_per_step: float) -> None:
        # The curve is tested on two intervals, and not before the steps have cost as much as H.
        least = max(2 * fewest_steps(equation), field.seconds_to_factorise / seconds_per_step)
        stretch = 2 ** int(np.ceil(np.log2(least)))
        self.first_stretch = max(stretch, math.ceil(equation.least_steps / equation.growth))
        self.rather_step = _RATHER_STEP / seconds_per_step
        self.patience = max(_PATIENCE / seconds_per_step, 32 * stretch, 4 * equation.least_steps)
        self.feasible = _FEASIBLE / seconds_per_step

    @property
    def reach(self) -> float:
        """The log10_t that can always be stepped to."""
        return float(np.floor(10 * np.log10(self.feasible)) / 10)
