"""The residual vanishes where the support spans the data; degenerate data adds iterated logs."""

import numpy as np

from implicit_bias.measure.claims.check import Check, DoesNotApply, times
from implicit_bias.measure.claims.decay import decay_exponent
from implicit_bias.measure.claims.evidence import Evidence, needed
from implicit_bias.measure.claims.expansion import Expansion
from implicit_bias.measure.claims.iterates import Iterates
from implicit_bias.measure.quantities import norm


def residual_vanishes(e: Evidence) -> list[Check]:
    """Theorem 4: if the support spans the data, then r = w − ŵ log t − w̃ → 0 from any start."""
    e.assume_one_level()
    if not e.prediction.spans_data:
        raise DoesNotApply("the support does not span the data")
    if (own := _vanishes("‖r‖/‖ŵ‖", e, e.expansion)).passed is False:
        return [own]  # No other descent could change the verdict.
    start, end = (needed(e.flow).at(slice(place, None, 4)) for place in (1, 3))
    expansion = Expansion(start)
    # A symmetric start can miss the slowest mode, and the random one does not.
    elsewhere = _vanishes("‖r‖/‖ŵ‖ from another start", start, expansion)
    return [own, elsewhere, decay_exponent(start, end, expansion)]


def iterated_logs(e: Evidence) -> list[Check]:
    """Theorem 13: on degenerate data, w = ŵ₁ log t + ŵ₂ log log t + … + a bounded rest."""
    e.assume_degenerate()
    expansion, checks = e.expansion, []
    rest = e.w - expansion.path
    for m, direction in enumerate(e.prediction.levels[1:], 1):
        name, length = f"the coefficient of level {m + 1}", np.linalg.norm(direction)
        if m >= len(expansion.levels):  # The run ends before this level has begun.
            checks.append(Check(name, e.s[-1:], np.nan, "=", length, np.inf))
            continue
        sigma = expansion.time_scales[m]
        measured = length + rest @ direction.ravel() / (length * sigma)
        error = {"residual": expansion.bounds[m], "numerical error": expansion.numerical_error}
        checks.append(
            Check(name, e.s, measured, "=", length, times(1 / sigma, error)).where(sigma > 0)
        )
    # A further level would show outside the spans of these.
    outside = expansion.outside[-1] - expansion.outside[np.searchsorted(e.s, e.s[-1] / 2)]
    drift = {"drift": expansion.drift[-1], "numerical error": 2 * expansion.numerical_error[-1]}
    last = np.linalg.norm(expansion.levels[-1].direction)
    name, moved = "the move outside all levels since halfway", np.linalg.norm(outside)
    return [*checks, Check(name, e.s[-1:], moved, "=", 0, drift, scale=last)]


def _vanishes(name: str, run: Iterates, expansion: Expansion) -> Check:
    tolerance = times(1 / run.length, expansion.error)
    return Check(name, run.s, norm(run.r) / run.length, "=", 0, tolerance, scale=1)
