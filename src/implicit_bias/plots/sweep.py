"""A sweep's facets on one dataset. A line is the median over the seeds, and a band spans them."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.measure.sweep_table import FAILURES
from implicit_bias.plots.axes import LONG, exponent_axis, time_axis
from implicit_bias.plots.layout import label_last_row, legend
from implicit_bias.plots.style import GREY, line_style, new_figure

_QUANTITIES = {
    "norm": "norm ‖𝑤‖",
    "direction_gap": "direction gap",
    "margin_gap": "absolute margin gap",
    "log10_train_loss": "loss 𝐿",
}
_COLUMNS = len(_QUANTITIES)
_STEPS = {"step_size": "step size η", "step_scale": "step size / default"}
_BAND = ["median", "lowest", "highest"]
_CROSS: dict[str, Any] = {"marker": "x", "linestyle": "", "ms": 3.5, "mew": 0.8, "clip_on": False}
_MARKED = 25  # Up to this many step sizes, each gets a dot.


def step_size_figure(bands: pd.DataFrame, step: str, title: str) -> Figure:
    """The last iterate against the step size: a row per loss, and a line per optimizer."""
    bands = _as_exponents(bands)
    exponents = np.log10(bands[step])
    styles = {name: line_style(i) for i, name in enumerate(bands["optimizer"].unique())}
    dots = {"marker": ".", "markersize": 3} if bands[step].nunique() <= _MARKED else {}
    figure, panels = _facets(bands, "loss", legend_rows=len(styles) // 3 + 1)
    for ax, rows in panels:
        failing = list(rows.loc[_failed(rows) > 0, "optimizer"].unique())
        for name, line in rows.groupby("optimizer", sort=False):
            _band(ax, exponents[line.index], line, **styles[name], **dots)
            if name in failing:
                x, top = exponents[line.index[_failed(line) > 0]], ax.get_xaxis_transform()
                lane = np.full(len(x), 1 - 0.06 * failing.index(name))  # Along the top edge.
                ax.plot(x, lane, color=styles[name]["color"], transform=top, **_CROSS)
        exponent_axis(ax, exponents.min(), exponents.max(), ticks=3, along="x")
        ax.set_xlabel(_STEPS[step])
        _value_axis(ax, rows, room=0.09 * len(failing))
    time = f"$10^{{{bands['log10_t'].max():.7g}}}$"
    _finish(figure, f"{title}, after {time} steps", styles, bands)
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
            _band(ax, line["log10_t"], line, color=colour)
            if _failed(line).any() and ax in figure.axes[_COLUMNS - 1 :: _COLUMNS]:
                # Beside the row, since the time at which it happened is not known.
                ax.plot(1.1, 0.9 - 0.12 * lane, color=colour, transform=ax.transAxes, **_CROSS)
        time_axis(ax, max(bands["log10_t"].max(), 1), ticks=3)
        ax.set_xlabel(ax.get_xlabel().replace(" (", "\n("))  # To fit a narrow panel.
        _value_axis(ax, rows)
    entries = {f"{size:.3g}": {"color": c} for size, c in zip(steps, colours, strict=True)}
    _finish(figure, title, entries, bands, title=_STEPS[step])
    return figure


def _band(ax: Axes, x: pd.Series, rows: pd.DataFrame, **line: Any) -> None:
    """The seeds are summarised already. Seaborn would do that again, in ten times the time."""
    ax.plot(x, rows["median"], linewidth=1.1, **line)
    ax.fill_between(x, rows["lowest"], rows["highest"], color=line["color"], alpha=0.2, lw=0)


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


def _value_axis(ax: Axes, rows: pd.DataFrame, room: float = 0) -> None:
    """Fit the y axis to these rows, with a share of `room` above them."""
    if rows["median"].isna().all():
        reason = "none finished" if (_failed(rows) == rows["seeds"]).all() else "not separable"
        ax.text(0.5, 0.5, reason, transform=ax.transAxes, ha="center", color=GREY)
        ax.set_yticks([])
        return
    low, high = rows["lowest"].min(), rows["highest"].max()
    exponent_axis(ax, low, high + room * min(high - low, LONG), ticks=4)


def _finish(
    figure: Figure, heading: str, entries: dict, bands: pd.DataFrame, **options: Any
) -> None:
    label_last_row(figure.axes)
    if failures := " or ".join(status for status in FAILURES if bands[status].any()):
        entries = entries | {failures: {"color": "black", **_CROSS}}
    legend(figure, entries, **options)
    figure.suptitle(heading, x=0.01, ha="left")
