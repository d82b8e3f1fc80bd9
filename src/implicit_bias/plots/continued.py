"""Figure 3, continued: the paper's five panels, far past its last step."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from implicit_bias.plots.axes import exponent_axis, time_axis
from implicit_bias.plots.layout import drawn_entries, legend
from implicit_bias.plots.paper import PANELS, five_panels
from implicit_bias.plots.style import GREY, line_style

_HELD: dict[str, Any] = {"linestyle": ":", "linewidth": 0.9}


def continued_figure(plane: pd.DataFrame, curves: pd.DataFrame, published: int) -> Figure:
    (figure, axes), horizon = five_panels(plane, 3.5, 1.2), curves["log10_t"].max()
    for letter, (quantity, _) in PANELS.items():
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
