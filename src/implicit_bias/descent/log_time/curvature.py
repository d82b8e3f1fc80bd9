"""H = −∂g/∂w = η' t ∇²L, and the linear systems that Newton's method solves with it."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from implicit_bias.descent.log_time.columns import outside


class Curvature(Protocol):
    """With a mobility M, the eigenvalues are those of √M H √M."""

    lowest: float  # The smallest eigenvalue, or 0 if none is negative.
    largest: float
    stiffest: np.ndarray  # √M times the unit eigenvector of the largest.
    cost: float  # Of making it, in Newton iterations. With 0 it is made anew for each interval.

    def solver(self, operator: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The map from R to the Z for which M⁻¹Z operatorᵀ + HZ = R."""


class Spectral:
    """Eigenvalues and vectors, which serve an interval of any length. Those left out count as 0."""

    def __init__(
        self,
        values: np.ndarray,
        vectors: np.ndarray,
        cost: float = 0.0,
        mobility: np.ndarray | None = None,
        frozen: np.ndarray | None = None,  # An orthonormal basis that Z/√M stays clear of.
    ) -> None:
        self.values, self.vectors, self.cost = values, vectors, cost
        self._scale = np.ones((1, 1)) if mobility is None else np.sqrt(mobility)[:, None]
        self._frozen = vectors[:, :0] if frozen is None else frozen
        self.lowest, self.largest = values.min(initial=0.0), values.max(initial=0.0)
        self.stiffest = self._scale[:, 0] * vectors[:, np.argsort(values)[-1:]].sum(axis=1)

    @classmethod
    def of(cls, H: np.ndarray, mobility: np.ndarray | None = None, cost: float = 0.0) -> "Spectral":
        scaled = H if mobility is None else H * np.sqrt(np.outer(mobility, mobility))
        return cls(*np.linalg.eigh(scaled), cost, mobility)

    def solver(self, operator: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """In the eigenvectors of H and of the operator, the system is diagonal."""
        V, inverse = self.vectors, np.linalg.inv(operator).T
        shifts, modes = np.linalg.eig(operator)
        into_modes, gains = np.linalg.inv(modes).T, 1 / (shifts + self.values[:, None])

        def solve(R: np.ndarray) -> np.ndarray:
            R = outside(self._frozen, self._scale * R)
            inside = V.T @ R
            solved = ((inside @ into_modes * gains) @ modes.T).real
            if V.shape[0] == V.shape[1]:
                return self._scale * (V @ solved)
            rest = (R - V @ inside) @ inverse
            # A second projection clears what rounding left of a huge stiff part.
            return self._scale * (rest + V @ (solved - V.T @ rest))

        return solve
