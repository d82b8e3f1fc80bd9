"""A dataset from arrays or data frames in memory."""

from typing import Any

import numpy as np
import pandas as pd

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.datasets.files.features import columns_like, samples_of
from implicit_bias.datasets.files.kinds import training_column
from implicit_bias.datasets.files.problems import Problems
from implicit_bias.datasets.files.samples import Samples, joined
from implicit_bias.datasets.files.table import INDICES
from implicit_bias.datasets.files.typed import table_of
from implicit_bias.problem.fold import checked_labels, checked_rows, checked_weights, classes_of


def dataset_of(
    X: Any,
    y: Any = None,
    *,
    X_validation: Any = None,
    y_validation: Any = None,
    sample_weight: Any = None,
    drop_missing: bool = False,
) -> Dataset:
    """Without `y`, the rows are folded already. A data frame's text becomes indicators."""
    if X_validation is None and y_validation is not None:
        raise ValueError("y_validation needs X_validation")
    if X_validation is not None and (y is None) != (y_validation is None):
        raise ValueError("X_validation needs y_validation if X has y, and else none")
    frame = X if isinstance(X, pd.DataFrame) else None
    if frame is None and drop_missing and not hasattr(X, "toarray"):
        frame = pd.DataFrame(X).rename(columns=lambda j: f"column {j + 1}")
    training, held = _samples(X if frame is None else frame, y, drop_missing), None
    if sample_weight is not None:
        weights = checked_weights(sample_weight, len(training.X) + training.dropped)
        training = training._replace(weights=weights[training.row_numbers])
    if X_validation is not None:
        try:
            held = _samples(_like(frame, X_validation), y_validation, drop_missing, training)
        except ValueError as error:
            raise ValueError(f"X_validation: {error}") from None
    ordered = getattr(getattr(y, "dtype", None), "ordered", False)
    label = getattr(y, "name", None)
    return joined(
        training,
        held,
        numbering=INDICES,
        label=None if label is None else str(label),
        classes=classes_of(pd.Categorical(training.labels, dtype=y.dtype)) if ordered else None,
    )


def _samples(X: Any, y: Any, drop_missing: bool, training: Samples | None = None) -> Samples:
    if not isinstance(X, pd.DataFrame):
        X = checked_rows(X)
        return Samples(X, np.arange(len(X)), None if y is None else checked_labels(y, len(X)))
    problems = Problems(table_of(X)._replace(in_memory=True), drop_missing)
    places = list(range(X.shape[1]))
    if training is None:
        columns = {j: training_column(problems, j, ".", keep=False) for j in places}
    else:
        columns = columns_like(problems, places, ".", training)
    if y is not None and np.size(y) == len(X):
        y = np.ravel(np.asarray(y, dtype=object))
        problems.add_missing(None, pd.isna(y))
        y = y[~problems.missing]
    samples = samples_of(problems, columns, training)
    return samples if y is None else samples._replace(labels=checked_labels(y, len(samples.X)))


def _like(training: pd.DataFrame | None, X: Any) -> Any:
    """Validation rows in the training rows' form. Two data frames are matched by name."""
    if training is None:
        return checked_rows(X)
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
        if X.shape[1] != training.shape[1]:
            raise ValueError(f"it has {X.shape[1]} columns, but X has {training.shape[1]}")
        return X.set_axis(training.columns, axis=1)
    if absent := [name for name in training.columns if name not in X.columns]:
        raise ValueError(f"it lacks the columns {absent} of X")
    return X if X.columns.equals(training.columns) else X[training.columns]
