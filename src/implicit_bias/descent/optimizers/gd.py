"""Gradient descent: w ← w − η∇L."""

from functools import partial

from implicit_bias.descent.log_time.equation import heavy_ball
from implicit_bias.descent.optimizers import Optimizer, along


def optimizer() -> Optimizer:
    rule, equation = along(lambda gradient: gradient), partial(heavy_ball, momentum=0.0)
    return Optimizer(rule, stays_in_span=True, elementwise=True, linear=True, equation=equation)
