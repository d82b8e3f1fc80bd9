"""A figure per group of claims: a panel per check, a line per dataset and loss."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from implicit_bias.plots.axes import power_of_ten, time_axis
from implicit_bias.plots.layout import legend
from implicit_bias.plots.style import (
    COLOURS,
    DASHES,
    GREY,
    THEORY,
    VERMILION,
    new_figure,
)

Line = dict[str, Any]  # As `measure.claims.lines` writes it.

_COLUMNS = 2
_LEGEND_COLUMNS = 4


def group_figure(lines: list[Line], datasets: list[str]) -> Figure:
    """A dataset keeps its style from figure to figure, by its place in `datasets`."""
    panels: dict[tuple[str, str], list[Line]] = {}
    for line in lines:
        if len(line["x"]) > 1 or line["passed"] is False:
            panels.setdefault((line["id"], line["check"]), []).append(line)
    if not panels:
        figure = new_figure(1)
        figure.text(0.5, 0.5, "None of these claims was measured in this build.", ha="center")
        return figure
    handles = _legend([line for panel in panels.values() for line in panel], datasets)
    rows, legend_rows = ceil(len(panels) / _COLUMNS), ceil(len(handles) / _LEGEND_COLUMNS)
    figure = new_figure(1.8 * rows + 0.2 * legend_rows + 0.1)
    ids = [id for id, _ in panels]
    order = sorted(
        panels, key=lambda key: (ids.index(key[0]), max(line["place"] for line in panels[key]))
    )
    for place, (id, check) in enumerate(order, 1):
        ax = figure.add_subplot(rows, _COLUMNS, place)
        ax.set_title(f"{id}\n{check}", fontsize=8.5, parse_math=False)
        (_dataset_panel if id == "genericity" else _time_panel)(ax, panels[id, check], datasets)
    legend(figure, handles, ncols=_LEGEND_COLUMNS)
    return figure


def line_table(lines: list[Line]) -> pd.DataFrame:
    """`x` is log10_t, or for genericity the dataset's number."""
    columns = ["id", "check", "dataset", "loss", "relation", "flat", "x", "value"]
    return pd.DataFrame(lines, columns=columns).explode(["x", "value"])


def _time_panel(ax: Axes, lines: list[Line], datasets: list[str]) -> None:
    """Where a constant is zero by symmetry, its line is lifted to the others' prediction."""
    flat = max((line["flat"] for line in lines), key=abs)
    values = [np.array(line["value"]) + (flat - line["flat"]) for line in lines]
    for line, value in zip(lines, values, strict=True):
        style = _style(datasets.index(line["dataset"]), line["loss"])
        ax.plot(line["x"], value, marker="x" if line["passed"] is False else "", **style)
    time_axis(ax, max(1, *(line["x"][-1] for line in lines)), ticks=4)
    ax.xaxis.labelpad = 1
    _value_axis(ax, lines[0]["relation"], flat, np.concatenate(values))


def _dataset_panel(ax: Axes, lines: list[Line], datasets: list[str]) -> None:
    for line in lines:
        colour = _style(datasets.index(line["dataset"]), line["loss"])["color"]
        ax.plot(line["x"], line["value"], ".", markersize=3, color=colour)
    ax.set_xlabel("random dataset", labelpad=1)
    values = np.concatenate([line["value"] for line in lines])
    _value_axis(ax, lines[0]["relation"], lines[0]["flat"], values)


def _value_axis(ax: Axes, relation: str, flat: int, values: np.ndarray) -> None:
    """Ratios on a linear axis, what tends to zero on a logarithmic one; the wrong side shaded."""
    if relation == "=" and flat == 0:
        smallest = np.abs(values[values != 0]).min(initial=1e-3)
        stride = int(np.clip(np.ceil(-np.log10(smallest) / 3), 1, 4))  # Decades between ticks.
        ticks = 10.0 ** (stride * np.arange(-3, 1))
        ax.set_yscale("symlog", linthresh=ticks[0], linscale=stride / 2)
        ax.set_ylim(-ticks[0] / 5, 3**stride)
        ax.set_yticks([0, *ticks])
        ax.yaxis.set_minor_locator(NullLocator())
        ax.yaxis.set_major_formatter(
            FuncFormatter(lambda y, _: power_of_ten(round(np.log10(y))) if y else "0")
        )
    elif relation == "=":
        spread = np.clip(1.3 * np.abs(values - flat).max(), 1e-3, 1.05)
        ax.set_ylim(flat - spread, flat + spread)
    else:
        low, high = min(values.min(), flat), max(values.max(), flat)
        if low < -10:
            ax.set_yscale("symlog", linthresh=1)
            ax.set_yticks([-1e4, -1e2, -1, 1], ["$-10^4$", "$-10^2$", "$-1$", "1"])
            ax.yaxis.set_minor_locator(NullLocator())
            ax.set_ylim(max(2 * low, -1e5), 8)
        else:
            pad = 0.15 * max(min(high, flat + 3) - low, 0.1)
            ax.set_ylim(low - pad, min(high, flat + 3) + pad)
        bottom, top = ax.get_ylim()
        ax.axhspan(flat, top if relation == "<=" else bottom, color=VERMILION, alpha=0.12, lw=0)
    ax.axhline(flat, **THEORY)
    reference = "prediction" if relation == "=" else "bound"
    ax.set_ylabel(f"ratio to {reference}" if flat else "scaled value")


def _style(index: int, loss: str) -> dict[str, Any]:
    turn, place = divmod(index, len(COLOURS))
    weight = {"linewidth": 1.1} if loss == "logistic" else {"linewidth": 0.6, "alpha": 0.5}
    return {"color": COLOURS[place], "dashes": DASHES[turn % len(DASHES)], **weight}


def _legend(lines: list[Line], datasets: list[str]) -> dict[str, dict[str, Any]]:
    shown = {line["dataset"] for line in lines if line["id"] != "genericity"}
    entries = {name: _style(datasets.index(name), "logistic") for name in datasets if name in shown}
    for loss in sorted({line["loss"] for line in lines} - {"logistic"}):
        entries[f"{loss} loss"] = _style(0, loss) | {"color": GREY}
    if any(line["passed"] is False for line in lines):
        entries["failed"] = {"color": GREY, "marker": "x"}
    return entries | {"prediction": THEORY}
