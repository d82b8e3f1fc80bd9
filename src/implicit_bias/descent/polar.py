"""UVᵀ of a matrix UΣVᵀ, over its non-zero singular values."""

import jax.numpy as jnp

from implicit_bias.problem.rows import Array

_NOISE = 1e-12  # Singular values below this share of the largest are taken for zeros.


def polar(matrix: Array) -> Array:
    left, values, right = jnp.linalg.svd(matrix, full_matrices=False)
    return (left * (values > _NOISE * values[0])) @ right
