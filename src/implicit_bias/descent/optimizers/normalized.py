"""Normalised gradient descent: w ← w − η∇L/L, which is gradient descent on log L."""

import numpy as np
import optax

from implicit_bias.descent.gradients import over_loss
from implicit_bias.descent.optimizers import Optimizer
from implicit_bias.descent.steadying import over_recent_peak
from implicit_bias.problem.losses import Loss
from implicit_bias.problem.objective import Objective


def optimizer() -> Optimizer:
    return Optimizer(
        optax.sgd,
        over_loss,
        _step,
        stays_in_span=True,
        elementwise=True,
        steadying=over_recent_peak,
    )


def _step(objective: Objective, loss: Loss, w0: np.ndarray) -> float:
    """With an exponential tail, the curvature of log L is at most max‖xₙ‖²."""
    return 1 / objective.row_norms().max() ** 2
