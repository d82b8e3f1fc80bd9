"""Data and comparisons that the tests of the log-time engine share."""

import numpy as np
from sklearn import datasets

from implicit_bias.descent.descend import descend

LN10 = np.log(10)
SMALL = np.random.default_rng(0).normal(3, 1, (16, 2))


def real(name, classes=None, intercept=False):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    chosen = np.isin(y, y if classes is None else classes)
    X = np.column_stack([X, np.ones(len(X))]) if intercept else X
    return X[chosen], y[chosen]


def default_step(X):
    return 1 / np.linalg.norm(X, 2) ** 2


def relative_errors(w, expected):
    w, expected = (np.reshape(each, (len(w), -1)) for each in (w, expected))
    return np.linalg.norm(w - expected, axis=1) / np.linalg.norm(expected, axis=1)


def against_steps(X, y=None, *, horizon, **settings):
    """The run, and its largest relative difference from taking every step."""
    times = np.linspace(0, horizon, 200)
    run = descend(X, y, log10_t=times, **settings)
    stepped = descend(X, y, log10_t=times, exact=True, **settings)
    return run, relative_errors(run.w, stepped.w).max()


def raw_columns(seed, samples=12, overlap=0.3):
    """Seeded data as files have it, with an intercept: offsets, scales and a dependent column.

    The classes are bands along a line. With the chance `overlap`, two labels are swapped.
    """
    rng = np.random.default_rng(seed)
    classes, features = rng.integers(2, 5), rng.integers(1, 3)
    plain = rng.normal(size=(samples, features))
    rank = np.argsort(np.argsort(plain @ rng.normal(size=features)))
    y = rank * classes // samples
    if rng.random() < overlap:
        y[rank == 0], y[rank == samples // classes + 1] = 1, 0
    offsets = np.rint(10 ** rng.uniform(0, 10, features)) * (rng.random(features) < 0.8)
    X = np.rint(plain * 10 ** rng.uniform(2, 7, features)) + offsets
    X *= 2.0 ** (rng.integers(-25, 1) * (rng.random(features) < 0.3))
    if rng.random() < 0.4:
        X = np.column_stack([X, X.sum(axis=1) + rng.integers(3)])  # Without rounding.
    return np.column_stack([X, np.ones(samples)]), y
