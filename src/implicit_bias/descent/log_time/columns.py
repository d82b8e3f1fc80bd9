"""The folded rows applied to many weight vectors at once, which costs little more than to one.

Weights are flat columns, of shape (weights, columns), and margins are (rivals, samples, columns):
the transposes of the objective's stacks.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from implicit_bias.problem.rows import MultiClass, Problem

_CHUNK_ROWS = 4096


class Rows:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.X, self.norms = problem, problem.X, problem.row_norms()
        self.width = int(np.prod(problem.weight_shape))
        self.shape = (problem.rivals, len(self.X))
        self.classes = self.width // self.X.shape[1]  # Two classes share one vector of weights.

    def take(self, samples: np.ndarray) -> "Rows":
        return Rows(self.problem.take(samples))

    def margins(self, W: np.ndarray) -> np.ndarray:
        return self.problem.margins(W.T.reshape(-1, *self.problem.weight_shape)).T

    def combine(self, A: np.ndarray) -> np.ndarray:
        """The adjoint of `margins`."""
        return self.problem.combine(A.T).reshape(-1, self.width).T

    def by_class(self, shares: np.ndarray, sign: int = -1) -> np.ndarray:
        """A sample's folded rows, summed with `shares` along the last axis, are this ⊗ x."""
        if not isinstance(self.problem, MultiClass):
            return shares
        return self.problem.by_class(shares.sum(axis=-1, keepdims=True), sign * shares)

    def centred(self, W: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
        """Without the mean of each group of classes that the `chosen` rows link, all by default.

        None of those rows points along such a mean.
        """
        if not isinstance(self.problem, MultiClass):
            return W
        linked = np.eye(self.classes, dtype=bool) | (chosen is None)
        if chosen is not None:
            own, *rivals = self.problem.order.T
            linked[np.broadcast_to(own, chosen.shape)[chosen], np.array(rivals)[chosen]] = True
            linked = np.linalg.matrix_power(linked | linked.T, self.classes)
        means = linked / linked.sum(axis=1, keepdims=True) @ W.reshape(self.classes, -1)
        return W - means.reshape(W.shape)

    def margin_terms(self, w: np.ndarray) -> np.ndarray:
        """The sum of the sizes of the terms in `margins`, which sets its rounding error."""
        terms = self._sizes @ np.abs(w).reshape(self.classes, -1).T
        if isinstance(self.problem, MultiClass):
            terms = np.take_along_axis(terms, self.problem.order, axis=1)
            terms = terms[:, :1] + terms[:, 1:]
        return terms.T[..., None]

    def combine_terms(self, A: np.ndarray) -> np.ndarray:
        """The same for `combine`, with one column of A ≥ 0."""
        return (self.by_class(A[..., 0].T, sign=1).T @ self._sizes).reshape(-1, 1)

    def gram(self, shares: np.ndarray) -> np.ndarray:
        """BᵀB, where B has for each i and each sample its folded rows summed with shares[i]."""
        mixes = self.by_class(shares).swapaxes(0, 1)
        coupling = mixes.swapaxes(1, 2) @ mixes
        gram = np.empty((self.classes, self.X.shape[1]) * 2)
        for i, j in combinations_with_replacement(range(self.classes), 2):
            if i == j:  # BLAS halves the work for a matrix times itself.
                root = np.sqrt(coupling[:, i, i, None]) * self.X
                gram[i, :, i] = root.T @ root
            else:
                gram[i, :, j] = gram[j, :, i] = (coupling[:, i, j, None] * self.X).T @ self.X
        return gram.reshape(self.width, self.width)

    def chunks(self, items: np.ndarray, rows_each: int = 1) -> list[np.ndarray]:
        """Parts whose rows take little memory, yet are enough for BLAS to work well."""
        return np.array_split(items, 1 + rows_each * len(items) // max(_CHUNK_ROWS, 2 * self.width))

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.abs(self.X)


def triangle(top: np.ndarray, chunks: Iterable[np.ndarray]) -> np.ndarray:
    """The R of a QR factorisation of the chunks, stacked on `top`."""
    for chunk in chunks:
        top = np.asarray(np.linalg.qr(np.vstack([chunk, top]), mode="r"))
    return top


def outside(basis: np.ndarray, W: np.ndarray) -> np.ndarray:
    """The part of W that is orthogonal to an orthonormal basis."""
    return W - basis @ (basis.T @ W) if basis.size else W
