"""Which rows can be separated: the split of Ji and Telgarsky (COLT 2019), without a linear program.

A row is separated if some w gets it strictly right and no row wrong. The other rows overlap: each
is part of a conflict, a positive combination of rows that is zero. A w that gets no row wrong has
margin 0 on a conflict, and so on its span. So the SVM solver holds each conflict that it meets at
margin 0, until it can separate all the rows outside their span.
"""

from functools import cached_property

import numpy as np

from implicit_bias.problem.objective import Objective
from implicit_bias.problem.rows import Problem
from implicit_bias.theory.active_set import NO_ROWS, ActiveSet, Conflict
from implicit_bias.theory.certificate import certify_conflict, certify_margins
from implicit_bias.theory.columns import conditioned
from implicit_bias.theory.folded import dimension, row_lengths
from implicit_bias.theory.pricing import separate
from implicit_bias.theory.tolerances import ROUNDING

_PROBES = 3
_CLEARLY_OUTSIDE = 1e-6  # Of a span, as a share of the row's length.
_SAMPLES_PER_WEIGHT = 20  # Noisy labels leave so many random samples hardly ever separable.


class Split:
    """Making it finds the first conflict. The rest of the work is done when it is asked for."""

    def __init__(self, problem: Problem, suspects: np.ndarray = NO_ROWS) -> None:
        """`suspects` are rows among which to look for a conflict first."""
        self.problem = problem._replace(X=conditioned(problem.X))
        self._active = ActiveSet(self.problem, row_lengths(self.problem))
        self._undecided = self._active.lengths > 0
        self.residual = 0.0  # The largest in the certificates so far.
        zero = np.flatnonzero(~self._undecided)[:1]
        self.conflict = zero if zero.size else self._hold_conflict(suspects)
        if not self.conflict.size:
            self.conflict = self._hold_conflict(np.flatnonzero(self._undecided))

    @cached_property
    def separated(self) -> np.ndarray:
        """For each row. This half is certified by weights that separate them."""
        while self.conflict.size and self._hold_conflict(np.flatnonzero(self._undecided)).size:
            pass
        if self._undecided.any():
            w = self._active.w.reshape(self.problem.weight_shape)
            certify_margins(self.problem, w, 1.0 * self._undecided, ~self._undecided)
        return self._undecided

    @property
    def kind(self) -> str:
        return "complete" if self.separated.all() else "partial" if self.separated.any() else "none"

    @property
    def independent(self) -> np.ndarray:
        """Rows that are a basis for the span of the overlap."""
        return NO_ROWS if self.kind == "complete" else self._active.rows[: self._active.frozen]

    def samples_in_conflict(self, problem: Problem) -> np.ndarray:
        """Two opposite rows, as a sample with two labels has, if any. Else the first conflict."""
        rows = self.conflict
        if len(rows) > 2:
            direction = np.random.default_rng(0).normal(size=problem.weight_shape)
            keys = problem.margins(direction).ravel()
            order = np.argsort(np.abs(keys))
            pair = order[np.abs(keys[order[1:]] + keys[order[:-1]]).argmin() :][:2]
            rows = rows if problem.rows(pair).sum(axis=0).any() else pair
        return np.unique(rows // problem.rivals)

    def _hold_conflict(self, rows: np.ndarray) -> np.ndarray:
        """Separate the rows, or else hold a conflict among them at margin 0 and return it."""
        try:
            separate(self._active, rows)
        except Conflict as conflict:
            residual = certify_conflict(
                self.problem, conflict.rows, conflict.weights, conflict.held
            )
            self.residual = max(self.residual, residual)
            self._active.freeze(conflict.rows)
            self._undecided[conflict.rows] = False
            self._drop_spanned()
            return conflict.rows
        return NO_ROWS

    def _drop_spanned(self) -> None:
        """A row in the held span has margin 0 at random weights orthogonal to it."""
        active, shape = self._active, self.problem.weight_shape
        if active.frozen == dimension(self.problem):
            self._undecided[:] = False
            return
        probes = active.span.split(np.random.default_rng(0).normal(size=(_PROBES, len(active.w))))[
            1
        ]
        rows = np.flatnonzero(self._undecided)
        margins = self.problem.margins(probes.reshape(-1, *shape)).reshape(_PROBES, -1)
        distance = np.abs(margins[:, rows]).max(axis=0) / active.lengths[rows]
        unsure = (distance > ROUNDING) & (distance < _CLEARLY_OUTSIDE)
        self._undecided[rows[distance <= ROUNDING]] = False
        self._undecided[rows[unsure]] = ~active.spans(rows[unsure])


def split_with_intercept(objective: Objective, split: Split) -> Split:
    """The split once a constant feature is added, or one of the same kind."""
    if objective.signs is None:
        return split

    def extended(samples: slice) -> Problem:
        rows, signs = split.problem.take(samples), objective.signs[samples, None]  # type: ignore[index]
        return rows._replace(X=np.hstack([objective.X[samples], signs]))

    # If some samples overlap and span every direction, then all samples overlap.
    most = dimension(extended(slice(1)))
    if (stride := len(objective.X) // (_SAMPLES_PER_WEIGHT * most)) > 1:
        few = Split(extended(slice(None, None, stride)))
        if len(few.independent) == most:
            return few
    return Split(extended(slice(None)), split.conflict)
