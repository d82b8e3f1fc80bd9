"""Separated text: its separator, what stands above the table, and its rows with their lines."""

import csv
import re
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from itertools import islice, takewhile

from clevercsv import Detector

from implicit_bias.datasets.files.cells import is_number

_SEPARATORS = ",;\t| "  # A space stands for any run of spaces and tabs.
# What may stand above a table: a blank line, a comment as NumPy writes it, Excel's hint.
_PREAMBLE = re.compile(r"\s*$|# |#$|sep=.$")
_ONE_VALUE = re.compile(r"[^,]*|[-+]?\d+,\d+([eE][-+]?\d+)?")  # No comma, or a decimal one.
_HEAD = 20  # Rows, from which the layout is judged.

Rows = list[tuple[int, list[str]]]  # Each with its line.


class Grid:
    """`comment` holds the words of the last comment above, where NumPy's savetxt puts a header."""

    def __init__(self, text: bytes, separator: str | None = None) -> None:
        self.text = text
        preamble = list(takewhile(_PREAMBLE.match, self._lines(1)))
        self._start = len(preamble) + 1
        filled = (line for line in self._lines(self._start) if line.strip(_SEPARATORS + "\n"))
        if not (sample := list(islice(filled, _HEAD))):
            raise ValueError("it is empty")
        self.separator = separator or _separator(sample)
        *earlier, last = "".join(preamble).rstrip().split("\n")
        last = last.partition("# ")[2]
        self.comment = [name.strip(', "') for name in last.split(self.separator.strip(" ") or None)]
        as_wide = last.count(self.separator) == sample[0].count(self.separator)
        if as_wide and self.separator != " " and any(map(is_number, self.comment)):  # It is a row.
            self._start, self.comment = len(earlier) + 1, []

    def head(self, start: int | None = None) -> Rows:
        return list(islice(self.rows(start), _HEAD))

    def rows(self, start: int | None = None) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row that is not blank, from that line on."""
        line = start = start or self._start
        lines = self._lines(start)
        if self.separator == " ":
            lines = (each.replace("\t", " ") for each in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield line, cells
                line = start + reader.line_num
        except csv.Error as error:
            raise ValueError(f"line {line} has a quote out of place ({error})") from None

    def _lines(self, start: int) -> Iterator[str]:
        return islice(TextIOWrapper(BytesIO(self.text), "utf-8"), start - 1, None)


def filled_width(cells: list[str]) -> int:
    """The number of cells before any trailing separators."""
    return next(width for width in range(len(cells), 0, -1) if cells[width - 1].strip())


def _separator(sample: list[str]) -> str:
    """CleverCSV's, unless white space splits all lines evenly and its tabs or commas mislead."""
    starts = "\n".join(line[:500].rstrip("\n") for line in sample)
    if {*starts} & {*_SEPARATORS} == {","}:  # The usual case needs no search.
        return ","
    dialect = Detector().detect(starts, delimiters=list(_SEPARATORS))
    found = (dialect and dialect.delimiter) or ","
    words = [line.split() for line in sample]
    if len(words[0]) < 2 or len({len(row) for row in words}) > 1:
        return found
    uneven_tabs = found == "\t" and len({line.rstrip().count("\t") for line in sample}) > 1
    values = all(_ONE_VALUE.fullmatch(word) for row in words for word in row)
    commas_are_decimal = found == "," and len(words[0]) > 2 and values
    return " " if uneven_tabs or commas_are_decimal else found
