"""The three figures of the models, from the tables of `measure.models.tables`."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.measure.plane import Plane
from implicit_bias.plots.axes import decades, time_axis
from implicit_bias.plots.boundary import boundary_panel
from implicit_bias.plots.layout import drawn_entries, legend
from implicit_bias.plots.style import GREY, THEORY, line_style, new_figure

_CONTROL: dict[str, Any] = {"color": GREY, "linewidth": 2.5, "alpha": 0.5, "zorder": 1}
_SETTLED = 20  # The log10_t by which the runs have left their start behind.


def passage_figure(table: pd.DataFrame, titles: dict[str, str]) -> Figure:
    """Against t, a larger scale passes later. Against log t/α², all pass together."""
    figure = new_figure(2.9)
    by_time, by_ratio = figure.subplots(1, 2, sharey=True)
    _against_time(by_time, table, "l2_gap", titles)
    by_time.set(title="(A) by time", ylabel="direction gap to the ℓ2 max margin")
    late = table[table["log10_t"] >= min(_SETTLED, table["log10_t"].max())]
    _lines(by_ratio, late, "log_t_over_scale_squared", "l2_gap", titles)
    path = late.sort_values("log_t_over_scale_squared")
    by_ratio.plot(path["log_t_over_scale_squared"], path["predicted_gap"], label="theory", **THEORY)
    by_ratio.set(title="(B) by the scale's own time", xscale="log", xlabel="log 𝑡 / α²")
    decades(by_ratio.xaxis, 6)
    ends = {"ℓ2": 0, "ℓ1": table["gap_of_l1"].iloc[0]}
    by_ratio.secondary_yaxis("right").set_yticks(list(ends.values()), list(ends))
    for ax in (by_time, by_ratio):
        ax.axhline(ends["ℓ1"], color="black", linewidth=0.5, linestyle=":")
    legend(figure, drawn_entries(by_ratio))
    return figure


def deep_linear_figure(table: pd.DataFrame, titles: dict[str, str]) -> Figure:
    figure = new_figure(2.9)
    ax = figure.subplots()
    _against_time(ax, table, "l2_gap", titles, ticks=8)
    ax.set(ylabel="end-to-end direction's gap to 𝑤̂", yscale="log")
    decades(ax.yaxis, 8)
    legend(figure, drawn_entries(ax))
    return figure


def two_layer_figure(table: pd.DataFrame, titles: dict[str, str], plane: Plane) -> Figure:
    """`plane` is that of the table's first run."""
    figure = new_figure(3.2)
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[1.3, 1])[0]
    points = boundary_panel(left.subplots(), plane, f"(A) {titles[table['run'].iloc[0]]}")
    legend(figure, {**points, **_margins(right.subplots(), table, titles)})
    return figure


def _margins(ax: Axes, table: pd.DataFrame, titles: dict[str, str]) -> dict[str, Any]:
    _against_time(ax, table, "normalised_margin", titles)
    ax.axhline(0, color="black", linewidth=0.5)
    reach = np.abs(table.groupby("run")["normalised_margin"].last()).max()
    ax.set(title="(B) the margin", ylabel="normalised margin", ylim=(-1.2 * reach, 1.2 * reach))
    return drawn_entries(ax)


def _against_time(
    ax: Axes, table: pd.DataFrame, column: str, titles: dict[str, str], ticks: int = 4
) -> None:
    _lines(ax, table, "log10_t", column, titles)
    time_axis(ax, max(table["log10_t"].max(), 1), ticks)


def _lines(ax: Axes, table: pd.DataFrame, x: str, y: str, titles: dict[str, str]) -> None:
    for index, (run, rows) in enumerate(table.groupby("run", sort=False)):
        look = _CONTROL if run == "control" else line_style(index)
        ax.plot(rows[x].to_numpy(), rows[y].to_numpy(), label=titles[str(run)], **look)
