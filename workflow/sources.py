"""The code that a job depends on: its script, all that it imports, and the libraries' versions."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from implicit_bias.spec.catalogue import (
    LOSSES,
    OPTIMIZERS,
    PACKAGE,
    ROOT,
    module_file,
    names_in,
    users_file,
)
from workflow.job import file_digest

_FOLDERS = {"implicit_bias": PACKAGE, "scripts": ROOT / "scripts"}
_LIBRARIES = {"sklearn": "scikit-learn"} | {
    name: name
    for name in ["cvxpy", "flax", "jax", "matplotlib", "numpy", "optax", "pandas", "scipy"]
}
# Ten times as quick as parsing, and ruff holds imports to these forms.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)

# Packages whose modules are loaded by name. A job depends on those that its settings name.
DATASET_SOURCES = "implicit_bias.datasets.sources"


def source_digests(script: str, words: Iterable[str]) -> dict[str, str | None]:
    """A digest or version for each module behind a script whose settings hold these words."""
    words = set(words)
    digests: dict[str, str | None] = {}
    pending = [f"scripts.{script}"]
    while pending:
        if (module := pending.pop()) not in digests:
            digests[module], imported = _inspect(module)
            pending += imported
            if module in (LOSSES, OPTIMIZERS, DATASET_SOURCES):
                pending += [f"{module}.{name}" for name in words.intersection(names_in(module))]
    if OPTIMIZERS in digests:
        digests |= {word: file_digest(file) for word in words if (file := users_file(word))}
    return digests


@cache
def _inspect(module: str) -> tuple[str | None, list[str]]:
    if module in _LIBRARIES:
        return version(_LIBRARIES[module]), []
    file = _file(module)
    assert file, f"no source for {module}"
    return file_digest(file), list(_imports(file.read_text(encoding="utf-8")))


def _imports(source: str) -> Iterator[str]:
    for origin, names, plain in _IMPORT.findall(source):
        module = origin or plain
        top = module.partition(".")[0]
        if top in _LIBRARIES:
            yield top
        elif top in _FOLDERS:
            submodules = [f"{module}.{name}" for name in re.findall(r"\b[a-z_]\w*", names)]
            yield from filter(_file, [module, *submodules] if _path(module).is_dir() else [module])


@cache
def _path(module: str) -> Path:
    top, *rest = module.split(".")
    return _FOLDERS[top].joinpath(*rest)


@cache
def _file(module: str) -> Path | None:
    return module_file(_path(module))
