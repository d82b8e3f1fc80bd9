"""Separated text as cells. Every row that is not blank is either read or named in a refusal."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.csv
from clevercsv import Detector

from implicit_bias.datasets.files.cells import is_number

_SEPARATORS = ",;\t| "  # A space stands for any run of spaces and tabs.
# What may stand above a table: a blank line, a comment as NumPy writes it, Excel's hint.
_PREAMBLE = re.compile(r"\s*$|# |#$|sep=.$")
_ONE_VALUE = re.compile(r"[^,]*|[-+]?\d+,\d+([eE][-+]?\d+)?")


class Grid:
    """`comment` holds the words of the last comment above, where NumPy's savetxt puts a header."""

    def __init__(self, text: bytes, separator: str | None = None) -> None:
        self.text = text
        preamble = list(takewhile(_PREAMBLE.match, self._lines(1)))
        self._start = len(preamble) + 1
        filled = (line for line in self._lines(self._start) if line.strip(_SEPARATORS + "\n"))
        if not (sample := list(islice(filled, 20))):
            raise ValueError("it is empty")
        self.separator = separator or _separator(sample)
        last = "".join(preamble).rstrip().rpartition("\n")[2].partition("# ")[2]
        self.comment = [name.strip(', "') for name in last.split(self.separator.strip(" ") or None)]
        as_wide = last.count(self.separator) == sample[0].count(self.separator)
        if as_wide and self.separator != " " and any(map(is_number, self.comment)):  # It is a row.
            self._start, self.comment = "".join(preamble).rstrip().count("\n") + 1, []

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

    def columns(self, start: int, width: int) -> tuple[list[pa.ChunkedArray], np.ndarray]:
        """The cells from that line on, and each row's line. Untidy text is written anew first."""
        if f'{self.separator} "'.encode() not in self.text:
            with suppress(pa.ArrowInvalid):
                columns = _parsed(self.text, self.separator, start, width)
                lines = start + np.arange(len(columns[0]))
                no_blanks = all(map(str.strip, columns[0].unique().to_pylist()))
                if no_blanks and lines[-1] == self.text.rstrip().count(b"\n") + 1:
                    return columns, lines
        numbers, tidy = [], BytesIO()
        writer = csv.writer(TextIOWrapper(tidy, "utf-8", newline="", write_through=True))
        for line, cells in self.rows(start):
            if len(cells) < width or filled_width(cells) > width:
                raise ValueError(
                    f"line {line} has {filled_width(cells)} cells where the table has {width} "
                    "columns: look for a title or a note, a missing cell, or a separator in a value"
                )
            numbers.append(line)
            writer.writerow(cells[:width])
        return _parsed(tidy.getvalue(), ",", 1, width), np.array(numbers)

    def _lines(self, start: int) -> Iterator[str]:
        return islice(TextIOWrapper(BytesIO(self.text), "utf-8"), start - 1, None)


def filled_width(cells: list[str]) -> int:
    """The number of cells before any trailing separators."""
    return next(width for width in range(len(cells), 0, -1) if cells[width - 1].strip())


def _parsed(text: bytes, separator: str, start: int, width: int) -> list[pa.ChunkedArray]:
    names = list(map(str, range(width)))
    block_size = min(2**20 + 4000 * width, 2**30)  # Room for 200 rows, however wide.
    return pa.csv.read_csv(
        pa.BufferReader(text),
        pa.csv.ReadOptions(column_names=names, skip_rows=start - 1, block_size=block_size),
        pa.csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in text),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    ).columns


def _separator(sample: list[str]) -> str:
    starts = "\n".join(line[:500].rstrip("\n") for line in sample)
    dialect = Detector().detect(starts, delimiters=list(_SEPARATORS))
    found = (dialect and dialect.delimiter) or ","
    words = [line.split() for line in sample]
    if len(words[0]) < 2 or len({len(row) for row in words}) > 1:
        return found
    uneven_tabs = found == "\t" and len({line.rstrip().count("\t") for line in sample}) > 1
    values = all(_ONE_VALUE.fullmatch(word) for row in words for word in row)
    commas_are_decimal = found == "," and len(words[0]) > 2 and values
    return " " if uneven_tabs or commas_are_decimal else found
