from pathlib import Path
from typing import Any

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.run import Run
from implicit_bias.measure.claims.lines import write_lines
from implicit_bias.measure.claims.record import write_claims
from implicit_bias.measure.claims.verdicts import check_claims
from implicit_bias.spec.descent import Descent
from scripts.stored import theory_at


def main(
    outputs: list[Path],
    dataset: str,
    prediction: str,
    run: str,
    descents: list[dict[str, Any]],
    name: str,
    steps: int,
) -> None:
    """The first descent is the stored run's, and each further one has another loss."""
    data, outcomes = Dataset.load(dataset), []
    for number, settings in enumerate(descents):
        descent = Descent.of(**settings)
        objective = data.objective(descent.loss)
        stored = (None, None) if number else (theory_at(prediction), Run.load(run))
        held = data.validation(objective)
        outcomes += check_claims(objective, descent, *stored, held, dataset=name, steps=steps)
    write_claims([claim for claim, _ in outcomes], outputs[0])
    write_lines(outcomes, outputs[1])
