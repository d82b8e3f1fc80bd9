"""A file's content, whatever its compression and encoding."""

from io import BytesIO
from pathlib import Path

from charset_normalizer import from_bytes
from xopen import xopen

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # In the order of preference.
_BINARY = (b"\x80", b"\xd0\xcf\x11\xe0")  # A pickle, and Excel's old .xls.


def content_of(path: Path) -> bytes:
    with xopen(BytesIO(path.read_bytes()), "rb", threads=0) as file:  # It would trust a name.
        return file.read()


def as_utf8(content: bytes) -> bytes:
    if not content.isascii():  # Else two copies are spared, and a third of the time.
        content = _recoded(content)
    text = content.replace(b"\0", b"")  # Fixed-width exports pad with it.
    return text if b"\n" in text else text.replace(b"\r", b"\n")


def _recoded(content: bytes) -> bytes:
    # Rows of numbers are no prose, so no reading is refused for looking messy.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=float("inf"))
    if not readings or content.startswith(_BINARY):
        raise ValueError(
            "it is not CSV or LIBSVM text in UTF-8, nor an .xlsx, Parquet, ARFF or NumPy file; "
            "save the data as one of those"
        )
    return min(readings, key=lambda each: _ENCODINGS.index(each.encoding)).output()
