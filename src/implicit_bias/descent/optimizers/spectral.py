"""Spectral descent: W ← W − ηₜUVᵀ where ∇L = UΣVᵀ, the steepest move of spectral norm 1."""

import jax.numpy as jnp

from implicit_bias.descent.gradients import over_loss
from implicit_bias.descent.optimizers import Optimizer, along, unit_margin_step
from implicit_bias.descent.polar import polar
from implicit_bias.descent.steadying import running_mean
from implicit_bias.problem.rows import Array


def optimizer() -> Optimizer:
    step = unit_margin_step(dual=2)
    return Optimizer(
        along(_polar),
        over_loss,
        step,
        default_schedule="power",
        stays_in_span=True,
        steadying=running_mean,
    )


def _polar(gradient: Array) -> Array:
    """UVᵀ over the non-zero singular values. With two classes that is ∇L/‖∇L‖."""
    if gradient.ndim == 1:
        length = jnp.linalg.norm(gradient)
        return gradient / jnp.where(length > 0, length, 1.0)
    # The classes' rows sum to zero; what rounding leaves of that sum is no direction to follow.
    return polar(gradient - gradient.mean(axis=0))
