"""One step of the dual active-set method (Goldfarb and Idnani's), and the state that it changes."""

import numpy as np

from implicit_bias.problem.rows import Problem
from implicit_bias.theory.equalities import precise_residual, solve_equalities
from implicit_bias.theory.folded import dimension, row_blocks
from implicit_bias.theory.span import Span
from implicit_bias.theory.tolerances import ROUNDING

NO_ROWS = np.empty(0, dtype=int)
_TYPICAL_SAMPLES = 2000


class Conflict(Exception):
    """`rows` with positive `weights` sum to the sum of `held`, the multiples of frozen rows."""

    def __init__(self, rows: np.ndarray, weights: np.ndarray, held: np.ndarray) -> None:
        self.rows, self.weights, self.held = rows, weights, held


class ActiveSet:
    """Independent rows with the shortest w that gives them margin 1, and w = Σ αx with α ≥ 0.

    The first `frozen` rows are held at margin 0 instead, which keeps w orthogonal to them.
    Rows are named by their index into the flattened margins, and w is flattened too.
    """

    def __init__(self, problem: Problem, lengths: np.ndarray, held: np.ndarray = NO_ROWS) -> None:
        """Start at w = 0, with those of the `held` rows frozen that span them all."""
        self.problem, self.lengths, self.rows = problem, lengths, NO_ROWS
        typical = problem.X[:: 1 + len(problem.X) // _TYPICAL_SAMPLES]
        squares = np.einsum("nd,nd->d", typical, typical)
        profile = np.broadcast_to(np.sqrt(squares / (squares.sum() or 1)), problem.weight_shape)
        self.span = Span(profile.ravel())
        for index, x in zip(held, problem.rows(held), strict=True):
            if not self.span.contains(x):
                self.span.append(x, *self.span.split(x))
                self.rows = np.append(self.rows, index)
        self.frozen = len(self.rows)
        self.w, self.alpha = np.zeros(profile.size), np.zeros(self.frozen)
        self._measured = self.w.copy(), np.zeros(len(lengths))  # Spares passes over the data.

    def margins(self) -> np.ndarray:
        if not np.array_equal(self.w, self._measured[0]):
            w = self.w.reshape(self.problem.weight_shape)
            self._measured = self.w.copy(), self.problem.margins(w).ravel()
        return self._measured[1]

    def spans(self, rows: np.ndarray) -> np.ndarray:
        """Whether each of the rows is in the span of the active ones."""
        if len(self.rows) == dimension(self.problem):
            return np.ones(len(rows), dtype=bool)
        return np.concatenate([self.span.contains(each) for each in row_blocks(self.problem, rows)])

    def enter(self, index: int, x: np.ndarray, violation: float) -> None:
        """Raise the row's α from zero until its margin is 1, dropping rows whose α runs out."""
        weight = 0.0
        while True:
            coordinates, rest = self.span.split(x)
            shares = self.span.divide(coordinates)
            if len(self.rows) == dimension(self.problem) or self.span.is_noise(rest, shares):
                shares[self._negligible(shares)] = rest[:] = 0
                full_step = np.inf
            else:
                full_step = violation / (rest @ rest)
            shrinking = (shares[self.frozen :] > 0).nonzero()[0] + self.frozen
            steps = self.alpha[shrinking] / shares[shrinking]
            step = min(full_step, steps.min(initial=np.inf))
            if step == np.inf:
                raise self._conflict(index, x, shares)
            self.w += step * rest
            self.alpha -= step * shares
            weight += step
            if step == full_step:
                self.span.append(x, coordinates, rest)
                self.rows = np.concatenate([self.rows, [index]])
                self.alpha = np.concatenate([self.alpha, [weight]])
                return
            violation -= step * (rest @ rest)
            self._remove(shrinking[steps.argmin()])

    def refine(self) -> None:
        """Find w and α afresh from the active rows, without the updates' rounding errors."""
        while len(self.rows) > self.frozen:
            free = np.arange(len(self.rows)) >= self.frozen
            A = self.problem.rows(self.rows)
            self.w, self.alpha = solve_equalities(self.span, A, 1.0 * free)
            if self.alpha[free].min() >= 0:
                return
            self._remove(self.frozen + int(self.alpha[free].argmin()))
        self.w, self.alpha = np.zeros(self.span.Q.shape[1]), np.zeros(self.frozen)

    def drop_weightless(self) -> None:
        """Drop each row whose removal changes neither w nor its own margin beyond rounding."""
        free = np.arange(self.frozen, len(self.rows))
        for position in free[self._are_weightless(free)][::-1]:
            if self._are_weightless(np.array([position]))[0]:
                self._remove(position)
                self.refine()

    def freeze(self, rows: np.ndarray) -> None:
        """Hold the active ones among `rows` at margin 0 from now on, and drop the others."""
        for position in np.flatnonzero(~np.isin(self.rows[self.frozen :], rows))[::-1]:
            self._remove(position + self.frozen)
        self.frozen = len(self.rows)
        self.refine()

    def _conflict(self, index: int, x: np.ndarray, shares: np.ndarray) -> Conflict:
        """Refine the shares first, so that no row is named for a share that is only rounding."""
        A = self.problem.rows(self.rows)
        for _ in range(2):
            shares -= self.span.divide(self.span.split(precise_residual(A.T, shares, x))[0])
        terms = np.abs(shares[:, None] * A)
        negative = (shares < 0) & (np.arange(len(shares)) >= self.frozen)
        opposed, joining = np.zeros_like(negative), negative & ~self._negligible(shares)
        while joining.any():  # A tiny share counts if it cancels a feature that the others use.
            opposed |= joining
            sizes = np.abs(x) + terms[opposed].sum(axis=0)
            joining = negative & ~opposed & ((terms > ROUNDING * sizes) & (sizes > 0)).any(axis=1)
        held = shares[: self.frozen, None] * A[: self.frozen]
        return Conflict(np.append(self.rows[opposed], index), np.append(-shares[opposed], 1), held)

    def _negligible(self, shares: np.ndarray) -> np.ndarray:
        terms = np.abs(shares) * self.span.lengths
        return terms <= ROUNDING * terms.sum()

    def _are_weightless(self, positions: np.ndarray) -> np.ndarray:
        unit = 1.0 * (np.arange(len(self.rows)) == positions[:, None])
        distance = 1 / np.linalg.norm(self.span.divide(unit, transposed=True), axis=1)
        shift = self.alpha[positions] * distance
        return (shift <= ROUNDING * np.linalg.norm(self.w)) & (shift * distance <= ROUNDING)

    def _remove(self, position: int) -> None:
        self.span.remove(position)
        self.rows, self.alpha = np.delete(self.rows, position), np.delete(self.alpha, position)
