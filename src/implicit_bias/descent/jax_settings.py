"""The JAX settings under which steps are taken, whatever the caller has chosen for their code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import jax
import jax.experimental

# Before JAX 0.8 it was experimental.
_enable_x64 = (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64


@contextmanager
def jax_settings() -> Iterator[None]:
    """Doubles, NumPy's broadcasting, and the CPU: small serial steps gain nothing from a GPU."""
    device, process = _started()
    if process != os.getpid():
        raise RuntimeError(
            "JAX would hang in this worker, which was forked after JAX had started: start the "
            'workers with multiprocessing.get_context("spawn")'
        )
    with (
        _enable_x64(True),
        jax.numpy_rank_promotion("allow"),
        jax.numpy_dtype_promotion("standard"),
        jax.default_device(device),
    ):
        yield


@cache
def _started() -> tuple[Any, int]:
    """The device, and the process in which JAX started.

    JAX starts only the platforms that JAX_PLATFORMS lists, so the CPU is added behind them. If
    it has started without the CPU already, its default device has to do.
    """
    listed = jax.config.jax_platforms  # type: ignore[attr-defined]
    if listed and "cpu" not in listed.split(","):
        jax.config.update("jax_platforms", f"{listed},cpu")
    try:
        default = jax.devices()[0]
    finally:
        jax.config.update("jax_platforms", listed)
    try:
        return jax.devices("cpu")[0], os.getpid()
    except RuntimeError:
        return default, os.getpid()
