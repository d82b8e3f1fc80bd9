"""The data's largest singular value, which sets the scale of a safe step."""

from contextlib import suppress

import numpy as np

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
    return np.linalg.eigvalsh(tall.T @ tall)[-1]
