"""From a source's rows to the dataset that is descended: validation rows, scaling, intercept."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from implicit_bias.datasets import sources
from implicit_bias.datasets.dataset import Dataset

NOISY_ROWS = 200
# The relative error that a short calculation leaves: values this close share 14 digits.
_ROUNDING = 32 * np.finfo(float).eps


def make_dataset(
    source: str,
    *,
    seed: int = 0,
    held_out: float = 0,
    noise: float | None = None,
    standardize: bool = False,
    intercept: bool = False,
    **settings: Any,
) -> Dataset:
    """Rows from `datasets/sources/<source>.py`, which takes the other settings.

    Validation rows are held out, or else the source's own, or else drawn with `noise`, if any.
    """
    data = import_module(f"{sources.__name__}.{source}").make(seed, **settings)
    if data.row_numbers is None:
        data = replace(data, row_numbers=np.arange(1, len(data.X) + 1))
    rng = np.random.default_rng([seed, 1])  # A stream apart from the source's.
    if held_out:
        data = hold_out(data, held_out, rng)
    elif noise and data.X_validation is None:
        data = with_noisy_validation(data, noise, rng)
    if standardize:
        data = standardized(data)
    return with_intercept(data) if intercept else data


def hold_out(data: Dataset, share: float, rng: np.random.Generator) -> Dataset:
    """Move that share of each class to the validation rows, leaving each class a training row."""
    labels = np.zeros(len(data.X)) if data.y is None else data.y
    held = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels == label))
        held[members[: min(round(share * len(members)), len(members) - 1)]] = True
    if not held.any():
        raise ValueError(f"held_out={share} of {len(labels)} rows holds out none")
    return replace(
        data,
        X=data.X[~held],
        y=_rows(data.y, ~held),
        X_validation=data.X[held],
        y_validation=_rows(data.y, held),
        row_numbers=_rows(data.row_numbers, ~held),
        indices=np.flatnonzero(~held),
    )


def with_noisy_validation(data: Dataset, noise: float, rng: np.random.Generator) -> Dataset:
    """Training rows drawn with replacement, plus normal noise of `noise` × each feature's RMS.

    The classes then overlap, so any separator gets part of this distribution wrong.
    """
    drawn = rng.integers(len(data.X), size=NOISY_ROWS)
    spread = noise * np.sqrt(np.mean(data.X**2, axis=0))
    return replace(
        data, X_validation=rng.normal(data.X[drawn], spread), y_validation=_rows(data.y, drawn)
    )


def standardized(data: Dataset) -> Dataset:
    """Mean 0 and variance 1 over the training rows. A constant feature keeps its value."""
    varies = _varies(data.X)
    # Differences from one row are exact on a large offset, and in this unit no square overflows.
    origin, unit = data.X[0] * varies, np.where(varies, np.ptp(data.X, axis=0), 1)
    relative = (data.X - origin) / unit * varies
    mean, spread = relative.mean(axis=0), np.where(varies, relative.std(axis=0), 1)
    del relative
    scaled = _mapped(data, lambda X: ((X - origin) / unit - mean) / spread)
    scaled.X[:, ~varies] = data.X[0, ~varies]
    return scaled


def _varies(X: np.ndarray) -> np.ndarray:
    """Whether each column differs by more than rounding, which tells 0.1 + 0.2 from 0.3."""
    size, extent = np.abs(X).max(axis=0), np.ptp(X, axis=0)
    varies = extent > 0
    for j in np.flatnonzero(varies & (extent <= _ROUNDING * np.maximum(size, 1))):
        if extent[j] <= _ROUNDING * size[j]:  # Whole numbers, such as time stamps, are exact.
            varies[j] = size[j] < 2**53 and not (X[:, j] % 1).any()
        else:  # Where terms cancel, as in 0.1 + 0.2 − 0.3, only a few last bits are left.
            varies[j] = (X[:, j] % 2.0**-64).any()
    return varies


def with_intercept(data: Dataset) -> Dataset:
    """A last feature of ones. It counts towards ‖w‖, unlike the textbook SVM's bias."""
    data = _mapped(data, lambda X: np.column_stack([X, np.ones(len(X))]))
    if data.features is None:
        return data
    return replace(data, features=np.append(data.features, "intercept"))


def _mapped(data: Dataset, change: Callable[[np.ndarray], np.ndarray]) -> Dataset:
    validation = None if data.X_validation is None else change(data.X_validation)
    return replace(data, X=change(data.X), X_validation=validation)


def _rows(values: np.ndarray | None, chosen: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[chosen]
