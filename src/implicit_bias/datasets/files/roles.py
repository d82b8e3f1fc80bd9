"""A file's table as samples: each column is checked in its role as label, weight or feature."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.datasets.files.cells import folded, is_missing, lack_value
from implicit_bias.datasets.files.columns import LABEL_NAMES, Roles
from implicit_bias.datasets.files.features import Columns, Values, columns_like, encoded
from implicit_bias.datasets.files.index import is_index, is_unnamed
from implicit_bias.datasets.files.kinds import Text, training_column
from implicit_bias.datasets.files.labels import labels_of
from implicit_bias.datasets.files.problems import Problems
from implicit_bias.datasets.files.table import Table, decimal_mark, distinct, numbers_in
from implicit_bias.spec.datasets import Reading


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
        if not (suspect := j not in kept and is_unnamed(names, j)):
            columns[j] = column = training_column(problems, j, mark, keep=j in kept)
            if j not in kept and not isinstance(column, Text):
                suspect = is_index(names[j], column, j == roles.features[0], len(filled) == 1)
        if suspect:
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
    column = problems.table.columns[j]
    weights, (cells, codes) = numbers_in(column, mark), distinct(column)
    missing = np.array(list(map(is_missing, cells)))[codes]
    problems.add_missing(j, missing)
    if (wrong := ~(missing | (np.isfinite(weights) & (weights >= 0)))).any():
        found = f"{cells[codes[wrong][0]]!r} in {problems.table.place(wrong, shown=1)}"
        problems.add(j, f"has {found}, but a weight must be a number, 0 or more", ignore=False)
    elif not weights.any():
        problems.add(j, "has no weight above 0", ignore=False)
    return weights
