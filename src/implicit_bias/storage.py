"""Results on disk: dataclasses as .npz archives that NumPy alone can open."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self, get_args
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False, repr=False)
class Stored:
    """A result whose fields are arrays, numbers, text, other results or None, with its settings."""

    settings: dict[str, Any] = field(default_factory=dict, kw_only=True)

    def save(self, path: str | Path) -> None:
        """Write an array per field, `settings` as JSON text, `kind` and `format_version`."""
        with Path(path).open("wb") as file:  # Given a name, NumPy would add ".npz" to it.
            np.savez(file, allow_pickle=False, format_version=FORMAT_VERSION, **self._entries())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            with Path(path).open("rb") as file, NpzFile(file) as archive:
                values = dict(archive)
            version = values.pop("format_version")
        except (BadZipFile, KeyError) as error:
            raise ValueError(f"{path} is not a stored {cls.__name__}, or is cut short") from error
        values = {name: a.item() if a.ndim == 0 else a for name, a in values.items()}
        if version != FORMAT_VERSION:
            raise ValueError(f"{path} has format version {version}; this release reads version 1")
        if values["kind"] != cls.__name__:
            raise ValueError(f"{path} is not a stored {cls.__name__}, but a {values['kind']}")
        return cls._from_entries(values)

    def _entries(self, prefix: str = "") -> dict[str, Any]:
        """A result within this one is stored under its field's name and a dot."""
        entries = {f"{prefix}kind": type(self).__name__}
        for each in filter(lambda each: each.metadata.get("stored", True), fields(self)):
            key, value = prefix + _key(each.name), getattr(self, each.name)
            if isinstance(value, Stored):
                entries |= value._entries(f"{key}.")
            elif value is not None:
                entries[key] = json.dumps(value, default=plain) if type(value) is dict else value
        return entries

    @classmethod
    def _from_entries(cls, entries: dict[str, Any], prefix: str = "") -> Self:
        values: dict[str, Any] = {}
        for each in fields(cls):
            key = prefix + _key(each.name)
            values[each.name] = entries.get(key)
            if f"{key}.kind" in entries:  # Its type is `SomeResult | None`.
                values[each.name] = get_args(each.type)[0]._from_entries(entries, f"{key}.")
        return cls(**values | {"settings": json.loads(str(values["settings"]))})


def _key(name: str) -> str:
    """The key `kind` is taken by the name of the class."""
    return "kind_" if name == "kind" else name


def plain(value: object) -> object:
    """What JSON can hold of a value that it does not know."""
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
