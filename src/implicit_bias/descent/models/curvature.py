"""A model's H = GᵀG + B, for Newton's method on an interval.

G has the gradients ∇uₙ, weighted by the root of the loss's curvature, and B = −Σ aₙ∇²uₙ. At far
times hG² is as large as log t, while hB stays near 1. So the few rows of G that matter must be
right at every node, and B is needed only roughly.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs

from implicit_bias.descent.log_time.collocation import MIDDLE
from implicit_bias.descent.log_time.curvature import Spectral

_IGNORED = 0.2  # h times the eigenvalues that are left out: too little to slow Newton's method.


def stiff_rows(G: np.ndarray, h: float) -> np.ndarray:
    """G of shape (nodes, rows, weights), without its lightest rows. At most `weights` stay."""
    traces = h * np.einsum("imp,imp->im", G, G).max(axis=0)
    order = np.argsort(traces)
    G = G[:, order[np.cumsum(traces[order]) > _IGNORED]]
    return np.asarray(np.linalg.qr(G, mode="r")) if G.shape[1] > G.shape[2] else G


def at_one_node(G: np.ndarray, B: np.ndarray | None, h: float, cost: float) -> Spectral:
    """Without B, the smaller matrix GGᵀ has the same eigenvalues."""
    if B is not None:
        return Spectral(*np.linalg.eigh(G.T @ G + B), cost)
    values, vectors = np.linalg.eigh(G @ G.T)
    kept = h * values > _IGNORED
    return Spectral(values[kept], G.T @ (vectors[:, kept] / np.sqrt(values[kept])), cost)


class AtEachNode:
    """H with each node's own G.

    If G turns by an angle δ along the interval, one G for all nodes multiplies Newton's error by
    about hG²δ² in two iterations. That would keep the intervals at a thousandth of their length.
    """

    cost = 0.0

    def __init__(self, G: np.ndarray, B: np.ndarray | None, h: float) -> None:
        middle = at_one_node(G[MIDDLE], None, h, self.cost)
        self.lowest, self.largest, self.stiffest = 0.0, middle.largest, middle.stiffest
        self._G, self._signs = G, np.ones(G.shape[1])
        if B is not None:  # Its stiff part joins G as further rows, each with its sign.
            values, vectors = np.linalg.eigh(B)
            kept = h * np.abs(values) > _IGNORED
            rows = (vectors * np.sqrt(np.abs(values))).T[kept]
            self._G = np.hstack([G, np.broadcast_to(rows, (len(G), *rows.shape))])
            self._signs = np.append(self._signs, np.sign(values[kept]))

    def solver(self, operator: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """By Woodbury's identity, with an unknown for each node and row."""
        inverse, G = np.linalg.inv(operator), self._G
        nodes, rows, weights = G.shape
        if not rows:
            return lambda R: R @ inverse.T
        stacked = G.reshape(-1, weights)
        capacitance = stacked @ stacked.T
        capacitance.reshape(nodes, rows, nodes, rows)[:] *= inverse[:, None, :, None]
        capacitance.flat[:: nodes * rows + 1] += np.tile(self._signs, nodes)
        factors, pivots, _ = dgetrf(capacitance.T, overwrite_a=True)

        def solve(R: np.ndarray) -> np.ndarray:
            free = inverse @ R.T
            forces, _ = dgetrs(factors, pivots, (G @ free[..., None]).ravel(), trans=1)
            return (free - inverse @ (forces.reshape(nodes, 1, rows) @ G)[:, 0]).T

        return solve
