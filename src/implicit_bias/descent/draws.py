"""The samples that each step of a mini-batch descent draws."""

from dataclasses import replace

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent

_LONGEST_EPOCH = 10**8  # Samples, with each counted by its weight.


class Draws:
    """One stream of batches, however it is cut into calls of `next`.

    Samples are drawn in proportion to their weights. Whole weights give the very batches that
    repeated rows would. The batches number the samples of `pool`.
    """

    def __init__(self, objective: Objective, descent: Descent) -> None:
        self._random, self._size = np.random.default_rng(descent.seed), descent.batch_size or 1
        weights, self._total = objective.sample_weight, objective.total_weight
        self._ends = None if weights is None else np.cumsum(weights)
        self._whole = weights is None or (not (weights % 1).any() and self._total < 2**32)
        self._replacement, self._samples = descent.replacement, len(objective.X)
        self._left = np.empty((0, self._size), dtype=np.uint32)  # Of the epoch that has begun.
        self.pool = replace(objective, sample_weight=None)
        if not descent.replacement:
            if not self._whole or self._total > _LONGEST_EPOCH:
                raise ValueError(
                    "an epoch holds each sample as often as its weight, so batches without "
                    "replacement need whole weights that add up to at most 10^8"
                )
            if self._total % self._size:  # A sample of no weight fills an epoch's last batch.
                numbers = np.arange(self._samples + 1)
                filled = self.pool.take(numbers % self._samples)
                self.pool = replace(filled, sample_weight=1.0 * (numbers < self._samples))

    def next(self, steps: int) -> np.ndarray:
        """A row of sample numbers for each step."""
        shape = (steps, self._size)
        if not self._replacement:
            if steps > len(self._left):
                self._left = np.concatenate([self._left, self._epochs(steps - len(self._left))])
            batches, self._left = self._left[:steps], self._left[steps:]
            return batches
        if self._whole:
            return self._at(self._random.integers(int(self._total), size=shape, dtype=np.uint32))
        return self._at(self._random.uniform(0, self._total, shape))

    def _epochs(self, steps: int) -> np.ndarray:
        """The batches of enough epochs for these steps, each shuffled anew."""
        total = int(self._total)
        length = -(-total // self._size)
        epochs = np.full((-(-steps // length), length * self._size), self._samples, dtype=np.uint32)
        in_order = np.broadcast_to(self._at(np.arange(total)), (len(epochs), total))
        epochs[:, :total] = self._random.permuted(in_order, axis=1)
        return epochs.reshape(-1, self._size)

    def _at(self, positions: np.ndarray) -> np.ndarray:
        """The samples at these positions on a line, of which each takes its weight's length."""
        return positions if self._ends is None else self._ends[:-1].searchsorted(positions, "right")
