"""Rows that overlap: their coefficients grow like t and cancel in g, while their margins settle.

Rounding in that cancellation would push w in every direction. So the part of g that comes from
heavy rows is kept within their span, and once w rests there, that span is frozen and the rows in
it are dropped. Separable rows can be heavy too, though they stop growing, so there are tiers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from implicit_bias.descent.log_time.columns import Rows, outside, right_singular

_HEAVY = 1e5  # a‖x‖² from which rounding in g shows in the margins; its powers part the tiers.
_RANK_TOLERANCE = 1e-12  # With features and rows scaled to the same size.


class Tier(NamedTuple):
    heavy: np.ndarray  # The rows above some weight, as a mask of shape (rivals, samples).
    span: np.ndarray  # An orthonormal basis for them and the dropped rows.
    within: np.ndarray  # All the rows in that span.

    def covers(self, heavy: np.ndarray) -> bool:
        """Whether these rows have the same span."""
        return bool((self.heavy <= heavy).all() and (heavy <= self.within).all())


class Overlap:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self.tiers: list[Tier] = []  # The heaviest first. Each span holds those before it.
        self.frozen = np.zeros((rows.width, 0))
        self.dropped = np.broadcast_to(rows.norms == 0, rows.shape)

    def sort(self, heaviness: np.ndarray, samples: np.ndarray) -> None:
        """Into tiers, by these samples' a‖x‖². Finding a span is dear, so known ones are reused."""
        weights = np.zeros(self._rows.shape)
        weights[:, samples] = heaviness
        known, self.tiers = self.tiers, []
        for power in range(int(np.log(max(weights.max(), 1)) / np.log(_HEAVY)), 0, -1):
            heavy = weights >= min(_HEAVY**power, weights.max())
            if self.tiers and self.tiers[-1].covers(heavy):
                known = [self.tiers.pop(), *known]
            same = next((tier for tier in known if tier.covers(heavy)), None)
            basis = same[1:] if same else _span(self._rows, heavy | self.dropped)
            self.tiers.append(Tier(heavy, *basis))

    def by_tier(
        self, total: Callable[[np.ndarray], np.ndarray], A: np.ndarray, samples: np.ndarray
    ) -> np.ndarray:
        """`total(A)` summed from the heaviest tier down, with each partial sum kept in its span."""
        confined = np.zeros((self._rows.width, 1))
        for tier in self.tiers:
            part = A * tier.within[:, samples, None]
            confined = tier.span @ (tier.span.T @ (confined + total(part)))
            if tier.within.all():
                return confined
            A = A - part
        return confined + total(A)

    def freeze(self, tier: Tier) -> None:
        self.frozen, self.dropped, self.tiers = tier.span, tier.within, []


def _span(rows: Rows, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis for the span of the chosen rows, and which rows lie in it."""
    scale = np.abs(rows.X).max(axis=0)
    divisor = np.where(scale > 0, scale, 1.0)
    scaled = Rows(rows.problem._replace(X=rows.X / divisor))
    rival, sample = np.nonzero(chosen & (scaled.norms > 0))
    shares = np.eye(rows.shape[0])[rival] / scaled.norms[sample, None]
    values, vectors = right_singular(scaled.mixtures(sample, shares))
    vectors = vectors[:, values > _RANK_TOLERANCE * values[0]]
    if vectors.shape[1] == rows.width:
        return np.eye(rows.width), np.ones_like(chosen)

    probes = outside(vectors, np.random.default_rng(0).standard_normal((rows.width, 4)))
    reach = np.abs(scaled.margins(probes)).max(axis=2)
    within = chosen | (reach <= 10 * _RANK_TOLERANCE * scaled.norms)
    # With the large features first, QR keeps the small ones accurate.
    scale = np.tile(scale, rows.classes)
    order = np.argsort(-scale, kind="stable")
    basis = np.linalg.qr((scale[:, None] * vectors)[order])[0]
    return basis[np.argsort(order)], within
