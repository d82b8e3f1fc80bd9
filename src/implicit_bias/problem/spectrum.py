"""The data's largest singular value, which sets the scale of a safe step."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

_MIN_WIDE = 256  # With fewer columns, nothing is slow.
_KRYLOV = 8  # Lanczos vectors between restarts. Data with a mean needs about so many in all.
_COLUMNS_PER_STEP = 50  # A Gram matrix costs about one Lanczos step for each so many columns.


def squared_spectral_norm(X: np.ndarray) -> np.float64:
    """σ²max(X): by Lanczos's method if that is quick, else from the smaller Gram matrix."""
    tall = X if len(X) >= X.shape[1] else X.T
    size = tall.shape[1]
    if restarts := size // (_COLUMNS_PER_STEP * _KRYLOV):
        from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh  # Slow to import.

        gram = LinearOperator((size, size), lambda v: (tall @ v) @ tall, dtype=float)
        start = np.random.default_rng(0).normal(size=size)
        with suppress(ArpackError):  # The eigenvalue's error is about the square of `tol`.
            return eigsh(gram, 1, v0=start, ncv=_KRYLOV, maxiter=restarts, tol=1e-8)[0][0]
    return top_eigenvalue(tall.T @ tall)


def top_eigenvalue(gram: np.ndarray) -> np.float64:
    if len(gram) >= _COLUMNS_PER_STEP * _KRYLOV and 0 < gram.trace() < np.inf:
        from scipy.sparse.linalg import eigsh

        return eigsh(gram, 1, v0=np.random.default_rng(0).normal(size=len(gram)), tol=1e-8)[0][0]
    return np.linalg.eigvalsh(gram)[-1]


def kernel_if_wide(X: np.ndarray) -> np.ndarray | None:
    """XXᵀ, if X has so many more columns than rows that this is the cheaper to work with.

    Two threads share it. Unlike those of BLAS, they give the same digits on any number of cores.
    """
    if X.shape[1] < max(2 * len(X), _MIN_WIDE):
        return None

    def product(half: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):  # Callers refuse such a scale.
            return half @ half.T

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(product, np.array_split(X, 2, axis=1))
    with np.errstate(over="ignore", invalid="ignore"):
        first += second
    return first
