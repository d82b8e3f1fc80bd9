"""`ib.plot`: the curves of one run, or of several, as the panels of one figure."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from implicit_bias.plots.curves import curve_panel
from implicit_bias.plots.fonts import add_missing_fonts
from implicit_bias.plots.layout import Entries, grid, label_last_row, legend, wrapped
from implicit_bias.plots.style import colour_cycle, journal_style, save_as
from implicit_bias.spec.style import CURVES, Style
from implicit_bias.spec.types import keywords_of, one_of

Tables: TypeAlias = pd.DataFrame | Mapping[Any, pd.DataFrame | Sequence[pd.DataFrame]]
_COLUMNS = ["curve", "series", "log10_t", "value", "log10_value", "stepped"]


@keywords_of(Style)
def plot(
    curves: Tables,
    axes: Axes | Sequence[Axes] | np.ndarray | None = None,
    *,
    title: str | None = None,
    save: str | Path | None = None,
    **style: Any,
) -> Figure:
    """Draw each curve on its own panel, and return the figure.

    Args:
        curves: A table from `curves`; or, to compare runs, a table for each name. A list of
            tables under one name stands for several seeds, and gives their median and range.
        axes: Your own, one for each panel. Their figure keeps its size and its fonts.
        title: The figure's title.
        save: A file to write, or a name without a suffix to write each of the `formats`.
        width: In inches, or "jmlr", "neurips" or "slides".
        font_size: In points.
        font: An installed font's family.
        colours: A colour for each name, a list of colours, or the name of a seaborn palette.
        panels: The curves to draw, in order. By default, those that all runs have.
        formats: Some of "pdf", "png" and "svg".
    """
    chosen, table = Style.of(**style), joined(curves)
    if axes is None:
        with journal_style(chosen):
            figure = panels_figure(table, chosen, title, shown=True)
    else:
        with rc_context(colour_cycle(chosen)):
            figure = _on_axes(table, list(np.ravel(axes)), chosen, title)  # type: ignore[arg-type]
    add_missing_fonts(figure)
    if save is not None:
        save_as(figure, Path(save), chosen)
    return figure


def panels_figure(
    table: pd.DataFrame, style: Style, title: str | None, shown: bool = False
) -> Figure:
    """The panels in a grid, above one legend. Call it inside `journal_style`."""
    names = _panels(table, style)
    figure, axes, ticks = grid(len(names), 0.55 + 0.2 * bool(title), shown=shown)
    entries = _draw(table, dict(zip(names, axes, strict=True)), style, ticks)
    label_last_row(axes)
    figure.align_ylabels()
    legend(figure, {label: line for each in entries for label, line in each.items()})
    if title:
        figure.suptitle(wrapped(title), parse_math=False)
    return figure


def _on_axes(table: pd.DataFrame, axes: list[Axes], style: Style, title: str | None) -> Figure:
    names = _panels(table, style)
    if not all(isinstance(ax, Axes) for ax in axes):
        raise ValueError("axes must be Matplotlib's axes; to compare runs, give {name: table}")
    if len(axes) < len(names):
        raise ValueError(f"the table has {len(names)} curves, but there are {len(axes)} axes")
    entries = _draw(table, dict(zip(names, axes, strict=False)), style, ticks=5)
    for ax, each in zip(axes, entries, strict=False):
        legend(ax, each, fontsize="small")
    figure = axes[0].get_figure(root=True)
    assert figure is not None
    if title:
        figure.suptitle(title, parse_math=False)
    return figure


def _draw(table: pd.DataFrame, axes: dict[str, Axes], style: Style, ticks: int) -> list[Entries]:
    """Draw each curve on its axes, and return each one's entries for a legend."""
    panels = [(ax, table[table["curve"] == name]) for name, ax in axes.items()]
    if "run" not in table:
        return [curve_panel(ax, rows, ticks) for ax, rows in panels]
    from implicit_bias.plots.runs import run_lines, runs_panel  # Seaborn is slow to import.

    lines = run_lines(table["run"].unique(), style)
    return [runs_panel(ax, rows, lines, ticks) for ax, rows in panels]


def _panels(table: pd.DataFrame, style: Style) -> list[str]:
    """The curves to draw: those asked for, or else those that all runs have."""
    held = [one_of(name, CURVES, key="curve") for name in table["curve"].unique()]
    if style.panels or "run" not in table:
        return style.panels_of(held)
    by_run = table.groupby("run", sort=False)["curve"].unique()
    if shared := [name for name in held if all(name in names for names in by_run)]:
        return shared
    owned = "; ".join(f"{run!r} has {', '.join(names)}" for run, names in by_run.items())
    raise ValueError(f"the tables have no curve in common: {owned}")


def joined(curves: Tables) -> pd.DataFrame:
    """One table, in which named runs have the columns `run` and `seed`."""
    if not isinstance(curves, Mapping):
        table = _checked(curves, "the table")
        return table.astype({"run": str}) if "run" in table else table
    if not curves:
        raise ValueError("there is no run to draw")
    tables = []
    for name, given in curves.items():
        seeds = given if isinstance(given, list | tuple) and given else [given]
        seeds = [_checked(each, f"the run {name!r}") for each in seeds]
        if len({frozenset(each["log10_t"]) for each in seeds}) > 1:
            raise ValueError(f"the seeds of {name!r} must be saved at the same times")
        tables += [each.assign(run=str(name), seed=seed) for seed, each in enumerate(seeds)]
    return pd.concat(tables, ignore_index=True)


def _checked(table: Any, name: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not set(_COLUMNS) <= set(table.columns):
        raise ValueError(
            f"plot takes the table that `curves(run, prediction, X, y)` returns, with all its "
            f"columns, or such tables by name; {name} is a {type(table).__name__} without them"
        )
    if table.empty:
        raise ValueError(f"{name} has no curve to draw")
    return table
