"""The folded rows applied to many weight vectors at once, which costs little more than to one.

Weights are flat columns, of shape (weights, columns). Margins are (rivals, samples, columns).
"""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from operator import iadd

import numpy as np

from implicit_bias.problem.rows import MultiClass, Problem

_CHUNK_ROWS = 4096


class Rows:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.X = problem, problem.X
        self.width = int(np.prod(problem.weight_shape))
        self.shape = (problem.rivals, len(self.X))
        self.classes = 1
        if isinstance(problem, MultiClass):
            self.classes = problem.rivals + 1
            # Into the scores, flattened from (samples, classes), and back.
            self._own_first = problem.order.T + self.classes * np.arange(len(self.X))
            self._by_class = np.argsort(self._own_first, axis=None)

    @cached_property
    def norms(self) -> np.ndarray:
        return self.problem.row_norms()

    def margins(self, W: np.ndarray) -> np.ndarray:
        if self.classes == 1:
            return (self.X @ W)[None]
        scores = self._scores(self.X, W)
        return scores[:1] - scores[1:]

    def combine(self, A: np.ndarray) -> np.ndarray:
        """The adjoint of `margins`."""
        if self.classes == 1:
            return (A[0].T @ self.X).T
        return self._gather(self.X, np.concatenate([A.sum(axis=0, keepdims=True), -A]))

    def centred(self, W: np.ndarray) -> np.ndarray:
        """Without the classes' mean, along which no folded row points."""
        if self.classes == 1:
            return W
        by_class = W.reshape(self.classes, -1, W.shape[1])
        return (by_class - by_class.mean(axis=0)).reshape(W.shape)

    def margin_terms(self, W: np.ndarray) -> np.ndarray:
        """The sum of the sizes of the terms in `margins`, which sets its rounding error."""
        if self.classes == 1:
            return (self._sizes @ np.abs(W))[None]
        scores = self._scores(self._sizes, np.abs(W))
        return scores[:1] + scores[1:]

    def combine_terms(self, A: np.ndarray) -> np.ndarray:
        """The same for `combine`, with A ≥ 0."""
        if self.classes == 1:
            return (A[0].T @ self._sizes).T
        return self._gather(self._sizes, np.concatenate([A.sum(axis=0, keepdims=True), A]))

    def mixtures(self, samples: np.ndarray, shares: np.ndarray) -> Iterator[np.ndarray]:
        """In chunks, a row for each of these samples: its folded rows weighted by `shares`."""
        for chunk, mix in zip(self.chunks(samples), self.chunks(shares), strict=True):
            part = self.problem.take(chunk)
            if isinstance(part, MultiClass):
                mix = part.by_class(mix.sum(axis=1, keepdims=True), -mix)
            yield (mix[:, :, None] * part.X[:, None, :]).reshape(len(mix), self.width)

    def gram(self, samples: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """BᵀB, where B has the `mixtures` shares[:, i] of each sample for every i."""
        return reduce(iadd, map(self._gram_of_chunk, self.chunks(samples), self.chunks(shares)))

    def chunks(self, items: np.ndarray, rows_each: int = 1) -> list[np.ndarray]:
        """Parts whose rows take little memory, yet are enough for BLAS to work well."""
        return np.array_split(items, 1 + rows_each * len(items) // max(_CHUNK_ROWS, 2 * self.width))

    def _gram_of_chunk(self, samples: np.ndarray, shares: np.ndarray) -> np.ndarray:
        part = self.problem.take(samples)
        if isinstance(part, MultiClass):
            mixes = [part.by_class(m.sum(axis=1, keepdims=True), -m) for m in shares.swapaxes(0, 1)]
            shares = np.stack(mixes, axis=1)
        coupling = shares.swapaxes(1, 2) @ shares
        gram = np.empty((self.classes, self.X.shape[1]) * 2)
        for i, j in combinations_with_replacement(range(self.classes), 2):
            if i == j:  # BLAS halves the work for a matrix times itself.
                root = np.sqrt(coupling[:, i, i, None]) * part.X
                gram[i, :, i] = root.T @ root
            else:
                gram[i, :, j] = gram[j, :, i] = (coupling[:, i, j, None] * part.X).T @ part.X
        return gram.reshape(self.width, self.width)

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.abs(self.X)

    def _scores(self, X: np.ndarray, W: np.ndarray) -> np.ndarray:
        features, columns = X.shape[1], W.shape[1]
        W = W.reshape(self.classes, features, columns).swapaxes(0, 1).reshape(features, -1)
        return (X @ W).reshape(-1, columns).take(self._own_first, axis=0)

    def _gather(self, X: np.ndarray, A: np.ndarray) -> np.ndarray:
        columns = A.shape[2]
        A = A.reshape(-1, columns).take(self._by_class, axis=0).reshape(len(X), -1)
        return (X.T @ A).reshape(-1, self.classes, columns).swapaxes(0, 1).reshape(-1, columns)


def per_margin(function: Callable[..., np.ndarray], *arrays: np.ndarray) -> np.ndarray:
    """Call a loss's function, which wants (samples, rivals), on arrays with the rivals first."""
    shape = arrays[0].shape
    return function(*(each.reshape(shape[0], -1).T for each in arrays)).T.reshape(shape)


def triangle(chunks: Iterator[np.ndarray], top: np.ndarray | None = None) -> np.ndarray:
    """The R of a QR factorisation of the chunks, stacked on `top`."""
    for chunk in chunks:
        top = np.asarray(np.linalg.qr(chunk if top is None else np.vstack([chunk, top]), mode="r"))
    assert top is not None
    return top


def outside(basis: np.ndarray, W: np.ndarray) -> np.ndarray:
    """The part of W that is orthogonal to an orthonormal basis."""
    return W - basis @ (basis.T @ W) if basis.size else W
