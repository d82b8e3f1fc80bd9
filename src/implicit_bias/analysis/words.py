"""Counts, lists and times as a sentence has them."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

Summary = dict[str, Any]
_SHOWN = 40  # Longer lists are left to summary.json.


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(values: Iterable[object]) -> str:
    items = [str(value) for value in values]
    if len(items) > _SHOWN:
        items = [*items[:_SHOWN], f"{len(items) - _SHOWN:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def rows(summary: Summary, key: str) -> str:
    """Such as "2 rows: 4 and 5 (lines of the file, from 1)"."""
    numbers = summary[key]
    return f"{counted(len(numbers), 'row')}: {listed(spans(numbers))} ({summary['row_numbering']})"


def spans(numbers: list[int]) -> Iterator[object]:
    """Sorted numbers, with four or more in a row as "2 to 51"."""
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        span = [number for _, number in group]
        yield from span if len(span) < 4 else [f"{span[0]} to {span[-1]}"]


def steps(log10_t: float) -> str:
    if log10_t < 6:
        return counted(round(float(f"{10**log10_t:.3g}")), "step")
    return f"10^{float(f'{log10_t:.3g}'):.10g} steps"
