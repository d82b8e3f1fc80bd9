"""Whether a column holds numbers or text, and which of its cells are missing or wrong."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from implicit_bias.datasets.files.cells import is_missing, is_word, lack_value, look_alike, plain
from implicit_bias.datasets.files.problems import Problems
from implicit_bias.datasets.files.table import distinct, numbers_in

MOST_VALUES_OF_TEXT = 100  # More are names, dates or free text, unless the user says otherwise.
_FEW = 10  # So many different values are categories even in a short table.


class Text(NamedTuple):
    values: np.ndarray  # Sorted.
    codes: np.ndarray  # Each row's index into them.


def training_column(problems: Problems, j: int, mark: str, keep: bool) -> np.ndarray | Text:
    """With `keep`, or if a data frame declares it categorical, any text is taken as it is typed."""
    column = problems.table.columns[j]
    if pa.types.is_dictionary(column.type):
        return text_column(problems, j, typed=None)
    numbers = numbers_in(column, mark)
    if (finite := np.isfinite(numbers)).all():
        return numbers
    words = _cells_that(is_word, column, ~finite)
    if keep and words.any():
        return text_column(problems, j, typed=None)
    measured = len(np.unique(numbers[finite])) > max(_FEW, len(column.filter(words).unique()))
    if measured or finite.sum() >= words.sum():
        return checked_numbers(problems, j, numbers, f" (or text, with {problems.keeping(j)})")
    cells = column.filter(words | finite)
    texts, _ = distinct(cells)
    count = len(texts)
    if count > min(MOST_VALUES_OF_TEXT, max(_FEW, len(cells) / 2)) or count == len(cells) > 2:
        problems.add(
            j,
            f"has {count:,} different texts in {len(cells):,} cells, such as {texts[0]!r}: "
            f"too many for indicators (unless with {problems.keeping(j)})",
        )
    elif alike := look_alike(texts):
        first, other = map(repr, alike)
        fault = f"has both {first} and {other}; spell them the same (or give {problems.keeping(j)})"
        problems.add(j, fault, ignore=False)
    return text_column(problems, j)


def text_column(problems: Problems, j: int, typed: Collection[str] | None = ()) -> Text:
    """A mark such as NA is missing, unless it is among those taken as `typed`; None takes all."""
    cells, codes = distinct(problems.table.columns[j])
    values, merged = np.unique(np.array(list(map(plain, cells)), dtype=object), return_inverse=True)
    missing = values == ""
    if typed is not None:
        missing |= lack_value(values.tolist()) & ~np.isin(values, ["?", "-", *typed])
    problems.add_missing(j, missing[merged[codes]], is_feature=True)
    return Text(values, merged[codes])


def checked_numbers(problems: Problems, j: int, numbers: np.ndarray, hint: str = "") -> np.ndarray:
    column, odd = problems.table.columns[j], ~np.isfinite(numbers)
    if not odd.any():
        return numbers
    missing = _cells_that(is_missing, column, odd)
    if not (wrong := odd & ~missing).any():
        problems.add_missing(j, missing, is_feature=True)
        return numbers
    cell = problems.table.cell(np.argmax(wrong), j)
    wanted = "finite" if np.isinf(numbers[wrong][0]) else "written with one decimal mark"
    wanted = f"numbers{hint}" if is_word(cell) else wanted
    where = problems.table.place(wrong, shown=1)
    problems.add(j, f"has {cell!r} in {where}, but its cells must all be {wanted}")
    return numbers


def _cells_that(
    test: Callable[[str], bool], column: pa.ChunkedArray, among: np.ndarray
) -> np.ndarray:
    cells, codes = distinct(column.filter(among))
    passed = among.copy()
    passed[among] = np.array(list(map(test, cells)))[codes]
    return passed
