"""A table from CSV, TSV and their kin: its width, its header and its cells."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, compress, count, islice
from statistics import mode

from implicit_bias.datasets.files.cells import folded, is_number, is_word
from implicit_bias.datasets.files.columns import Names
from implicit_bias.datasets.files.grid import Grid, filled_width
from implicit_bias.datasets.files.header import is_header
from implicit_bias.datasets.files.parse import columns_of
from implicit_bias.datasets.files.table import LINES, Table
from implicit_bias.spec.datasets import Reading

_PLAIN = re.compile(r"[-+.\d]*\d([eE][-+]?\d+)?")
_COMMA = re.compile(r",\d")

Rows = list[tuple[int, list[str]]]  # Each with its line.


def read_delimited(
    text: bytes, reading: Reading, expected: Sequence[str] | None, separator: str | None = None
) -> Table:
    """A validation table has the training table's names `expected`, in any order."""
    grid = Grid(text, separator)
    head = _below_title(grid, list(islice(grid.rows(), 20)), reading)
    line, first = head[0]
    rows = [cells for _, cells in head]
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
    first = [cell.strip() for cell in [*first, *[""] * width][:width]]
    commented = len(grid.comment) == width
    given = Names(grid.comment if commented and all(map(is_word, grid.comment)) else [""] * width)

    header = _is_header(grid, head, reading, given, Names(first))
    if expected is not None:
        header = bool(header) or (
            any(expected) and {*map(folded, expected)} <= {*map(folded, first)}
        )
    elif reading.header is not None and not (commented and header is False):
        header = reading.header  # Unless the comment is that header.
    if header is None:
        shown = ", ".join(first if width < 7 else [*first[:3], "…", *first[-2:]])
        raise ValueError(
            f"line {line} ({shown}) may be a header or a row of data; "
            "say which with --header or --no-header"
        )
    if len(head) == header:
        raise ValueError("it has a header but no rows")
    # Numbers are parsed at once, unless 1.234 may be 1234, or a value in a validation table's text.
    commas = grid.separator == ";" or any(
        _COMMA.search("\t".join(cells)) for cells in rows[header:]
    )
    plain = expected is None and (reading.decimal or ".,"[commas]) == "."
    numeric = {j for j, cell in enumerate(rows[header]) if plain and _PLAIN.fullmatch(cell)}
    columns, lines = columns_of(grid, head[header][0], width, numeric)
    return Table(Names(first) if header else given, columns, lines, LINES, grid.separator)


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
    """The options find the label among the names `given` in a comment, or else in the first row."""
    label = len(first) - 1
    for names in (first, given):
        with suppress(ValueError):
            label = names.roles(reading).label
    rest = chain(head[1:], islice(grid.rows(head[0][0]), len(head), None))
    return is_header(list(first), (cells for _, cells in rest), label)
