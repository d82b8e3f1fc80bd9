"""Standardizing the features, without turning rounding errors into signal."""

from dataclasses import replace

import numpy as np

from implicit_bias.datasets.dataset import Dataset

# The relative error that a short calculation leaves: values this close share 14 digits.
_ROUNDING = 32 * np.finfo(float).eps


def standardized(data: Dataset) -> Dataset:
    """Weighted mean 0 and variance 1 over the training rows. A constant feature keeps its value."""
    X, weights = data.X, data.sample_weight
    if weights is not None:
        X, weights = X[weights > 0], weights[weights > 0]
    varies = _varies(X)
    # Differences from one row are exact on a large offset, and in this unit no square overflows.
    origin, unit = X[0] * varies, np.where(varies, np.ptp(X, axis=0), 1)
    relative = (X - origin) / unit * varies
    mean = np.average(relative, 0, weights)
    relative -= mean
    variance = np.average(np.square(relative, out=relative), 0, weights)
    spread = np.where(varies, np.sqrt(variance), 1)

    def scaled(rows: np.ndarray) -> np.ndarray:
        return ((rows - origin) / unit - mean) / spread

    training = scaled(data.X)
    training[:, ~varies] = X[0, ~varies]
    validation = None if data.X_validation is None else scaled(data.X_validation)
    return replace(data, X=training, X_validation=validation)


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
