"""H = −∂g/∂w = η' t ∇²L, and the linear systems that Newton's method solves with it."""

from collections.abc import Callable
from typing import Protocol

import numpy as np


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
    ) -> None:
        self.values, self.vectors, self.cost = values, vectors, cost
        self._scale = np.ones((1, 1)) if mobility is None else np.sqrt(mobility)[:, None]
        self.lowest, self.largest = values.min(initial=0.0), values.max(initial=0.0)
        self.stiffest = self._scale[:, 0] * vectors[:, np.argsort(values)[-1:]].sum(axis=1)

    @classmethod
    def of(cls, H: np.ndarray, mobility: np.ndarray | None = None, cost: float = 0.0) -> "Spectral":
        scaled = H if mobility is None else H * np.sqrt(np.outer(mobility, mobility))
        return cls(*np.linalg.eigh(scaled), cost, mobility)

    def solver(self, operator: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """In the eigenvectors of H and of the operator, the system is diagonal."""
        V, inverse = self.vectors, np.linalg.inv(operator).T
        divide = _function_of(
            operator, lambda eigenvalues: 1 / (eigenvalues + self.values[:, None])
        )

        def solve(R: np.ndarray) -> np.ndarray:
            R = self._scale * R
            inside = V.T @ R
            solved = divide(inside)
            if V.shape[0] == V.shape[1]:
                return self._scale * (V @ solved)
            rest = (R - V @ inside) @ inverse
            # A second projection clears what rounding left of a huge stiff part.
            return self._scale * (rest + V @ (solved - V.T @ rest))

        return solve


class Graded:
    """For an H whose eigenvalues lie further apart than a double has digits.

    Eigenvectors would then mix the stiff directions into the others. A triangular `root`, with
    rootᵀ root = σ + H for the `shift` σ, does not. Its coordinates z stand for Z = `basis` z, and
    the solver takes basisᵀ R.
    """

    lowest = 0.0

    def __init__(self, root: np.ndarray, shift: float, basis: np.ndarray, cost: float) -> None:
        self._shift, self._basis, self.cost = shift, basis, cost
        self._inverse = np.linalg.inv(root)
        self._G = self._inverse.T @ self._inverse
        self._values, self._vectors = np.linalg.eigh(self._G)
        values, vectors = np.linalg.eigh(root.T @ root)
        self.largest, self.stiffest = values[-1] - shift, basis @ vectors[:, -1]

    def solver(self, operator: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """With K = root⁻¹, G = KᵀK and δ = λ − σ: (λ + H)⁻¹ = K (I − δ(I + δG)⁻¹G) Kᵀ."""
        K, V = self._inverse, self._vectors
        offset = operator - self._shift * np.eye(len(operator))
        damp = _function_of(offset, lambda delta: delta / (1 + delta * self._values[:, None]))

        def solve(R: np.ndarray) -> np.ndarray:
            y = K.T @ R
            return self._basis @ (K @ (y - V @ damp(V.T @ (self._G @ y))))

        return solve


def _function_of(
    operator: np.ndarray, function: Callable[[np.ndarray], np.ndarray]
) -> Callable[[np.ndarray], np.ndarray]:
    """Multiplies its argument's row i by fᵢ(operator)ᵀ; `function` gives a row for each fᵢ."""
    eigenvalues, modes = np.linalg.eig(operator)
    into_modes, gains = np.linalg.inv(modes).T, function(eigenvalues)
    return lambda R: ((R @ into_modes * gains) @ modes.T).real
