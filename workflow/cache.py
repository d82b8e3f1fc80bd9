"""Decide by content, from data/ alone, whether a job must run.

A job's recipe holds its script, settings and inputs. A finished job leaves a receipt with digests
of those, of its source and of its outputs. The job is fresh while the receipt matches the disk.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from implicit_bias.ownership import digest
from workflow.runner import input_paths, read_receipt, receipt
from workflow.sources import seen, sources_of, stamps_of


@dataclass(frozen=True, eq=False)
class Script:
    """How a rule's jobs call their script."""

    name: str
    settings: Any
    inputs: dict[str, Any]

    def input_files(self, wildcards: Any) -> list[str]:
        return input_paths(self._inputs(wildcards))

    def recipe(self, wildcards: Any) -> dict[str, Any]:
        """With a fingerprint of what it means now, and the stamps of the files behind that."""
        settings = _resolved(self.settings, wildcards) or {}
        recipe = {"script": self.name, "settings": settings, "inputs": self._inputs(wildcards)}
        values = list(_leaves(settings))
        code = sources_of(self.name, frozenset(each for each in values if isinstance(each, str)))
        meaning = json.dumps([recipe, code.digest], default=lambda file: seen(file).digest)
        return recipe | {
            "fingerprint": hashlib.sha256(meaning.encode()).hexdigest(),
            "stamps": [code.stamps, stamps_of(each for each in values if isinstance(each, Path))],
            "own_code": code.own,
        }

    def _inputs(self, wildcards: Any) -> dict[str, Any]:
        resolved = {key: _resolved(value, wildcards) for key, value in self.inputs.items()}
        return {key: paths for key, paths in resolved.items() if paths is not None}


def job(script: str, *, settings: Any = None, **inputs: Any) -> Callable[[Any], list[str]]:
    """The input function of a rule that runs `scripts/<script>.py`.

    `settings` and each input may be a function of the wildcards; an input given as text may hold
    wildcards. A `Path` among the settings counts by its file's content, wherever it lies.
    """
    return Script(script, settings, inputs).input_files


def is_fresh(
    recipe: dict[str, Any], outputs: Iterable[str], digest: Callable[[str], str | None] = digest
) -> bool:
    stored = read_receipt(recipe["receipt"])
    written = {*stored.get("outputs", ()), *outputs}
    return stored == receipt(recipe["fingerprint"], input_paths(recipe["inputs"]), written, digest)


def _resolved(value: Any, wildcards: Any) -> Any:
    if isinstance(value, str):
        return str(value).format(**wildcards)
    return value(wildcards) if callable(value) else value


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    else:
        yield value
