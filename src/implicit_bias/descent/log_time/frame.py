"""Coordinates in which heavy rows have exact zeros outside their span.

The basis starts with the span of the heaviest tier, goes on with what the next tier adds, and so
on. Features may differ in size by 10²⁰, so even the tiny entries of the basis must be right. It is
therefore built only by combining columns, which keeps each feature's error to that feature's size.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from implicit_bias.descent.log_time.columns import outside

_GROUP = 100.0  # Features whose sizes are within this factor count as alike.


class Span(NamedTuple):
    """That of some rows, with the features scaled to the same size."""

    vectors: np.ndarray  # An orthonormal basis,
    uncertainty: float  # whose entries may be off by this much.
    rows: np.ndarray  # All the rows that lie in it, as a mask of shape (rivals, samples).


class Frame:
    """For nested `spans`, of which the first is frozen and left out. w moves by `basis` z."""

    def __init__(self, spans: list[Span], scales: np.ndarray, mobility: np.ndarray | None) -> None:
        root = np.ones(len(scales)) if mobility is None else np.sqrt(mobility)
        everything = Span(np.eye(len(scales)), 0.0, np.ones_like(spans[0].rows))
        basis, frozen = everything.vectors[:, :0], spans[0].vectors.shape[1]
        self.depths = np.full(spans[0].rows.shape, -1)  # How many coordinates each row has.
        for span in [*spans, everything]:
            if span.vectors.shape[1] > basis.shape[1]:
                basis = _extended(basis, _staircase(span, scales * root))
            self.depths[span.rows & (self.depths < 0)] = basis.shape[1] - frozen
        self.frozen = basis[:, :frozen] / root[:, None]  # Orthonormal if there is no mobility.
        self.basis = root[:, None] * basis[:, frozen:]
        self.dual = self.basis if mobility is None else self.basis / mobility[:, None]

    def coordinates(
        self, total: Callable[[np.ndarray], np.ndarray], A: np.ndarray, samples: np.ndarray
    ) -> np.ndarray:
        """basisᵀ total(A), a sum over rows, with each row's rounding kept to its own span."""
        depths = self.depths[:, samples, None]
        *heavy, deepest = np.flatnonzero(np.bincount(depths.ravel()))
        coordinates = self.basis.T @ total(A * (depths == deepest))
        coordinates[deepest:] = 0.0
        for depth in filter(None, heavy):
            coordinates[:depth] += self.basis[:, :depth].T @ total(A * (depths == depth))
        return coordinates


def _staircase(span: Span, scales: np.ndarray) -> np.ndarray:
    """Unit vectors in the true sizes, each exactly 0 in the features larger than its leading ones.

    Rounding left there would outweigh the vector's true entries.
    """
    groups = np.floor(np.log(scales.max() / scales) / np.log(_GROUP))
    rest, stairs = span.vectors.copy(), []
    for group in np.unique(groups)[:-1]:
        _, values, turn = np.linalg.svd(rest[groups == group])
        leading, rest = np.hsplit(rest @ turn.T, [(values > span.uncertainty).sum()])
        stairs.append(leading)
        rest[groups == group] = 0.0
    vectors = scales[:, None] / scales.max() * np.hstack([*stairs, rest])
    return vectors / np.linalg.norm(vectors, axis=0)


def _extended(basis: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """An orthonormal basis for the vectors that starts with `basis`, which lies in their span."""
    from scipy.linalg import qr  # Slow to import, and most runs have no heavy rows.

    missing = vectors.shape[1] - basis.shape[1]
    new = outside(basis, vectors)
    new = new[:, qr(new, mode="r", pivoting=True)[1][:missing]]
    for _ in range(2):  # The second pass of Gram–Schmidt corrects the rounding of the first.
        new = outside(basis, new)
        new = new @ np.linalg.inv(np.linalg.qr(new, mode="r"))
    return np.hstack([basis, new])
