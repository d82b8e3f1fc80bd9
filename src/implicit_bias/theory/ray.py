"""The ray ŵ log t + w̃ of the separated rows."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from implicit_bias.problem.axes import column_scales, principal_axes
from implicit_bias.problem.objective import Objective
from implicit_bias.theory.active_set import NO_ROWS, Conflict
from implicit_bias.theory.certificate import certify_optimum
from implicit_bias.theory.frames import Frame, narrowed, turned
from implicit_bias.theory.gram import GaveUp
from implicit_bias.theory.iterative import IterativeSolver, suits
from implicit_bias.theory.levels import Level, find_levels
from implicit_bias.theory.offset import Offset, find_offset
from implicit_bias.theory.svm import checked_lengths, solve_closest_pairs, solve_svm
from implicit_bias.theory.tolerances import ROUNDING, UncertifiedError, overflow_is_uncertified

_FREE = 1e7  # In a column of so many margins, a weight's share of ‖ŵ‖² is about rounding.


class Overlap(NamedTuple):
    """What the rows that overlap mean for the ray."""

    separated: np.ndarray  # For each row.
    independent: np.ndarray  # Rows that span the others. The ray is orthogonal to them.
    log_factors: np.ndarray  # For each separated row: its loss along the ray, over e^(−x·w).

    @classmethod
    def empty(cls, objective: Objective) -> "Overlap":
        rows = len(objective.X) * objective.rivals
        return cls(np.ones(rows, dtype=bool), NO_ROWS, np.zeros(rows))


class Ray(NamedTuple):
    """`Prediction` explains these. Values for each row are ordered like the flattened margins."""

    levels: np.ndarray
    w_tilde: np.ndarray
    alpha: np.ndarray
    tied: np.ndarray
    row_levels: np.ndarray
    margins: np.ndarray  # ŵ·x; infinite on the overlap.
    log_factors: np.ndarray  # Those of the overlap, with the sample weights and the step.
    independent: np.ndarray  # Rows that span the overlap and S₁.
    spans_data: bool
    stiffness: float  # λ: the smallest non-zero eigenvalue of Σ αxxᵀ.
    certificate: dict[str, float]

    @property
    def theta(self) -> float:
        return float(self.margins[~self.tied].min(initial=np.inf))

    @property
    def kappa(self) -> float:
        return min(self.theta - 1, self.stiffness, 1.0) if len(self.levels) == 1 else 0.0


@overflow_is_uncertified()
def solve_ray(
    objective: Objective, overlap: Overlap, step: Callable[[], float], frame: Frame | None = None
) -> Ray:
    """Raises `Conflict` or `UncertifiedError` if it fails, in the frame given or the quickest.

    The effective `step` is asked for late, since the SVM can be solved while it is being found.
    """
    rows, weights = np.flatnonzero(overlap.separated), objective.sample_weight
    log_weights = 0 if weights is None else np.repeat(np.log(weights), objective.rivals)

    def log_factors() -> np.ndarray:
        return overlap.log_factors + log_weights + np.log(step())

    if frame is None and overlap.separated.all() and suits(objective):
        checked_lengths(objective.rows, rows)
        solve_closest_pairs(objective.rows)
        with suppress(GaveUp, UncertifiedError), overflow_is_uncertified():
            solver = IterativeSolver(objective)
            found = [solver.level], solver.offset(log_factors()), solver.spans_data()
            return _certified(objective, Frame(objective.X), overlap, log_factors(), *found)

    frame = frame or narrowed(objective.X, objective.kernel)
    active = solve_svm(objective.rows._replace(X=frame.X), rows, overlap.independent)
    held, levels = active.frozen, find_levels(active, rows)
    offset = find_offset(
        active.problem, active.span, levels[0], held, log_factors()[levels[0].members]
    )
    others = np.split(rows[~np.isin(rows, levels[0].tied)], [4, 256])  # The first few often say no.
    spans_data = len(levels) == 1 and all(active.spans(part).all() for part in others)
    return _certified(objective, frame, overlap, log_factors(), levels, offset, spans_data)


def _certified(
    objective: Objective,
    frame: Frame,
    overlap: Overlap,
    log_factors: np.ndarray,
    levels: list[Level],
    offset: Offset,
    spans_data: bool,
) -> Ray:
    problem, separated, first = objective.rows._replace(X=frame.X), overlap.separated, levels[0]
    held, support = np.split(first.independent, [len(offset.held_alpha)])
    alpha, row_levels = np.zeros(len(separated)), np.zeros(len(separated), dtype=int)
    alpha[first.members], alpha[held] = offset.alpha, offset.held_alpha
    for number, level in enumerate(levels, 1):
        row_levels[level.members] = number
    tied = np.zeros_like(separated)
    tied[first.tied] = True

    weights = np.array([level.w for level in levels] + [offset.w]).reshape(
        -1, *problem.weight_shape
    )
    lifted = frame.lift(weights)
    # A precise frame holds digits that rounding ŵ in the user's coordinates would lose.
    checked = (problem, weights[0]) if frame.precise else (objective.rows, lifted[0])
    _zero_noise(lifted[0], objective.X)
    return Ray(
        levels=lifted[:-1],
        w_tilde=lifted[-1],
        alpha=alpha * separated,
        tied=tied,
        row_levels=row_levels,
        margins=np.where(separated, first.margins, np.inf),
        log_factors=log_factors,
        independent=np.concatenate([overlap.independent, support]),
        spans_data=spans_data,
        stiffness=offset.stiffness,
        certificate=certify_optimum(*checked, alpha, separated),
    )


def solve_ray_with_care(objective: Objective, overlap: Overlap, step: float) -> Ray:
    """For rows that are known to be separable, in whichever frame can certify it."""
    if not overlap.separated.all():  # Otherwise this has failed already.
        with suppress(Conflict, UncertifiedError):
            return solve_ray(objective, overlap, lambda: step)
    axes, X = principal_axes(objective.X)
    sizes = column_scales(X)
    # A column far larger than the margin does its work with a weight that adds nothing to ‖ŵ‖. It
    # may be shrunk as long as that stays so, which brings the columns within the solver's range.
    enough = _FREE * sizes.min()
    while True:
        ceiling = 2 ** np.ceil(np.log2(4 * enough))
        frame = turned(X, axes, np.minimum(ceiling / sizes, 1))
        ray = solve_ray(objective, overlap, lambda: step, frame)
        enough = _FREE / np.linalg.norm(ray.levels[0])
        if ceiling >= min(enough, sizes.max()):
            return ray


def _zero_noise(w: np.ndarray, X: np.ndarray) -> None:
    """A weight that matters neither to w nor to any margin is zero: that feature does not grow."""
    small = (w != 0) & (np.abs(w) <= ROUNDING * np.linalg.norm(w))
    sizes = np.abs(X[:, np.nonzero(small)[-1]]).max(axis=0)
    w[small] *= np.abs(w[small]) * sizes > ROUNDING / 100
