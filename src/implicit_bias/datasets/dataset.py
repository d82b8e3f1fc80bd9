"""Training rows with the validation rows that go with them."""

from dataclasses import dataclass, replace

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.storage import Stored


@dataclass(frozen=True, eq=False)
class Dataset(Stored):
    X: np.ndarray
    y: np.ndarray | None = None  # None where the rows are folded already.
    X_validation: np.ndarray | None = None
    y_validation: np.ndarray | None = None
    features: np.ndarray | None = None  # The columns' names.
    row_numbers: np.ndarray | None = None  # The training rows, as their source numbers them.
    numbering: str | None = None  # What `row_numbers` count, in words, if they are the user's.
    indices: np.ndarray | None = None  # The training rows' places from 0, if some are left out.
    sample_weight: np.ndarray | None = None
    validation_weight: np.ndarray | None = None
    classes: np.ndarray | None = None  # Where they have an order of their own.
    label: str | None = None  # The label column's name.
    expanded: np.ndarray | None = None  # The text columns that became indicators.
    unseen: np.ndarray | None = None  # Each "column=value" that only validation rows have.
    dropped: int | None = None  # How many rows were left out for their missing cells.

    def objective(self, loss: str = "logistic") -> Objective:
        return Objective.of(self.X, self.y, loss, self.sample_weight, self.classes)

    def validation(self, training: Objective) -> Objective | None:
        """The training objective's loss and classes on the validation rows, if there are any."""
        if self.X_validation is None:
            return None
        held = Objective.of(
            self.X_validation,
            self.y_validation,
            sample_weight=self.validation_weight,
            classes=training.classes,
        )
        return replace(held, loss=training.loss)
