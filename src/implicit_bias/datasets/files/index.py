"""Columns that identify the rows, and must not pass for features."""

import re

import numpy as np

from implicit_bias.datasets.files.columns import Names

_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # As pandas and R save an index and read it back.
# The endings are those of user_id and PassengerId. NO is a gas.
_INDEX_NAME = re.compile(
    r"(?i:#|idx?|index|level_0|n[°º]|nr\.?|num[eé]ro|nummer|row(id|names?)?|.*[ _.]id)"
    r"|[Nn]o\.?|.*[a-z]I[Dd]"
)


def is_unnamed(names: Names, j: int) -> bool:
    """Whether the header leaves the column out."""
    return bool(_UNNAMED.fullmatch(names[j]) and names.by_name)


def is_index(name: str, values: np.ndarray, first: bool, alone: bool) -> bool:
    """Whole numbers that seldom repeat identify the rows, unless they may measure something.

    They may if they have a name of their own and gaps, or are typed as a small example.
    """
    start = values[:1000]
    if (
        not values[0].is_integer()
        or np.any(start != start.round())
        or len(np.unique(start)) < 0.9 * len(start)
    ):
        return False
    nameless = first and name in ("", "X")  # R calls a saved index X.
    counts = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
    typed = len(values) < 10 or alone
    return bool(_INDEX_NAME.fullmatch(name) or ((nameless or counts) and not typed))
