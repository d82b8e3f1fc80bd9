"""Full-batch steps in NumPy, for runs that would not repay importing JAX and compiling."""

import numpy as np

from implicit_bias.descent.update import Rule, State
from implicit_bias.problem.objective import Objective


class NumpyLoop:
    most_steps = 2**62  # In one call of `walk`.

    def __init__(self, objective: Objective, rule: Rule) -> None:
        self._objective, self._rule = objective, rule

    def first_state(self, w0: np.ndarray) -> State:
        return State.first(self._rule, w0)

    @np.errstate(all="ignore")  # The stepper notices divergence.
    def walk(self, state: State, t: int, stops: np.ndarray) -> tuple[State, np.ndarray]:
        """The state after the last of these counts of steps, and w after each."""
        saved = []
        for steps in np.diff(stops, prepend=0):
            for _ in range(steps):
                gradient = self._objective.gradient(state.w)
                state = state.moved(*self._rule.update(gradient, state.memory, state.w), gradient)
            saved.append(state.w)
        return state, np.array(saved)
