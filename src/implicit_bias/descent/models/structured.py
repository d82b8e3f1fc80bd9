"""Optimizers that treat each of a model's arrays in its own way see θ as a tree, not flat."""

from functools import lru_cache
from typing import Any

import jax
import optax
from jax.flatten_util import ravel_pytree

from implicit_bias.descent.method import is_built_in
from implicit_bias.descent.models.model import Model
from implicit_bias.descent.models.rows import rows_of
from implicit_bias.descent.optimizers import Optimizer, along
from implicit_bias.descent.polar import polar
from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Array
from implicit_bias.spec.descent import Descent


def structured(optimizer: Optimizer, descent: Descent, objective: Objective) -> Optimizer:
    model = rows_of(objective).model
    if not is_built_in(descent):
        return _on_tree(optimizer, model)
    return _by_layer(optimizer, model) if descent.optimizer == "spectral" else optimizer


@lru_cache(maxsize=64)  # The same optimizer on the same model is compiled once.
def _on_tree(optimizer: Optimizer, model: Model) -> Optimizer:
    """For a user's transformation, whose masks and labels refer to the model's own structure."""

    def transformation(step_size: Array) -> optax.GradientTransformationExtraArgs:
        assert optimizer.transformation
        inner = optax.with_extra_args_support(optimizer.transformation(step_size))

        def update(gradient: Array, memory: Any, w: Array, **extra: Any) -> tuple[Array, Any]:
            def value_fn(theta: Any) -> Array:
                return extra["value_fn"](ravel_pytree(theta)[0])

            def grad_fn(theta: Any, step: Array) -> Any:
                return model.theta(extra["grad_fn"](ravel_pytree(theta)[0], step))

            tree = model.theta(gradient)
            in_tree = {"grad": tree, "value_fn": value_fn, "grad_fn": grad_fn}
            given = {key: in_tree.get(key, value) for key, value in extra.items()}
            move, memory = inner.update(tree, memory, model.theta(w), **given)
            return ravel_pytree(move)[0], memory

        return optax.GradientTransformationExtraArgs(lambda w: inner.init(model.theta(w)), update)

    return optimizer._replace(transformation=transformation)


@lru_cache(maxsize=64)
def _by_layer(spectral: Optimizer, model: Model) -> Optimizer:
    """Spectral descent moves each array by a matrix of spectral norm 1."""

    def of_array(array: Array) -> Array:
        return polar(array.reshape(-1, array.shape[-1] if array.ndim else 1))

    def direction(gradient: Array) -> Array:
        return ravel_pytree(jax.tree.map(of_array, model.theta(gradient)))[0]

    return spectral._replace(transformation=along(direction))
