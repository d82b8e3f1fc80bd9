"""Among the many dual solutions of dependent support rows, the one that descent reaches."""

import numpy as np
from scipy.linalg import cho_solve

from implicit_bias.problem.logs import Array, log_sum_exp
from implicit_bias.theory.tolerances import ROUNDING, UncertifiedError

_NEWTON_STEPS = 500
_EASY_SPREAD = 16  # Of the factors' logarithms: no α starts out lost in the others' rounding.


def dual_weights(
    shares: np.ndarray, target: np.ndarray, log_factors: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The u for which α = c exp(−shares u) gives α shares = target, that α, and the Hessian's root.

    The factors c can differ by e¹⁰⁰⁰ and more. So start with them close, and follow the solution
    along its tangent while their logarithms' spread doubles. Some α may then be lost in rounding
    even at the solution. A ridge leaves those directions alone: descent never settles in them.
    """
    doublings = int(np.ceil(np.log2(max(np.ptp(log_factors) / _EASY_SPREAD, 1))))
    ridge = np.finfo(float).eps * target.max() if doublings else 0.0
    spread = (log_factors - log_factors.max()) / 2**doublings
    logs = log_factors.max() + spread
    u = np.full(len(target), log_sum_exp(logs) - np.log(target.sum()))
    u, logs, root = _newton(shares, target, u, logs - shares @ u, ridge)
    for _ in range(doublings):
        tangent = cho_solve((root, True), (np.exp(logs) * spread) @ shares)
        logs, spread = logs + spread - shares @ tangent, 2 * spread
        u, logs, root = _newton(shares, target, u + tangent, logs, ridge)
    return u, np.exp(logs), root


def _newton(
    shares: np.ndarray, target: np.ndarray, u: np.ndarray, logs: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """log α is carried along with u, since working it out afresh would cancel."""
    previous = np.inf
    for _ in range(_NEWTON_STEPS):
        alpha = np.exp(logs)
        root, excess = _hessian_root(shares, alpha, ridge), alpha @ shares - target
        step = cho_solve((root, True), excess, check_finite=False)
        change = shares @ step
        size = np.abs(change).max()
        flat = ridge and np.abs(excess).max() < ROUNDING / 10 * target.max()
        if size < 1e-14 or previous / 2 <= size < 1e-3 or flat:  # Only rounding slows it by now.
            return u, logs, root
        # A step descends if no α grows by more than a factor e, apart from those that stay noise.
        room = np.maximum(np.log(ridge) - logs, 1) if ridge else 1
        length = 1 / max(1, (-change / room).max())
        u, logs, previous = u + length * step, logs - length * change, size
    raise UncertifiedError("the dual weights do not converge")


def _hessian_root(shares: np.ndarray, alpha: np.ndarray, ridge: float) -> np.ndarray:
    """The lower triangular L with LLᵀ = ridge + Σ αccᵀ over the rows c, without squaring them."""
    root: Array = np.sqrt(ridge) * np.eye(shares.shape[1] if ridge else 0, shares.shape[1])
    size = max(1024, 4 * shares.shape[1])
    for first in range(0, len(shares), size):
        block = np.sqrt(alpha[first : first + size, None]) * shares[first : first + size]
        root = np.linalg.qr(np.concatenate([root, block]), mode="r")
    return root.T
