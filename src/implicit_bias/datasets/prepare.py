"""From a source's rows to the dataset that is descended: validation rows, weights, intercept."""

from dataclasses import replace
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np

from implicit_bias.datasets import sources
from implicit_bias.datasets.dataset import Dataset
from implicit_bias.datasets.scaling import standardized
from implicit_bias.spec.datasets import Preparation

NOISY_ROWS = 200
_FILES = ["path", "validation", "labels", "validation_labels"]


def make_dataset(source: str, seed: int = 0, **settings: Any) -> Dataset:
    """Rows from `datasets/sources/<source>.py`, which takes the settings that `prepared` lacks."""
    preparation = {key: settings.pop(key) for key in Preparation.model_fields if key in settings}
    make = import_module(f"{sources.__name__}.{source}").make
    try:
        signature(make).bind(seed, **settings)
    except TypeError as error:
        raise ValueError(f"the keys do not fit the source {source!r}: {error}") from None
    data = make(seed, **settings)
    # A folder would tie the stored dataset to where the checkout lies.
    names = {
        key: Path(settings[key]).name for key in _FILES if isinstance(settings.get(key), str | Path)
    }
    data = replace(data, settings={"source": source} | settings | names)
    return prepared(data, seed=seed, **preparation)


def prepared(data: Dataset, **settings: Any) -> Dataset:
    """The settings are those of `Preparation`.

    Validation rows are held out, or else the source's own, or else drawn with `noise`, if any.
    """
    wanted = Preparation.of(**settings)
    if data.y is None and (wanted.standardize or wanted.intercept or wanted.class_weight):
        raise ValueError(
            "intercept, standardize and class_weight need labels: folded rows have lost them"
        )
    data = replace(data, settings=data.settings | wanted.model_dump())
    if data.row_numbers is None:
        data = replace(data, row_numbers=np.arange(1, len(data.X) + 1))
    rng = np.random.default_rng([wanted.seed, 1])  # A stream apart from the source's.
    if wanted.held_out:
        data = hold_out(data, wanted.held_out, rng)
    elif wanted.noise and data.X_validation is None:
        data = with_noisy_validation(data, wanted.noise, rng)
    if wanted.standardize:
        data = standardized(data)
    if wanted.class_weight:
        data = balanced(data)
    return with_intercept(data) if wanted.intercept else data


def hold_out(data: Dataset, share: float, rng: np.random.Generator) -> Dataset:
    """Move that share of each class to the validation rows, leaving each class a training row.

    A row takes its weight along. One of weight 0 counts as absent, and is never chosen.
    """
    if data.X_validation is not None:
        raise ValueError("give either validation rows or held_out, not both")
    labels = np.zeros(len(data.X)) if data.y is None else data.y
    present = True if data.sample_weight is None else data.sample_weight > 0
    held = np.zeros(len(labels), dtype=bool)
    for label in np.unique(labels):
        members = rng.permutation(np.flatnonzero((labels == label) & present))
        held[members[: min(round(share * len(members)), len(members) - 1)]] = True
    if not held.any():
        raise ValueError(f"held_out={share} of {len(labels)} rows holds out none")
    return replace(
        data,
        X=data.X[~held],
        y=_rows(data.y, ~held),
        sample_weight=_rows(data.sample_weight, ~held),
        X_validation=data.X[held],
        y_validation=_rows(data.y, held),
        validation_weight=_rows(data.sample_weight, held),
        row_numbers=_rows(data.row_numbers, ~held),
        indices=np.flatnonzero(~held) if data.indices is None else data.indices[~held],
    )


def with_noisy_validation(data: Dataset, noise: float, rng: np.random.Generator) -> Dataset:
    """Training rows drawn with replacement, plus normal noise of `noise` × each feature's RMS.

    The classes then overlap, so any separator gets part of this distribution wrong.
    """
    weights = data.sample_weight
    shares = None if weights is None else weights / weights.sum()
    drawn = rng.choice(len(data.X), NOISY_ROWS, p=shares)
    spread = noise * np.sqrt(np.average(data.X**2, 0, weights))
    return replace(
        data, X_validation=rng.normal(data.X[drawn], spread), y_validation=_rows(data.y, drawn)
    )


def balanced(data: Dataset) -> Dataset:
    """Weights under which the classes share the total equally, in the validation loss too."""
    classes, own = np.unique(np.asarray(data.y), return_inverse=True)
    totals = np.bincount(own, data.sample_weight)
    present = totals > 0
    factors = np.divide(totals[present].mean(), totals, out=np.ones(len(totals)), where=present)

    def weighted(y: np.ndarray | None, weights: np.ndarray | None) -> np.ndarray | None:
        if y is None:
            return None
        return factors[np.searchsorted(classes, y)] * (1 if weights is None else weights)

    return replace(
        data,
        sample_weight=weighted(data.y, data.sample_weight),
        validation_weight=weighted(data.y_validation, data.validation_weight),
    )


def with_intercept(data: Dataset) -> Dataset:
    """A last feature of ones. It counts towards ‖w‖, unlike the textbook SVM's bias."""

    def extended(X: np.ndarray) -> np.ndarray:
        return np.column_stack([X, np.ones(len(X))])

    return replace(
        data,
        X=extended(data.X),
        X_validation=None if data.X_validation is None else extended(data.X_validation),
        features=None if data.features is None else np.append(data.features, "intercept"),
    )


def _rows(values: np.ndarray | None, chosen: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[chosen]
