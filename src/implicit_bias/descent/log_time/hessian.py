"""The linear model's H = BᵀB, where B has the rows weighted by the root of the loss's curvature.

The margins u and their coefficients a are (rivals, samples), and h is the interval's length.
"""

from collections.abc import Iterator
from functools import reduce
from operator import iadd

import numpy as np

from implicit_bias.descent.log_time.columns import Rows, triangle
from implicit_bias.descent.log_time.curvature import Graded, Spectral
from implicit_bias.descent.log_time.frame import Frame
from implicit_bias.descent.log_time.iterative import Iterative
from implicit_bias.problem.logs import log_sum_exp
from implicit_bias.problem.losses import Loss

_IGNORED = 0.2  # h times the trace of the rows left out: too little to slow Newton's method.
_GRAM_LIMIT = 1e11  # Past this h · trace, rounding in BᵀB swamps the small eigenvalues.
_CHEAP_FLOPS = 3e6  # A factorisation this small takes less time than Python needs to call it.
_QUICK_RANK = 1500  # Up to here a factorisation takes under a second.
LARGEST_RANK = 6000  # A factorisation then takes half a minute and 1.5 GB.
_EASY_FOR_PRODUCTS = 1000.0  # h times H's mean eigenvalue. The iterations grow like its root.


def seconds_to_factorise(rows: Rows) -> float:
    """Or to take the hundred products with H that replace it, by the model in `descent/cost.py`."""
    rank = float(min(rows.shape[0] * rows.shape[1], rows.width))
    products = 100 * (rows.X.size * rows.classes + 200 * np.prod(rows.shape))
    return 2e-10 * (rank**3 if rank <= _QUICK_RANK else products)


class Hessian:
    """A sample's curvature is diag(a)(I − 1pᵀ), where p ∝ a holds the rivals' probabilities."""

    def __init__(self, rows: Rows, loss: Loss, u: np.ndarray, a: np.ndarray, h: float) -> None:
        self._rows, self._loss, self._u, self._a, self._h = rows, loss, u, a, h
        self._p = _probabilities(loss, u)
        self._traces = (h * a * (1 - self._p) * rows.norms**2).ravel()
        order = np.argsort(self._traces)
        kept = np.sort(order[np.cumsum(self._traces[order]) > _IGNORED])
        self._rival, self._sample = np.divmod(kept, rows.shape[1])
        # In operations of a large product, which run several times quicker than an iteration's.
        self._rank = min(len(kept), rows.width)
        flops = len(kept) * rows.width * self._rank / rows.classes + 12 * self._rank**3
        iteration = 100 * (rows.X.size + rows.width * min(rows.width, u.size)) + 4500 * u.size
        self._cost = flops / iteration if flops > _CHEAP_FLOPS else 0.0

    def plain(self, mobility: np.ndarray | None) -> Spectral | Iterative:
        """Where no row is heavy."""
        easy = self._traces.sum() < _EASY_FOR_PRODUCTS * self._rows.width
        entries = self._rank * self._rows.width
        if entries > LARGEST_RANK**2 or (easy and self._rank > _QUICK_RANK):
            return Iterative(self._rows, self._a.T, self._p.T, mobility)
        if len(self._sample) >= self._rows.width:
            H = Spectral.of(self._gram(), mobility, self._cost)
            H.lowest = 0.0  # The loss is convex, so anything lower is rounding.
            return H
        # BBᵀ is the smaller matrix, and has the same eigenvalues.
        rows, B = self._rows, np.empty((len(self._sample), self._rows.width))
        for part in self._parts(np.arange(len(B))):
            samples, chosen = self._sample[part], rows.take(self._sample[part])
            mixes = chosen.by_class(self._root(samples)[np.arange(len(part)), self._rival[part]])
            B[part] = (mixes[:, :, None] * chosen.X[:, None]).reshape(-1, rows.width)
        B *= 1.0 if mobility is None else np.sqrt(mobility)
        values, vectors = np.linalg.eigh(B @ B.T)
        kept = values * self._h > _IGNORED / 4
        vectors = B.T @ (vectors[:, kept] / np.sqrt(values[kept]))
        return Spectral(values[kept], vectors, self._cost, mobility)

    def graded(self, frame: Frame, samples: np.ndarray) -> Graded:
        """In the frame's coordinates. `samples` says which of the frame's rows these are."""
        shift, unit = 1 / self._h, np.eye(frame.basis.shape[1])
        if self._traces.sum() < _GRAM_LIMIT:
            root = np.linalg.cholesky(shift * unit + frame.basis.T @ self._gram() @ frame.basis).T
        else:
            chunks = self._rows_of_root(frame.basis, frame.depths[:, samples])
            root = triangle(np.sqrt(shift) * unit, chunks)
        return Graded(root, shift, frame.basis, self._cost)

    def _gram(self) -> np.ndarray:
        parts, rows = self._parts(np.unique(self._sample)), self._rows
        return reduce(iadd, (rows.take(p).gram(self._root(p).swapaxes(0, 1)) for p in parts))

    def _root(self, samples: np.ndarray) -> np.ndarray:
        return curvature_root(self._loss, self._u[:, samples], self._a[:, samples]).T

    def _parts(self, items: np.ndarray) -> list[np.ndarray]:
        """A sample's root has classes² entries, which with many classes outweigh its rows."""
        return self._rows.chunks(items, 1 + self._rows.classes**2 // 200)

    def _rows_of_root(self, basis: np.ndarray, depths: np.ndarray) -> Iterator[np.ndarray]:
        for samples in self._rows.chunks(np.unique(self._sample), self._rows.shape[0]):
            folded = self._rows.take(samples).margins(basis)
            folded *= np.arange(basis.shape[1]) < depths[:, samples, None]
            yield (self._root(samples) @ folded.swapaxes(0, 1)).reshape(-1, basis.shape[1])


def curvature_root(loss: Loss, u: np.ndarray, a: np.ndarray) -> np.ndarray:
    """G[j, i, n], the share of sample n's folded row j in its row i of B.

    diag(a)(I − 1pᵀ) has the root diag(√a)(I − c 1pᵀ), with c = 1/(1 + √(1 − Σp)).
    """
    p = _probabilities(loss, u)
    c = 1 / (1 + np.sqrt(np.maximum(1 - p.sum(axis=0), 0.0)))
    return np.sqrt(a) * (np.eye(len(a))[:, :, None] - c * p[:, None])


def _probabilities(loss: Loss, u: np.ndarray) -> np.ndarray:
    """They are in proportion to the slopes, and the bend along all margins at once is 1 − Σp."""
    log_slopes = loss.log_slope(u.T)
    shares = np.exp(log_slopes - log_sum_exp(log_slopes)[:, None])
    return (shares * (1 - loss.bend(u.T, np.ones_like(u.T)))).T
