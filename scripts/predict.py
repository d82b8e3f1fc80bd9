from pathlib import Path
from typing import Any

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.separability import IllConditionedError
from implicit_bias.theory.separation import separation_of


def main(outputs: list[Path], dataset: str, **settings: Any) -> None:
    data, descent = Dataset.load(dataset), Descent.of(**settings)
    try:
        separation = separation_of(data.objective(descent.loss), descent)
    except IllConditionedError as error:
        raise ValueError(f"{error.describe(data.features)}; set `standardize: true`") from error
    (separation.prediction or separation).save(outputs[0])
