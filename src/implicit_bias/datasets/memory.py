"""A dataset from arrays or data frames in memory."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from implicit_bias.datasets.dataset import INDICES, Dataset
from implicit_bias.datasets.files.features import Values, columns_like, encoded
from implicit_bias.datasets.files.kinds import training_column
from implicit_bias.datasets.files.problems import Problems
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
    if (X_validation is None or y is None) != (y_validation is None):
        raise ValueError("y_validation must be given if both y and X_validation are, and else not")
    if drop_missing and not isinstance(X, pd.DataFrame) and not hasattr(X, "toarray"):
        X = pd.DataFrame(X).rename(columns=lambda j: f"column {j + 1}")
    data, values = _rows(X, y, drop_missing, None)
    if sample_weight is not None:
        weights = checked_weights(sample_weight, len(data.X) + (data.dropped or 0))
        data = replace(data, sample_weight=weights[data.row_numbers])
    if getattr(getattr(y, "dtype", None), "ordered", False):
        data = replace(data, classes=classes_of(pd.Categorical(data.y, dtype=y.dtype)))
    if (label := getattr(y, "name", None)) is not None:
        data = replace(data, label=str(label))
    if X_validation is None:
        return data
    try:
        return data.validated_on(
            _rows(_like(X, X_validation), y_validation, drop_missing, values)[0]
        )
    except ValueError as error:
        raise ValueError(f"X_validation: {error}") from None


def _rows(X: Any, y: Any, drop_missing: bool, training: Values | None) -> tuple[Dataset, Values]:
    values: Values = []
    if isinstance(X, pd.DataFrame):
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
        data, values = encoded(problems, columns, training)
    else:
        data = Dataset(X := checked_rows(X), row_numbers=np.arange(len(X)), numbering=INDICES)
    return replace(data, y=None if y is None else checked_labels(y, len(data.X))), values


def _like(training: Any, X: Any) -> Any:
    """Validation rows in the training rows' form. Two data frames are matched by name."""
    if not isinstance(training, pd.DataFrame):
        return checked_rows(X)
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
        if X.shape[1] != training.shape[1]:
            raise ValueError(f"it has {X.shape[1]} columns, but X has {training.shape[1]}")
        return X.set_axis(training.columns, axis=1)
    if absent := [name for name in training.columns if name not in X.columns]:
        raise ValueError(f"it lacks the columns {absent} of X")
    return X if X.columns.equals(training.columns) else X[training.columns]
