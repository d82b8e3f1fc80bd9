"""A dataset from arrays or data frames in memory."""

from dataclasses import replace
from typing import Any

import numpy as np

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.problem.fold import checked_labels, checked_rows, checked_weights


def dataset_of(
    X: Any,
    y: Any = None,
    *,
    X_validation: Any = None,
    y_validation: Any = None,
    sample_weight: Any = None,
) -> Dataset:
    """Without `y`, the rows are folded already."""
    data = _from_arrays(X, y, sample_weight)
    if X_validation is None:
        if y_validation is not None:
            raise ValueError("y_validation needs X_validation")
        return data
    held = _from_arrays(X_validation, y_validation, None)
    return replace(data, X_validation=held.X, y_validation=held.y)


def _from_arrays(X: Any, y: Any, weights: Any) -> Dataset:
    rows = checked_rows(X)
    return Dataset(
        rows,
        None if y is None else checked_labels(y, len(rows)),
        sample_weight=None if weights is None else checked_weights(weights, len(rows)),
        features=np.array(X.columns, dtype=str) if hasattr(X, "columns") else None,
        row_numbers=np.arange(len(rows)),
        numbering="indices into X, from 0",
    )
