"""All that is wrong with a table's columns, in one message with the options that mend it."""

import numpy as np

from implicit_bias.datasets.files.table import Table

_MOST_LISTED = 40


class Problems:
    """`missing` marks the rows that have a missing cell."""

    def __init__(self, table: Table, drop_missing: bool) -> None:
        self.table, self.drop_missing = table, drop_missing
        self.missing = np.zeros(len(table.rows), dtype=bool)
        self.options: list[str] = []  # To propose, beside --ignore and --drop-missing.
        self.note = ""  # What else helps to understand the problems.
        self._faults: list[tuple[int, str]] = []
        self._ignored: set[int] = set()

    def add(self, j: int | None, fault: str, ignore: bool = True) -> None:
        """`ignore` proposes to leave the column out. None stands for the labels in memory."""
        if j is None:
            self._faults.append((len(self.table.names), f"y {fault}"))
        elif j not in self._ignored:
            self._faults.append((j, f"{self.table.names.describe(j)} {fault}"))
            if ignore:
                self._ignored.add(j)

    def add_missing(self, j: int | None, rows: np.ndarray, is_feature: bool = False) -> None:
        """A feature that most rows lack is better left out than those rows."""
        ignore = is_feature and bool(rows.all() if self.drop_missing else rows.mean() > 0.5)
        if ignore or (rows.any() and not self.drop_missing):
            cells = f"{rows.sum():,} missing cells" if rows.sum() > 1 else "a missing cell"
            mark = "" if j is None else self.table.cell(np.argmax(rows), j).strip()
            cells += f" ({mark!r})" if mark not in ("", "nan") else ""
            self.add(j, f"has {cells} in {self.table.place(rows)}", ignore)
        if j not in self._ignored:
            self.missing |= rows

    def keeping(self, j: int) -> str:
        """How to have the column read as it is."""
        if self.table.in_memory:
            return 'astype("category")'
        return f"--keep {self.table.names.argument(j)}"

    def raise_any(self) -> None:
        faults = [fault for _, fault in sorted(self._faults)]
        if len(faults) > _MOST_LISTED:
            faults[_MOST_LISTED:] = [f"and {len(faults) - _MOST_LISTED:,} more"]
        if faults:
            listed = "\n  ".join(["it has these problems:"] * (len(faults) > 1) + faults)
            raise ValueError("\n".join(filter(None, [listed, self.note, self._remedy()])))
        if self.missing.all():
            raise ValueError("every row has a missing cell, so none is left")

    def _remedy(self) -> str:
        names, ignored = self.table.names, sorted(self._ignored)
        dropped = 0 if self.drop_missing else self.missing.sum()
        if self.table.in_memory:
            ignore, drop = f"X.drop(columns={[names[j] for j in ignored]})", "drop_missing=True"
        else:
            ignore, drop = " ".join(["--ignore", *map(names.argument, ignored)]), "--drop-missing"
        options = self.options + [ignore] * bool(ignored) + [drop] * bool(dropped)
        cost = f" without {dropped:,} of the {len(self.missing):,} rows" if dropped else ""
        joined = (", " if self.table.in_memory else " ").join(options)
        return joined and f"Correct the data, or go on{cost} with: {joined}"
