"""The heavy ball: m ← γm + ∇L, then w ← w − ηm."""

from functools import partial

from implicit_bias.descent.log_time.equation import heavy_ball
from implicit_bias.descent.optimizers import Optimizer
from implicit_bias.descent.update import Rule
from implicit_bias.problem.rows import Array


def optimizer(momentum: float) -> Optimizer:
    return Optimizer(
        partial(rule, momentum=momentum),
        stays_in_span=True,
        elementwise=True,
        linear=True,
        equation=partial(heavy_ball, momentum=momentum),
    )


def rule(step: Array, momentum: float, nesterov: bool = False) -> Rule:
    def update(gradient: Array, m: Array, w: Array) -> tuple[Array, Array]:
        m = gradient + momentum * m
        return -step * (gradient + momentum * m if nesterov else m), m

    return Rule(lambda w: 0 * w, update)
