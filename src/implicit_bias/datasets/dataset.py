"""Training rows with the validation rows that go with them."""

from dataclasses import dataclass, replace

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.storage import Stored

MOST_VALUES = 10**9  # Rows × features: 8 GB as doubles.
MOST_FEATURES = 10**6
LINES = "lines of the file, from 1"
INDICES = "indices into X, from 0"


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

    def validated_on(self, held: "Dataset") -> "Dataset":
        if (width := held.X.shape[1]) != self.X.shape[1]:
            raise ValueError(
                f"it has {width} features, but the training rows have {self.X.shape[1]}"
            )
        return replace(
            self,
            X_validation=held.X,
            y_validation=held.y,
            validation_weight=held.sample_weight,
            unseen=held.unseen,
            dropped=(self.dropped or 0) + (held.dropped or 0) or None,
        )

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


def check_size(rows: int, features: int) -> None:
    """Call it before the memory is taken."""
    if features > MOST_FEATURES or rows * features > MOST_VALUES:
        raise ValueError(
            f"{rows:,} rows of {features:,} features are past the size limit of "
            f"{MOST_FEATURES:,} features and {MOST_VALUES:,} values"
        )
