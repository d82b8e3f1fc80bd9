"""A dataset from the user's files. A file's content, not its name, tells its format."""

import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.datasets.files import arrays, typed
from implicit_bias.datasets.files.columns import Names
from implicit_bias.datasets.files.delimited import read_delimited
from implicit_bias.datasets.files.labels import labels_of
from implicit_bias.datasets.files.libsvm import is_libsvm, read_libsvm, widened
from implicit_bias.datasets.files.roles import training_rows, validation_rows
from implicit_bias.datasets.files.table import Table
from implicit_bias.datasets.files.text import UNKNOWN_FORMAT, as_utf8, content_of
from implicit_bias.spec.datasets import Reading

_ARFF = re.compile(rb"(\s|%.*\n)*+@relation\b", re.IGNORECASE)


def read_dataset(
    path: str | Path,
    validation: str | Path | None = None,
    labels: str | Path | None = None,
    validation_labels: str | Path | None = None,
    **options: Any,
) -> Dataset:
    """The files of labels go with .npy files. The options are those of `Reading`, for tables."""
    reading, layout = Reading.of(**options), None
    with _naming(path):
        kind, parsed = _parsed(path, labels, reading, None)
        if isinstance(parsed, Table):
            data, layout = training_rows(parsed, reading)
        elif reading.label or reading.ignore or reading.keep or reading.weight:
            raise ValueError(f"--label, --ignore, --keep and --weight are for tables, not {kind}")
        else:
            data = _classified(parsed, None)
    if validation is not None:
        with _naming(validation):
            names = layout.roles.names if layout else None
            own, parsed = _parsed(validation, validation_labels, reading, names)
            if own != kind:
                raise ValueError(f"its format is {own}, and that of the training file {kind}")
            held = (
                validation_rows(parsed, reading, layout) if layout else _classified(parsed, data.y)
            )
            if kind == "LIBSVM":
                data, held = widened(data, held), widened(held, data)
            data = data.validated_on(held)
    del parsed
    pa.default_memory_pool().release_unused()  # NumPy could not reuse it.
    return data


def _parsed(
    path: str | Path, labels: str | Path | None, reading: Reading, expected: Names | None
) -> tuple[str, Any]:
    """The kind of file, and its `Table`, or its `Dataset` with the labels still as text."""
    content = content_of(Path(path))
    if arrays.is_npy(content):
        if labels is None:
            raise ValueError(
                "it is a lone array; name the file of its labels with --labels, "
                "or for validation rows with --validation-labels"
            )
        with _naming(labels):
            y = arrays.read_labels(content_of(Path(labels)))
        return "NumPy", arrays.read_npy(content, y)
    if labels is not None:
        raise ValueError("a file of labels goes with a .npy file; a table's column is --label")
    if content.startswith(b"PAR1"):
        return "table", typed.read_parquet(content)
    if content.startswith(b"PK\x03\x04"):
        if b"xl/workbook.xml" not in content:
            return "NumPy", arrays.read_npz(content)
        with _naming("its first sheet"):
            table = read_delimited(typed.first_sheet(content), reading, expected, separator=",")
        return "table", table._replace(numbering="rows of the sheet, from 1")
    if content.startswith((b"\x80", b"\xd0\xcf\x11\xe0")):  # A pickle, or Excel's old .xls.
        raise ValueError(UNKNOWN_FORMAT)
    if _ARFF.match(content := as_utf8(content)):
        return "table", typed.read_arff(content)
    if is_libsvm(content):
        return "LIBSVM", read_libsvm(content)
    return "table", read_delimited(content, reading, expected)


def _classified(data: Any, training: np.ndarray | None) -> Dataset:
    labels = pa.chunked_array([data.y.tolist()])
    return replace(data, y=labels_of(labels, data.row_numbers, training))


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, EOFError, lzma.LZMAError, zlib.error):
        raise ValueError(f"{Path(path).name}: it is damaged or cut short") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{Path(path).name}: {cause}") from None
