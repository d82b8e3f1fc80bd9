"""Sums of numbers that only fit a double as their logarithms."""

from typing import Any, TypeAlias

Array: TypeAlias = Any  # A NumPy or a JAX array.


def log_sum_exp(values: Array) -> Array:
    """log Σ exp over the last axis, for NumPy and JAX arrays alike."""
    if values.shape[-1] == 1:
        return values[..., 0]
    xp = values.__array_namespace__()
    top = values.max(axis=-1)
    return top + xp.log(xp.exp(values - top[..., None]).sum(axis=-1))
