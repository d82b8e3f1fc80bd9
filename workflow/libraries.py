"""The versions of the installed libraries behind some imports, and of all that those require.

Read from the names of the .dist-info folders, as importlib.metadata would take half a second.
"""

import re
import sys
from functools import cache
from pathlib import Path

from implicit_bias.spec.catalogue import module_file

# Where the name to import is not the distribution's.
_DISTRIBUTIONS = {"arff": "liac_arff", "sklearn": "scikit_learn", "PIL": "pillow", "yaml": "pyyaml"}
_USED_IF_THERE = {"pandas": ["openpyxl", "pyarrow"]}
_REQUIRED = re.compile(r"^Requires-Dist: ([\w.-]+)(?!.*\bextra\b)", re.MULTILINE)


def is_library(name: str) -> bool:
    """An editable install is not: its code changes under one version."""
    folder = _installed().get(_normal(_DISTRIBUTIONS.get(name, name)))
    return folder is not None and module_file(folder.parent / name) is not None


@cache
def versions(imported: frozenset[str]) -> list[str]:
    found: set[str] = set()
    pending = {_normal(_DISTRIBUTIONS.get(name, name)) for name in imported - {"implicit_bias"}}
    while pending := (pending & _installed().keys()) - found:
        found |= pending
        pending = {each for name in pending for each in _required(name)}
    python = "python-{}.{}".format(*sys.version_info)
    return [python, *sorted(_installed()[name].stem.lower() for name in found)]


@cache
def _installed() -> dict[str, Path]:
    folders = [folder for entry in reversed(sys.path) for folder in Path(entry).glob("*.dist-info")]
    return {_normal(folder.stem.rpartition("-")[0]): folder for folder in folders}


@cache
def _required(name: str) -> list[str]:
    metadata = _installed()[name] / "METADATA"
    text = metadata.read_text("utf-8", errors="replace") if metadata.is_file() else ""
    return [*map(_normal, _REQUIRED.findall(text)), *_USED_IF_THERE.get(name, [])]


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
