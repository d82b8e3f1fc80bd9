"""The built-in models: for each, the start θ₀ and the scores f(θ, X)."""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from implicit_bias.problem.rows import Array
from implicit_bias.spec.models import DeepLinear, Diagonal, TwoLayer

Random = np.random.Generator


def diagonal_start(model: Diagonal, features: int, outputs: int, random: Random) -> dict:
    shape = (features,) if outputs == 1 else (outputs, features)
    return {"u": np.full(shape, model.scale), "v": np.full(shape, model.scale)}


def diagonal(model: Diagonal, theta: dict, X: Array) -> Array:
    return X @ (theta["u"] ** model.depth - theta["v"] ** model.depth).T


def deep_linear_start(model: DeepLinear, features: int, outputs: int, random: Random) -> list:
    return _layers([features, *[model.width] * (model.depth - 1), outputs], model.scale, random)


def deep_linear(model: DeepLinear, theta: list, X: Array) -> Array:
    *earlier, product = theta
    for layer in reversed(earlier):  # From the narrow end, so that the samples are met once.
        product = product @ layer
    return X @ product.T


def two_layer_start(model: TwoLayer, features: int, outputs: int, random: Random) -> dict:
    hidden, output = _layers([features, model.width, outputs], model.scale, random)
    return {"hidden": hidden, "output": output}


def two_layer(model: TwoLayer, theta: dict, X: Array) -> Array:
    """The rounded ReLU is (z + √(z² + δ²‖w‖²‖x‖²))/2 at z = w·x, which keeps it homogeneous."""
    z = X @ theta["hidden"].T
    if model.activation == "rounded_relu":
        lengths = jnp.outer((X**2).sum(axis=1), (theta["hidden"] ** 2).sum(axis=1))
        inside = z**2 + model.rounding**2 * lengths
        root = jnp.sqrt(jnp.where(inside > 0, inside, 1.0))  # √ has no derivative at a zero row.
        units = jnp.where(inside > 0, z + root, 0.0) / 2
    else:
        units = jax.nn.relu(z) ** (2 if model.activation == "squared_relu" else 1)
    return units @ theta["output"].T


def _layers(widths: list[int], scale: float, random: Random) -> list[np.ndarray]:
    return [
        random.normal(0, scale / inputs**0.5, (out, inputs)) for inputs, out in pairwise(widths)
    ]


_PARTS: dict[type, tuple[Callable, Callable]] = {
    Diagonal: (diagonal_start, diagonal),
    DeepLinear: (deep_linear_start, deep_linear),
    TwoLayer: (two_layer_start, two_layer),
}


_bound = cache(partial)  # The same settings give the same function, which is compiled once.


def network(model: Any) -> tuple[Callable, Callable]:
    """The start, from the numbers of features and outputs and a generator; and the scores."""
    start, scores = _PARTS[type(model)]
    return partial(start, model), _bound(scores, model.but(scale=1.0))
