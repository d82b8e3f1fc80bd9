from pathlib import Path

import numpy as np

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.separation import separation_of


def main(outputs: list[Path], dataset: str) -> None:
    """Data that is not separable is swept too, and its gaps are NaN."""
    separation = separation_of(Dataset.load(dataset).objective(), Descent.of())
    np.save(outputs[0], np.where(separation.prediction is None, np.nan, separation.w_hat))
