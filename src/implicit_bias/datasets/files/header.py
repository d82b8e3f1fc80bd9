"""Whether a table's first row holds names or data."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from implicit_bias.datasets.files.cells import is_number, is_word
from implicit_bias.datasets.files.columns import LABEL_NAMES
from implicit_bias.datasets.files.labels import label_key

_MANY = 10  # Rows, from which a table is no small typed example.


def is_header(first: list[str], rest: Iterator[list[str]], label: int) -> bool | None:
    """Names are words above numbers, with a label that no other row has. None if in doubt."""
    if not (head := list(islice(rest, _MANY))):
        return not any(map(is_number, first))
    features = ([*row[:label], *row[label + 1 :]][:100] for row in [first, *head])
    columns = list(zip_longest(*features, fillvalue=""))
    above_numbers = [top for top, *cells in columns if any(map(is_number, cells))]
    names, numbers = sum(map(is_word, above_numbers)), any(map(is_number, above_numbers))
    if names > 1 and not numbers:
        return True
    own = label_key(first[label])
    others: list[float | str] = []
    for cells in islice(chain(head, rest), 2000):
        others += map(label_key, cells[label : label + 1])
        if recurs := own in others[-1:]:
            break
    fractions = any("." in cell or "," in cell for cells in head for cell in cells)
    if _numbers_columns(first, at_least=2 if fractions or first == ["0", "1", "2"] else 3):
        return not first[0] or (len(head) == _MANY and (fractions or not recurs)) or None
    if recurs:  # It may be a name all the same, as in a column "spam" of spam and ham.
        unlike = len(head) == _MANY and all(
            top not in cells and len({*cells}) < _MANY / 2 for top, *cells in columns
        )
        return None if (names or unlike) and not numbers else False
    if names or own in LABEL_NAMES or (is_word(first[label]) and str not in map(type, others)):
        return True
    if 2 <= len(set(others)) <= len(others) / 2:  # The other labels recur.
        return None if numbers else True
    return False if numbers else None


def _numbers_columns(first: list[str], at_least: int) -> bool:
    """Whether it goes 0, 1, 2, … up to the label, as pandas writes for an array, or 1, 2, 3, …."""
    cells = [cell for cell in first if cell]
    count = [str(j) for j in range(len(cells) + 1)]
    return len(cells) > at_least and (cells[:-1] == count[:-2] or cells == count[1:])
