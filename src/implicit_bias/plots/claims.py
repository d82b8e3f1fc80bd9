"""A figure per group of claims: a panel per check, with the lines of a few datasets."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.plots.axes import exponent_axis, time_axis
from implicit_bias.plots.layout import grid, legend, note_figure
from implicit_bias.plots.style import GREY, THEORY, VERMILION, line_style

Line = dict[str, Any]  # As `measure.claims.lines` writes it.

_FEW = 4  # Lines that a reader can follow in one panel.
_RANGE = 1.5  # How far from the prediction a panel reaches. Early values can be thousands away.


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
        ax.set_title(f"{id}: {panel[0]['source']}\n{check}", fontsize="small", parse_math=False)
        shown = _few(sorted(panel, key=lambda line: names.index(line["dataset"])), list(entries))
        for line in shown:
            look = entries.setdefault(
                line["dataset"], line_style(len(entries)) | {"linewidth": 1.1}
            )
            if id == "genericity":  # Each x is another dataset.
                look |= {"dashes": (0, 1), "marker": ".", "markersize": 3}
            look = look | {"marker": "x"} if _failed(line) else look
            ax.plot(line["x"], _drawn(line), **look)
        if id == "genericity":
            ax.set_xlabel("random dataset")
        else:
            time_axis(ax, max(1, *(line["x"][-1] for line in shown)), ticks=4)
        _value_axis(ax, shown[0], np.concatenate([_drawn(line) for line in shown]))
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


def _vanishes(line: Line) -> bool:
    return line["relation"] == "=" and line["flat"] == 0


def _drawn(line: Line) -> np.ndarray:
    """What tends to zero is drawn as its exponent, down to the rounding of a double."""
    values = np.array(line["value"])
    return np.log10(np.maximum(abs(values), np.finfo(float).eps)) if _vanishes(line) else values


def _few(lines: list[Line], shown_before: list[str]) -> list[Line]:
    """Every line that failed, and those of a few datasets from the first to the last.

    A dataset's first line has its own loss. Datasets of the earlier panels are preferred.
    """
    own = {line["dataset"]: line for line in reversed(lines)}
    names = list(dict.fromkeys(line["dataset"] for line in lines))
    spread = [names[place] for place in np.linspace(len(names) - 1, 0, _FEW).round().astype(int)]
    few = list(dict.fromkeys([*(name for name in shown_before if name in own), *spread]))[:_FEW]
    return [line for line in lines if _failed(line) or any(line is own[name] for name in few)]


def _value_axis(ax: Axes, line: Line, values: np.ndarray) -> None:
    """Fit the axis to the drawn values, and shade the wrong side of a bound."""
    flat, relation, low, high = line["flat"], line["relation"], values.min(), values.max()
    if _vanishes(line):
        exponent_axis(ax, low, high, ticks=4)
        ax.set_ylabel("size, which tends to 0")
        return
    low, high = max(min(low, flat), flat - _RANGE), min(max(high, flat), flat + _RANGE)
    pad = 0.15 * max(high - low, 0.01)
    ax.set_ylim(low - pad, high + pad)
    if relation != "=":
        edge = high + pad if relation == "<=" else low - pad
        ax.axhspan(flat, edge, color=VERMILION, alpha=0.12, linewidth=0)
    ax.axhline(flat, **THEORY)
    reference = "prediction" if relation == "=" else "bound"
    ax.set_ylabel(f"ratio to {reference}" if flat else "scaled value")
