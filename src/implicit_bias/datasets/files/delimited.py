"""A table from CSV, TSV and their kin: its width, its header and its cells."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, compress, count, islice
from statistics import mode

from implicit_bias.datasets.dataset import LINES
from implicit_bias.datasets.files.cells import folded, is_number, is_word
from implicit_bias.datasets.files.columns import Names
from implicit_bias.datasets.files.grid import Grid, filled_width
from implicit_bias.datasets.files.header import is_header
from implicit_bias.datasets.files.parse import columns_of
from implicit_bias.datasets.files.table import Table
from implicit_bias.spec.datasets import Reading

_PLAIN = re.compile(r"[-+.\d]*\d([eE][-+]?\d+)?")

Rows = list[tuple[int, list[str]]]  # Each with its line.


def read_delimited(
    text: bytes, reading: Reading, expected: Sequence[str] | None, separator: str | None = None
) -> Table:
    """A validation table has the training table's names `expected`, in any order."""
    grid = Grid(text, separator)
    head = _below_title(grid, list(islice(grid.rows(), 20)), reading)
    first = _first_row(head)
    commented = len(grid.comment) == len(first)
    named = commented and all(map(is_word, grid.comment))
    given = Names(grid.comment if named else [""] * len(first))
    header = _is_header(grid, head, reading, given, first)
    if expected is not None:
        has_the_names = any(expected) and {*map(folded, expected)} <= first.by_name.keys()
        header = bool(header) or has_the_names
    elif reading.header is not None and not (commented and header is False):
        header = reading.header  # Unless the comment is that header.
    if header is None:
        shown = ", ".join(first if len(first) < 7 else [*first[:3], "…", *first[-2:]])
        raise ValueError(
            f"line {head[0][0]} ({shown}) may be a header or a row of data; "
            "say which with --header or --no-header"
        )
    if not (body := head[header:]):
        raise ValueError("it has a header but no rows")
    # In a validation table, numbers may be the values of a column of text.
    numeric = _plain_numbers(body, grid.separator, reading.decimal) if expected is None else set()
    columns, lines = columns_of(grid, body[0][0], len(first), numeric)
    return Table(first if header else given, columns, lines, LINES, grid.separator)


def _first_row(head: Rows) -> Names:
    """Its cells, as wide as the table."""
    (line, first), rows = head[0], [cells for _, cells in head]
    width = min(mode(map(len, rows[1:] or rows)), max(map(filled_width, rows)))
    if max(width, len(first)) < 2:
        raise ValueError(
            "it has a single column, and needs features and a label, "
            "separated by commas, semicolons, tabs, bars or spaces"
        )
    if len(first) == width - 1 > 1 and all(map(is_word, first)):
        first = ["", *first]  # R leaves its row names out of the header.
    if filled_width(first) < width and is_word(first[0]) and not any(map(is_number, first[2:])):
        raise ValueError(
            f"line {line} looks like a title row without a header below it, or a header that "
            "lacks a name; delete it or complete it"
        )
    width = max(width, filled_width(first))
    return Names(cell.strip() for cell in [*first, *[""] * width][:width])


def _plain_numbers(body: Rows, separator: str, decimal: str | None) -> set[int]:
    """The columns that pyarrow may parse at once: none, if 1.234 may mean 1234."""
    commas = separator == ";" or any(re.search(r",\d", "\t".join(cells)) for _, cells in body)
    if decimal == "," or (commas and not decimal):
        return set()
    return {j for j, cell in enumerate(body[0][1]) if _PLAIN.fullmatch(cell)}


def _below_title(grid: Grid, head: Rows, reading: Reading) -> Rows:
    """Rows that are not as wide as the table are a title, if a header follows them."""
    width = mode(filled_width(cells) for _, cells in reversed(head[len(head) // 2 :]))
    full = (filled_width(cells) == width and sum(map(bool, cells)) > 1 for _, cells in head)
    if reading.header is False or not (title := next(compress(count(), full), 0)):
        return head
    names = Names(cell.strip() for cell in head[title][1][:width])
    below = list(islice(grid.rows(head[title][0]), len(head)))
    return below if _is_header(grid, below, reading, names, names) else head


def _is_header(grid: Grid, head: Rows, reading: Reading, given: Names, first: Names) -> bool | None:
    """Options that fit the first row's names, and not those `given` otherwise, settle a doubt."""
    label, otherwise = _label(first, reading), _label(given, reading)
    column = next(j for j in (otherwise, label, len(first) - 1) if j is not None)
    rest = chain(head[1:], islice(grid.rows(head[0][0]), len(head), None))
    header = is_header(list(first), (cells for _, cells in rest), column)
    return True if header is None and otherwise is None and label is not None else header


def _label(names: Names, reading: Reading) -> int | None:
    """None if the options ask for other names."""
    with suppress(ValueError):
        return names.roles(reading).label
    return None
