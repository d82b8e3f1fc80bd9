"""Full-batch steps in NumPy, for runs that would not repay importing JAX and compiling."""

import numpy as np

from implicit_bias.descent.update import Rule, State
from implicit_bias.problem.objective import Objective

# Entries of X in a block of rows. It stays in the cache between its two products, and is just
# large enough for OpenBLAS to use its threads.
_BLOCK = 2**19


class NumpyLoop:
    most_steps = 2**62  # In one call of `walk`.

    def __init__(self, objective: Objective, rule: Rule) -> None:
        samples, features = objective.X.shape
        self._rule, rows = rule, max(-(-_BLOCK // features), 64)
        if objective.X.size < 4 * _BLOCK:
            rows = samples
        self._blocks = [objective.take(slice(i, i + rows)) for i in range(0, samples, rows)]

    def first_state(self, w0: np.ndarray) -> State:
        return State.first(self._rule, w0)

    @np.errstate(all="ignore")  # The stepper notices divergence.
    def walk(self, state: State, t: int, stops: np.ndarray) -> tuple[State, np.ndarray]:
        """The state after the last of these counts of steps, and w after each."""
        saved, (first, *others) = [], self._blocks
        for steps in np.diff(stops, prepend=0):
            for _ in range(steps):
                gradient = first.gradient(state.w)
                for block in others:
                    gradient += block.gradient(state.w)
                state = state.moved(*self._rule.update(gradient, state.memory, state.w), gradient)
            saved.append(state.w)
        return state, np.array(saved)
