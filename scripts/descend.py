from pathlib import Path
from typing import Any

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.cost import seconds_per_step
from implicit_bias.descent.descend import run_descent
from implicit_bias.spec.descent import Descent
from scripts.stored import theory_at


def main(outputs: list[Path], dataset: str, prediction: str | None = None, **settings: Any) -> None:
    descent = Descent.of(**settings)
    settled = theory_at(prediction).log10_horizon if prediction else 0
    objective = Dataset.load(dataset).objective(descent.loss)
    cost = seconds_per_step(objective, descent.batch_size)
    run_descent(objective, descent, descent.horizon(settled, cost)).save(outputs[0])
