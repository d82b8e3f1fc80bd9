"""What `train` returns. Opening a stored history needs NumPy alone."""

from dataclasses import dataclass, fields

import numpy as np

from implicit_bias.storage import Stored


@dataclass(frozen=True, eq=False, repr=False)
class History(Stored):
    """A value per epoch, from the first. Those of training are means over the epoch's batches."""

    last_layer_norm: np.ndarray  # Frobenius, without the bias.
    train_loss: np.ndarray
    train_error_percent: np.ndarray
    validation_loss: np.ndarray
    validation_error_percent: np.ndarray

    @property
    def epoch(self) -> np.ndarray:
        return np.arange(1, len(self.train_loss) + 1)


MEASURES = [field.name for field in fields(History) if field.name != "settings"]
