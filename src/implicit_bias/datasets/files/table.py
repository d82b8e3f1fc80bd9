"""Columns of cells, from a file or a data frame, and the numbers that they spell."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from implicit_bias.datasets.dataset import LINES
from implicit_bias.datasets.files.cells import feature_value, is_word, number
from implicit_bias.datasets.files.columns import Names


class Table(NamedTuple):
    """A column holds text, numbers or categories."""

    names: Names
    columns: list[pa.ChunkedArray]
    rows: np.ndarray  # Their numbers.
    numbering: str  # What those count.
    separator: str = ","
    in_memory: bool = False  # Then a remedy is Python, and no option of the command.

    @property
    def unit(self) -> str:
        return "line" if self.numbering == LINES else "row"

    def cell(self, row: int | np.integer, j: int) -> str:
        return _text(self.columns[j][row].as_py())

    def is_blank(self, j: int) -> bool:
        return not self.cell(0, j).strip() and not "".join(distinct(self.columns[j])[0]).strip()

    def place(self, chosen: np.ndarray, shown: int = 3) -> str:
        """The first of the chosen rows, in words."""
        first, more = self.rows[chosen][:shown], chosen.sum() - shown
        listed = f"{self.unit}{'s' * (len(first) > 1)} {', '.join(map(str, first))}"
        return f"{listed} and {more:,} more" if more > 0 else listed


def arrow_file(content: bytes) -> pa.BufferReader:
    """A copy in Arrow's memory. Its threads abort the process if they free Python's at exit."""
    buffer = pa.allocate_buffer(len(content))
    pa.FixedSizeBufferWriter(buffer).write(content)
    return pa.BufferReader(buffer)


def distinct(column: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """The different cells as text, and each row's index into them."""
    encoded = column.dictionary_encode("encode").combine_chunks()
    return list(map(_text, encoded.dictionary.to_pylist())), encoded.indices.to_numpy()


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def numbers_in(column: pa.ChunkedArray, mark: str) -> np.ndarray:
    """`feature_value` of each cell, many times quicker where they are plain."""
    if column.type == pa.float64():
        return column.to_numpy()
    plain = column
    if mark == "," and column.type == pa.string():
        plain = pc.replace_substring(pc.replace_substring(column, ".", "'"), ",", ".")
    with suppress(pa.ArrowInvalid):
        return plain.cast(pa.float64(), safe=False).to_numpy()
    cells, codes = distinct(column)
    return np.array([feature_value(cell, mark) for cell in cells])[codes]


def decimal_mark(table: Table, features: list[int]) -> str:
    """The mark of the first cell that reads one way only.

    Where all are like 1,234, the separator settles it if it customarily goes with that mark.
    """
    customary, other = (",", ".") if table.separator == ";" else (".", ",")
    columns = [table.columns[j] for j in features]
    if not (texts := [column for column in columns if column.type == pa.string()]):
        return customary
    parsed = (column for column in columns if column.type == pa.float64())
    if any(pc.any(pc.not_equal(column, pc.floor(column))).as_py() for column in parsed):
        return "."  # pyarrow has read a fraction, and it knows only the point.
    doubtful = None
    for column in (column for column in texts if not is_word(column[0].as_py())):
        for row in np.flatnonzero(pc.match_substring_regex(column, r"\d[.,]|[.,]\d")):
            cell = column[row].as_py()
            marks = [mark for mark in ".," if not np.isnan(feature_value(cell, mark))]
            if len(marks) == 1:
                return marks[0]
            if marks and other in cell:
                doubtful = doubtful or (table.rows[row], cell)
    if doubtful:
        line, cell = doubtful
        raise ValueError(
            f"{cell!r} in {table.unit} {line} may be {number(cell, '.'):g} or "
            f"{number(cell, ','):g}; give the decimal mark with --decimal . or --decimal ,"
        )
    return customary
