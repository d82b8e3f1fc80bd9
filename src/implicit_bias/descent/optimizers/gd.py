"""Gradient descent: w ← w − η∇L."""

from implicit_bias.descent.optimizers import Optimizer, along


def optimizer() -> Optimizer:
    rule = along(lambda gradient: gradient)
    return Optimizer(rule, stays_in_span=True, elementwise=True, linear=True)
