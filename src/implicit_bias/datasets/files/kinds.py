"""Whether a column holds numbers or text, and which of its cells are missing or wrong."""

import reprlib
from collections.abc import Collection
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from implicit_bias.datasets.files.cells import (
    is_missing,
    is_number,
    is_word,
    lack_value,
    look_alike,
    plain,
)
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
        return text_column(problems, j, *distinct(column), typed=None)
    if column.type != pa.string():
        return checked_numbers(problems, j, mark)
    if is_number(column[0].as_py()) and np.isfinite(numbers := numbers_in(column, mark)).all():
        return numbers
    cells, codes = distinct(column)
    words, numeric = (np.array(list(map(test, cells))) for test in (is_word, is_number))
    if keep and words.any():
        return text_column(problems, j, cells, codes, typed=None)
    number_cells, word_cells = numeric[codes].sum(), words[codes].sum()
    if number_cells >= word_cells or numeric.sum() > max(_FEW, words.sum()):
        hint = f" (or text, with {problems.keeping(j)})"
        return checked_numbers(problems, j, mark, hint)
    _check_text(problems, j, list(compress(cells, words | numeric)), number_cells + word_cells)
    return text_column(problems, j, cells, codes)


def _check_text(problems: Problems, j: int, texts: list[str], cells: int) -> None:
    """Whether these different texts, in so many cells, are categories."""
    count, keep = len(texts), f"(or give {problems.keeping(j)})"
    if count > min(MOST_VALUES_OF_TEXT, max(_FEW, cells / 2)) or count == cells > 2:
        found = f"{count:,} different texts in {cells:,} cells, such as {reprlib.repr(texts[0])}"
        problems.add(j, f"has {found}: too many for indicators {keep}")
    elif alike := look_alike(texts):
        found = " and ".join(map(repr, alike))
        problems.add(j, f"has both {found}: spell them the same {keep}", ignore=False)


def text_column(
    problems: Problems,
    j: int,
    cells: list[str],
    codes: np.ndarray,
    typed: Collection[str] | None = (),
) -> Text:
    """A mark such as NA is missing, unless it is among those taken as `typed`; None takes all."""
    values, merged = np.unique(np.array(list(map(plain, cells)), dtype=object), return_inverse=True)
    missing, codes = values == "", merged.astype(codes.dtype)[codes]
    if typed is not None:
        missing |= lack_value(values.tolist()) & ~np.isin(values, ["?", "-", *typed])
    if missing.any():
        problems.add_missing(j, missing[codes], is_feature=True)
    return Text(values, codes)


def checked_numbers(
    problems: Problems, j: int, mark: str, hint: str = "", is_feature: bool = True
) -> np.ndarray:
    column = problems.table.columns[j]
    numbers = numbers_in(column, mark)
    if not (odd := ~np.isfinite(numbers)).any():
        return numbers
    (cells, codes), missing = distinct(column.filter(odd)), odd.copy()
    missing[odd] = np.array(list(map(is_missing, cells)))[codes]
    if not (wrong := odd & ~missing).any():
        problems.add_missing(j, missing, is_feature)
        return numbers
    cell = problems.table.cell(np.argmax(wrong), j)
    wanted = "finite" if np.isinf(numbers[wrong][0]) else "written with one decimal mark"
    wanted = f"numbers{hint}" if is_word(cell) else wanted
    where = problems.table.place(wrong, shown=1)
    problems.add(j, f"has {cell!r} in {where}, but its cells must all be {wanted}", is_feature)
    return numbers
