"""From labels as files spell them to classes."""

import math

import numpy as np
import pyarrow as pa

from implicit_bias.datasets.files.cells import folded, lack_value, look_alike, number, plain
from implicit_bias.datasets.files.table import distinct

MOST_CLASSES = 1000


def label_key(label: str) -> float | str:
    """Equal for labels that may mean the same: 1, +1 and 1.0, or Cat and cat."""
    for mark in ".,":
        if math.isfinite(value := number(label, mark)):
            return value
    return folded(label).strip(" .")


def labels_of(
    column: pa.ChunkedArray, rows: np.ndarray, training: np.ndarray | None = None
) -> np.ndarray:
    """They are all numbers, or else all text. Validation rows take the `training` labels."""
    labels, codes = distinct(column)
    keys = list(map(label_key, labels))

    def where(label: str) -> str:
        return f"{label!r} in row {rows[np.argmax(codes == labels.index(label))]}"

    if training is not None:
        known = {label_key(str(each)): each for each in np.unique(training).tolist()}
        if new := [label for label in labels if label_key(label) not in known]:
            raise ValueError(
                f"the label {where(new[0])} is not among the training classes, {[*known.values()]}"
            )
        return np.array([known[key] for key in keys])[codes]
    _check_count(set(keys), len(codes), labels)
    for label, missing in zip(labels, lack_value(labels), strict=True):
        if "\n" in label:
            raise ValueError(f"the label {where(label)} runs over lines; is a quote out of place?")
        if missing:
            raise ValueError(f"a label is missing: {where(label)}; fill it in or delete the row")
    if alike := look_alike(label for label in labels if isinstance(label_key(label), str)):
        raise ValueError(
            f"the labels {where(alike[0])} and {where(alike[1])} look alike; "
            "spell them the same, or set them further apart"
        )
    if len(set(keys)) == 1:
        raise ValueError(f"it has only one class, {labels[0]!r}, and two are needed")
    is_word = np.array([isinstance(key, str) for key in keys])[codes]
    if not is_word.any():
        values = np.array(keys)
        whole = all((values % 1 == 0) & (abs(values) < 2**53))
        return values.astype(int if whole else float)[codes]
    for kind in (is_word, ~is_word):
        if kind.sum() == 1 and len(labels) > 2:
            alone = where(labels[codes[kind][0]])
            raise ValueError(f"the labels mix numbers and words, and {alone} stands alone")
    return np.array([plain(labels[keys.index(key)]) for key in keys])[codes]


def _check_count(classes: set[float | str], rows: int, labels: list[str]) -> None:
    fractions = any(isinstance(each, float) and each % 1 for each in classes)
    if len(classes) > (2 if fractions else min(MOST_CLASSES, max(20, rows / 2))):
        raise ValueError(
            f"{len(classes):,} labels in {rows:,} rows, such as {labels[0]!r}, look like "
            "measurements or names, not classes; if a table has the label in another column, "
            "name it with --label"
        )
