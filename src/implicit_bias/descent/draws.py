"""The samples that each step of a mini-batch descent draws."""

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent


class Draws:
    """One stream of batches, however it is cut into calls of `next`.

    Samples are drawn in proportion to their weights. Whole weights give the very batches that
    repeated rows would.
    """

    def __init__(self, objective: Objective, descent: Descent) -> None:
        self._random, self._size = np.random.default_rng(descent.seed), descent.batch_size or 1
        weights, self._total = objective.sample_weight, objective.total_weight
        self._ends = None if weights is None else np.cumsum(weights)
        self._whole = weights is None or (not (weights % 1).any() and self._total < 2**32)

    def next(self, steps: int) -> np.ndarray:
        """A row of sample numbers for each step."""
        shape = (steps, self._size)
        if self._whole:
            return self._at(self._random.integers(int(self._total), size=shape, dtype=np.uint32))
        return self._at(self._random.uniform(0, self._total, shape))

    def _at(self, positions: np.ndarray) -> np.ndarray:
        """The samples at these positions on a line, of which each takes its weight's length."""
        return positions if self._ends is None else self._ends[:-1].searchsorted(positions, "right")
