"""The gradient flow: dw/dt = −η∇L."""

from implicit_bias.descent.log_time.equation import gradient_flow
from implicit_bias.descent.optimizers import Optimizer


def optimizer() -> Optimizer:
    return Optimizer(None, stays_in_span=True, equation=gradient_flow)
