"""The top of a table: a title to skip, and whether the first row holds names or data."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from statistics import mode

from implicit_bias.datasets.files.cells import folded, is_number, is_word
from implicit_bias.datasets.files.columns import LABEL_NAMES, Names
from implicit_bias.datasets.files.grid import Grid, Rows, filled_width
from implicit_bias.datasets.files.labels import label_key
from implicit_bias.spec.datasets import Reading

_MANY = 10  # Rows, from which a table is no small typed example.


def names_and_rows(
    grid: Grid, reading: Reading, expected: Sequence[str] | None
) -> tuple[Names, Rows]:
    """The columns' names, and the first few rows of data."""
    head = _below_title(grid, reading)
    first = _first_row(head)
    commented = len(grid.comment) == len(first)
    headless = Names(
        grid.comment if commented and all(map(is_word, grid.comment)) else [""] * len(first)
    )
    header = _is_header(grid, head, reading, first, headless)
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
    return (first, head[1:]) if header else (headless, head)


def _below_title(grid: Grid, reading: Reading) -> Rows:
    """The first rows. Those that are not as wide as the table are a title, if a header follows."""
    head = grid.head()
    width = mode(filled_width(cells) for _, cells in reversed(head[len(head) // 2 :]))
    full = [row for row in head if filled_width(row[1]) == width and sum(map(bool, row[1])) > 1]
    if reading.header is False or not full or full[0] == head[0]:
        return head
    line, cells = full[0]
    names, below = Names(cell.strip() for cell in cells[:width]), grid.head(line)
    return below if _is_header(grid, below, reading, names, names) else head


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


def _is_header(
    grid: Grid, head: Rows, reading: Reading, first: Names, headless: Names
) -> bool | None:
    """None if in doubt. Options that fit `first` and not the `headless` names settle a doubt."""
    with_header, without = _label(first, reading), _label(headless, reading)
    label = next(j for j in (without, with_header, len(first) - 1) if j is not None)
    rest = chain(head[1:], islice(grid.rows(head[0][0]), len(head), None))
    header = _looks_like_names(list(first), (cells for _, cells in rest), label)
    return True if header is None and without is None and with_header is not None else header


def _label(names: Names, reading: Reading) -> int | None:
    """None if the options ask for other names."""
    with suppress(ValueError):
        return names.roles(reading).label
    return None


def _looks_like_names(first: list[str], rest: Iterator[list[str]], label: int) -> bool | None:
    """Names are words above numbers, with a label that no other row has. None if in doubt."""
    if not (head := list(islice(rest, _MANY))):
        return not any(map(is_number, first))
    features = ([*row[:label], *row[label + 1 :]][:100] for row in [first, *head])
    columns = list(zip_longest(*features, fillvalue=""))
    above_numbers = [top for top, *cells in columns if any(map(is_number, cells))]
    words, has_number = sum(map(is_word, above_numbers)), any(map(is_number, above_numbers))
    if words > 1 and not has_number:
        return True
    own_label, is_long = label_key(first[label]), len(head) == _MANY
    labels: list[float | str] = []
    for cells in islice(chain(head, rest), 2000):
        labels += map(label_key, cells[label : label + 1])
        if label_recurs := own_label in labels[-1:]:
            break
    fractions = any("." in cell or "," in cell for cells in head for cell in cells)
    if _counts_columns(first, at_least=2 if fractions or first == ["0", "1", "2"] else 3):
        is_sure = not first[0] or (is_long and (fractions or not label_recurs))
        return True if is_sure else None
    if label_recurs:  # It may be a name all the same, as in a column "spam" of spam and ham.
        stands_apart = is_long and all(
            top not in cells and len({*cells}) < _MANY / 2 for top, *cells in columns
        )
        return None if (words or stands_apart) and not has_number else False
    above_numeric_labels = is_word(first[label]) and str not in map(type, labels)
    if words or own_label in LABEL_NAMES or above_numeric_labels:
        return True
    if 2 <= len(set(labels)) <= len(labels) / 2:  # The other labels recur.
        return None if has_number else True
    return False if has_number else None


def _counts_columns(first: list[str], at_least: int) -> bool:
    """Whether it goes 0, 1, 2, … up to the label, as pandas writes for an array, or 1, 2, 3, …."""
    cells = [cell for cell in first if cell]
    count = [str(j) for j in range(len(cells) + 1)]
    return len(cells) > at_least and (cells[:-1] == count[:-2] or cells == count[1:])
