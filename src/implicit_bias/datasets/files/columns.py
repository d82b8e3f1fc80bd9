"""A table's columns by name. They count from 0 here, and from 1 in options and messages."""

import shlex
from functools import cached_property
from typing import NamedTuple

from implicit_bias.datasets.files.cells import folded
from implicit_bias.spec.datasets import Reading

LABEL_NAMES = {"label", "labels", "class", "target", "y"}


class Roles(NamedTuple):
    names: "Names"
    features: list[int]
    label: int
    weight: int | None


class Names(tuple[str, ...]):
    """All are empty where the table has no header."""

    @cached_property
    def by_name(self) -> dict[str, list[int]]:
        """The columns under each folded name. It is empty without a header."""
        columns: dict[str, list[int]] = {}
        for j, name in enumerate(self if any(self) else ()):
            columns.setdefault(folded(name), []).append(j)
        return columns

    def find(self, wanted: str) -> int:
        """A column by its name or else its number; "#3" is always the third."""
        alike = self.by_name.get(folded(wanted), [])
        found = [j for j in alike if self[j] == wanted.strip()] or alike
        if len(found) > 1:
            raise ValueError(f"{len(found)} columns are named {wanted!r}; give a number")
        if found:
            return found[0]
        if (position := wanted.removeprefix("#")).isdecimal() and 1 <= int(position) <= len(self):
            return int(position) - 1
        known = f"{', '.join(map(repr, self[:20]))}{', …' * (len(self) > 20)}, or " * any(self)
        raise ValueError(
            f"no column is named {wanted!r}; choose from {known}the numbers 1 to {len(self)}"
        )

    def roles(self, reading: Reading) -> Roles:
        ignored = set(map(self.find, reading.ignore))
        weight = self.find(reading.weight) if reading.weight else None
        kept = [j for j in range(len(self)) if j not in ignored and j != weight]
        if len(kept) < 2:
            raise ValueError("a feature and a label must be left after --ignore and --weight")
        label = self.find(reading.label) if reading.label else kept[-1]
        if label not in kept:
            other = "the weight" if label == weight else "ignored"
            raise ValueError(f"{self.describe(label)} is both the label and {other}")
        return Roles(self, [j for j in kept if j != label], label, weight)

    def roles_like(self, training: Roles) -> Roles:
        """By name if both tables have a header, and else by position. Weights may be absent."""
        names = training.names
        if not (self.by_name and names.by_name) or self == names:
            if len(self) != len(names):
                raise ValueError(
                    f"it has {len(self)} columns, but the training file has {len(names)}"
                )
            return training._replace(names=self)
        used = [names[j] for j in [*training.features, training.label]]
        if absent := [repr(name) for name in used if folded(name) not in self.by_name]:
            raise ValueError(
                f"it has no column named {' or '.join(absent)}, as the training file has"
            )
        *features, label = map(self.find, used)
        if training.weight is None or folded(names[training.weight]) not in self.by_name:
            return Roles(self, features, label, None)
        return Roles(self, features, label, self.find(names[training.weight]))

    def name(self, j: int) -> str:
        return self[j] or f"column {j + 1}"

    def describe(self, j: int) -> str:
        return f"column {j + 1}" + (f" ({self[j]!r})" if self[j] else "")

    def argument(self, j: int) -> str:
        """How to name the column on the command line."""
        if self[j] and self.count(self[j]) == 1 and not self[j].startswith("-"):
            return shlex.quote(self[j])
        return f"'#{j + 1}'" if str(j + 1) in self else str(j + 1)
