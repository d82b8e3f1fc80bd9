"""NumPy archives with the arrays X and y. No pickle is loaded."""

import math
from io import BytesIO
from typing import IO
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy

from implicit_bias.datasets.files.samples import Samples, check_size
from implicit_bias.problem.fold import checked_rows


def read_npz(content: bytes) -> Samples:
    with ZipFile(BytesIO(content)) as archive:
        held = [name.removesuffix(".npy") for name in archive.namelist()]
        names = {name.lower(): name for name in "xXYy" if name in held}
        if len(names) < 2:
            raise ValueError(f"it must hold arrays named X and y, but has {', '.join(held[:20])}")
        X, y = (_array(archive.open(f"{names[name]}.npy"), name) for name in "xy")
    if not X.size or not X.ndim or y.shape not in [(len(X),), (len(X), 1), (1, len(X))]:
        raise ValueError(
            f"X must have a row per sample, and y a label for each; their shapes are {X.shape} "
            f"and {y.shape}" + "; is X transposed?" * (y.shape == X.shape[1:])
        )
    labels = np.strings.decode(y, "utf-8", "backslashreplace") if y.dtype.kind == "S" else y
    labels = pa.chunked_array([labels.ravel().astype(str).tolist()])
    return Samples(checked_rows(X.reshape(len(X), -1)), labels, np.arange(len(X)))


def _array(file: IO[bytes], name: str) -> np.ndarray:
    """Its header is checked before the memory is taken."""
    old = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    if dtype.hasobject:
        raise ValueError(
            f"{name} holds Python objects, and no pickle is ever loaded; save it as floats or str"
        )
    check_size(math.prod(shape[:1]), math.prod(shape[1:]))
    file.seek(0)
    return npy.read_array(file)
