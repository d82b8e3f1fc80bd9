"""What every reader returns, and how much it may hold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from implicit_bias.datasets.dataset import Dataset

MOST_VALUES = 10**9  # Rows × features: 8 GB as doubles.
MOST_FEATURES = 10**6


class Samples(NamedTuple):
    X: np.ndarray
    row_numbers: np.ndarray
    labels: Any = None  # A column as the file spells it, until `y` is made of it.
    features: list[str] | None = None  # Their names.
    weights: np.ndarray | None = None
    kept: np.ndarray | None = None  # The rows' places, if some had missing cells.
    values: Sequence[list[str] | None] = ()  # For each column of text, those with an indicator.
    expanded: Sequence[str] = ()  # The names of those columns.
    unseen: Sequence[str] = ()  # Each "column=value" without an indicator.
    dropped: int = 0


def joined(training: Samples, validation: Samples | None, **fields: Any) -> Dataset:
    """The dataset of samples whose labels are classes by now."""
    if validation is not None:
        if (width := validation.X.shape[1]) != training.X.shape[1]:
            raise ValueError(
                f"the validation rows have {width} features, but the training rows have "
                f"{training.X.shape[1]}"
            )
        fields |= {
            "X_validation": validation.X,
            "y_validation": validation.labels,
            "validation_weight": validation.weights,
            "unseen": _texts(validation.unseen),
        }
    return Dataset(
        training.X,
        training.labels,
        features=_texts(training.features),
        row_numbers=training.row_numbers,
        indices=training.kept,
        sample_weight=training.weights,
        expanded=_texts(training.expanded),
        dropped=training.dropped + (validation.dropped if validation else 0) or None,
        **fields,
    )


def check_size(rows: int, features: int) -> None:
    """Call it before the memory is taken."""
    if features > MOST_FEATURES:
        raise ValueError(f"{features:,} features are past the size limit of {MOST_FEATURES:,}")
    if rows * features > MOST_VALUES:
        raise ValueError(
            f"{rows:,} rows of {features:,} features are past the size limit of "
            f"{MOST_VALUES:,} values"
        )


def _texts(texts: Sequence[str] | None) -> np.ndarray | None:
    return np.array(texts) if texts else None
