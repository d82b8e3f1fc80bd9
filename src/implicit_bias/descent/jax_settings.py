"""The JAX settings under which steps are taken, whatever the caller has chosen for their code."""

from collections.abc import Iterator
from contextlib import contextmanager

import jax


@contextmanager
def jax_settings() -> Iterator[None]:
    """Doubles, NumPy's broadcasting, and the CPU: small serial steps gain nothing from a GPU."""
    with (
        jax.enable_x64(True),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.default_device(jax.devices("cpu")[0]),
    ):
        yield
