"""The linear model's H = BᵀB, where B has the rows weighted by the root of the loss's curvature."""

import numpy as np

from implicit_bias.descent.log_time.columns import Rows, outside, per_margin, right_singular
from implicit_bias.descent.log_time.curvature import Spectral
from implicit_bias.problem.losses import Loss

_IGNORED = 0.2  # h times the trace of the rows left out: too little to slow Newton's method.
_GRAM_LIMIT = 1e11  # Past this h · trace, rounding in BᵀB swamps the small eigenvalues.
_CHEAP_FLOPS = 3e6  # A factorisation this small takes less time than Python needs to call it.


def factorise(
    rows: Rows,
    loss: Loss,
    u: np.ndarray,
    a: np.ndarray,
    h: float,
    frozen: np.ndarray,
    mobility: np.ndarray | None,
) -> Spectral:
    """At the margins u with the coefficients a, both (rivals, samples), for intervals near h."""
    root = curvature_root(loss, u, a)
    traces = (h * (root**2).sum(axis=0) * rows.norms**2).ravel()
    order = np.argsort(traces)
    kept = np.sort(order[np.cumsum(traces[order]) > _IGNORED])
    rival, sample = np.divmod(kept, rows.shape[1])
    scale = np.ones((1, 1)) if mobility is None else np.sqrt(mobility)[:, None]
    frozen = frozen if mobility is None else np.linalg.qr(scale * frozen)[0]
    chunks = rows.mixtures(sample, root[:, rival, sample].T)
    B = (outside(frozen, scale * chunk.T).T for chunk in chunks)
    if traces.sum() > _GRAM_LIMIT:
        singular, vectors = right_singular(B)
        values = singular**2
    elif len(kept) < rows.width:
        values, vectors = _from_few_rows(np.vstack(list(B)), h)
    else:
        sample = np.unique(sample)
        H = scale * rows.gram(sample, root[:, :, sample].T) * scale.T
        values, vectors = np.linalg.eigh(outside(frozen, outside(frozen, H).T))
    # Measured in operations of a large product, which runs several times quicker than an iteration.
    rank = min(len(kept), rows.width)
    flops = len(kept) * rows.width * rank / rows.classes + 12 * rank**3
    iteration = 100 * (rows.X.size + rows.width * min(rows.width, u.size)) + 4500 * u.size
    cost = flops / iteration if flops > _CHEAP_FLOPS else 0.0
    return Spectral(np.maximum(values, 0.0), vectors, cost, mobility, frozen)


def curvature_root(loss: Loss, u: np.ndarray, a: np.ndarray) -> np.ndarray:
    """G[j, i, n], the share of sample n's folded row j in its row i of B.

    A sample's curvature is diag(a)(I − 1pᵀ), with the root diag(√a)(I − c 1pᵀ).
    """
    unit = np.eye(len(u))[:, :, None] * np.ones(u.shape[1])
    bends = per_margin(loss.bend, np.repeat(u[:, None], len(u), axis=1), unit).swapaxes(0, 1)
    c = 1 / (1 + np.sqrt(np.maximum(bends.sum(axis=0), 0.0)))
    return np.sqrt(a) * (unit + c * (bends - unit))


def _from_few_rows(B: np.ndarray, h: float) -> tuple[np.ndarray, np.ndarray]:
    """BBᵀ is the smaller matrix, and has the same eigenvalues."""
    values, vectors = np.linalg.eigh(B @ B.T)
    kept = values * h > _IGNORED / 4
    return values[kept], B.T @ (vectors[:, kept] / np.sqrt(values[kept]))
