"""Nesterov's momentum, as in PyTorch and optax: m ← γm + ∇L, then w ← w − η(∇L + γm)."""

from functools import partial

from implicit_bias.descent.log_time.equation import Equation
from implicit_bias.descent.optimizers import Optimizer
from implicit_bias.descent.optimizers.momentum import rule


def optimizer(momentum: float) -> Optimizer:
    def equation(step: float) -> Equation:
        """w(t+1) − w(t) − γ(w(t) − w(t−1)) = −η((1+γ)∇L(t) − γ∇L(t−1)), with m eliminated."""
        moves = {1: 1.0, 0: -1 - momentum, -1: momentum}
        gradients = {0: 1 - momentum**2, -1: momentum**2 - momentum}  # Times 1 − γ.
        return Equation(step / (1 - momentum), moves, gradients)

    ahead = partial(rule, momentum=momentum, nesterov=True)
    return Optimizer(ahead, stays_in_span=True, elementwise=True, linear=True, equation=equation)
