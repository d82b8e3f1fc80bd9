"""The log-time engine's vector field for a model, with the derivatives from JAX."""

import jax
import numpy as np

from implicit_bias.descent.log_time.collocation import MIDDLE
from implicit_bias.descent.log_time.curvature import Curvature
from implicit_bias.descent.log_time.field import Field, Trial
from implicit_bias.descent.log_time.hessian import curvature_root
from implicit_bias.descent.models.curvature import AtEachNode, at_one_node, stiff_rows
from implicit_bias.descent.models.rows import ModelRows
from implicit_bias.problem.objective import Objective

_MOST_DENSE = 400  # Weights. With more, finding B takes longer than the iterations that it spares.
# Rows of G. With few, a G for each node is as cheap as one. With many, it would take gigabytes.
_FEW_ROWS, _MOST_ROWS = 40, 500
_LITTLE_TURN = 3.0  # Up to this hG²δ², one G serves all the nodes, and some later intervals.
_COST = 20  # Of that one G, in Newton iterations.
_HELD = 1e6  # A row's a‖∇u‖² from which the others can no longer move its margin.
_STILL = 1e-9  # A speed dθ/ds below this share of θ is lost in the tolerance.
_CANCELS = 1e-13  # A sum this small beside its terms is rounding.


class ModelField(Field):
    """Use it under `jax_settings`. The engine's nodes are its last axis, and the rows' first."""

    margin_tolerance = 1e-6  # A model has no log log t to resolve.
    least_progress = 0.1  # Slower than that, it is sliding on a kink or lost in rounding.

    def __init__(self, objective: Objective, w0: np.ndarray) -> None:
        super().__init__(objective)
        self._rows = jax.device_put(objective.rows)
        self._sizes = np.abs(self._run(ModelRows.gradients, w0))  # At the last node seen.
        self.row_length = float(np.linalg.norm(self._sizes, axis=-1).max())
        self.seconds_to_factorise = 0.01 + 2e-7 * self._sizes.size

    def margins(self, W: np.ndarray) -> np.ndarray:
        return self._run(ModelRows.margins, W.T).T

    def combine(self, W: np.ndarray, A: np.ndarray) -> np.ndarray:
        return self._run(ModelRows.combine, W.T, A.T).T

    def margin_terms(self, w: np.ndarray) -> np.ndarray:
        return (self._sizes @ np.abs(w)).T[..., None]

    def combine_terms(self, w: np.ndarray, A: np.ndarray) -> np.ndarray:
        return (A.T.ravel() @ self._sizes.reshape(-1, len(w)))[:, None]

    def curvature(self, trial: Trial, h: float, mobility: np.ndarray | None) -> Curvature:
        W, (rivals, samples, nodes) = trial.W.T, trial.A.shape
        w, a = W[MIDDLE], trial.A.T[MIDDLE]
        U, A = trial.U.reshape(rivals, -1), trial.A.reshape(rivals, -1)
        root = curvature_root(self.objective.loss, U, A).reshape(rivals, rivals, samples, nodes).T
        J = self._run(ModelRows.gradients, W)
        G = stiff_rows((root * J if rivals == 1 else root @ J).reshape(nodes, -1, len(w)), h)
        # A guess beside a steep valley's floor has a force that the run has not, and so has its B.
        on_floor = h * np.linalg.norm(np.tensordot(a, J[MIDDLE])) < 10 * np.linalg.norm(trial.Z)
        B = None
        if len(w) <= _MOST_DENSE and on_floor:
            B = -self._run(ModelRows.bent, w, a, np.eye(len(w)))
        turn = h * np.vdot(a, np.square(J[-1] - J[MIDDLE]).sum(axis=-1))
        is_large = G.shape[1] > (_FEW_ROWS if turn < _LITTLE_TURN else _MOST_ROWS)
        H = at_one_node(G[MIDDLE], B, h, _COST) if is_large else AtEachNode(G, B, h)
        self._sizes, H.lowest = np.abs(J[-1]), -self._log_growth(trial) / h
        return H

    def _log_growth(self, trial: Trial) -> float:
        """Errors grow as θ does, or on the way off a saddle as dθ/dt, which is such a deviation.

        H's lowest eigenvalue would say it more exactly, but a slightly wrong guess swamps it.
        """
        before, after = self.size(trial.log_time[-1], np.array([trial.w, trial.end]))
        speeds = np.linalg.norm(np.diff(trial.Z), axis=0) / np.diff(trial.log_time)
        first, last = speeds[[0, -1]] + _STILL * after
        quickening = np.log(last / first) - (trial.log_time[-1] - trial.log_time[0])
        return float(np.clip(max(np.log(after / before), quickening), 0, 1))

    def freeze(self, trial: Trial, curvature: Curvature, tolerance: np.ndarray) -> bool:
        """A model that cannot fit the data rests where g cancels and every sample holds θ still."""
        stiffness = trial.A[..., -1].T * np.square(self._sizes).sum(axis=-1)
        if ((stiffness > _HELD) | ~self._sizes.any(axis=-1)).all():
            terms = self.combine_terms(trial.end, trial.A[..., -1:])
            self.at_rest = bool((np.abs(self.gradient(trial)[:, -1:]) <= _CANCELS * terms).all())
        return self.at_rest

    def _run(self, method: object, *arrays: np.ndarray) -> np.ndarray:
        return np.asarray(method.program(self._rows, *arrays))  # type: ignore[attr-defined]
