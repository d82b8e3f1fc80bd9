"""Partly separated data: some margins grow and the others settle, so the weights follow a ray."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.plots.axes import exponent_axis, power_of_ten, time_axis
from implicit_bias.plots.layout import note_figure
from implicit_bias.plots.style import THEORY, line_style, new_figure


def ray_figure(table: pd.DataFrame, title: str) -> Figure:
    """`table` is that of `measure.ray.ray_table`."""
    if table.empty:
        return note_figure("The ray is drawn for full-batch descent on partly separated data.")
    lines = table.pivot(index="log10_t", columns=["quantity", "series"], values="value")
    figure = new_figure(4.3)
    axes = figure.subplot_mosaic("AA;BC", height_ratios=[0.85, 1])
    _path_panel(axes["A"], lines)
    _margins_panel(axes["B"], lines)
    _gaps_panel(axes["C"], lines)
    axes["A"].set_title(f"(A) on {title}, the weights turn on to a ray", parse_math=False)
    axes["B"].set_title("(B) only the separated rows' margins grow")
    axes["C"].set_title("(C) the rest converges like 1/𝑡")
    return figure


def _path_panel(ax: Axes, lines: pd.DataFrame) -> None:
    """The plane of ŵ and w_finite, which are orthogonal."""
    along, across = lines["along", "descent"], lines["across", "descent"]
    height, end = lines["across", "finite fit"].iloc[-1], along.max()
    ax.plot(along, across, label="descent", **line_style(0))
    ax.plot([0, end], [height] * 2, label="the ray: finite fit + ŵ log 𝑡", **THEORY)
    ax.plot(0, height, "*", color="black", markersize=8, label="the finite fit of the overlap")
    decades = np.linspace(0, lines.index.max(), 6)[1:].round()
    for log10_t in np.unique(lines.index[lines.index.get_indexer(decades, method="nearest")]):
        place = along[log10_t], across[log10_t]
        ax.plot(*place, "o", color=line_style(0)["color"], markersize=3)
        label = f"𝑡 = {power_of_ten(log10_t)}"
        ax.annotate(label, place, (2, -11), textcoords="offset points", fontsize="small")
    ax.margins(x=0.08, y=0.16)
    ax.set(xlabel="weights along ŵ, which separates what it can", ylabel="along the finite fit")
    ax.legend(loc="lower right")


def _margins_panel(ax: Axes, lines: pd.DataFrame) -> None:
    for index, (kind, label) in enumerate([("separated", "separated"), ("overlap", "overlapping")]):
        look: dict[str, Any] = line_style(index) | {"linewidth": 0.4, "alpha": 0.6}
        ax.plot(lines.index, lines[kind].to_numpy(), **look)
        ax.plot([], [], label=f"{label} rows", **line_style(index))
    time_axis(ax, max(lines.index.max(), 1), ticks=4)
    ax.set_ylabel("a row's margin")
    ax.legend(loc="upper left")


def _gaps_panel(ax: Axes, lines: pd.DataFrame) -> None:
    labels = {"loss": "excess loss 𝐿 − 𝐿*", "finite": "distance to the finite fit"}
    logs = np.log10(lines[list(labels)].clip(lower=np.finfo(float).tiny))
    for (name, series), line in logs.items():
        if series == "descent":
            ax.plot(line, label=labels[name], **line_style(2 if name == "finite" else 0))
        elif name == "loss":
            ax.plot(line, label="asymptote of the loss", **THEORY)
    time_axis(ax, max(lines.index.max(), 1), ticks=4)
    measured = logs.xs("descent", axis=1, level="series")
    exponent_axis(ax, measured.min(axis=None), measured.max(axis=None), ticks=4)
    ax.legend(loc="lower left")
