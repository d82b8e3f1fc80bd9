"""The five curves of a run, from the table that `measure.curves` makes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.plots.axes import LONG, exponent_axis, time_axis
from implicit_bias.plots.style import BLUE, GREY, ORANGE, THEORY, journal_style, new_figure, save

_QUANTITIES = {
    "norm": r"norm $\|w\|$",
    "direction": r"direction gap to $\hat w$",
    "margin": "margin gap",
    "loss": "loss $L$",
    "validation_loss": "validation loss",
}


def plot(curves: pd.DataFrame, axes: Axes | Sequence[Axes] | np.ndarray | None = None) -> Figure:
    """Draw each curve of the table on its own axes: the given ones, or those of a new figure."""
    if not isinstance(curves, pd.DataFrame) or "curve" not in curves:
        raise ValueError("plot takes the table that `curves(run, prediction, X, y)` returns")
    groups = [rows for _, rows in curves.groupby("curve", sort=False)]
    if not groups:
        raise ValueError("the table has no curve to draw")
    if axes is None:
        from matplotlib import pyplot  # Only pyplot's figures show in a notebook.

        rows = (len(groups) + 1) // 2
        figure = pyplot.figure(figsize=(9, 2.8 * rows), layout="constrained")
        axes = [figure.add_subplot(rows, min(2, len(groups)), 1 + i) for i in range(len(groups))]
    panels = list(np.ravel(axes))  # type: ignore[arg-type]
    if len(panels) < len(groups):
        raise ValueError(f"the table has {len(groups)} curves, but there are {len(panels)} axes")
    for ax, group in zip(panels, groups, strict=False):
        curve_panel(ax, group, ticks=5)
    return panels[0].get_figure(root=True)


def save_curves(table: pd.DataFrame, folder: Path, title: str) -> list[Path]:
    """Write each curve's figure and numbers under its name, and return the files."""
    with journal_style():
        groups = table.groupby("curve", sort=False)
        return [
            path
            for name, rows in groups
            for path in save(curve_figure(rows, title), rows, folder / name)
        ]


def curve_figure(rows: pd.DataFrame, title: str) -> Figure:
    figure = new_figure(2.9)
    ax = figure.subplots()
    curve_panel(ax, rows)
    ax.set_title(title, parse_math=False)
    return figure


def curve_panel(ax: Axes, rows: pd.DataFrame, ticks: int = 8) -> None:
    """One curve with the theory's, shaded as far as exact steps go."""
    curve, horizon = rows["curve"].iloc[0], rows["log10_t"].max()
    descent = rows[~rows["series"].str.startswith("theory")]
    descent = rows if descent.empty else descent
    lowest, highest = descent["log10_value"].min(), descent["log10_value"].max()
    # What grows like log t is a straight line on these axes, either way.
    grows = curve == "norm" or (curve == "validation_loss" and -3 < lowest < highest < 6)
    linear = grows and horizon <= LONG
    for series, line in rows.groupby("series", sort=False):
        style = {"color": BLUE} if series == "descent" else {"color": ORANGE, "zorder": 1}
        style = THEORY if series.startswith("theory") else style
        vanishes = curve in ("direction", "margin") and line["value"].max() < 1e-13
        label = series.removeprefix("descent ") + ": zero, to rounding" * int(vanishes)
        ax.plot(line["log10_t"], line["value" if linear else "log10_value"], label=label, **style)
    stepped = rows.loc[rows["stepped"], "log10_t"]
    if 0 < len(stepped) < len(rows):
        ax.axvspan(
            0, stepped.max(), color=GREY, alpha=0.12, linewidth=0, zorder=0, label="exact steps"
        )
    time_axis(ax, max(horizon, 1), ticks)
    ax.set_ylabel(_QUANTITIES[curve])
    if linear:
        ax.set_ylim(0, 1.08 * 10**highest)
    else:
        exponent_axis(ax, lowest, highest)
    ax.legend(fontsize="small")
