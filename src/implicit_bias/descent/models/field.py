"""The log-time engine's vector field for a model, with the derivatives from JAX."""

import numpy as np

from implicit_bias.descent.log_time.field import Field, Trial
from implicit_bias.descent.models.curvature import TurningCurvature
from implicit_bias.descent.models.rows import ModelRows
from implicit_bias.problem.objective import Objective


class ModelField(Field):
    """The engine's arrays have a last axis over the nodes, and the rows' have a first one."""

    def __init__(self, objective: Objective, w0: np.ndarray) -> None:
        super().__init__(objective)
        assert isinstance(objective.rows, ModelRows)
        self._rows = objective.rows
        self._sizes = np.abs(self._rows.gradients(w0))
        self.row_length = float(np.linalg.norm(self._sizes, axis=-1).max())

    def margins(self, W: np.ndarray) -> np.ndarray:
        return self._rows.margins(W.T).T

    def combine(self, W: np.ndarray, A: np.ndarray) -> np.ndarray:
        return self._rows.combine(W.T, A.T).T

    def margin_terms(self, w: np.ndarray) -> np.ndarray:
        return (self._sizes @ np.abs(w)).T[..., None]

    def combine_terms(self, w: np.ndarray, A: np.ndarray) -> np.ndarray:
        return np.tensordot(A.T[0], self._sizes)[:, None]

    def curvature(self, trial: Trial, h: float, mobility: np.ndarray | None) -> TurningCurvature:
        gradients = self._rows.gradients(trial.W.T)
        self._sizes = np.abs(gradients[-1])
        return TurningCurvature(self.objective, trial, gradients, h)
