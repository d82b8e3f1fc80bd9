"""A table from CSV, TSV and their kin, by pyarrow. Each row that is not blank is read or named."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO, TextIOWrapper

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from implicit_bias.datasets.dataset import LINES
from implicit_bias.datasets.files.grid import Grid, Rows, filled_width
from implicit_bias.datasets.files.header import names_and_rows
from implicit_bias.datasets.files.table import Table, arrow_file
from implicit_bias.spec.datasets import Reading

_PLAIN = re.compile(r"[-+.\d]*\d([eE][-+]?\d+)?")
_UNTIDY = r'[\r\n]|^\s+"'  # A cell over several lines, or with a space before its quote.


def read_delimited(
    text: bytes, reading: Reading, expected: Sequence[str] | None, separator: str | None = None
) -> Table:
    """A validation table has the training table's names `expected`, in any order."""
    grid = Grid(text, separator)
    names, head = names_and_rows(grid, reading, expected)
    if not head:
        raise ValueError("it has a header but no rows")
    # In a validation table, numbers may be the values of a column of text.
    numeric = _plain_numbers(head, grid.separator, reading.decimal) if expected is None else set()
    cells, lines = _cells(grid, head[0][0], len(names), numeric)
    return Table(names, cells.columns, lines, LINES, grid.separator)


def _plain_numbers(head: Rows, separator: str, decimal: str | None) -> set[int]:
    """The columns that pyarrow may parse at once: none, if 1.234 may mean 1234."""
    commas = separator == ";" or any(re.search(r",\d", "\t".join(cells)) for _, cells in head)
    if decimal == "," or (commas and not decimal):
        return set()
    return {j for j, cell in enumerate(head[0][1]) if _PLAIN.fullmatch(cell)}


def _cells(grid: Grid, start: int, width: int, numeric: set[int]) -> tuple[pa.Table, np.ndarray]:
    """The cells from that line on, and each row's line. Untidy text is written anew first."""
    with suppress(pa.ArrowInvalid):
        table = _parsed(grid.text, grid.separator, start, width, numeric)
        texts = (column for column in table.itercolumns() if column.type == pa.string())
        untidy = (pc.any(pc.match_substring_regex(column, _UNTIDY)).as_py() for column in texts)
        if b'"' not in grid.text or not any(untidy):
            filled = _filled_rows(table)
            return table if filled.all() else table.filter(filled), start + np.flatnonzero(filled)
    lines, tidy = [], BytesIO()
    writer = csv.writer(TextIOWrapper(tidy, "utf-8", newline="", write_through=True))
    for line, cells in grid.rows(start):
        if len(cells) < width or filled_width(cells) > width:
            raise ValueError(
                f"line {line} has {filled_width(cells)} cells where the table has {width} "
                "columns: look for a title or a note, a missing cell, or a separator in a value"
            )
        lines.append(line)
        writer.writerow(cells[:width])
    return _parsed(tidy.getvalue(), ",", 1, width, numeric), np.array(lines)


def _parsed(text: bytes, separator: str, start: int, width: int, numeric: set[int]) -> pa.Table:
    """The `numeric` columns come as numbers if all of them can, and the others as text."""
    types = {str(j): pa.float64() if j in numeric else pa.string() for j in range(width)}
    read = pa.csv.ReadOptions(
        use_threads=pa.cpu_count() > 1,
        column_names=list(types),
        skip_rows=start - 1,
        block_size=min(2**20 + 8000 * width, 2**30),  # Room for some hundred rows, however wide.
    )
    parse = pa.csv.ParseOptions(
        delimiter=separator, newlines_in_values=b'"' in text, ignore_empty_lines=False
    )
    convert = pa.csv.ConvertOptions(column_types=types, null_values=["", "NA"], check_utf8=False)
    try:
        return pa.csv.read_csv(arrow_file(text), read, parse, convert)
    except pa.ArrowInvalid:
        if not numeric:
            raise
    return _parsed(text, separator, start, width, set())


def _filled_rows(table: pa.Table) -> np.ndarray:
    filled = np.zeros(len(table), dtype=bool)
    for column in table.itercolumns():
        is_text = column.type == pa.string()
        filled |= np.array(
            pc.not_equal(pc.utf8_trim_whitespace(column), "") if is_text else column.is_valid()
        )
        if filled.all():
            break
    return filled
