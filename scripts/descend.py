import sys
from pathlib import Path
from typing import Any

from implicit_bias.analysis.follow import follow
from implicit_bias.datasets.dataset import Dataset
from implicit_bias.spec.descent import Descent
from scripts.stored import theory_at


def main(outputs: list[Path], dataset: str, prediction: str | None = None, **settings: Any) -> None:
    """A horizon that the config gives must be reached. Any other may be cut short."""
    descent, theory = Descent.of(**settings), theory_at(prediction) if prediction else None
    run, _, obstacle = follow(Dataset.load(dataset).objective(descent.loss), descent, theory)
    if run is None or (obstacle and descent.log10_t):
        raise ValueError(obstacle)
    if obstacle:
        print(f"The run on {dataset} ends early: {obstacle}", file=sys.stderr)
    run.save(outputs[0])
