"""A figure per group of claims: a panel per check, with the lines of a few datasets."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from implicit_bias.plots.axes import power_of_ten, time_axis
from implicit_bias.plots.layout import grid, legend, note_figure
from implicit_bias.plots.style import GREY, THEORY, VERMILION, line_style

Line = dict[str, Any]  # As `measure.claims.lines` writes it.

_FEW = 4  # Lines that a reader can follow in one panel.


def group_figure(lines: list[Line]) -> Figure:
    panels: dict[tuple[str, str], list[Line]] = {}
    ids = [line["id"] for line in lines]
    for line in sorted(lines, key=lambda line: (ids.index(line["id"]), line["place"])):
        if len(line["x"]) > 1 or line["passed"] is False:
            panels.setdefault((line["id"], line["check"]), []).append(line)
    if not panels:
        return note_figure("None of these claims was measured in this build.")
    figure, axes, _ = grid(len(panels), extra=0.5, most=2)
    names = list(dict.fromkeys(line["dataset"] for line in lines))
    entries: dict[str, dict[str, Any]] = {}
    for ax, ((id, check), panel) in zip(axes, panels.items(), strict=True):
        ax.set_title(f"{id} ({panel[0]['source']})\n{check}", fontsize="small", parse_math=False)
        shown = _few(sorted(panel, key=lambda line: names.index(line["dataset"])), list(entries))
        for line in shown:
            look = entries.setdefault(
                line["dataset"], line_style(len(entries)) | {"linewidth": 1.1}
            )
            if id == "genericity":  # Each x is another dataset.
                look |= {"dashes": (0, 1), "marker": ".", "markersize": 3}
            ax.plot(line["x"], line["value"], **look | ({"marker": "x"} if _failed(line) else {}))
        if id == "genericity":
            ax.set_xlabel("random dataset")
        else:
            time_axis(ax, max(1, *(line["x"][-1] for line in shown)), ticks=4)
        values = np.concatenate([line["value"] for line in shown])
        _value_axis(ax, shown[0]["relation"], shown[0]["flat"], values)
    if any(map(_failed, lines)):
        entries["failed"] = {"color": GREY, "marker": "x"}
    legend(figure, entries | {"prediction or bound": THEORY})
    return figure


def line_table(lines: list[Line]) -> pd.DataFrame:
    """`x` is log10_t, or for genericity the dataset's number."""
    columns = ["id", "check", "dataset", "loss", "relation", "flat", "x", "value"]
    return pd.DataFrame(lines, columns=columns).explode(["x", "value"])


def _failed(line: Line) -> bool:
    return line["passed"] is False


def _few(lines: list[Line], shown_before: list[str]) -> list[Line]:
    """Every line that failed, and those of a few datasets from the first to the last.

    A dataset's first line has its own loss. Datasets of the earlier panels are preferred.
    """
    own = {line["dataset"]: line for line in reversed(lines)}
    names = list(dict.fromkeys(line["dataset"] for line in lines))
    spread = [names[place] for place in np.linspace(len(names) - 1, 0, _FEW).round().astype(int)]
    few = list(dict.fromkeys([*(name for name in shown_before if name in own), *spread]))[:_FEW]
    return [line for line in lines if _failed(line) or any(line is own[name] for name in few)]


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
        ax.yaxis.set_major_formatter(lambda y, _: power_of_ten(np.log10(y)) if y else "0")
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
