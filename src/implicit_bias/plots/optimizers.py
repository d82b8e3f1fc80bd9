"""Which margin does each optimizer maximise? A panel per run, and a line per norm."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.plots.axes import power_of_ten, time_axis
from implicit_bias.plots.layout import grid, label_last_row, legend
from implicit_bias.plots.style import line_style

_NORMS = {"l2": "ℓ₂", "linf": "ℓ∞", "l1": "ℓ₁", "spectral": "spectral"}
_HEADING: dict[str, Any] = {"marker": "<", "markersize": 3.5, "linestyle": ""}
_FLOOR = 1e-6  # The largest margins are certified to this, so smaller gaps are drawn here.


def margins_figure(table: pd.DataFrame, titles: dict[str, str], near: float) -> Figure:
    """`table` is `Margins.table`. A panel names the norms whose heading gap is below `near`."""
    figure, axes, _ = grid(len(titles), extra=0.6)
    for ax, (name, title) in zip(axes, titles.items(), strict=True):
        margins_panel(ax, table[table["run"] == name], near)
        ax.set_title(title, parse_math=False)
    label_last_row(axes)
    figure.supylabel("relative margin gap", fontsize="medium")
    norms = {_NORMS[norm]: line_style(i) for i, norm in enumerate(table["norm"].unique())}
    legend(figure, norms | {"gap of the heading, 𝑤(𝑡) − 𝑤(𝑡/10)": _HEADING | {"color": "black"}})
    return figure


def margins_panel(ax: Axes, rows: pd.DataFrame, near: float) -> None:
    beside: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "clip_on": False}
    ends = rows.dropna(subset="heading_gap")
    for index, (norm, line) in enumerate(rows.groupby("norm", sort=False)):
        style, heading = line_style(index), ends.loc[ends["norm"] == norm, "heading_gap"]
        ax.plot(line["log10_t"], _exponent(line["gap"]), linewidth=1.1, **style)
        ax.plot([1.04], _exponent(heading), color=style["color"], **_HEADING, **beside)
    ax.text(0.04, 0.03, _verdict(ends, near), transform=ax.transAxes, fontsize="small")
    time_axis(ax, max(rows["log10_t"].max(), 1), ticks=4)
    highest = _exponent(rows[["gap", "heading_gap"]].max()).max()
    ax.set_ylim(np.log10(_FLOOR) - 1.3, max(highest + 0.1, 0.6))
    ax.set_yticks([-6, -4, -2, 0], map(power_of_ten, [-6, -4, -2, 0]))


def _verdict(ends: pd.DataFrame, near: float) -> str:
    if attained := [_NORMS[norm] for norm in ends.loc[ends["heading_gap"] <= near, "norm"]]:
        return f"heads for {', '.join(attained)}"
    settled = (ends["heading_gap"] - ends["heading_doubt"] > near).all()
    return "heads for none of these" if settled else "has not settled"


def _exponent(gap: pd.Series) -> np.ndarray:
    return np.log10(np.maximum(gap, _FLOOR))
