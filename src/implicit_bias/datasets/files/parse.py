"""A grid's cells as columns, by pyarrow. Every row that is not blank is read, or else named."""

import csv
from collections.abc import Collection
from contextlib import suppress
from io import BytesIO, TextIOWrapper

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from implicit_bias.datasets.files.grid import Grid, filled_width

_UNTIDY = r'[\r\n]|^\s+"'  # A cell over several lines, or with a space before its quote.


def columns_of(
    grid: Grid, start: int, width: int, numeric: Collection[int]
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """The cells from that line on, and each row's line. Untidy text is written anew first.

    The `numeric` columns come as numbers if all of them can, and the others as text.
    """
    with suppress(pa.ArrowInvalid):
        table = _parsed(grid.text, grid.separator, start, width, numeric)
        quoted = [each for each in table.columns if each.type == pa.string()] * (b'"' in grid.text)
        if not any(pc.any(pc.match_substring_regex(each, _UNTIDY)).as_py() for each in quoted):
            filled = _filled_rows(table)
            return (
                table if filled.all() else table.filter(filled)
            ).columns, start + np.flatnonzero(filled)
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
    return _parsed(tidy.getvalue(), ",", 1, width, numeric).columns, np.array(lines)


def _parsed(
    text: bytes, separator: str, start: int, width: int, numeric: Collection[int]
) -> pa.Table:
    types = {str(j): pa.float64() if j in numeric else pa.string() for j in range(width)}
    block_size = min(2**20 + 8000 * width, 2**30)  # Room for some hundred rows, however wide.
    try:
        return pa.csv.read_csv(
            pa.BufferReader(text),
            pa.csv.ReadOptions(
                use_threads=pa.cpu_count() > 1,
                column_names=list(types),
                skip_rows=start - 1,
                block_size=block_size,
            ),
            pa.csv.ParseOptions(
                delimiter=separator, newlines_in_values=b'"' in text, ignore_empty_lines=False
            ),
            pa.csv.ConvertOptions(column_types=types, null_values=["", "NA"], check_utf8=False),
        )
    except pa.ArrowInvalid:
        if not numeric:
            raise
    return _parsed(text, separator, start, width, ())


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
