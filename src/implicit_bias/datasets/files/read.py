"""A dataset from the user's files. A file's content, not its name, tells its format."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.datasets.files.columns import Names
from implicit_bias.datasets.files.delimited import read_delimited
from implicit_bias.datasets.files.features import training_samples, validation_samples
from implicit_bias.datasets.files.labels import labels_of
from implicit_bias.datasets.files.libsvm import aligned, is_libsvm, read_libsvm
from implicit_bias.datasets.files.npz import read_npz
from implicit_bias.datasets.files.text import as_utf8, content_of
from implicit_bias.spec.datasets import Reading


def read_dataset(path: str | Path, validation: str | Path | None = None, **options: Any) -> Dataset:
    """The options are those of `Reading`, and apply to tables."""
    reading, names = Reading.of(**options), None
    with _naming(Path(path)):
        kind, training = _parsed(Path(path), reading, None)
        if kind == "table":
            names, training = training.names, training_samples(training, reading)
        elif reading.label or reading.ignore or reading.keep:
            raise ValueError(f"--label, --ignore and --keep are for tables, not {kind}")
        y = labels_of(training)
    X_validation = y_validation = None
    if validation is not None:
        with _naming(Path(validation)):
            own, held = _parsed(Path(validation), reading, names)
            if own != kind:
                raise ValueError(f"its format is {own}, and that of the training file {kind}")
            if names:
                held = validation_samples(held, names, reading)
            elif kind == "LIBSVM":
                training, held = aligned(training, held)
            if (width := held.X.shape[1]) != training.X.shape[1]:
                raise ValueError(
                    f"it has {width} features, but the training file has {training.X.shape[1]}"
                )
            X_validation, y_validation = held.X, labels_of(held, y)
    return Dataset(
        training.X,
        y,
        X_validation,
        y_validation,
        features=None if training.features is None else np.array(training.features),
        row_numbers=training.row_numbers,
        numbering="indices into X, from 0" if kind == "NPZ" else "lines of the file, from 1",
    )


def _parsed(path: Path, reading: Reading, expected: Names | None) -> tuple[str, Any]:
    content = content_of(path)
    if content.startswith(b"PK\x03\x04"):
        return "NPZ", read_npz(content)
    if is_libsvm(content := as_utf8(content)):
        return "LIBSVM", read_libsvm(content)
    return "table", read_delimited(content, reading, expected)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, lzma.LZMAError, zlib.error):
        raise ValueError(f"{path.name}: it is damaged or cut short") from None
    except (OSError, ValueError) as error:
        raise ValueError(f"{path.name}: {getattr(error, 'strerror', None) or error}") from None
