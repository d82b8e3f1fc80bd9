"""Our curves beside the published ones."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.measure.paper import TOLERANCE
from implicit_bias.plots.axes import decades
from implicit_bias.plots.layout import drawn_entries, legend
from implicit_bias.plots.paper import curve_name
from implicit_bias.plots.runs import bands
from implicit_bias.plots.style import new_figure

_QUANTITIES = {"norm_over_final": "‖𝑤(𝑡)‖ over its final value", "mean_loss": "mean loss"}


def comparison_figure(table: pd.DataFrame) -> Figure:
    """Above, the relative difference of GD, momentum and SGD; below, Adam's two curves."""
    figure = new_figure(4.6)
    axes = figure.subplots(2, 2, sharex=True, height_ratios=[1.3, 1])
    adam = table["curve"] == "adam"
    for (above, below), (quantity, title) in zip(axes.T, _QUANTITIES.items(), strict=True):
        chosen = table["quantity"] == quantity
        difference_panel(above, table[chosen & ~adam])
        above.set_title(title)
        side_by_side_panel(below, table[chosen & adam])
        below.set(title=f"Adam: {title}", xlabel="𝑡 (steps; epochs for SGD)")
    axes[0, 0].set_ylabel("difference from published (%)")
    axes[1, 0].legend()
    legend(figure, drawn_entries(axes[0, 0]), loc="outside upper center")
    return figure


def difference_panel(ax: Axes, table: pd.DataFrame) -> None:
    """Each curve's difference in percent, with the band of its seeds."""
    ax.axhspan(-100 * TOLERANCE, 100 * TOLERANCE, color="0.92", linewidth=0)
    ax.axhline(0, color="black", linewidth=0.5)
    percent = 100 * (table[["lowest", "ours", "highest"]].div(table["published"], axis=0) - 1)
    runs = [f"Figure {row.figure}, {curve_name(str(row.curve))}" for row in table.itertuples()]
    rows = percent.assign(t=table["t"], run=runs).melt(["t", "run"])  # Ours is the three's median.
    look = {"markers": True, "dashes": False, "ms": 4.5, "mew": 0, "linewidth": 0.9}
    bands(ax, rows, "t", "value", "median", **look)
    ax.legend().remove()  # The figure has one for both panels.
    ax.set_xscale("log")
    decades(ax.xaxis, 10)


def side_by_side_panel(ax: Axes, table: pd.DataFrame) -> None:
    ax.plot(table["t"], table["ours"], marker="o", markersize=3, label="ours")
    ax.plot(table["t"], table["published"], "x", color="black", markersize=5, label="published")
    ax.set_yscale("log")
    ax.minorticks_off()
