"""AdaGrad: s ← s + (∇L)², then w ← w − η∇L/√(s + ε), entry by entry."""

from functools import partial

import numpy as np
import optax

from implicit_bias.descent.optimizers import Optimizer, check_range


def optimizer(initial_accumulator_value: float = 0.1, eps: float = 1e-7) -> Optimizer:
    options = {"initial_accumulator_value": initial_accumulator_value, "eps": eps}
    check_range(np.inf, **options)
    floor = np.sqrt(initial_accumulator_value + eps)  # So that η/√(s + ε) is always a safe step.
    return Optimizer(
        partial(optax.adagrad, **options),
        default_step=lambda objective, loss, w0: floor * loss.safe_step(objective, w0),
        elementwise=True,
    )
