"""Columns that span the same space as the user's, but that double precision can tell apart.

Which rows can be separated depends only on the span of the columns. So the question is decided on
columns without offsets, of one size, and far from dependent.
"""

import numpy as np
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpstrf

from implicit_bias.theory.equalities import precise_residual
from implicit_bias.theory.tolerances import ROUNDING

_LAST_DIGITS = 4 * np.finfo(float).eps  # What rounding may have done to a value before we got it.
_NARROW = 1e-2  # A column that varies by less than this share of its size has an offset.
_CLEAR = 1e-6  # The least squared sine between a column and the span of those before it.


def conditioned(X: np.ndarray) -> np.ndarray:
    """A copy of X in such columns. A column that differs from the others by rounding is dropped."""
    Z, offsets = _without_offsets(X)
    sizes = powers_of_two(np.maximum(Z.max(axis=0), -Z.min(axis=0)))
    Z /= sizes
    if Z.shape[1] > len(Z) or not Z.any():  # Wide columns are dependent whatever we do.
        return Z
    return _independent(Z, ROUNDING + _LAST_DIGITS * offsets / sizes)


def powers_of_two(sizes: np.ndarray) -> np.ndarray:
    """The next larger ones, by which one divides without rounding; 1 for a size of zero."""
    return np.ldexp(1.0, np.frexp(sizes)[1])


def worst_column(X: np.ndarray) -> int:
    """The one with the largest offset, or whose size is furthest from that of the others."""
    sizes, spreads = np.abs(X).max(axis=0), np.ptp(np.abs(X), axis=0)
    used = np.flatnonzero(sizes)
    logs = np.log(sizes[used])
    offsets = logs - np.log(np.where(spreads > 0, spreads, sizes)[used])
    return int(used[np.argmax(offsets + np.abs(logs - np.median(logs)))])


def _without_offsets(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Subtract multiples of a constant column, if there is one. Folding has given it signs.

    The difference of two doubles within a factor 2 is exact (Sterbenz's lemma).
    """

    def spread(values: np.ndarray) -> np.ndarray:
        return np.ptp(np.abs(values), axis=0) / np.abs(values[0])

    Z, offsets = X.copy(), np.zeros(X.shape[1])
    narrow = np.flatnonzero(X[0])
    with np.errstate(over="ignore"):
        for rows in (slice(16), slice(None)):  # The first few rows rule out most columns.
            narrow = narrow[spread(X[rows, narrow]) < _NARROW]
    for constant in narrow[spread(X[:, narrow]) == 0]:
        signs = np.sign(X[:, constant] / X[0, constant])
        for column in narrow[(narrow != constant) & (offsets[narrow] == 0)]:
            if (np.sign(X[:, column]) == signs * np.sign(X[0, column])).all():
                offsets[column] = abs(X[0, column])
                Z[:, column] -= signs * X[0, column]
                Z[:, column] *= np.abs(Z[:, column]).max() > _LAST_DIGITS * offsets[column]
        offsets[constant] = offsets[constant] or np.finfo(float).tiny  # It stays as it is.
    return Z, offsets


def _independent(Z: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Replace each nearly dependent column by what the others leave of it, unless that is noise."""
    while True:
        gram = Z.T @ Z
        lengths = np.sqrt(gram.diagonal()) + (gram.diagonal() == 0)
        factor, order, rank, _ = dpstrf(gram / lengths / lengths[:, None], tol=_CLEAR)
        if rank == len(order):
            return Z
        clear, unclear = order[:rank] - 1, order[rank:] - 1
        root = factor[:rank, :rank] * lengths[clear], False
        mix = np.eye(len(order))[:, unclear]
        mix[clear] = -cho_solve(root, gram[np.ix_(clear, unclear)])
        for _ in range(2):  # The normal equations lose digits, which refining restores.
            mix[clear] -= cho_solve(root, (Z.T @ (Z @ mix))[clear])
        floor = noise @ np.abs(mix)
        real = np.abs(Z @ mix).max(axis=0) > floor
        rests = [precise_residual(Z, each, np.zeros(len(Z))) for each in mix.T[real]]
        for column, rest, least in zip(unclear[real], rests, floor[real], strict=True):
            size = powers_of_two(np.abs(rest).max())
            Z[:, column], noise[column] = rest / size, least / size
        kept = np.sort(np.concatenate([clear, unclear[real]]))
        Z, noise = Z.take(kept, axis=1), noise[kept]
        if not real.any():
            return Z
