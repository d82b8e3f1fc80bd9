"""Two features: the points, the support, and the boundary between the classes as it turns."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.animation import PillowWriter
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.figure import Figure

from implicit_bias.descent.run import Run
from implicit_bias.measure.plane import ASPECT, Plane
from implicit_bias.measure.quantities import flat
from implicit_bias.plots.axes import LOG_LOG, LONG, time_axis
from implicit_bias.plots.layout import Entries, legend, wrapped
from implicit_bias.plots.style import THEORY, fix_layout, new_figure, scaled

_LINES, _FRAMES = 12, 40
_MARKERS = "o^sDvP"
_RING: dict[str, Any] = {"marker": "o", "fillstyle": "none", "linestyle": "", "color": "black"}
_HEIGHT = 4.3


def boundary_figure(plane: Plane, title: str | None, shown: bool = False) -> Figure:
    figure = new_figure(_HEIGHT, shown)
    legend(figure, boundary_panel(figure.subplots(), plane, wrapped(title or "")))
    return figure


def boundary_panel(ax: Axes, plane: Plane, title: str | None) -> Entries:
    """The boundary at a dozen times, coloured by log t, over the regions of the last iterate."""
    run = plane.run
    entries, bar = _scene(ax, plane, title)
    for index in _spread(run, _LINES):
        colour = bar.mappable.to_rgba(run.log10_t[index])
        _boundary(ax, plane, run.w[index], colors=[colour], linewidths=scaled(1))
    _regions(ax, plane, run.w[run.log10_t.argmax()])
    return entries


def boundary_numbers(plane: Plane) -> pd.DataFrame:
    """A row for each point, and then one for each boundary with its flattened weights."""
    run, drawn = plane.run, _spread(plane.run, _LINES)
    weights = pd.DataFrame(flat(run.w[drawn])).rename(columns=lambda i: f"w{i + 1}")
    weights.insert(0, "log10_t", run.log10_t[drawn])
    return pd.concat([plane.points, weights], ignore_index=True)


def animate(plane: Plane, title: str | None, path: Path) -> None:
    """Write a GIF in which the boundary turns, and leaves a faint trail."""
    run, figure, writer = plane.run, new_figure(_HEIGHT), PillowWriter(fps=8)
    ax, frames = figure.subplots(), _spread(run, _FRAMES)
    entries, bar = _scene(ax, plane, wrapped(title or ""))
    legend(figure, entries)
    fix_layout(figure)
    with writer.saving(figure, path, dpi=660 / figure.get_figwidth()):
        for index in frames:
            w, time = run.w[index], run.log10_t[index]
            colour = bar.mappable.to_rgba(time)
            lines = _boundary(ax, plane, w, colors=[colour], linewidths=scaled(2))
            passing = [*_regions(ax, plane, w), bar.ax.axvline(time, color="red", linewidth=2)]
            for _ in range(12 if index == frames[-1] else 1):  # It rests before it starts again.
                writer.grab_frame()
            for artist in passing:
                artist.remove()
            for line in lines:
                line.set(linewidth=scaled(0.5), alpha=0.5)


def _scene(ax: Axes, plane: Plane, title: str | None) -> tuple[Entries, Colorbar]:
    """All that does not move: the points, the limit and the scale of times."""
    points, size = plane.points, scaled(np.clip(60 / len(plane.points) ** 0.5, 1.5, 4.5))
    markers = {name: _MARKERS[k % len(_MARKERS)] for k, name in enumerate(plane.classes)}
    colours = dict(zip(plane.classes, _class_colours(plane), strict=True))
    by_class = {"hue": "class", "style": "class", "palette": colours, "markers": markers}
    look = {"s": size**2, "linewidth": 0, "zorder": 4, "rasterized": len(points) > 5000}
    sns.scatterplot(points, x="x1", y="x2", legend=False, ax=ax, **by_class, **look)
    entries: dict[str, Any] = {
        f"class {name}": {"color": colours[name], "marker": markers[name], "linestyle": ""}
        for name in plane.classes
        if (points["class"] == name).any()
    }
    if len(support := points[points["support"]]):
        entries["support"] = _RING | {
            "markersize": size + scaled(4),
            "markeredgewidth": scaled(0.7),
        }
        ax.plot(support["x1"], support["x2"], zorder=5, **entries["support"])
    if plane.limit is not None:
        entries["limit of GD, for 𝑡 → ∞"] = THEORY
        dashed = {"colors": "black", "linestyles": [THEORY["linestyle"]], "zorder": 3}
        _boundary(ax, plane, plane.limit, linewidths=scaled(1), **dashed)
    ax.set(xlim=plane.sides[0, [0, -1]], ylim=plane.sides[1, [0, -1]], box_aspect=1 / ASPECT)
    ax.set_xlabel(plane.names[0], parse_math=False)
    ax.set_ylabel(plane.names[1], parse_math=False)
    ax.set_title(title or "", parse_math=False)
    times = ScalarMappable(_time_scale(plane.run), sns.color_palette("crest", as_cmap=True))
    bar = ax.figure.colorbar(times, ax=ax, location="bottom", shrink=0.6, aspect=35, pad=0.02)
    time_axis(bar.ax, max(plane.run.log10_t.max(), 1), ticks=7)
    bar.ax.set_xlabel(f"the boundary after so many {bar.ax.get_xlabel()}")
    return entries, bar


def _boundary(ax: Axes, plane: Plane, w: np.ndarray, **look: Any) -> list[Artist]:
    """The edge of each class's region. The last class's is made of the others'."""
    leads = [lead for lead in plane.leads(w)[:-1] if lead.min() < 0 < lead.max()]
    return [ax.contour(*plane.sides, lead, [0], **look) for lead in leads]


def _regions(ax: Axes, plane: Plane, w: np.ndarray) -> list[Artist]:
    return [
        ax.contourf(*plane.sides, lead, [0, lead.max()], colors=[colour], alpha=0.08, zorder=0)
        for lead, colour in zip(plane.leads(w), _class_colours(plane), strict=True)
        if lead.max() > 0
    ]


def _class_colours(plane: Plane) -> list[Any]:
    count = len(plane.classes)
    return sns.color_palette(None if count <= len(sns.color_palette()) else "husl", count)


def _time_scale(run: Run) -> Normalize:
    horizon = max(run.log10_t.max(), 1)
    return Normalize(0, horizon) if horizon <= LONG else SymLogNorm(vmin=0, vmax=horizon, **LOG_LOG)


def _spread(run: Run, count: int) -> np.ndarray:
    """The saved times that are nearest to so many even places on the scale of times, in order."""
    places = np.asarray(_time_scale(run)(run.log10_t))
    wanted = np.linspace(places.min(), places.max(), count)
    return pd.unique(np.abs(places - wanted[:, None]).argmin(axis=1))
