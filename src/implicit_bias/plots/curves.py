"""A panel for each curve of a run, from the table that `measure.curves` makes."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from implicit_bias.plots.axes import LONG, exponent_axis, shade_steps, time_axis
from implicit_bias.plots.layout import Entries, drawn_entries, legend
from implicit_bias.plots.style import (
    GREY,
    THEORY,
    StyleLike,
    journal_style,
    line_style,
    new_figure,
    save,
)
from implicit_bias.spec.style import CURVES

# The series that are not measured. Early on an asymptote may be far off, so the legend names it.
REFERENCES = {
    "theory": "asymptote (theory, for 𝑡 → ∞)",
    "theory of plain GD": "asymptote of plain GD",
    "stability limit": "stability limit",
    "numerical error": "the run's numerical error, at most",
}
WITHIN_SPAN = "descent in the support's span"
LIMIT: dict[str, Any] = THEORY | {"linestyle": "-", "linewidth": 0.6}
_SHARES = ("error", "validation_error", "support_share")
_ZERO = 1e-13  # A gap that stays below this is rounding.


def save_curves(
    table: pd.DataFrame, folder: Path, title: str, style: StyleLike = None
) -> list[Path]:
    """Write each curve's figure and numbers under its name, and return the files."""
    files = []
    with journal_style(style) as chosen:
        for name in chosen.panels_of(list(table["curve"].unique())):
            rows = table[table["curve"] == name]
            files += save(curve_figure(rows, title), rows, folder / name)
    return files


def curve_figure(rows: pd.DataFrame, title: str) -> Figure:
    figure = new_figure(2.9)
    figure.set_layout_engine("tight", pad=0.4)  # One pass, which is enough for one panel.
    ax = figure.subplots()
    legend(ax, curve_panel(ax, rows))
    ax.set_title(title, parse_math=False)
    return figure


def curve_panel(ax: Axes, rows: pd.DataFrame, ticks: int = 8) -> Entries:
    """One curve with its asymptote, shaded as far as exact steps go."""
    column = shown_column(rows)
    is_gap = rows["curve"].iloc[0] in ("direction", "margin", "relative_margin")
    for index, (series, line) in enumerate(rows.groupby("series", sort=False)):
        look = _look(series, index)
        if len(line) == 1 and series not in REFERENCES:
            look = look | {"marker": "o", "clip_on": False}
        label = REFERENCES.get(series, series.removeprefix("descent "))
        if is_gap and line["value"].max() < _ZERO:
            label += ": zero, to rounding"
        ax.plot(line["log10_t"].to_numpy(), line[column].to_numpy(), label=label, **look)
    stepped = rows.loc[rows["stepped"], "log10_t"]
    if 0 < len(stepped) < len(rows):
        shade_steps(ax, stepped.max())
    fit_axes(ax, rows, ticks)
    return drawn_entries(ax)


def _look(series: str, index: int) -> dict[str, Any]:
    if series == WITHIN_SPAN:  # It lies under the asymptote, so it is light and solid.
        return line_style(3) | {"dashes": (), "zorder": 1.9}
    if series == "numerical error":
        return LIMIT | {"color": GREY, "linestyle": ":"}
    if series in REFERENCES:
        return THEORY if series.startswith("theory") else LIMIT
    return line_style(index)


def shown_column(rows: pd.DataFrame) -> str:
    """Shares go on a linear axis, as does what grows like log t, which is then a straight line."""
    curve, (lowest, highest) = rows["curve"].iloc[0], _exponents(rows)
    grows = curve == "norm" or (curve == "validation_loss" and -3 < lowest < highest < 6)
    is_linear = curve in _SHARES or (grows and rows["log10_t"].max() <= LONG)
    return "value" if is_linear else "log10_value"


def fit_axes(ax: Axes, rows: pd.DataFrame, ticks: int) -> None:
    """Label a curve's axes, and fit them to what was measured."""
    curve, (lowest, highest) = rows["curve"].iloc[0], _exponents(rows)
    time_axis(ax, max(rows["log10_t"].max(), 1), ticks)
    is_excess = curve == "loss" and "loss_limit" in rows and rows["loss_limit"].max() > 0
    ax.set_ylabel("excess loss 𝐿 − 𝐿*" if is_excess else CURVES[curve])
    if shown_column(rows) == "log10_value":
        exponent_axis(ax, lowest, highest, ticks)
        return
    top = max(10**highest, 0.01 if curve in _SHARES else 0)
    ax.set_ylim(-0.03 * top * (curve in _SHARES), 1.08 * top)
    ax.yaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    if curve in _SHARES:
        ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def _exponents(rows: pd.DataFrame) -> tuple[float, float]:
    """The range to show. An asymptote may start far outside it."""
    measured = ~rows["series"].str.startswith("theory")
    values = rows["log10_value"][measured] if measured.any() else rows["log10_value"]
    return values.min(), values.max()
