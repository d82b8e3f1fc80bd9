"""The errors for data that has no certified ŵ. Importing them needs NumPy alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


class NotSeparableError(ValueError):
    """No weights classify all of `rows`, which are indices into X."""

    def __init__(self, rows: ArrayLike, intercept_helps: bool) -> None:
        super().__init__(rows, intercept_helps)
        self.rows = np.asarray(rows)
        self.intercept_helps = intercept_helps

    def __str__(self) -> str:
        return self.describe(most=12)

    def describe(self, row_numbers: ArrayLike | None = None, most: int = 100) -> str:
        """The message, with row i of X called `row_numbers[i]` and at most `most` rows listed."""
        rows = self.rows if row_numbers is None else np.asarray(row_numbers)[self.rows]
        listed = ", ".join(str(row) for row in rows[:most])
        if len(rows) > most:
            listed += f" and {len(rows) - most} more"
        cause = f"rows {listed} conflict" if len(rows) > 1 else f"row {listed} is zero"
        advice = "; an intercept (a constant feature) would separate it"
        return (
            f"the data is not linearly separable: {cause}{advice * self.intercept_helps}. "
            "`implicit_bias.separation` says where descent heads on such data"
        )


class IllConditionedError(ValueError):
    """The `kind` of separation is certain, but not the weights. X's `column` is most to blame."""

    def __init__(self, kind: str, column: int) -> None:
        super().__init__(kind, column)
        self.kind, self.column = kind, column

    def __str__(self) -> str:
        return f"{self.describe()}; centre and scale the features"

    def describe(self, feature_names: Sequence[str] | np.ndarray | None = None) -> str:
        name = self.column if feature_names is None else repr(str(feature_names[self.column]))
        verdict = {"complete": "separable", "partial": "partly separable", "none": "not separable"}
        return (
            f"the data is {verdict[self.kind]}, but double precision cannot certify its weights: "
            f"the offset or the scale of column {name} is too far from the others'"
        )
