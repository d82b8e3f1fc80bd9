"""The times at which a run is saved."""

import numpy as np
from numpy.typing import ArrayLike

from implicit_bias.problem.fold import finite_array
from implicit_bias.spec.types import FARTHEST

_SHORT = 12  # Up to this log10_t, times are evenly spaced in log t.


def checked_times(log10_t: ArrayLike) -> np.ndarray:
    """The given times, or log-spaced times up to a single horizon."""
    log10_t = finite_array(log10_t, "log10_t")
    if log10_t.ndim > 1 or log10_t.size == 0:
        raise ValueError(
            f"log10_t must be a number or a list of some, not of shape {log10_t.shape}"
        )
    if log10_t.min() < 0:
        raise ValueError(f"log10_t must be at least 0, which is one step, not {log10_t.min():g}")
    if log10_t.max() > FARTHEST:
        raise ValueError(
            f"log10_t = {log10_t.max():.10g} is past the limit of 10^6; it is the exponent of t"
        )
    return log10_t.copy() if log10_t.ndim else times_up_to(float(log10_t))


def times_up_to(horizon: float) -> np.ndarray:
    """A few hundred times that end at the horizon and fill an axis of log t or of log log t.

    They hold each power of ten of t up to 10^12, and each power of ten of log10_t.
    """
    per_decade = 20 if horizon <= _SHORT else 8
    early = np.arange(_SHORT * per_decade + 1) / per_decade
    times = np.log10(np.unique(nearest_steps(early)))
    if horizon > _SHORT:
        even_in_log_log_t = 10 ** (np.arange(34, 6 * 32) / 32)
        even_in_log_t = np.linspace(0, horizon, 101)
        late = np.union1d(even_in_log_log_t, even_in_log_t)
        times = np.union1d(times, late[late > _SHORT])
    times = times[np.diff(times, append=np.inf) > 1e-9 * times]
    before = times < horizon * (1 - 1e-9)
    if horizon <= _SHORT:
        before = nearest_steps(times) < nearest_steps(np.array(horizon))
    return np.append(times[before], horizon)


def nearest_steps(log10_t: np.ndarray) -> np.ndarray:
    return np.rint(10**log10_t).astype(np.int64)
