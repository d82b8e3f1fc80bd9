"""LIBSVM text: a label, then index:value for each feature that is not zero."""

import re
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np

from implicit_bias.datasets.dataset import LINES, Dataset, check_size

_START = re.compile(rb"[^\s:;]+\s+(qid:\d+\s+)?\d+:[^\s:,;]+(\s+\d+:|$)")


def is_libsvm(text: bytes) -> bool:
    """Whether the first rows that have any feature look like it; a row of zeros is a bare label."""
    rows = (row for _, row in islice(_rows(text), 100) if re.search(rb"[\s,;]", row))
    return any(map(_START.match, islice(rows, 2)))


def read_libsvm(text: bytes) -> Dataset:
    """Each feature is named by its index. There is a feature 0 only if the file uses it."""
    rows, blocks = _rows(text), []
    lines: list[int] = []
    labels: list[str] = []
    while batch := list(islice(rows, max(1, len(lines) // 20))):  # Few calls, and small copies.
        blocks.append(_parsed(batch))
        lines += [line for line, _ in batch]
        labels += [row.split(maxsplit=1)[0].decode() for _, row in batch]
        check_size(len(lines), max(block.shape[1] for block in blocks) - 1)
    first = min(int(block.indices.min(initial=1)) for block in blocks)
    names = np.arange(first, max(block.shape[1] for block in blocks)).astype(str)
    for block in blocks:
        block.resize(block.shape[0], first + len(names))
    X = np.vstack([block[:, first:].toarray() for block in blocks])
    return Dataset(
        X, np.array(labels), features=names, row_numbers=np.array(lines), numbering=LINES
    )


def widened(data: Dataset, other: Dataset) -> Dataset:
    """With the other file's indices too: an absent feature is zero."""
    own, others = (np.array(each.features, dtype=int) for each in (data, other))
    indices = np.union1d(own, others)
    check_size(len(data.X), len(indices))
    X = np.pad(data.X, [(0, 0), (own[0] - indices[0], indices[-1] - own[-1])])
    return replace(data, X=X, features=indices.astype(str))


def _rows(text: bytes) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(BytesIO(text), 1):
        if row := line.partition(b"#")[0].strip():
            yield number, row


def _parsed(rows: list[tuple[int, bytes]]) -> Any:
    """scikit-learn takes no word as a label, and names no line: halving finds the faulty one."""
    from sklearn.datasets import load_svmlight_file  # It takes a second, which tables are spared.

    unlabelled = b"\n".join(re.sub(rb"^[^\s:,]+", b"0", row) for _, row in rows)
    try:
        X, _ = load_svmlight_file(BytesIO(unlabelled), zero_based=True)
        if not np.isfinite(X.data).all():
            raise ValueError("features must be finite")
    except (ValueError, OverflowError) as error:
        if half := len(rows) // 2:
            _parsed(rows[:half])
            _parsed(rows[half:])
        cause = "an index is past the size limit" if isinstance(error, OverflowError) else error
        raise ValueError(f"line {rows[0][0]} is no label with index:value pairs: {cause}") from None
    return X
