"""Figure 2: a network's losses, errors and last layer's norm over the epochs."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.measure.network import fitted_from, history_table
from implicit_bias.network.history import History
from implicit_bias.plots.axes import decades
from implicit_bias.plots.layout import drawn_entries, legend
from implicit_bias.plots.style import GREY, new_figure

_PANELS = {
    "(A) mean loss": ["train_loss", "validation_loss"],
    "(B) error (%)": ["train_error_percent", "validation_error_percent"],
    "(C) last layer's norm": ["last_layer_norm"],
}
# Dashes would blur on such noisy curves, so widths tell them apart in grey print.
_LINES: dict[str, dict[str, Any]] = {
    "train": {"color": "C0", "linewidth": 1.4, "label": "training"},
    "validation": {"color": "C1", "linewidth": 0.8, "label": "validation"},
    "last": {"color": "C2"},
}


def network_figure(history: History, network: str, published: pd.DataFrame | None = None) -> Figure:
    """The title names the network and the data. `published` adds Table 1's values as crosses."""
    table, fitted = history_table(history), fitted_from(history)
    figure = new_figure(2.55)
    axes = figure.subplots(1, 3, sharex=True)
    for ax, (title, columns) in zip(axes, _PANELS.items(), strict=True):
        for column in columns:
            _curve(ax, table, column, published)
        if fitted:
            label = f"zero training error from epoch {fitted}"
            ax.axvline(fitted, color=GREY, linewidth=0.7, linestyle=":", label=label)
        ax.set(title=title, xlabel="epoch", xscale="log")
        decades(ax.xaxis, 10)
    axes[0].set_yscale("log")
    decades(axes[0].yaxis, 10)
    _error_axis(axes[1])
    figure.suptitle(
        "{network} on {images}: {train_images:,} training and {validation_images:,} "
        "validation images".format(network=network, **history.settings),
        parse_math=False,
    )
    if published is not None:
        axes[0].plot([], [], "x", color="black", markersize=4, label="published")
    legend(figure, drawn_entries(axes[0]))
    return figure


def _curve(ax: Axes, table: pd.DataFrame, column: str, published: pd.DataFrame | None) -> None:
    line = _LINES[column.partition("_")[0]]
    ax.plot(table["epoch"], table[column], marker="." if len(table) < 10 else None, **line)
    if published is not None:
        ax.plot(published["epoch"], published[column], "x", color=line["color"], markersize=4)


def _error_axis(ax: Axes) -> None:
    """Logarithmic above 1%, where a late rise would show, and linear down to zero."""
    ax.set_yscale("symlog", linthresh=1, linscale=0.4)
    ax.set(ylim=(-0.15, 100), yticks=[0, 1, 3, 10, 30, 100])
    ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
