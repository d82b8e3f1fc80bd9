"""Labelled images, split into training and validation."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Images:
    """Pixels are bytes, shaped (images, height, width, channels). Labels count from zero."""

    name: str
    train: np.ndarray
    train_labels: np.ndarray
    validation: np.ndarray
    validation_labels: np.ndarray
    mean: tuple[float, ...]  # Per channel: a network sees (pixel − mean)/spread.
    spread: tuple[float, ...]

    def __post_init__(self) -> None:
        for pixels, labels in (self.arrays[:2], self.arrays[2:]):
            if pixels.dtype != np.uint8 or pixels.ndim != 4 or not pixels.size:
                raise ValueError(
                    "images must be bytes of shape (images, height, width, channels), "
                    f"not {pixels.dtype} of shape {pixels.shape}"
                )
            if labels.shape != (len(pixels),) or labels.dtype.kind not in "iu" or labels.min() < 0:
                raise ValueError(f"{len(pixels)} images need as many whole labels from 0 up")
        if self.train.shape[1:] != self.validation.shape[1:]:
            raise ValueError("training and validation images differ in shape")

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.train, self.train_labels, self.validation, self.validation_labels

    @property
    def classes(self) -> int:
        return int(max(self.train_labels.max(), self.validation_labels.max())) + 1

    def first(self, train: int | None, validation: int | None) -> Self:
        """The first so many images of each part; None keeps them all."""
        if (train or 0) > len(self.train) or (validation or 0) > len(self.validation):
            raise ValueError(
                f"{self.name} has only {len(self.train)} training "
                f"and {len(self.validation)} validation images"
            )
        return replace(
            self,
            train=self.train[:train],
            train_labels=self.train_labels[:train],
            validation=self.validation[:validation],
            validation_labels=self.validation_labels[:validation],
        )
