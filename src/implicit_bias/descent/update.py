"""One step of a descent, written once for NumPy to run and for JAX to compile."""

from collections.abc import Callable
from typing import Any, NamedTuple

from implicit_bias.problem.rows import Array


class Rule(NamedTuple):
    """An update rule in optax's form. Written with operators alone, it needs no JAX."""

    init: Callable[[Array], Any]  # From the start to the memory.
    update: Callable[[Any, Any, Array], tuple[Array, Any]]  # (gradient, memory, w) → (move, memory)


class State(NamedTuple):
    w: Array
    lost: Array  # What rounding has taken from w, given back at the next step (Kahan).
    peak: Array  # The largest size so far of each entry of a plain gradient.
    memory: Any  # The optimizer's.

    @classmethod
    def first(cls, rule: Rule, w0: Array) -> "State":
        return cls(w0, 0 * w0, 0 * w0, rule.init(w0))

    def moved(self, move: Array, memory: Any, gradient: Array | None) -> "State":
        move = move + self.lost
        w, peak = self.w + move, self.peak
        if gradient is not None:
            peak = w.__array_namespace__().maximum(peak, abs(gradient))
        return State(w, move - (w - self.w), peak, memory)
