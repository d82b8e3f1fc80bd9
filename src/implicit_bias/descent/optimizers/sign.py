"""Sign descent: w ← w − ηₜ sign(∇L), the steepest move of ℓ∞ norm 1."""

import optax

from implicit_bias.descent.gradients import in_logs
from implicit_bias.descent.optimizers import Optimizer, unit_margin_step
from implicit_bias.descent.steadying import running_mean


def optimizer() -> Optimizer:
    return Optimizer(
        optax.sign_sgd,
        lambda objective, w: in_logs(objective, w).sign,
        unit_margin_step(dual=1),
        default_schedule="power",
        elementwise=True,
        steadying=running_mean,
    )
