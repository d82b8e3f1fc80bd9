"""Two-class rows in the layouts that XLA multiplies quickest. Each stands in for `TwoClass`."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from implicit_bias.problem.rows import Array, TwoClass

_BEYOND_CACHE = 2**21  # Entries of X from which a second thread repays its waking.


class Columns(NamedTuple):
    """Blocks of rows, transposed. XLA gives a product one thread, and runs the blocks at once."""

    blocks: tuple[Array, ...]

    @classmethod
    def of(cls, problem: TwoClass) -> "Columns":
        """The blocks do not depend on the number of cores, so neither does the rounding."""
        count = min(2 if problem.X.size >= _BEYOND_CACHE else 1, len(problem.X))
        return cls(tuple(block.T for block in np.array_split(problem.X, count)))

    @property
    def X(self) -> Array:
        return jnp.concat(self.blocks, axis=1).T

    def margins(self, w: Array) -> Array:
        return jnp.concat([w @ block for block in self.blocks])[:, None]

    def tangent(self, w: Array) -> "Columns":
        return self

    def combine(self, a: Array) -> Array:
        ends = np.cumsum([block.shape[1] for block in self.blocks])
        parts = jnp.split(a[:, 0], ends[:-1])
        return sum(block @ part for block, part in zip(self.blocks, parts, strict=True))


class SpelledOut(TwoClass):
    """Products as sums, which XLA fuses where it would call a library for a matrix product."""

    def margins(self, w: Array) -> Array:
        return (self.X.T * w[:, None]).sum(axis=0)[:, None]

    def combine(self, a: Array) -> Array:
        return (self.X.T * a[:, 0]).sum(axis=1)
