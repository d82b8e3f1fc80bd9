"""The data's own axes: an orthonormal basis of the rows' span, in which margins do not cancel.

A raw column, such as a Unix time beside an intercept, makes each margin a small difference of
huge terms. Along its principal axes the same data has columns of very different sizes, but no
cancellation. The basis may be off by rounding, which only changes the norm by as much, provided
that the rows are expressed in it exactly.
"""

import numpy as np

DEPENDENT = 1e-14  # A column this close to the others' span, relative to its size, lies in it.
_TOLERABLE = 100.0  # The factor by which cancellation may magnify the rounding of a margin.
_BLOCK = 1024  # Rows that are sliced at a time.
_SLICES = 5  # Of some 20 bits each: twice the precision of a double.


def columns_cancel(X: np.ndarray) -> bool:
    """Whether some mix of the columns, each scaled to length 1, is far shorter than 1."""
    scaled = X[:, X.any(axis=0)] if not X.any(axis=0).all() else X
    scaled = scaled / column_scales(scaled)
    gram = scaled.T @ scaled
    lengths = np.sqrt(np.diag(gram))
    return np.linalg.eigvalsh(gram / np.outer(lengths, lengths)).min(initial=1) < _TOLERABLE**-2


def principal_axes(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The basis as columns, and the rows in it."""
    span = _row_span(X)
    basis = span @ _rotation(X @ span)
    rows = exact_product(X, basis)
    # That rotation came from rounded numbers, so it resolves a factor of at most 10¹⁶ in size.
    for _ in range(2):
        if columns_cancel(rows):
            rotation = _rotation(rows)
            basis, rows = basis @ rotation, exact_product(rows, rotation)
    return basis, rows


def exact_product(A: np.ndarray, B: np.ndarray, plus: np.ndarray | None = None) -> np.ndarray:
    """AB + `plus`, as if in twice the precision (Ozaki, Ogita, Oishi and Rump, 2012).

    Both are cut into slices of so few bits that the products of slices have no rounding error.
    """
    inner = column_scales(A)
    outer = column_scales(B * inner[:, None])
    bits = (50 - len(B).bit_length()) // 2
    right = _slices(B * inner[:, None] / outer, bits)
    total = np.zeros((len(A), B.shape[1])) if plus is None else plus.copy()
    for first in range(0, len(A), _BLOCK):
        block = A[first : first + _BLOCK] / inner
        row_scales = column_scales(block.T)[:, None]
        left, scales = _slices(block / row_scales, bits), row_scales * outer
        part, lost = total[first : first + _BLOCK], 0.0
        for k in range(_SLICES):  # The largest first, so that what cancels does so exactly.
            terms = sum(left[i] @ right[k - i] for i in range(k + 1)) * scales
            before, part = part, part + terms
            if plus is not None:  # Knuth's two-sum keeps a small addend from being rounded away.
                lost += (before - (part - (part - before))) + (terms - (part - before))
        total[first : first + _BLOCK] = part + lost
    return total


def _row_span(X: np.ndarray) -> np.ndarray:
    """From X = X[:, free] M, whose M has the same span. Its small entries must be right too."""
    scales = column_scales(X)
    scaled = X / scales
    scaled /= column_scales(scaled.T)[:, None]
    triangle = np.linalg.qr(scaled, mode="r")
    lengths = np.linalg.norm(triangle, axis=0)
    triangle /= np.where(lengths > 0, lengths, 1)
    rank = int((np.linalg.svd(triangle, compute_uv=False) > DEPENDENT).sum())
    if rank == X.shape[1]:
        return np.eye(rank)
    from scipy.linalg import qr  # Slow to import, and only dependent columns need its pivots.

    free, bound = np.split(qr(triangle, mode="r", pivoting=True)[1], [rank])
    inverse = np.linalg.pinv(scaled[:, free], rcond=0)
    shares = np.zeros((rank, len(bound)))
    for _ in range(4):  # Iterative refinement, in which the residual must be exact.
        shares += inverse @ exact_product(scaled[:, free], -shares, plus=scaled[:, bound])
    M = np.zeros((rank, X.shape[1]))
    M[:, free], M[:, bound] = np.eye(rank), shares * scales[bound] / scales[free, None]
    return orthonormal(M.T)


def _rotation(X: np.ndarray) -> np.ndarray:
    """Nearly the right singular vectors, by two QR factorisations (Stewart's QLP, 1999)."""
    order = np.argsort(-column_scales(X), kind="stable")
    return orthonormal(np.transpose(np.linalg.qr(X[:, order], mode="r")))[np.argsort(order)]


def orthonormal(A: np.ndarray) -> np.ndarray:
    """With the large rows and columns first, QR keeps the small ones accurate."""
    order = np.argsort(-column_scales(A.T), kind="stable")
    return np.linalg.qr(A[order][:, np.argsort(-column_scales(A), kind="stable")])[0][
        np.argsort(order)
    ]


def column_scales(A: np.ndarray) -> np.ndarray:
    """For each column, the power of two above its entries. Dividing by it rounds nothing."""
    return np.ldexp(1.0, np.frexp(np.abs(A).max(axis=0, initial=0))[1])


def _slices(A: np.ndarray, bits: int) -> list[np.ndarray]:
    slices = []
    for k in range(1, _SLICES + 1):
        slices.append(np.rint(A * 2.0 ** (k * bits)) / 2.0 ** (k * bits))
        A = A - slices[-1]
    return slices
