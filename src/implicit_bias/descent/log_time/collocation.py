"""Polynomials in s = log t, held as their values at the Radau points of an interval."""

from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre

DEGREE = 9
TERMS = 6  # Of the series in d/dt for one step of the iteration.

# On [0, 1]. The polynomials vanish at 0, so that point is left out.
# From NumPy 2.6 on, `legroots` gives complex numbers even where all the roots are real.
NODES = (1 + legendre.legroots([0] * (DEGREE - 1) + [-1, 1]).real) / 2
NODES[-1] = 1.0
_ORDERS = np.arange(DEGREE + 1)
_VALUES = chebyshev.chebvander(2 * np.append(0.0, NODES) - 1, DEGREE)
_COEFFICIENTS = np.linalg.inv(_VALUES)
_DERIVATIVE = 2 * _VALUES[:, :-1] @ chebyshev.chebder(_COEFFICIENTS)
TO_CHEBYSHEV = _COEFFICIENTS[:, 1:].T  # Multiplies values from the right.


def step_series(momentum: float | None, terms: int = TERMS) -> list[float]:
    """cⱼ in w(t+1) − w(t) − γ(w(t) − w(t−1)) = (1−γ) Σ cⱼ dʲw/dtʲ. The flow, None, has only c₁."""
    if momentum is None:
        return [1.0]
    return [
        (1 + (-1) ** j * momentum) / ((1 - momentum) * factorial(j)) for j in range(1, terms + 1)
    ]


def shortest_stretch(series: list[float]) -> float:
    """The fewest steps that an interval may span, if the series is to converge on it."""
    return DEGREE**2 * series[1] if len(series) > 1 else 0.0


def step_operator(series: list[float], s: float, h: float) -> np.ndarray:
    """t Σ cⱼ dʲ/dtʲ at the nodes of [s, s + h]; tʲ dʲ/dtʲ is θ(θ−1)…(θ−j+1), with θ = d/ds."""
    theta = _DERIVATIVE / h
    falling = theta[1:]
    total = falling.copy()
    for j, c in enumerate(series[1:], start=1):
        if j * (s + np.log(h)) > 80:  # This term and the later ones are below rounding.
            break
        falling = falling @ theta - j * falling
        total += c * np.exp(-j * (s + h * NODES))[:, None] * falling
    return total[:, 1:]


class Piece(NamedTuple):
    """w on [s, s + h], as its start and the Chebyshev coefficients of its change."""

    s: float
    h: float
    start: np.ndarray
    coefficients: np.ndarray  # (weights, DEGREE + 1)
    sizes: np.ndarray  # Of the coefficients, in the margins.
    error: float  # An estimate from above of the error's norm, with what came before.
    noise: float  # The part of it that this interval owes to rounding.

    @property
    def end(self) -> float:
        return self.s + self.h

    def at(self, s: np.ndarray) -> np.ndarray:
        """A row for each time."""
        basis = chebyshev.chebvander(2 * (s - self.s) / self.h - 1, DEGREE)
        return self.start + basis @ self.coefficients.T

    def guess(self, h: float) -> np.ndarray:
        """The change at the nodes of the next interval, cut off at the smallest term."""
        growth = np.cosh(_ORDERS[:, None] * np.arccosh(1 + 2 * h / self.h * NODES)) - 1
        terms = self.sizes * growth[:, -1]
        kept = 2 + int(np.argmin(np.maximum(terms[2:], np.append(terms[3:], terms[-1]))))
        return self.coefficients[:, : kept + 1] @ growth[: kept + 1]
