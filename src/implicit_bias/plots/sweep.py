"""A sweep's facets on one dataset. A line is the median over the seeds, and a band spans them."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.measure.sweep_table import FAILURES
from implicit_bias.plots.axes import decades, exponent_axis, power_of_ten, time_axis
from implicit_bias.plots.layout import legend
from implicit_bias.plots.style import GREY, band, line_style, new_figure

_QUANTITIES = {
    "norm": "norm ‖𝑤‖",
    "direction_gap": "direction gap",
    "margin_gap": "absolute margin gap",
    "log10_train_loss": "loss 𝐿",
}
_COLUMNS = len(_QUANTITIES)
_STEPS = {"step_size": "step size η", "step_scale": "step size / default"}
_BAND = ["median", "lowest", "highest"]
_CROSS: dict[str, Any] = {
    "marker": "x",
    "linestyle": "",
    "markersize": 3.5,
    "mew": 0.8,
    "clip_on": False,
}
_MARKED = 25  # Up to this many step sizes, each gets a dot.


def step_size_figure(bands: pd.DataFrame, step: str, title: str) -> Figure:
    """The last iterate against the step size: a row per loss, and a line per optimizer."""
    bands = _as_exponents(bands)
    styles = {name: line_style(i) for i, name in enumerate(bands["optimizer"].unique())}
    dots = {"marker": ".", "markersize": 3} if bands[step].nunique() <= _MARKED else {}
    figure, panels = _facets(bands, "loss", legend_rows=len(styles) // 3 + 1)
    for ax, rows in panels:
        ax.set_xscale("log")
        failing = list(rows.loc[_failed(rows) > 0, "optimizer"].unique())
        for name, line in rows.groupby("optimizer", sort=False):
            band(ax, line[step], line, "median", linewidth=1.1, **styles[name], **dots)
            if name in failing:
                steps = line.loc[_failed(line) > 0, step]
                _crosses(ax, steps, failing.index(name), styles[name]["color"])
        decades(ax.xaxis, 4)
        low, high = np.log10(bands[step].agg(["min", "max"]))
        if np.floor(high) - np.ceil(low) < 1:  # Fewer than two ticks.
            low, high = np.floor(low), np.floor(high) + 1
        ax.set_xlim(10 ** (low - 0.04 * (high - low)), 10 ** (high + 0.04 * (high - low)))
        ax.set_xlabel(_STEPS[step])
        _value_axis(ax, rows, room=0.09 * len(failing))
    horizon = bands["log10_t"].max()
    time = power_of_ten(horizon) if horizon == round(horizon) else f"$10^{{{horizon:.3g}}}$"
    _finish(figure, f"{title}, after {time} steps", styles, bands, ncols=3)
    return figure


def time_figure(bands: pd.DataFrame, step: str, title: str) -> Figure:
    """The course of a few step sizes: a row per optimizer, and a line per step size."""
    bands = _as_exponents(bands)
    steps = np.unique(bands[step])
    colours = mpl.colormaps["viridis"](np.linspace(0, 0.85, len(steps)))
    figure, panels = _facets(bands, "optimizer", legend_rows=2)
    for ax, rows in panels:
        for lane, (size, colour) in enumerate(zip(steps, colours, strict=True)):
            line = rows[rows[step] == size].sort_values("log10_t")
            band(ax, line["log10_t"], line, "median", linewidth=1.1, color=colour)
            if _failed(line).any() and ax in figure.axes[_COLUMNS - 1 :: _COLUMNS]:
                # Beside the row, since the time at which it happened is not known.
                ax.plot(1.1, 0.9 - 0.12 * lane, color=colour, transform=ax.transAxes, **_CROSS)
        time_axis(ax, max(bands["log10_t"].max(), 1), ticks=3)
        ax.set_xlabel(ax.get_xlabel().replace(" (", "\n("))  # To fit a narrow panel.
        _value_axis(ax, rows)
    entries = {f"{size:.3g}": {"color": c} for size, c in zip(steps, colours, strict=True)}
    _finish(figure, title, entries, bands, ncols=6, title=_STEPS[step])
    return figure


def _failed(bands: pd.DataFrame) -> pd.Series:
    return bands[FAILURES].sum(axis=1)


def _as_exponents(bands: pd.DataFrame) -> pd.DataFrame:
    """log₁₀ of each value. A gap of zero is drawn at the rounding error."""
    values, quantity = bands[_BAND].to_numpy(), bands[["quantity"]].to_numpy()
    floor = np.where(quantity == "norm", np.finfo(float).tiny, np.finfo(float).eps)
    logs = np.where(quantity == "log10_train_loss", values, np.log10(np.maximum(values, floor)))
    return bands.assign(**dict(zip(_BAND, logs.T, strict=True)))


def _facets(
    bands: pd.DataFrame, facet: str, legend_rows: int
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """A column per quantity. More facets make the figure taller, so panels keep their size."""
    names = bands[facet].unique()
    figure = new_figure(0.9 + 1.3 * len(names) + 0.17 * legend_rows)
    grid = figure.subplots(len(names), _COLUMNS, squeeze=False)
    for ax, heading in zip(grid[0], _QUANTITIES.values(), strict=True):
        ax.set_title(heading, pad=7)
    for ax, name in zip(grid[:, 0], names, strict=True):
        ax.set_ylabel(name, parse_math=False)
    return figure, [
        (ax, bands[(bands[facet] == name) & (bands["quantity"] == quantity)])
        for name, row in zip(names, grid, strict=True)
        for quantity, ax in zip(_QUANTITIES, row, strict=True)
    ]


def _crosses(ax: Axes, x: pd.Series, lane: int, colour: str) -> None:
    """Marks along the top edge, in a lane for each optimizer."""
    top = np.full(len(x), 1 - 0.06 * lane)
    ax.plot(x, top, color=colour, transform=ax.get_xaxis_transform(), **_CROSS)


def _value_axis(ax: Axes, rows: pd.DataFrame, room: float = 0) -> None:
    """Fit the y axis to these rows, with a share of `room` above them."""
    if rows["median"].isna().all():
        reason = "none finished" if (_failed(rows) == rows["seeds"]).all() else "not separable"
        ax.text(0.5, 0.5, reason, transform=ax.transAxes, ha="center", color=GREY)
        ax.set_yticks([])
        return
    low, high = rows["lowest"].min(), rows["highest"].max()
    exponent_axis(ax, low, high, ticks=4)
    scale = ax.yaxis.get_transform()
    bottom, top = scale.transform(np.array(ax.get_ylim()))
    ax.set_ylim(top=scale.inverted().transform(np.array([top + room * (top - bottom)]))[0])


def _finish(
    figure: Figure, heading: str, entries: dict, bands: pd.DataFrame, **options: Any
) -> None:
    for ax in figure.axes[:-_COLUMNS]:
        ax.set_xlabel("")
    if failures := " or ".join(status for status in FAILURES if bands[status].any()):
        entries = entries | {failures: {"color": "black", **_CROSS}}
    legend(figure, entries, **options)
    figure.suptitle(heading, fontsize="medium", x=0.01, ha="left", parse_math=False)
