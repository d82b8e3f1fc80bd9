"""The Gram matrix G = AAᵀ of the folded rows A, by its products. Vectors are like margins."""

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.theory.folded import class_shares

_PRODUCTS = 10_000  # Well-conditioned data takes a few hundred, and ReLU features a few thousand.


class GaveUp(Exception):
    """The data is not of the kind that conjugate gradients suit."""


class Gram:
    def __init__(self, objective: Objective) -> None:
        self.problem, self._kernel, self._products = objective.rows, objective.kernel, _PRODUCTS
        self.squares = objective.row_norms()[:, None] ** 2

    def __call__(self, a: np.ndarray) -> np.ndarray:
        self._products -= 1
        if self._products < 0:
            raise GaveUp
        if self._kernel is None:
            return self.problem.margins(self.problem.combine(a))
        through_kernel = self.problem._replace(X=self._kernel)
        shares = class_shares(self.problem, a).T.reshape(through_kernel.weight_shape)
        return through_kernel.margins(shares)

    def precondition(self, rows: np.ndarray, r: np.ndarray) -> np.ndarray:
        """Roughly G⁻¹r on the marked rows: the inverse of each sample's block ‖x‖²(I + 11ᵀ)."""
        shared = r.sum(axis=1, keepdims=True) / (1 + rows.sum(axis=1, keepdims=True))
        return (r - shared) * rows / self.squares

    def solve(
        self, rows: np.ndarray, b: np.ndarray, tolerance: float, steps: float = np.inf
    ) -> np.ndarray:
        """The a with Ga = b on the marked rows and 0 elsewhere, by conjugate gradients."""
        a, direction, residual, size = np.zeros(b.shape), np.zeros(b.shape), b * rows, np.inf
        goal = tolerance**2 * np.vdot(residual, residual)
        while np.vdot(residual, residual) > goal and steps > 0:
            guess = self.precondition(rows, residual)
            previous, size, steps = size, np.vdot(residual, guess), steps - 1
            direction = guess + size / previous * direction
            image = self(direction) * rows
            length = size / np.vdot(direction, image)
            a += length * direction
            residual -= length * image
        return a
