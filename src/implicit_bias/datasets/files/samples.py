"""What every reader returns, and how much it may hold."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

MOST_VALUES = 10**9  # Rows × features: 8 GB as doubles.
MOST_FEATURES = 10**6


class Samples(NamedTuple):
    X: np.ndarray
    labels: pa.ChunkedArray  # As the file spells them.
    row_numbers: np.ndarray  # Lines from 1 in a text file; indices from 0 in an archive.
    features: list[str] | None = None  # The columns' names, where the file gives them.


def check_size(rows: int, features: int) -> None:
    """Call it before the memory is taken."""
    if features > MOST_FEATURES:
        raise ValueError(f"{features:,} features are past the size limit of {MOST_FEATURES:,}")
    if rows * features > MOST_VALUES:
        raise ValueError(
            f"{rows:,} rows of {features:,} features are past the size limit of "
            f"{MOST_VALUES:,} values"
        )
