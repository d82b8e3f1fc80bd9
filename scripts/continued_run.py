from pathlib import Path
from typing import Any

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.descend import run_descent
from implicit_bias.spec.descent import Descent


def main(outputs: list[Path], dataset: str, log10_t: float, **method: Any) -> None:
    """At the paper's constant step, which for Adam with ε = 0 is not the default."""
    objective = Dataset.load(dataset).objective("logistic")
    step = objective.safe_step(objective.start(None))
    descent = Descent.of(step_size=step, schedule="constant", **method)
    run_descent(objective, descent, log10_t).save(outputs[0])
