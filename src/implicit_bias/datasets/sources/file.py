"""The user's own file: a table, NumPy arrays or LIBSVM text."""

from typing import Any

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.datasets.files.read import read_dataset


def make(seed: int, path: str, **options: Any) -> Dataset:
    return read_dataset(path, **options)
