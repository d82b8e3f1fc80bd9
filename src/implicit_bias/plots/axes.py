"""Axes for numbers that only fit a double as their logarithms: the data are log₁₀ values."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

LONG = 60  # Decades past which an axis is logarithmic in the exponent too.


def power_of_ten(exponent: float, _position: object = None) -> str:
    return f"$10^{{{round(exponent)}}}$"


def time_axis(ax: Axes, horizon: float, ticks: int = 8) -> None:
    """Show x = log₁₀ t up to `horizon`: even in log t, or in log log t where that is long."""
    if horizon <= LONG:
        ax.set_xlim(0, horizon)
        ax.set_xlabel("steps $t$")
        _even_ticks(ax.xaxis, ticks)
    else:
        ax.set_xscale("symlog", linthresh=1, linscale=0.4)
        ax.set_xlim(0, horizon)
        ax.set_xlabel(r"steps $t$ (spaced as $\log\log t$)")
        towers = 10.0 ** np.arange(np.floor(np.log10(horizon)) + 1)
        if 2 * len(towers) <= ticks:
            towers = np.outer(towers, [1, 3]).ravel()
        _tower_ticks(ax.xaxis, [0, *towers[towers <= horizon]], ticks)


def exponent_axis(ax: Axes, lowest: float, highest: float, ticks: int = 8) -> None:
    """Show y = log₁₀ of a quantity between these exponents. Set the label first."""
    if highest - lowest < 1.5 and abs(highest) < 100:  # Whole decades would flatten the curve.
        pad = 0.05 * (highest - lowest) + 0.005
        low, high = lowest - pad, highest + pad
        locator = LogLocator(subs=[1, 2, 5], numticks=9) if high - low > 0.8 else MaxNLocator(4)
        values = [value for value in locator.tick_values(10**low, 10**high) if value > 0]
        ax.set_yticks(np.log10(values), [f"{value:g}" for value in values])
        ax.set_ylim(low, high)
    elif highest - lowest <= LONG:
        pad = 0.05 * (highest - lowest)
        low, high = lowest - pad, highest + pad
        if np.floor(high) - np.ceil(low) < 1:  # Fewer than two ticks.
            low, high = np.floor(low), np.floor(high) + 1
        ax.set_ylim(low, high)
        _even_ticks(ax.yaxis, ticks)
    else:
        ax.set_yscale("symlog", linthresh=1, linscale=0.4)
        ax.set_ylabel(f"{ax.get_ylabel()} (exponent on a log scale)")
        ax.set_ylim(lowest - 0.3 * abs(lowest), highest + 0.3 * max(1, abs(highest)))
        towers = 10.0 ** np.arange(np.ceil(np.log10(max(-lowest, highest))) + 1)
        low, high = ax.get_ylim()
        shown = [each for each in [*towers[::-1], 0, *-towers] if low <= each <= high]
        _tower_ticks(ax.yaxis, shown, ticks + 3)


def decades(axis: Axis, count: int) -> None:
    """Ticks for one of Matplotlib's own logarithmic axes: at most `count` powers of ten."""
    axis.set(major_locator=LogLocator(numticks=count), minor_locator=NullLocator())


def _even_ticks(axis: Axis, count: int) -> None:
    axis.set_major_locator(MaxNLocator(count, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(power_of_ten))


def _tower_ticks(axis: Axis, exponents: list[float], count: int) -> None:
    axis.set_ticks(exponents[:: -math.ceil(len(exponents) / count)])
    axis.set_major_formatter(FuncFormatter(power_of_ten))
    axis.set_minor_locator(NullLocator())
