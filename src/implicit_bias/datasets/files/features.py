"""From a table's columns to features and labels."""

import re

import numpy as np

from implicit_bias.datasets.files.cells import folded, is_missing, is_number
from implicit_bias.datasets.files.columns import LABEL_NAMES, Names
from implicit_bias.datasets.files.samples import Samples, check_size
from implicit_bias.datasets.files.table import Table, decimal_mark, numbers_in
from implicit_bias.spec.datasets import Reading

_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # As pandas and R save an index and read it back.
# The endings are those of user_id and PassengerId. NO is a gas.
_INDEX_NAME = re.compile(
    r"(?i:#|idx?|index|level_0|n[°º]|nr\.?|num[eé]ro|nummer|row(id|names?)?|.*[ _.]id)"
    r"|[Nn]o\.?|.*[a-z]I[Dd]"
)


def training_samples(table: Table, reading: Reading) -> Samples:
    names = table.names
    features, label = names.chosen(reading)
    if not reading.label and folded(names[label]) not in LABEL_NAMES:
        likely = LABEL_NAMES - {"y"} if "x" in names.by_name else LABEL_NAMES  # A coordinate.
        for j in (j for j in features if folded(names[j]) in likely):
            raise ValueError(
                f"the label is the last column unless named, but {names.describe(j)} looks like "
                f"it; choose with --label {names.argument(j)} or --label {names.argument(label)}"
            )
    samples, kept = _samples(table, features, label, reading), set(map(names.find, reading.keep))
    for j, values in zip(features, samples.X.T, strict=True):
        if j not in kept and _is_index(names, j, values, len(features)):
            raise ValueError(
                f"{names.describe(j)} looks like row numbers or an index; leave it out with "
                f"--ignore {names.argument(j)}, or keep it with --keep {names.argument(j)}"
            )
    return samples


def validation_samples(table: Table, training: Names, reading: Reading) -> Samples:
    """The training table's columns: by name if both have a header, and else by position."""
    features, label = training.chosen(reading)
    if any(training) and any(table.names) and table.names != training:
        for j in (j for j in [*features, label] if folded(training[j]) not in table.names.by_name):
            raise ValueError(f"it has no column named {training[j]!r}, which the training file has")
        *features, label = [table.names.find(training[j]) for j in [*features, label]]
    elif len(table.names) != len(training):
        raise ValueError(
            f"it has {len(table.names)} columns, but the training file has {len(training)}"
        )
    return _samples(table, features, label, reading)


def _samples(table: Table, features: list[int], label: int, reading: Reading) -> Samples:
    check_size(len(table.lines), len(features))
    mark = reading.decimal or decimal_mark(table, features)
    X = np.column_stack([numbers_in(table.columns[j], mark) for j in features])
    for row, feature in np.argwhere(~np.isfinite(X))[:1]:
        j = features[feature]
        cell = table.columns[j][row].as_py()
        fault = f"no finite number with the decimal mark {mark!r}" if is_number(cell) else "text"
        raise ValueError(
            f"line {table.lines[row]}, {table.names.describe(j)}, has {cell!r}, which is "
            f"{'a missing value' if is_missing(cell) else fault}; correct it, or leave the column "
            f"out with --ignore {table.names.argument(j)}"
        )
    names = [table.names[j] for j in features] if any(table.names) else None
    return Samples(X, table.columns[label], table.lines, names)


def _is_index(names: Names, j: int, values: np.ndarray, features: int) -> bool:
    """Whole numbers that seldom repeat identify rows, unless a name says what they measure."""
    if _UNNAMED.fullmatch(names[j]) and names.by_name:
        return True
    start = values[:1000]
    if (start % 1).any() or len(np.unique(start)) < 0.9 * len(start):
        return False
    nameless = j == 0 and names[j] in ("", "X")
    counts = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
    small = len(values) < 10 or features == 1  # Typed examples often count 1, 2, 3.
    return bool(_INDEX_NAME.fullmatch(names[j]) or ((nameless or counts) and not small))
