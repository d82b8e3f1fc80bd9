"""The rates at which the direction, the angle, the margin and the loss converge.

Write w = ŵ log t + ρ. Over ‖ŵ‖ log t, let ρ have the length q, and the part b across ŵ. Then ‖w‖
is ‖ŵ‖ log t, and the direction gap is b, each within a factor 1/(1 − q), the `stretch`.
"""

from typing import NamedTuple

import numpy as np

from implicit_bias.measure.claims.check import Check, DoesNotApply, Terms, times, total
from implicit_bias.measure.claims.evidence import Evidence
from implicit_bias.measure.claims.limit import other_rows_share, support_weight_error
from implicit_bias.measure.claims.loss import smallest_margin_error
from implicit_bias.measure.claims.trajectory import ROUNDING
from implicit_bias.measure.quantities import direction_gap, norm, unit

_ZERO = 1e-6  # A rate's constant below this, in its natural unit, is zero by symmetry.


class _Turning(NamedTuple):
    """The part of w that w̃ predicts. Lengths are over ‖ŵ‖."""

    w: np.ndarray
    along: float  # w̃ along ŵ,
    across: float  # and across it.
    error: Terms  # A bound on ‖ρ − w̃‖.
    stretch: np.ndarray
    note: str


def direction_expansion(e: Evidence) -> list[Check]:
    """Theorem 5, eq. 118: w/‖w‖ = ŵ/‖ŵ‖ + Pρ/(‖ŵ‖ log t) + O(1/log²t), with P across ŵ.

    With a = ρ·ŵ/(‖ŵ‖² log t), the remainder is ab across ŵ and b²/2 along it, ± 2bq²/(1 − q)².
    """
    w, along, across, error, stretch, note = _turning(e)
    u = e.w_hat / e.length
    rho = (w - np.outer(e.s, e.w_hat)) / (e.length * e.s[:, None])
    remainder = norm(unit(w) - u - (rho - np.outer(rho @ u, u)))
    size = np.hypot(along, across) + total(error)
    tolerance = times(2 * size, error) | {
        "third order": 2 * (across + total(error)) * (size * stretch) ** 2 / e.s,
        "rounding": ROUNDING * e.s**2,
    }
    name, limit = "log²t · the remainder", across * np.hypot(along, across / 2)
    return [Check(name, e.s, e.s**2 * remainder, "=", limit, tolerance, note=note)]


def rate_direction(e: Evidence) -> list[Check]:
    """Theorem 5, eq. 8: log t · ‖w/‖w‖ − ŵ/‖ŵ‖‖ → ‖Pw̃‖/‖ŵ‖."""
    w, _, across, error, stretch, note = _turning(e)
    name, measured = "log t · the direction gap", e.s * direction_gap(w, e.w_hat)
    tolerance = _gap_error(across, error, stretch)
    return [Check(name, e.s, measured, "=", e.prediction.direction_constant, tolerance, note=note)]


def rate_angle(e: Evidence) -> list[Check]:
    """Theorem 5, eq. 9: log²t · (1 − cos) → ‖Pw̃‖²/(2‖ŵ‖²), as 1 − cos is half the squared gap."""
    w, _, across, error, stretch, note = _turning(e)
    name, measured = "log²t · (1 − cos)", (e.s * direction_gap(w, e.w_hat)) ** 2 / 2
    gap_error = _gap_error(across, error, stretch)
    tolerance = times(across + total(gap_error) / 2, gap_error)
    return [Check(name, e.s, measured, "=", e.prediction.angle_constant, tolerance, note=note)]


def rate_margin(e: Evidence) -> list[Check]:
    """Theorem 5, eq. 10: log t · (1/‖ŵ‖ − min x·w/‖w‖) → (ŵ·w̃/‖ŵ‖² − min_S x·w̃)/‖ŵ‖."""
    e.assume_one_level()
    if not (checks := _margin_rate(e)):
        raise DoesNotApply("its constant is zero, as every support row has the same x·w̃")
    return checks


def rate_loss(e: Evidence) -> list[Check]:
    """Theorem 5, eq. 11: t·L(t) → ‖ŵ‖²/η.

    In the loss's tail ℓ = −ℓ', so ηt·L is the sum of the gradient weights aₙ of `offset`. Over the
    support they tend to Σ αₙ = ‖ŵ‖², within a factor e^(−x·r) each. The other rows add O(t^(1−θ)),
    where θ > 1 is their least ŵ·x. These two shares of the limit make up the tolerance.
    """
    e.assume_one_level()
    return [_loss_rate(e)]


def degenerate_rates(e: Evidence) -> list[Check]:
    """Theorem 5, eqs. 8, 10 and 11: on degenerate data, the direction is slower by log log t.

    The margin and the loss keep their rates.
    """
    e.assume_degenerate()
    second, limit = e.next_level, np.linalg.norm(e.prediction.levels[1:2]) / e.length
    sigma, rho = second.s, e.within_span(e.w_tilde) + second.expansion.path
    error = second.expansion.error | {"first level": total(e.expansion.span_error)}
    across, stretch = _across(e, rho) / e.length, e.stretch(norm(rho) + total(error))
    error = _gap_error(across, times(1 / e.length, error), stretch)
    slower = np.abs(across - sigma * second.length / e.length)
    tolerance = times(1 / sigma, error | {"offsets and later levels": slower})
    measured = e.s / sigma * direction_gap(e.w, e.w_hat)
    check = Check("log t / log log t · the direction gap", e.s, measured, "=", limit, tolerance)
    return [check.where(sigma > 1), *_margin_rate(e), _loss_rate(e)]


def margin_gap(e: Evidence) -> np.ndarray:
    return 1 / e.length - e.sums.smallest_margin / norm(e.w)


def _turning(e: Evidence) -> _Turning:
    e.assume_one_level()
    along, across = e.w_tilde @ e.w_hat / e.length**2, _across(e, e.w_tilde) / e.length
    if across <= _ZERO:
        raise DoesNotApply("its constant is zero, as w̃ is parallel to ŵ")
    error = e.expansion.span_error
    stretch = e.stretch(np.linalg.norm(e.w_tilde) + total(error))
    w, note = e.w - e.expansion.outside, "within the support's span" * (not e.prediction.spans_data)
    return _Turning(w, along, across, times(1 / e.length, error), stretch, note)


def _gap_error(across: np.ndarray | float, error: Terms, stretch: np.ndarray) -> Terms:
    """A bound on |log t · the direction gap − `across`|."""
    return times(stretch, error) | times(stretch - 1, {"second order": across})


def _margin_rate(e: Evidence) -> list[Check]:
    """‖ŵ‖ log t times the gap is ρ·ŵ/‖ŵ‖² − min x·ρ + at most b² log t / 2, within the stretch."""
    limit = e.w_tilde @ e.w_hat / e.length**2 - e.margins_of(e.w_tilde)[e.support].min()
    if limit <= _ZERO:
        return []
    expansion = e.expansion
    stretch = e.stretch(expansion.offset + total(expansion.error))
    across = (_across(e, expansion.path[-1]) + total(expansion.error)) / e.length
    error = smallest_margin_error(e) | {
        "the length of w along ŵ": total(expansion.span_error) / e.length,
        "the length of w across ŵ": across**2 * stretch / (2 * e.s),
    }
    tolerance = times(1 / e.length, _gap_error(limit, error, stretch))
    predicted = e.prediction.margin_constant
    return [Check("log t · the margin gap", e.s, e.s * margin_gap(e), "=", predicted, tolerance)]


def _loss_rate(e: Evidence) -> Check:
    shares = support_weight_error(e, mean=True) | {"other rows": other_rows_share(e)}
    measured, tolerance = np.exp(e.s + e.sums.log_loss), times(e.length**2 / e.step, shares)
    return Check("t · L", e.s, measured, "=", e.prediction.loss_constant, tolerance)


def _across(e: Evidence, w: np.ndarray) -> np.ndarray:
    """The distance from the axis of ŵ."""
    along = np.multiply.outer(w @ e.w_hat / e.length**2, e.w_hat)
    return np.linalg.norm(w - along, axis=-1)
