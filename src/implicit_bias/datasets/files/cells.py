"""Numbers and words as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

_OTHER_MARK = {".": ",", ",": "."}
_TRUTH = dict.fromkeys(["true", "wahr", "vrai", "verdadero"], 1.0)  # As spreadsheets write it.
_TRUTH |= dict.fromkeys(["false", "falsch", "faux", "falso"], 0.0)
_MISSING = {"", "-", "?", "na", "n/a", "nan", "null", "<na>"}
# Groups of three digits, set apart by one and the same character.
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(\1\d{3})*(?!\d|\1)")


def number(cell: str, mark: str = ".") -> float:
    """The cell's value under this decimal mark, or NaN."""
    text = cell.strip().replace("−", "-")
    if (groups := _GROUPED.match(text)) and groups[1] != mark:
        text = groups[0].replace(groups[1], "") + text[groups.end() :]
    if "_" in text or _OTHER_MARK[mark] in text:
        return math.nan
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def feature_value(cell: str, mark: str) -> float:
    text = cell.strip().lower()
    if text.endswith("%"):
        return number(f"{text[:-1].strip()}e-2", mark)
    return _TRUTH.get(text, number(text, mark))


def is_missing(cell: str) -> bool:
    """Whether it is blank, a mark for no value, or a spreadsheet's error such as #DIV/0!."""
    text = cell.strip().lower()
    return text in _MISSING or bool(re.fullmatch(r"#(n/[ad]|nv|[¡¿]?[a-z/0]+[!?])", text))


def lack_value(cells: list[str]) -> np.ndarray:
    """`is_missing` for each of a column's different texts, unless the others make a value of it.

    NA is one beside EU and AS, NA or null beside a single other word, and - beside +.
    """
    texts = [cell.strip() for cell in cells]
    others = {text for text in texts if not is_missing(text)}
    values = {"-"} if "+" in others else set()
    if len(others) > 1 and all(len(text) == 2 and text.isalpha() for text in others):
        values |= {"NA", "Na"}
    if len(others) == 1 and is_word(*others):
        values |= {"NA", "null"}
    return np.array([text not in others and text not in values for text in texts])


def is_number(cell: str) -> bool:
    return any(not math.isnan(feature_value(cell, mark)) for mark in ".,")


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def plain(text: str) -> str:
    """The text with single spaces, and its accents stored in one way."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def look_alike(texts: Iterable[str]) -> tuple[str, str] | None:
    """The first two that differ only in letter case or a final period."""
    spelled: dict[str, str] = {}
    for text in texts:
        if plain(first := spelled.setdefault(folded(text).strip(" ."), text)) != plain(text):
            return first, text
    return None


def folded(text: str) -> str:
    """The text without what eyes overlook: letter case, spacing, and how accents are stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
