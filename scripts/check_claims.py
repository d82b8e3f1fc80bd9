from pathlib import Path
from typing import Any

from implicit_bias.analysis.follow import follow
from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.run import Run
from implicit_bias.measure.claims.lines import write_lines
from implicit_bias.measure.claims.record import write_claims
from implicit_bias.measure.claims.verdicts import check_claims
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.separation import separation_of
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
        theory, made = (
            _descended(objective, descent) if number else (theory_at(prediction), Run.load(run))
        )
        held = data.validation(objective)
        outcomes += check_claims(objective, descent, theory, made, held, dataset=name, steps=steps)
    write_claims([claim for claim, _ in outcomes], outputs[0])
    write_lines(outcomes, outputs[1])


def _descended(objective: Objective, descent: Descent) -> tuple[Any, Run | str]:
    plain = descent.for_theory()
    try:
        objective.safe_step(objective.start(plain.w0))
    except ValueError as error:  # As with the exponential loss from a far start.
        return None, str(error)
    separation = separation_of(objective.with_loss(plain.loss), plain)
    run, _, obstacle = follow(objective, descent, separation)
    return separation, run or str(obstacle)
