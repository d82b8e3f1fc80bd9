"""Tables whose cells have types: data frames, Parquet, ARFF and spreadsheets."""

from io import BytesIO
from typing import Any

import arff
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from implicit_bias.datasets.dataset import INDICES, LINES, check_size
from implicit_bias.datasets.files.columns import Names
from implicit_bias.datasets.files.table import Table, arrow_file


def table_of(frame: pd.DataFrame, rows: Any = None, numbering: str = INDICES) -> Table:
    if frame.empty:
        raise ValueError(f"it is empty: its shape is {frame.shape}")
    columns = [pa.chunked_array([_cells(column)]) for _, column in frame.items()]
    rows = np.arange(len(frame)) if rows is None else np.array(rows)
    return Table(Names(map(str, frame.columns)), columns, rows, numbering)


def read_parquet(content: bytes) -> Table:
    """An index that pandas saved is no column."""
    file = pa.parquet.ParquetFile(arrow_file(content))
    check_size(file.metadata.num_rows, file.metadata.num_columns - 1)
    return table_of(file.read().to_pandas(), numbering="rows of the table, from 0")


def read_arff(text: bytes) -> Table:
    """SciPy's reader fails on accents, on strings, on sparse rows and on some quotes."""
    lines = text.decode().splitlines()
    rows = [n for n, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "%", "@")]
    check_size(len(rows), text.lower().count(b"@attribute") - 1)
    try:
        relation = arff.load(lines)
    except arff.ArffException as error:
        raise ValueError(f"it is not valid ARFF: {error}") from None
    attributes = dict(relation["attributes"])
    nominal = {name: "category" for name, kind in attributes.items() if isinstance(kind, list)}
    frame = pd.DataFrame(relation["data"], columns=list(attributes)).astype(nominal)
    return table_of(frame, rows[len(rows) - len(frame) :], LINES)


def first_sheet(content: bytes) -> bytes:
    """As CSV with a line for each row, since it needs its title and header found like any text."""
    try:
        sheet = pd.read_excel(
            BytesIO(content), header=None, dtype=str, na_filter=False, engine="openpyxl"
        )
    except (KeyError, SyntaxError):  # A part is absent, or is no XML.
        raise ValueError("it is damaged or cut short") from None
    return sheet.replace("[\r\n]", " ", regex=True).to_csv(header=False, index=False).encode()


def _cells(column: pd.Series) -> pa.Array:
    """Numbers and truth values keep their type. All else is text, and empty where it is missing."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pa.array(column.to_numpy(float if column.dtype.kind == "f" else None))
    if column.dtype.kind == "c":
        raise ValueError(f"the column {column.name!r} must hold real numbers, but some are complex")
    text = pa.array(column.astype(object).where(column.notna(), "").map(str), pa.string())
    return text.dictionary_encode() if column.dtype == "category" else text
