"""Named runs on the same panel: a line for each, in a band that spans its seeds."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from implicit_bias.plots.curves import LIMIT, REFERENCES, WITHIN_SPAN, fit_axes, shown_column
from implicit_bias.plots.style import COLOURS, THEORY, line_style
from implicit_bias.spec.style import Style

Lines = dict[str, dict[str, Any]]  # Line properties by label.

_OPTIMIZERS = dict(zip(["gd", "momentum", "adam", "sgd", "adagrad", "flow"], COLOURS, strict=True))
_ASYMPTOTE: dict[str, Any] = THEORY | {"linestyle": (0, (1, 2)), "linewidth": 0.8}


def run_lines(names: Iterable[str], style: Style) -> Lines:
    """A run's colour depends on its name alone, unless the style gives a palette.

    The dashes go by its place, so any two runs differ, also in grey.
    """
    lines = {name: line_style(index) for index, name in enumerate(names)}
    if isinstance(given := style.colours or {}, dict):
        for name, line in lines.items():
            line["color"] = to_rgba(given[name]) if name in given else _colour_of(name)
    return lines


def bands(ax: Axes, rows: pd.DataFrame, x: str, y: str, middle: str, **look: Any) -> None:
    """For each `run`, the "mean" or the "median" over its seeds, in the band of their range."""
    band = {"errorbar": lambda seeds: (seeds.min(), seeds.max()), "err_kws": {"linewidth": 0}}
    sns.lineplot(rows, x=x, y=y, hue="run", style="run", estimator=middle, ax=ax, **band, **look)
    ax.set(xlabel="", ylabel="")


def look_of(lines: Lines) -> dict[str, Any]:
    """The keywords under which seaborn draws these lines, and leaves their legend to us."""
    return {
        "palette": {name: line["color"] for name, line in lines.items()},
        "dashes": {name: line["dashes"] for name, line in lines.items()},
        "legend": False,
    }


def runs_panel(ax: Axes, rows: pd.DataFrame, lines: Lines, ticks: int) -> Lines:
    """One curve of a table with the column `run`. It returns the entries for a legend."""
    partial = rows.loc[rows["series"] == WITHIN_SPAN, "run"]
    # An asymptote is left out where it is another run's, or that of only a part of the weights.
    has_theory = (rows["series"] == "theory") & ~rows["run"].isin(partial)
    rows = rows[rows["series"].isin(["descent", "stability limit"]) | has_theory]
    column, entries = shown_column(rows), dict(lines)
    bands(ax, rows[rows["series"] == "descent"], "log10_t", column, "median", **look_of(lines))
    references = rows[rows["series"] != "descent"].drop_duplicates(["run", "series", "log10_t"])
    for (name, series), line in references.groupby(["run", "series"], sort=False):
        style = entries[REFERENCES[series]] = _ASYMPTOTE if series == "theory" else LIMIT
        ax.plot(line["log10_t"], line[column], **style | {"color": lines[name]["color"]})
    fit_axes(ax, rows, ticks)
    return entries


def _colour_of(name: str) -> Any:
    """A common optimizer has one of the palette. Any other name has a darker or lighter hue."""
    if known := _OPTIMIZERS.get(re.sub(r"^gd\W+(with\W+)?", "", name.lower())):
        return known
    # Fibonacci hashing: names that differ in their last letter or digit land far apart.
    number = sum(place * ord(letter) for place, letter in enumerate(reversed(name), 1))
    hue = number * (5**0.5 - 1) / 2 % 1
    return sns.husl_palette(1, h=hue, s=0.9, l=[0.3, 0.42, 0.68][number % 3])[0]
