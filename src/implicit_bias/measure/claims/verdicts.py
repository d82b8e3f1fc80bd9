"""Judge every claim on one dataset."""

from collections.abc import Callable
from typing import Any

import numpy as np

from implicit_bias.descent.run import Run
from implicit_bias.measure.claims import (
    energy,
    examples,
    generic,
    limit,
    loss,
    partial,
    rates,
    vanishing,
)
from implicit_bias.measure.claims.check import Check, DoesNotApply, Undecided, verdict
from implicit_bias.measure.claims.descents import STEPS, evidence_of
from implicit_bias.measure.claims.evidence import Evidence
from implicit_bias.measure.claims.record import Claim, source_of
from implicit_bias.measure.claims.split import Split
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.prediction import Prediction
from implicit_bias.theory.separated import Separation

# These take a `Split`, and all others an `Evidence`.
OF_OVERLAP: list[Any] = [partial.ray, partial.finite_part, partial.excess_loss]
CLAIMS: dict[str, Callable[[Any], list[Check]]] = {
    function.__name__.replace("_", "-"): function
    for function in [
        loss.descent,
        loss.summable_gradients,
        loss.margins_diverge,
        limit.svm_limit,
        limit.log_scale,
        limit.offset,
        generic.genericity,
        energy.flow_energy,
        energy.cross_term,
        energy.residual_bounded,
        vanishing.residual_vanishes,
        vanishing.iterated_logs,
        rates.direction_expansion,
        rates.rate_direction,
        rates.rate_angle,
        rates.rate_margin,
        rates.rate_loss,
        rates.degenerate_rates,
        examples.tight_one_point,
        examples.tight_two_points,
        examples.validation_loss,
        limit.multiclass,
        *OF_OVERLAP,
    ]
}

Outcome = tuple[Claim, list[Check]]


def check_claims(
    objective: Objective,
    descent: Descent,
    theory: Prediction | Separation | None,
    run: Run | str,
    validation: Objective | None = None,
    *,
    dataset: str,
    steps: int = STEPS,
) -> list[Outcome]:
    """Each claim's verdict and its checks. Text in place of the `run` says why there is none."""
    why: Exception
    if outside := descent.but(loss="logistic").outside_theorem:
        why = DoesNotApply(f"the proof does not cover {outside}")
    elif isinstance(run, str):
        why = Undecided(f"there is no descent: {run}")
    elif theory is None:
        why = Undecided("there is no prediction for this data")
    else:
        evidence = evidence_of(objective, descent, theory, run, validation, steps)
        return [judge(id, evidence, dataset) for id in CLAIMS]
    return [_without_checks(why, _names(id, dataset, descent)) for id in CLAIMS]


def judge(id: str, e: Evidence | Split, dataset: str) -> Outcome:
    names = _names(id, dataset, e.descent)
    try:
        _assume_the_kind_of_data(id, e)
        with np.errstate(all="ignore"):  # A bound that overflows is infinite, and rightly so.
            checks = CLAIMS[id](e)
            return verdict(checks, **names), checks
    except (DoesNotApply, Undecided) as why:
        return _without_checks(why, names)


def _assume_the_kind_of_data(id: str, e: Evidence | Split) -> None:
    if (CLAIMS[id] in OF_OVERLAP) != isinstance(e, Split):
        raise DoesNotApply(f"the data is {'not ' * isinstance(e, Split)}completely separable")
    if isinstance(e, Split):
        if not e.descent.settles_on_overlap:
            raise DoesNotApply("where rows overlap, batches and Adam never settle")
        if e.objective.loss.TAIL is None:
            raise DoesNotApply("the loss has no exponential tail")


def _names(id: str, dataset: str, descent: Descent) -> dict[str, Any]:
    return {"id": id, "dataset": dataset, "loss": descent.loss, "source": source_of(CLAIMS[id])}


def _without_checks(why: Exception, names: dict[str, Any]) -> Outcome:
    return Claim(**names, applies=isinstance(why, Undecided), reason=str(why)), []
