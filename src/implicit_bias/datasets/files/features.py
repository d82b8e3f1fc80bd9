"""From a table's columns to features: numbers as they are, and text as one indicator per value."""

import numpy as np

from implicit_bias.datasets.dataset import Dataset, check_size
from implicit_bias.datasets.files.cells import is_word
from implicit_bias.datasets.files.kinds import Text, checked_numbers, text_column
from implicit_bias.datasets.files.problems import Problems
from implicit_bias.datasets.files.table import Table, distinct

Columns = dict[int, np.ndarray | Text]  # By their places in the table.
Values = list[list[str] | None]  # For each column of text, those that have an indicator.


def columns_like(problems: Problems, places: list[int], mark: str, training: Values) -> Columns:
    """The validation table's columns at these places, each of the training column's kind."""
    return {
        j: checked_numbers(problems, j, mark)
        if values is None
        else text_column(problems, j, *distinct(problems.table.columns[j]), typed=values)
        for j, values in zip(places, training, strict=True)
    }


def _check_no_row_of_text(table: Table, columns: Columns) -> None:
    """Such a row would spoil every column, and leaving those out is no remedy."""
    numeric = [j for j, column in columns.items() if not isinstance(column, Text)]
    if len(numeric) < 2:
        return
    for row in np.flatnonzero(np.isnan(columns[numeric[0]]))[:100]:
        if all(is_word(table.cell(row, j)) for j in numeric):
            raise ValueError(
                f"{table.unit} {table.rows[row]} has only text where numbers should be; "
                "delete it if it is a title, a second header or a row of units"
            )


def encoded(
    problems: Problems, columns: Columns, training: Values | None
) -> tuple[Dataset, Values]:
    """The rows without missing cells. Validation rows get the `training` rows' indicators."""
    table, complete = problems.table, ~problems.missing
    _check_no_row_of_text(table, columns)
    problems.raise_any()
    rows = slice(None) if complete.all() else complete
    features, names, expanded, unseen = [], [], [], []
    values: Values = [None] * len(columns)
    for place, (j, column) in enumerate(columns.items()):
        name = table.names.name(j)
        if not isinstance(column, Text):
            features.append(column[rows])
            names.append(name)
            continue
        codes = column.codes[rows]
        present = {column.values[code]: code for code in np.flatnonzero(np.bincount(codes))}
        values[place] = wanted = (training and training[place]) or list(present)
        check_size(len(codes), len(features) + len(wanted))
        features += [codes == present.get(value, -1) for value in wanted]
        names += [f"{name}={value}" for value in wanted]
        unseen += [f"{name}={value}" for value in sorted(present.keys() - wanted)]
        expanded.append(name)
    check_size(len(features[0]), len(features))
    return Dataset(
        np.stack(features, axis=1, dtype=float),
        features=np.array(names),
        row_numbers=table.rows[rows],
        numbering=table.numbering,
        indices=None if complete.all() else np.flatnonzero(complete),
        dropped=int(problems.missing.sum()) or None,
        expanded=np.array(expanded) if expanded else None,
        unseen=np.array(unseen) if unseen else None,
    ), values
