"""Axes for numbers that only fit a double as their logarithms: the data are log₁₀ values."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, LogLocator, MaxNLocator, NullLocator

from implicit_bias.plots.style import GREY

LONG = 60  # Decades past which an axis is logarithmic in the exponent too.
LOG_LOG: dict[str, Any] = {"linthresh": 1, "linscale": 0.4}  # That axis is linear up to t = 10.
_COUNTABLE = 1000  # Past this exponent, a reader can no longer count its zeros.


def power_of_ten(exponent: float, _position: object = None) -> str:
    """A tick's label. A long exponent is written as a power of ten itself."""
    exponent = round(exponent)
    if abs(exponent) <= _COUNTABLE:  # Mathtext reads \text in one step, and digits one by one.
        power = rf"$10^\text{{{exponent}}}$".replace("-", "−")
        return {0: "1", 1: "10"}.get(exponent, power)
    factor, zeros = f"{abs(exponent):.1e}".split("e+")
    factor = "" if factor == "1.0" else rf"{float(factor):g}\cdot"
    return f"$10^{{{'-' * (exponent < 0)}{factor}10^{int(zeros)}}}$"


def time_axis(ax: Axes, horizon: float, ticks: int = 8) -> None:
    """Show x = log₁₀ t up to `horizon`: even in log t, or in log log t where that is long."""
    if horizon <= LONG:
        ax.set(xlim=(0, horizon), xlabel="steps 𝑡")
        _even_ticks(ax.xaxis, ticks)
    else:
        ax.set_xscale("symlog", **LOG_LOG)
        ax.set(xlim=(0, horizon), xlabel="steps 𝑡 (spaced as log log 𝑡)")
        exponents = 10.0 ** np.arange(np.floor(np.log10(horizon)) + 1)
        if 2 * len(exponents) <= ticks:
            exponents = np.outer(exponents, [1, 3]).ravel()
        _log_log_ticks(ax.xaxis, [0, *exponents[exponents <= horizon]], ticks)
    for tick in ax.xaxis.majorTicks:  # Labels differ in height. Later ticks copy the first.
        tick.label1.set_verticalalignment("baseline")
    ax.tick_params(axis="x", pad=1.15 * float(tick.label1.get_fontsize()))


def exponent_axis(
    ax: Axes, lowest: float, highest: float, ticks: int = 8, along: str = "y"
) -> None:
    """Show log₁₀ of a quantity between these exponents."""
    axis = ax.xaxis if along == "x" else ax.yaxis
    pad = 0.05 * (highest - lowest) + 0.005
    low, high = lowest - pad, highest + pad
    if highest - lowest < 1.5 and abs(highest) < 100:  # Whole decades would flatten the curve.
        locator = LogLocator(subs=[1, 2, 5], numticks=9) if high - low > 0.8 else MaxNLocator(4)
        values = [value for value in locator.tick_values(10**low, 10**high) if value > 0]
        axis.set_ticks(np.log10(values), [f"{value:g}" for value in values])
    elif highest - lowest <= LONG:
        if np.floor(high) - np.ceil(low) < 1:  # Fewer than two ticks.
            low, high = np.floor(low), np.floor(high) + 1
        _even_ticks(axis, ticks)
    else:
        getattr(ax, f"set_{along}scale")("symlog", linthresh=1, linscale=0.6)
        low, high = lowest - 0.3 * abs(lowest), highest + 0.3 * max(1, abs(highest))
        exponents = 10.0 ** np.arange(np.ceil(np.log10(max(-lowest, highest))) + 1)
        shown = [each for each in [*exponents[::-1], 0, *-exponents] if low <= each <= high]
        _log_log_ticks(axis, shown, ticks + 1)
    ax.set(**{f"{along}lim": (low, high)})


def shade_steps(ax: Axes, log10_t: float) -> None:
    """Mark the range of the exact steps, which end at this time."""
    ax.axvspan(0, log10_t, color=GREY, alpha=0.12, linewidth=0, zorder=0, label="exact steps")


def decades(axis: Axis, count: int) -> None:
    """Ticks for one of Matplotlib's own logarithmic axes: at most `count` powers of ten."""
    axis.set(major_locator=LogLocator(numticks=count), minor_locator=NullLocator())


def _even_ticks(axis: Axis, count: int) -> None:
    axis.set_major_locator(MaxNLocator(count, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(power_of_ten)


def _log_log_ticks(axis: Axis, exponents: list[float], count: int) -> None:
    """At most `count` of these exponents, evenly thinned from the last."""
    shown = exponents[:: -math.ceil(len(exponents) / count)]
    axis.set(major_locator=FixedLocator(shown), minor_locator=NullLocator())
    axis.set_major_formatter(power_of_ten)
    if max(map(abs, shown)) > _COUNTABLE:  # An exponent's exponent is in very small type.
        axis.set_tick_params(labelsize="medium")
