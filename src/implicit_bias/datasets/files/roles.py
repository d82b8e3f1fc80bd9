"""A file's table as samples: each column is checked in its role as label, weight or feature."""

import numpy as np

from implicit_bias.datasets.files.cells import folded, is_missing, lack_value
from implicit_bias.datasets.files.columns import LABEL_NAMES, Roles
from implicit_bias.datasets.files.features import Columns, columns_like, samples_of
from implicit_bias.datasets.files.index import is_index, is_unnamed
from implicit_bias.datasets.files.kinds import Text, training_column
from implicit_bias.datasets.files.labels import labels_of
from implicit_bias.datasets.files.problems import Problems
from implicit_bias.datasets.files.samples import Samples
from implicit_bias.datasets.files.table import Table, decimal_mark, distinct, numbers_in
from implicit_bias.spec.datasets import Reading


def training_samples(table: Table, reading: Reading) -> tuple[Samples, Roles]:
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
    return _samples(problems, columns, roles, mark, None), roles


def validation_samples(table: Table, reading: Reading, training: Samples, roles: Roles) -> Samples:
    problems, roles = Problems(table, reading.drop_missing), table.names.roles_like(roles)
    mark = _mark(table, roles, reading)
    columns = columns_like(problems, roles.features, mark, training)
    return _samples(problems, columns, roles, mark, training)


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


def _samples(
    problems: Problems, columns: Columns, roles: Roles, mark: str, training: Samples | None
) -> Samples:
    table, labels = problems.table, problems.table.columns[roles.label]
    weights = None if roles.weight is None else _weights(problems, roles.weight, mark)
    cells, codes = distinct(labels)
    problems.add_missing(roles.label, lack_value(cells)[codes])
    if not (complete := ~problems.missing).all():
        labels = labels.filter(complete)
    y = None
    try:
        if complete.any():
            y = labels_of(labels, table.rows[complete], training and training.labels)
    except ValueError as error:
        problems.add(roles.label, f"cannot be the label: {error}", ignore=False)
    samples = samples_of(problems, columns, training)
    return samples._replace(labels=y, weights=None if weights is None else weights[complete])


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
