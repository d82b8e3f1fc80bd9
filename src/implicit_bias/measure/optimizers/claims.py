"""What the config may claim about a run (Section 4.3). Each claim fails for some optimizer."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from implicit_bias.descent.run import Run
from implicit_bias.measure.claims.record import Claim, Relation, holds
from implicit_bias.measure.optimizers.margins import Margins, decade_before

NEAR = 0.01  # A gap below this attains the margin, and one above it misses.
APART = 0.05  # Unit headings farther apart than this have different limits.
SOONER = 100  # The factor between two gaps that counts as far sooner.
GROWTH = 2  # Of ‖w‖ in a decade: √10 with steps of 1/√t, and 1 for a run that has stalled.
_LOG_SMALLEST = np.log(np.finfo(float).smallest_subnormal)


def claims_about(
    name: str,
    runs: dict[str, Run],
    margins: Margins,
    dataset: str,
    *,
    maximises: str | None = None,
    misses: Sequence[str] = (),
    same_limit_as: str | None = None,
    differs_from: str | None = None,
    sooner_than: str | None = None,
    outlives_underflow: bool = False,
) -> Iterator[Claim]:
    run = runs[name]
    heading = margins.heading(run)

    def claim(
        kind: str, what: str, measured: float, relation: Relation, bound: float, doubt: float = 0
    ) -> Claim:
        """Undecided where an unsettled heading could yet cross the bound."""
        passed: bool | None = holds(measured, relation, bound, 0)
        arrived = passed and relation == "<="
        if not arrived and abs(measured - bound) < doubt:
            passed, what = None, f"{what}, which has not settled; run for longer"
        return Claim(
            id=f"{name}.{kind}",
            dataset=dataset,
            loss=run.settings["loss"],
            predicted=bound,
            measured=measured,
            tolerance=0,
            relation=relation,
            passed=passed,
            reason=what,
            source="Section 4.3",
        )

    def gap(kind: str, norm: str, relation: Relation) -> Claim:
        measured = margins.gap(heading.direction, norm)
        what = f"the {norm} margin gap of the heading"
        return claim(f"{kind}_{norm}", what, measured, relation, NEAR, heading.doubt)

    def distance(kind: str, other: str, relation: Relation) -> Claim:
        theirs = margins.heading(runs[other])
        measured = float(np.linalg.norm(heading.direction - theirs.direction))
        what = f"the distance of the heading from that of {other}"
        return claim(kind, what, measured, relation, APART, heading.doubt + theirs.doubt)

    if maximises:
        yield gap("maximises", maximises, "<=")
    for norm in misses:
        yield gap("misses", norm, ">=")
    if same_limit_as:
        yield distance("same_limit_as", same_limit_as, "<=")
    if differs_from:
        yield distance("differs_from", differs_from, ">=")
    if sooner_than:
        norm = maximises or "l2"
        ours, theirs = (margins.gap(_last(each), norm) for each in (run, runs[sooner_than]))
        what = f"the last iterate's {norm} margin gap, against 1/{SOONER} of that of {sooner_than}"
        yield claim("sooner_than", what, ours, "<=", theirs / SOONER)
    if outlives_underflow:
        growth, underflowed = _late_growth(run, margins)
        found = claim("outlives_underflow", "‖w‖'s growth in the last decade", growth, ">=", GROWTH)
        early = "the loss still fits a double a decade before the end; run for longer"
        yield (
            found if underflowed or not found.passed else replace(found, passed=None, reason=early)
        )


def _last(run: Run) -> np.ndarray:
    return run.w[run.log10_t.argmax()]


def _late_growth(run: Run, margins: Margins) -> tuple[float, bool]:
    """The factor on ‖w‖ in the last decade, and whether the loss had underflowed before it."""
    before = decade_before(run, int(run.log10_t.argmax()))
    if before is None or not run.w[before].any():
        return np.inf, False
    objective = margins.objective.with_loss(run.settings["loss"])
    underflowed = objective.log_total(objective.margins(run.w[before])) < _LOG_SMALLEST
    return float(np.linalg.norm(_last(run)) / np.linalg.norm(run.w[before])), underflowed
