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
    if not values[0].is_integer():
        return False
    nameless = first and name in ("", "X")  # R calls a saved index X.
    counts = values.min() in (0, 1) and values.max() - values.min() == len(values) - 1
    typed = len(values) < 10 or alone
    if not (_INDEX_NAME.fullmatch(name) or ((nameless or counts) and not typed)):
        return False
    return np.array_equal(values, values.round()) and len(np.unique(values)) >= 0.9 * len(values)
