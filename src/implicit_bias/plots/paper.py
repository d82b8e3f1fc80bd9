"""The paper's Figures 1, 3 and 4."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.plots.axes import decades
from implicit_bias.plots.layout import drawn_entries, legend
from implicit_bias.plots.runs import bands
from implicit_bias.plots.style import THEORY, line_style, new_figure

PANELS = {
    "B": ("norm_over_final", "normalised norm", "linear"),
    "C": ("mean_loss", "mean loss", "log"),
    "D": ("angle_gap", "angle gap", "log"),
    "E": ("margin_gap", "absolute margin gap", "log"),
}
_NAMES = {
    "max-margin": "max-margin separator",
    "gd": "GD",
    "momentum": "GD with momentum",
    "adam": "Adam",
    "sgd": "SGD",
    "sgd-momentum": "SGD with momentum",
}


def curve_name(curve: str) -> str:
    return _NAMES.get(curve, curve)


def paper_figure(plane: pd.DataFrame, curves: pd.DataFrame, clock: str) -> Figure:
    """The five panels. `clock` says what t counts."""
    figure = new_figure(3.1)
    axes = figure.subplot_mosaic("ABC;ADE", width_ratios=[1.55, 1, 1])
    separators_panel(axes["A"], plane)
    axes["A"].set_title("(A) data and separators")
    for letter, (quantity, title, scale) in PANELS.items():
        curves_panel(axes[letter], curves[curves["quantity"] == quantity], scale)
        axes[letter].set_title(f"({letter}) {title}")
    for letter in "DE":
        axes[letter].set_xlabel(f"{clock} 𝑡")
    legend(figure, drawn_entries(axes["A"]))
    return figure


def separators_panel(ax: Axes, plane: pd.DataFrame) -> None:
    """The points, and the line w·x = 0 of each final iterate and of ŵ."""
    points, normals = (plane[plane["quantity"] == kind] for kind in ["point", "normal"])
    for label, rows in points.groupby("curve"):
        marker = "+" if label == "positive" else "o"
        ax.plot(
            rows["x1"], rows["x2"], marker, color="black", markersize=4, fillstyle="none", mew=0.7
        )
    _separators(ax, normals)
    x1, x2 = 1.1 * points[["x1", "x2"]].abs().max()
    ax.set(xlim=(-x1, x1), ylim=(-x2, x2), xlabel="$x_1$", ylabel="$x_2$")
    ax.set_box_aspect(1)
    if x2 > 5 * x1:  # Stretched data flattens every separator: show them at equal scales too.
        inset = ax.inset_axes((0.12, 0.64, 0.34, 0.34), xlim=(-x1, x1), ylim=(-x1, x1))
        inset.tick_params(labelsize="x-small", length=2, pad=1)
        inset.spines[:].set_visible(True)
        _separators(inset, normals)


def _separators(ax: Axes, normals: pd.DataFrame) -> None:
    for index, (curve, w1, w2) in enumerate(normals[["curve", "x1", "x2"]].to_numpy()):
        style = THEORY if curve == "max-margin" else line_style(index)
        ax.axline((0, 0), (-w2, w1), label=curve_name(curve), **style)


def curves_panel(ax: Axes, curves: pd.DataFrame, scale: str) -> None:
    """Each run's mean over its seeds, with the band from the lowest to the highest."""
    lines = {name: line_style(index) for index, name in enumerate(curves["curve"].unique())}
    bands(ax, curves.rename(columns={"curve": "run"}), "t", "value", lines, "mean")
    ax.set(xscale="log", yscale=scale, xlim=(1, curves["t"].max()))
    ax.set_xticks(10.0 ** np.arange(0, np.log10(curves["t"].max()) + 1e-9, 2))
    ax.minorticks_off()
    if scale == "log":
        low, high = np.log10(ax.get_ylim())
        ax.set_ylim(bottom=10 ** min(low, np.floor(high) - 1))  # At least two ticks.
        decades(ax.yaxis, 6)
