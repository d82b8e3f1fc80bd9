"""H = Σ ∇uₙ ℓ'' ∇uₙᵀ − Σ aₙ∇²uₙ at each node of an interval, for Newton's method."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from implicit_bias.descent.log_time.field import MIDDLE, Trial
from implicit_bias.descent.log_time.hessian import curvature_root
from implicit_bias.problem.objective import Objective

IGNORED = 0.2
SOFT = 0.3
DENSE = 400


class TurningCurvature:
    cost = 0.0

    def __init__(self, objective: Objective, trial: Trial, J: np.ndarray, h: float) -> None:
        rivals, samples, nodes = trial.A.shape
        root = curvature_root(
            objective.loss, trial.U.reshape(rivals, -1), trial.A.reshape(rivals, -1)
        )
        root = root.reshape(rivals, rivals, samples, nodes).T
        G = (root @ J if rivals > 1 else root * J).reshape(nodes, samples * rivals, -1)
        traces = h * np.einsum("imp,imp->im", G, G).max(axis=0)
        order = np.argsort(traces)
        G = G[:, order[np.cumsum(traces[order]) > IGNORED]]
        if G.shape[1] > G.shape[2]:
            G = np.linalg.qr(G, mode="r")
        P = G.shape[2]
        values, vectors = np.zeros(0), np.zeros((P, 0))
        g = G[MIDDLE]
        if P <= DENSE:
            B = -objective.rows.bent(trial.W[:, MIDDLE], trial.A[..., MIDDLE].T, np.eye(P))
            values, vectors = np.linalg.eigh(B)
            stiff = h * np.abs(values) > SOFT
            values, vectors = values[stiff], vectors[:, stiff]
            all_values, all_vectors = np.linalg.eigh(B + g.T @ g)
            self.lowest, self.largest = min(all_values[0], 0), max(all_values[-1], 0)
            self.stiffest = all_vectors[:, -1]
        else:
            v, V = np.linalg.eigh(g @ g.T)
            self.lowest, self.largest = 0.0, v.max(initial=0)
            self.stiffest = g.T @ V[:, -1] / self.largest**0.5 if len(v) else np.zeros(P)
        extra = (vectors * np.sqrt(np.abs(values))).T
        self.G = np.concatenate([G, np.broadcast_to(extra, (nodes, *extra.shape))], axis=1)
        self.signs = np.append(np.ones(G.shape[1]), np.sign(values))

    def solver(self, operator: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        inverse, G = np.linalg.inv(operator), self.G
        nodes, m, P = G.shape
        if not m:
            return lambda R: R @ inverse.T
        flat = G.reshape(-1, P)
        C = flat @ flat.T
        C.reshape(nodes, m, nodes, m)[:] *= inverse[:, None, :, None]
        C.flat[:: len(C) + 1] += np.tile(self.signs, nodes)
        factors = lu_factor(C.T, overwrite_a=True, check_finite=False)

        def solve(R: np.ndarray) -> np.ndarray:
            free = inverse @ R.T
            mu = lu_solve(factors, (G @ free[..., None]).ravel(), trans=1, check_finite=False)
            return (free - inverse @ (mu.reshape(nodes, 1, m) @ G)[:, 0]).T

        return solve
