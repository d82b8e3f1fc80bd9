from pathlib import Path
from typing import Any

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.descend import descend
from implicit_bias.descent.steps import seconds_per_step
from implicit_bias.problem.fold import fold
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.prediction import Prediction


def main(outputs: list[Path], dataset: str, prediction: str | None = None, **settings: Any) -> None:
    data, descent = Dataset.load(dataset), Descent.of(**settings)
    settled = Prediction.load(prediction).log10_horizon if prediction else 0
    cost = seconds_per_step(fold(data.X, data.y), descent.batch_size)
    descend(data.X, data.y, **settings | {"log10_t": descent.horizon(settled, cost)}).save(
        outputs[0]
    )
