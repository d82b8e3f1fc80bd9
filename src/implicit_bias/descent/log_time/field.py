"""The vector field g = −η' t ∇L = Σ aₙ∇uₙ, with the coefficients aₙ = η' t cₙ (−ℓ'(uₙ)).

Here uₙ is a margin and cₙ its sample's weight. On separable data the aₙ stay bounded while t and
ℓ' leave the range of a double, so they come from the sum of the logarithms.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from implicit_bias.descent.log_time.curvature import Curvature
from implicit_bias.problem.objective import Objective

EPSILON = np.finfo(float).eps


@dataclass(frozen=True)
class Trial:
    """A candidate for the curve on an interval. The last axis of each array is over the nodes."""

    coefficients: Callable[[np.ndarray, np.ndarray], np.ndarray]  # From log_time and U.
    log_time: np.ndarray  # log(η' t)
    w: np.ndarray  # At the start,
    u: np.ndarray  # and its margins.
    Z: np.ndarray  # The change in w since,
    dU: np.ndarray  # and that in the margins.
    importance: np.ndarray | float = 1.0  # A factor on each margin's error, where it is judged.

    @property
    def W(self) -> np.ndarray:
        return self.w[:, None] + self.Z

    @property
    def U(self) -> np.ndarray:
        return self.u + self.dU

    @property
    def end(self) -> np.ndarray:
        return self.w + self.Z[:, -1]

    @cached_property
    def A(self) -> np.ndarray:
        return self.coefficients(self.log_time, self.U)

    def moved(self, in_w: np.ndarray, in_margins: np.ndarray) -> "Trial":
        return replace(self, Z=self.Z + in_w, dU=self.dU + in_margins)


class Field(ABC):
    """A model supplies the abstract methods, on arrays in the layout of `columns.py`."""

    row_length = 1.0  # About the largest ‖∇uₙ‖.
    margin_tolerance = 1e-8  # Keeps terms such as log log t accurate on top of weights of 10⁶.
    seconds_to_factorise = 0.0  # H, by the model of cost in `budget.py`.
    least_progress = 0.0  # The share by which s must grow in 200 tries, or the curve ends.
    too_large = False  # For log time.
    at_rest = False  # Whether w has stopped for good.

    def __init__(self, objective: Objective) -> None:
        self.objective = self.working = objective  # A trial holds the samples of the second.
        weights = objective.sample_weight
        self.log_weights = np.log(np.ones(len(objective.X)) if weights is None else weights)

    @abstractmethod
    def margins(self, W: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def combine(self, W: np.ndarray, A: np.ndarray) -> np.ndarray:
        """Σ aₙ∇uₙ, column by column."""

    @abstractmethod
    def margin_terms(self, w: np.ndarray) -> np.ndarray:
        """Σᵢ |wᵢ ∂uₙ/∂wᵢ|, which sets the rounding error of a margin."""

    @abstractmethod
    def combine_terms(self, w: np.ndarray, A: np.ndarray) -> np.ndarray:
        """Σ aₙ|∇uₙ|, entry by entry, which sets that of `combine`."""

    @abstractmethod
    def curvature(self, trial: Trial, h: float, mobility: np.ndarray | None) -> Curvature:
        """H = −∂g/∂w, for Newton's method on an interval of length h."""

    def coefficients(self, log_time: np.ndarray, U: np.ndarray) -> np.ndarray:
        return np.exp(log_time + self.working.log_slope(U.T).T)

    def trial(self, log_time: np.ndarray, w: np.ndarray, Z: np.ndarray, negligible: float) -> Trial:
        """The first trial on an interval. It may leave out a part of g that is `negligible`."""
        U = self.margins(np.column_stack([w, w[:, None] + Z]))
        return Trial(self.coefficients, log_time, w, U[..., :1], Z, U[..., 1:] - U[..., :1])

    def margin_change(self, trial: Trial, step: np.ndarray) -> np.ndarray:
        return self.margins(trial.W + step) - trial.U

    def gradient(self, trial: Trial) -> np.ndarray:
        return self.combine(trial.W, trial.A)

    def residual(self, trial: Trial, required: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """g − required(g). Like the `rounding`, it is in the coordinates of the solver of H."""
        g = self.gradient(trial)
        return g - required(g)

    def rounding(self, trial: Trial) -> tuple[np.ndarray, float]:
        """A fixed draw of the rounding errors in g, and the largest of those in the margins."""
        random = np.random.default_rng(0)
        signs = random.uniform(-1, 1, trial.dU.T.shape).T
        in_margins = EPSILON * self.margin_terms(trial.end)
        in_exponents = EPSILON * (1 + np.abs(trial.log_time)) * signs[..., ::-1]
        relative = self.working.bend(trial.U.T, (in_margins * signs).T).T + in_exponents
        in_sum = self.rounding_of_sum(trial, EPSILON * random.uniform(-1, 1, trial.Z.shape))
        largest = (trial.importance * in_margins).max()
        return self.combine(trial.W, trial.A * relative) + in_sum, float(largest)

    def rounding_of_sum(self, trial: Trial, draw: np.ndarray) -> np.ndarray:
        return draw * self.combine_terms(trial.end, trial.A.max(axis=2, keepdims=True))

    def size(self, log_time: np.ndarray | float, w: np.ndarray) -> np.ndarray:
        """What errors are relative to: ‖w‖, unless the terms of g cancel and leave w at about 0.

        Then it is a small share of how far one row would have moved w, up to a margin of 1.
        """
        reach = np.minimum(np.exp(log_time) * self.row_length, 1 / self.row_length)
        return np.maximum(np.linalg.norm(w, axis=-1), np.maximum(1e-4 * reach, 1e-150))

    # The rest is for a field that leaves rows out or fixes directions, as the linear one does.

    def reset(self, isotropic: bool) -> None:
        """Forget what an earlier curve has shown, before one of an equation of this kind."""
        self.at_rest = False

    def free_part(self, Z: np.ndarray) -> np.ndarray:
        """Z without the directions in which w cannot move."""
        return Z

    def stray(self, trial: Trial, h: float) -> float:
        """How far rounding may turn the move aside, beyond what `rounding` draws."""
        return 0.0

    def lacks_rows(self, trial: Trial, guess: np.ndarray, negligible: float) -> bool:
        """Whether rows that were left out for the guess matter for this trial."""
        return False

    def freeze(self, trial: Trial, curvature: Curvature, tolerance: np.ndarray) -> bool:
        """Fix the directions in which w has come to rest, and say whether there are new ones."""
        return False
