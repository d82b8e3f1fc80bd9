"""A measurement against a prediction over time, and the one rule that turns it into a verdict."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from implicit_bias.measure.claims.record import Claim, Relation, excess

RESOLUTION = 0.1  # A check decides only if it could catch an error of this share.

Terms = dict[str, Any]  # The parts of a tolerance by name, each a number or an array over time.


class DoesNotApply(Exception):
    """The data or the descent does not meet the claim's assumptions."""


class Undecided(Exception):
    """The claim applies, but a descent that it needs is missing."""


@dataclass(frozen=True)
class Check:
    """`measured` `relation` `predicted` within `tolerance`, at each s = log t.

    The tolerance may be given as named terms, which are summed. It is infinite where the theory
    promises nothing yet.
    """

    name: str
    s: np.ndarray
    measured: Any
    relation: Relation
    predicted: Any
    tolerance: Any
    scale: Any = None  # What an error is a share of; by default, the prediction.
    note: str = ""  # What the name leaves out about this dataset.

    def __post_init__(self) -> None:
        values = {
            "measured": self.measured,
            "predicted": self.predicted,
            "tolerance": total(self.tolerance),
            "scale": np.abs(self.predicted) if self.scale is None else self.scale,
        }
        for name, value in values.items():
            object.__setattr__(self, name, np.broadcast_to(value, self.s.shape).astype(float))

    @property
    def excess(self) -> np.ndarray:
        return excess(self.measured, self.relation, self.predicted)

    @property
    def violated(self) -> np.ndarray:
        return np.isfinite(self.tolerance) & ~(self.excess <= self.tolerance)

    @property
    def decisive(self) -> np.ndarray:
        """Where the tolerance is below a tenth of the scale, and a bound is not vacuous.

        A bound is vacuous if it is more than ten times the measurement, or less than a tenth.
        """
        fine = (self.tolerance < RESOLUTION * self.scale) & np.isfinite(self.scale)
        nearer = np.minimum(np.abs(self.measured), self.scale)
        return fine & ((self.relation == "=") | (-RESOLUTION * self.excess <= nearer))

    @property
    def passed(self) -> bool | None:
        """False if it fails at any time, True if it is decisive at some, and otherwise None."""
        if self.violated.any():
            return False
        return True if self.decisive.any() and not np.isnan(self.tolerance).any() else None

    @property
    def telling(self) -> int:
        """The index of the worst violation, of the nearest approach, or of the finest tolerance."""
        among, score = np.ones(len(self.s), dtype=bool), -self.tolerance
        if self.violated.any():
            among, score = self.violated, self.excess - self.tolerance
        elif self.relation != "=" and self.decisive.any():
            among, score = self.decisive, self.excess
        latest_first = np.flatnonzero(among)[::-1]
        shares = np.nan_to_num((score / self.scale)[latest_first], nan=-np.inf)
        return int(latest_first[shares.argmax()])

    def where(self, chosen: np.ndarray) -> Self:
        """Only these times, if there are any, and those at which the check does not hold."""
        kept = chosen | self.violated | np.isnan(self.tolerance) | ~chosen.any()
        names = ("s", "measured", "predicted", "tolerance", "scale")
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    def where_decisive(self) -> Self:
        return self.where(self.decisive)


def verdict(checks: list[Check], **names: Any) -> Claim:
    """A claim passes if all its checks do. It gives the numbers of the first that does worst."""
    check = min(checks, key=lambda check: [False, None, True].index(check.passed))
    at, reason = check.telling, ", ".join(filter(None, [check.name, check.note]))
    if len(check.s) > 1 and names["id"] != "genericity":
        reason += f" (shown at t = 10^{check.s[at] / np.log(10):.6g})"
    if check.passed is None:
        reason += f": this run could not show an error of {RESOLUTION:.0%}"
    elif check.passed and len(checks) > 1:
        reason += "; also " + "; ".join(each.name for each in checks[1:])
    return Claim(
        **names,
        predicted=check.predicted[at],
        measured=check.measured[at],
        tolerance=check.tolerance[at],
        relation=check.relation,
        passed=check.passed,
        reason=reason,
    )


def total(terms: Any) -> Any:
    return sum(terms.values()) if isinstance(terms, dict) else terms


def times(factor: Any, terms: Terms) -> Terms:
    """Each term times a factor. What is not bounded yet stays so, even times zero."""
    return {
        name: np.where(np.isinf(factor) | np.isinf(term), np.inf, factor * term)
        for name, term in terms.items()
    }
