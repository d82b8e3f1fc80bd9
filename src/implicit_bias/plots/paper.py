"""The paper's Figures 1, 3 and 4, and Figure 3 continued."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.plots.axes import decades, exponent_axis, time_axis
from implicit_bias.plots.layout import drawn_entries, legend
from implicit_bias.plots.runs import bands, look_of
from implicit_bias.plots.style import GREY, THEORY, line_style, new_figure

_PANELS = {
    "B": ("norm_over_final", "normalised norm"),
    "C": ("mean_loss", "mean loss"),
    "D": ("angle_gap", "angle gap"),
    "E": ("margin_gap", "absolute margin gap"),
}
_NAMES = {
    "max-margin": "max-margin separator",
    "gd": "GD",
    "momentum": "GD with momentum",
    "adam": "Adam",
    "sgd": "SGD",
    "sgd-momentum": "SGD with momentum",
}
_HELD: dict[str, Any] = {"linestyle": ":", "linewidth": 0.9}


def curve_name(curve: str) -> str:
    return _NAMES.get(curve, curve)


def paper_figure(plane: pd.DataFrame, curves: pd.DataFrame, clock: str) -> Figure:
    """Each run's mean over its seeds, in a band that spans them. `clock` says what t counts."""
    figure, axes = _five_panels(plane, 3.1, 1.55)
    lines = {name: line_style(index) for index, name in enumerate(curves["curve"].unique())}
    curves = curves.assign(run=curves["curve"], log10_t=np.log10(curves["t"]))
    for letter, (quantity, _) in _PANELS.items():
        ax, rows = axes[letter], curves[curves["quantity"] == quantity]
        bands(ax, rows, "log10_t", "value", "mean", **look_of(lines))
        time_axis(ax, curves["log10_t"].max(), ticks=4)
        ax.set_xlabel(f"{clock} 𝑡" if letter in "DE" else "")
        if letter != "B":
            ax.set_yscale("log")
            low, high = np.log10(ax.get_ylim())
            ax.set_ylim(bottom=10 ** min(low, np.floor(high) - 1))  # At least two ticks.
            decades(ax.yaxis, 6)
    legend(figure, drawn_entries(axes["A"]))
    return figure


def continued_figure(plane: pd.DataFrame, curves: pd.DataFrame, published: int) -> Figure:
    """Figure 3 far past its `published` steps. A run that ends early holds its last gap."""
    figure, axes = _five_panels(plane, 3.5, 1.2)
    horizon = curves["log10_t"].max()
    for letter, (quantity, _) in _PANELS.items():
        ax, rows = axes[letter], curves[curves["quantity"] == quantity]
        shade = ax.axvspan(0, np.log10(published), color=GREY, alpha=0.15, linewidth=0)
        for index, (_, line) in enumerate(rows.groupby("curve", sort=False)):
            ax.plot(line["log10_t"], line["log10_value"], **line_style(index))
            end, last = line[["log10_t", "log10_value"]].iloc[-1]
            if letter in "DE" and end < horizon:
                ax.plot([end, horizon], [last, last], color=line_style(index)["color"], **_HELD)
        values = rows["log10_value"][np.isfinite(rows["log10_value"])]
        time_axis(ax, horizon, ticks=5)
        exponent_axis(ax, values.min(), values.max(), ticks=5)
        ax.set_xlabel(ax.get_xlabel() if letter in "DE" else "")
    ends = curves.groupby("curve")["log10_t"].max()
    held = {"gap at the last step": _HELD | {"color": GREY}} if ends.min() < horizon else {}
    legend(figure, drawn_entries(axes["A"]) | {"the paper’s range": shade} | held)
    return figure


def _five_panels(
    plane: pd.DataFrame, height: float, share: float
) -> tuple[Figure, dict[str, Axes]]:
    """The paper's arrangement, with panel A drawn at `share` times the width of the others."""
    figure = new_figure(height)
    axes = figure.subplot_mosaic("ABC;ADE", width_ratios=[share, 1, 1])
    _separators_panel(axes["A"], plane)
    for letter, (_, title) in ({"A": ("", "data and last separators")} | _PANELS).items():
        axes[letter].set_title(f"({letter}) {title}")
    return figure, axes


def _separators_panel(ax: Axes, plane: pd.DataFrame) -> None:
    """The points, and the line w·x = 0 of each final iterate and of ŵ."""
    points, normals = (plane[plane["quantity"] == kind] for kind in ["point", "normal"])
    for label, rows in points.groupby("curve"):
        marker = "+" if label == "positive" else "o"
        ax.plot(rows["x1"], rows["x2"], marker, color="black", fillstyle="none", mew=0.7)
    _separators(ax, normals)
    x1, x2 = 1.1 * points[["x1", "x2"]].abs().max()
    ax.set(xlim=(-x1, x1), ylim=(-x2, x2), xlabel="$x_1$", ylabel="$x_2$", box_aspect=1)
    if x2 > 5 * x1:  # Stretched data flattens every separator: show them at equal scales too.
        inset = ax.inset_axes((0.12, 0.64, 0.34, 0.34), xlim=(-x1, x1), ylim=(-x1, x1))
        inset.tick_params(labelsize="x-small", length=2, pad=1)
        inset.spines[:].set_visible(True)
        _separators(inset, normals)


def _separators(ax: Axes, normals: pd.DataFrame) -> None:
    for index, (curve, w1, w2) in enumerate(normals[["curve", "x1", "x2"]].to_numpy()):
        style = THEORY if curve == "max-margin" else line_style(index)
        ax.axline((0, 0), (-w2, w1), label=curve_name(curve), **style)
