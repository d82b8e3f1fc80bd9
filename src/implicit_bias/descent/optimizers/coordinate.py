"""Coordinate descent: only the steepest weight moves, by ηₜ. The steepest move of ℓ1 norm 1."""

import jax.numpy as jnp

from implicit_bias.descent.gradients import over_loss
from implicit_bias.descent.optimizers import Optimizer, along, unit_margin_step
from implicit_bias.descent.steadying import running_mean
from implicit_bias.problem.rows import Array


def optimizer() -> Optimizer:
    step = unit_margin_step(dual=jnp.inf)
    return Optimizer(
        along(_steepest),
        over_loss,
        step,
        default_schedule="power",
        elementwise=True,
        steadying=running_mean,
    )


def _steepest(gradient: Array) -> Array:
    """Of several equally steep weights, the first."""
    positions = jnp.arange(gradient.size).reshape(gradient.shape)
    return jnp.where(positions == jnp.abs(gradient).argmax(), jnp.sign(gradient), 0.0)
