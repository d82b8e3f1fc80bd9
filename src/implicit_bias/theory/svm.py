"""Solve the SVM of all rows, or prove that there is none."""

from itertools import combinations

import numpy as np

from implicit_bias.problem.fold import fold
from implicit_bias.problem.rows import MultiClass, Problem
from implicit_bias.theory.active_set import ActiveSet, Conflict
from implicit_bias.theory.certificate import certify_conflict
from implicit_bias.theory.guess import guess_active
from implicit_bias.theory.pricing import separate
from implicit_bias.theory.separability import NotSeparableError

MAX_RANK = 20_000
_LENGTHS = (1e-100, 1e100)  # α scales like length⁻², and products of such must fit a double.
_MIN_ROWS_TO_GUESS = 32
_MIN_WEIGHTS_TO_TRY_PAIRS = 1024
_PAIRS_TRIED = 3
_NO_ROWS = np.empty(0, dtype=int)


def solve_svm(problem: Problem, signs: np.ndarray | None) -> ActiveSet:
    """The optimal active set. The labels tell whether an intercept would cure a conflict."""
    try:
        return _solve(problem)
    except Conflict as conflict:
        rows = conflict.rows
    helps = signs is not None and _intercept_separates(problem, signs, rows)
    raise NotSeparableError(np.unique(_opposite_pair(problem, rows) // problem.rivals), helps)


def _solve(problem: Problem, suspects: np.ndarray = _NO_ROWS) -> ActiveSet:
    lengths = _checked_lengths(problem)
    rows, weights = np.arange(len(lengths)), np.prod(problem.weight_shape)
    if isinstance(problem, MultiClass) and weights >= _MIN_WEIGHTS_TO_TRY_PAIRS:
        _solve_closest_pairs(problem)
    few = _MIN_ROWS_TO_GUESS <= len(rows) <= 1.25 * weights
    active = ActiveSet(problem, lengths, guess_active(problem.rows(rows)) if few else _NO_ROWS)
    try:
        if suspects.size:
            separate(active, suspects)
        separate(active, rows)
    except Conflict as conflict:
        certify_conflict(problem, conflict.rows, conflict.weights)
        raise
    return active


def _checked_lengths(problem: Problem) -> np.ndarray:
    lengths = np.repeat(problem.row_norms(), problem.rivals)
    rank = min(len(lengths), int(np.prod(problem.weight_shape)))
    if rank > MAX_RANK:
        raise ValueError(f"the support could span {rank} dimensions; the limit is {MAX_RANK}")
    extreme = np.flatnonzero((lengths < _LENGTHS[0]) | (lengths > _LENGTHS[1]))
    if extreme.size and problem.rows(extreme[:1]).any():
        row = extreme[0] // problem.rivals
        raise ValueError(f"the length of row {row} is outside {_LENGTHS}: rescale X")
    if extreme.size:
        raise Conflict(extreme[:1], np.ones(1))
    return lengths


def _solve_closest_pairs(problem: MultiClass) -> None:
    """A conflict between two classes is far quicker to find without the other classes."""
    labels, classes = problem.order[:, 0], problem.rivals + 1
    means = [problem.X[labels == label].mean(axis=0) for label in range(classes)]
    pairs = sorted(
        combinations(range(classes), 2),
        key=lambda pair: float(np.linalg.norm(means[pair[0]] - means[pair[1]])),
    )
    for pair in pairs[:_PAIRS_TRIED]:
        samples = np.flatnonzero(np.isin(labels, pair))
        try:
            _solve(fold(problem.X[samples], labels[samples]))
        except Conflict as conflict:
            own = labels[samples[conflict.rows]]
            rival = (sum(pair) - 2 * own) % classes - 1
            conflict.rows = samples[conflict.rows] * problem.rivals + rival
            raise


def _intercept_separates(problem: Problem, signs: np.ndarray, suspects: np.ndarray) -> bool:
    """The constant's size does not matter to the answer, so it matches the data's."""
    constant = signs[:, None] * (problem.row_norms().mean() or 1.0)
    try:
        _solve(problem._replace(X=np.hstack([problem.X, constant])), suspects)
    except (Conflict, ValueError):
        return False
    return True


def _opposite_pair(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Two opposite rows, such as a sample with two labels, if there are any. Otherwise `rows`."""
    if len(rows) <= 2:
        return rows
    keys = problem.margins(np.random.default_rng(0).normal(size=problem.weight_shape)).ravel()
    order = np.argsort(np.abs(keys), kind="stable")
    gaps = np.abs(keys[order[1:]] + keys[order[:-1]])
    pair = order[gaps.argmin() :][:2]
    return rows if problem.rows(pair).sum(axis=0).any() else pair
