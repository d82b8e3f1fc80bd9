"""A file's table as samples: each column is checked in its role as label, weight or feature."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.datasets.files.cells import folded, lack_value
from implicit_bias.datasets.files.columns import LABEL_NAMES, Roles
from implicit_bias.datasets.files.features import Columns, Values, columns_like, encoded
from implicit_bias.datasets.files.kinds import Text, checked_numbers, training_column
from implicit_bias.datasets.files.labels import labels_of
from implicit_bias.datasets.files.problems import Problems
from implicit_bias.datasets.files.table import Table, decimal_mark, distinct
from implicit_bias.spec.datasets import Reading

_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # As pandas and R save an index and read it back.
# The endings are those of user_id and PassengerId. NO is a gas.
_INDEX_NAME = re.compile(
    r"(?i:#|idx?|index|level_0|n[°º]|nr\.?|num[eé]ro|nummer|row(id|names?)?|.*[ _.]id)"
    r"|[Nn]o\.?|.*[a-z]I[Dd]"
)


class Layout(NamedTuple):
    """What a validation table must follow."""

    roles: Roles
    values: Values
    labels: np.ndarray | None


def training_rows(table: Table, reading: Reading) -> tuple[Dataset, Layout]:
    names, problems = table.names, Problems(table, reading.drop_missing)
    roles = names.roles(reading)
    if not reading.label:
        roles = _with_likely_label(problems, reading, roles)
    # A spreadsheet may leave a margin or a gap between its columns.
    filled = [j for j in roles.features if names[j] or not table.is_blank(j)]
    roles = roles._replace(features=filled or roles.features)
    mark, kept = _mark(table, roles, reading), set(map(names.find, reading.keep))
    columns: Columns = {}
    for j in roles.features:
        is_index = bool(names.by_name and _UNNAMED.fullmatch(names[j]))
        if j in kept or not is_index:
            columns[j] = column = training_column(problems, j, mark, keep=j in kept)
            is_index = _is_index(names[j], column, j == roles.features[0], len(filled) == 1)
        if is_index and j not in kept:
            problems.add(j, f"looks like row numbers or an index (or give {problems.keeping(j)})")
    return _rows(problems, columns, roles, mark, None)


def validation_rows(table: Table, reading: Reading, training: Layout) -> Dataset:
    problems, roles = Problems(table, reading.drop_missing), table.names.roles_like(training.roles)
    mark = _mark(table, roles, reading)
    columns = columns_like(problems, roles.features, mark, training.values)
    return _rows(problems, columns, roles, mark, training)[0]


def _with_likely_label(problems: Problems, reading: Reading, roles: Roles) -> Roles:
    """The label is the last column unless named, so a name that says otherwise is a problem."""
    names = roles.names
    likely = LABEL_NAMES - {"y"} if "x" in names.by_name else LABEL_NAMES  # Or a coordinate.
    named = {j for name in likely for j in names.by_name.get(name, [])} & {*roles.features}
    if folded(names[roles.label]) in LABEL_NAMES:
        return roles
    if not named:
        problems.note = f"The label is {names.describe(roles.label)}, unless --label names another."
        return roles
    label, last = min(named), names.argument(roles.label)
    problems.add(label, f"looks like the label, but is not last (or give --label {last})", False)
    problems.options = [f"--label {names.argument(label)}"]
    return names.roles(reading.but(label=f"#{label + 1}"))


def _is_index(name: str, values: np.ndarray | Text, first: bool, alone: bool) -> bool:
    """Whole numbers that seldom repeat identify the rows, unless they may measure something.

    Row numbers would separate any data that is sorted by class. A column may be a measurement if it
    has a name of its own and gaps, or belongs to a small typed example.
    """
    if isinstance(values, Text) or not values[0].is_integer():
        return False
    nameless = first and name in ("", "X")  # R calls a saved index X.
    counts = values.min() in (0, 1) and values.max() - values.min() == len(values) - 1
    typed = len(values) < 10 or alone
    if not (_INDEX_NAME.fullmatch(name) or ((nameless or counts) and not typed)):
        return False
    return np.array_equal(values, values.round()) and len(np.unique(values)) >= 0.9 * len(values)


def _mark(table: Table, roles: Roles, reading: Reading) -> str:
    weight = [] if roles.weight is None else [roles.weight]
    return reading.decimal or decimal_mark(table, [*roles.features, *weight])


def _rows(
    problems: Problems, columns: Columns, roles: Roles, mark: str, training: Layout | None
) -> tuple[Dataset, Layout]:
    table, labels, y = problems.table, problems.table.columns[roles.label], None
    weights = None if roles.weight is None else _weights(problems, roles.weight, mark)
    cells, codes = distinct(labels)
    problems.add_missing(roles.label, lack_value(cells)[codes])
    if (complete := ~problems.missing).any():
        try:
            y = labels_of(
                labels.filter(complete), table.rows[complete], training.labels if training else None
            )
        except ValueError as error:
            problems.add(roles.label, f"cannot be the label: {error}", ignore=False)
    data, values = encoded(problems, columns, training.values if training else None)
    weights = None if weights is None else weights[complete]
    data = replace(data, y=y, sample_weight=weights, label=table.names.name(roles.label))
    return data, Layout(roles, values, y)


def _weights(problems: Problems, j: int, mark: str) -> np.ndarray:
    weights = checked_numbers(problems, j, mark, is_feature=False)
    if (negative := weights < 0).any():
        found = f"{weights[negative][0]:g} in {problems.table.place(negative, shown=1)}"
        problems.add(j, f"has {found}, but a weight must be 0 or more", ignore=False)
    elif not weights.any():
        problems.add(j, "has no weight above 0", ignore=False)
    return weights
