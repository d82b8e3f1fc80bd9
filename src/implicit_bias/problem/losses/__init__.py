"""The losses: a module each, found by its name, for NumPy and JAX arrays alike.

They import neither, so that the spec can read their tails at no cost.
"""

from typing import Any, Protocol

from implicit_bias.problem.logs import Array


class Loss(Protocol):
    """A sample's loss ℓ as a function of its margins u, of shape (samples, rivals)."""

    TAIL: tuple[float, float] | None
    """μ₋ and μ₊ in (1 − e^(−μ₋u)) e^(−u) ≤ −ℓ'(u) ≤ (1 + e^(−μ₊u)) e^(−u); None if it has none."""

    def log_value(self, u: Array) -> Array:
        """log ℓ, per sample."""

    def slope(self, u: Array) -> Array:
        """−∂ℓ/∂u, per margin: cheaper than its logarithm, but it underflows."""

    def log_slope(self, u: Array) -> Array:
        """log(−∂ℓ/∂u), per margin."""

    def bend(self, u: Array, v: Array) -> Array:
        """(∇²ℓ v) / (−∂ℓ/∂u), per margin: the curvature along v, relative to the slope."""

    def smoothness(self, objective: Any, w0: Array) -> float:
        """β_L: a bound on ‖∇²L‖ along a descent from w0."""

    def safe_step(self, objective: Any, w0: Array) -> float:
        """The default step size, below 2/β_L."""
