"""Columns of cells, and the numbers that they spell."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from implicit_bias.datasets.files.cells import feature_value, number
from implicit_bias.datasets.files.columns import Names


class Table(NamedTuple):
    names: Names
    columns: list[pa.ChunkedArray]
    lines: np.ndarray  # Each row's, from 1.
    separator: str


def distinct(column: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """The different cells, and each row's index into them."""
    cells = column.unique()
    return cells.to_pylist(), pc.index_in(column, cells).to_numpy()


def numbers_in(column: pa.ChunkedArray, mark: str) -> np.ndarray:
    """`feature_value` of each cell, many times quicker where they are plain."""
    plain = column
    if mark == ",":
        plain = pc.replace_substring(pc.replace_substring(column, ".", "'"), ",", ".")
    with suppress(pa.ArrowInvalid):
        return plain.cast(pa.float64()).to_numpy()
    cells, codes = distinct(column)
    return np.array([feature_value(cell, mark) for cell in cells])[codes]


def decimal_mark(table: Table, features: list[int]) -> str:
    """The mark of the first cell that reads one way only.

    Where all are like 1,234, the separator settles it if it customarily goes with that mark.
    """
    (customary, other), doubtful = ",." if table.separator == ";" else ".,", None
    for column in (table.columns[j] for j in features):
        for row in np.flatnonzero(pc.match_substring_regex(column, r"\d[.,]|[.,]\d")):
            cell = column[row].as_py()
            marks = [mark for mark in ".," if not np.isnan(feature_value(cell, mark))]
            if len(marks) == 1:
                return marks[0]
            if marks and other in cell:
                doubtful = doubtful or (table.lines[row], cell)
    if doubtful:
        line, cell = doubtful
        raise ValueError(
            f"{cell!r} on line {line} may be {number(cell, '.'):g} or {number(cell, ','):g}; "
            "give the decimal mark with --decimal . or --decimal ,"
        )
    return customary
