"""What is measured on iterates. Each function takes a stack of weights and gives a value each."""

from collections.abc import Callable

import numpy as np

from implicit_bias.problem.objective import Objective

_BLOCK = 4_000_000  # Margins that are held at once.


def flat(w: np.ndarray) -> np.ndarray:
    return w.reshape(len(w), -1)


def norm(w: np.ndarray) -> np.ndarray:
    return np.linalg.norm(flat(w), axis=1)


def unit(w: np.ndarray) -> np.ndarray:
    """Flat unit vectors. Zero stays zero."""
    return flat(w) / np.maximum(norm(w), np.finfo(float).tiny)[:, None]


def direction_gap(w: np.ndarray, w_hat: np.ndarray) -> np.ndarray:
    """‖w/‖w‖ − ŵ/‖ŵ‖‖."""
    return norm(unit(w) - unit(w_hat[None]))


def margin_gap(w: np.ndarray, w_hat: np.ndarray, objective: Objective) -> np.ndarray:
    """1/‖ŵ‖ − min xₙ·w/‖w‖."""
    smallest = of_margins(lambda u: u.min(axis=(1, 2)), unit(w).reshape(w.shape), objective)
    return 1 / np.linalg.norm(w_hat) - smallest


def log_loss(w: np.ndarray, objective: Objective) -> np.ndarray:
    """log L, with L summed over the samples."""
    return of_margins(objective.log_total, w, objective)


def error(w: np.ndarray, objective: Objective) -> np.ndarray:
    """The share of the samples, by weight, that are wrong or tied."""
    weights = objective.sample_weight
    return of_margins(
        lambda u: np.average(np.heaviside(-u.min(axis=2), 1), 1, weights), w, objective
    )


def of_margins(function: Callable, w: np.ndarray, objective: Objective) -> np.ndarray:
    """Apply a function to the margins, a block of iterates for each pass over the rows."""
    count = max(_BLOCK // (len(objective.X) * objective.rivals), 1)
    blocks = (w[start : start + count] for start in range(0, len(w), count))
    return np.concatenate([function(objective.margins(block)) for block in blocks])
