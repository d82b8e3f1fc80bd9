"""What arranges a figure: its grid of panels and its legend."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from implicit_bias.plots.style import current_style, new_figure

Entries = Mapping[str, Artist | dict[str, Any]]  # By label: what was drawn, or a line's properties.

_PANEL_EMS = 15  # The narrowest panel that holds its ticks, in units of the type's size.
_LETTER_EMS = 0.42  # The mean width of a letter.


def grid(
    count: int, extra: float, most: int = 4, shown: bool = False
) -> tuple[Figure, list[Axes], int]:
    """A figure with so many panels and `extra` height, and how many ticks fit along a panel."""
    ems = _ems()
    columns = _even_columns(count, min(most, int(ems // _PANEL_EMS)))
    rows = math.ceil(count / columns)
    width = ems / columns / 8  # In inches, at the size of type that heights are given for.
    figure = new_figure(extra + rows * (0.95 + 0.3 * width), shown)
    axes = [figure.add_subplot(rows, columns, 1 + place) for place in range(count)]
    return figure, axes, min(8, int(1.5 + 1.3 * width))


def label_last_row(axes: Sequence[Axes]) -> None:
    """Only the lowest panel of each column keeps the label of its x axis."""
    for ax in axes[: -axes[0].get_gridspec().ncols]:  # type: ignore[union-attr]
        ax.set_xlabel("")


def legend(holder: Figure | Axes, entries: Entries, **options: Any) -> None:
    """Inside a panel, or below a figure in as many columns as fit. Labels stay plain text."""
    handles = [
        Line2D([], [], **each) if isinstance(each, dict) else each for each in entries.values()
    ]
    if isinstance(holder, Figure):
        widths = sorted((4 + _LETTER_EMS * len(label) for label in entries), reverse=True)
        columns = _even_columns(len(entries), sum(each < _ems() for each in accumulate(widths)))
        options = {"loc": "outside lower center", "ncols": columns, "columnspacing": 1.2} | options
    drawn = holder.legend(handles, list(entries), handlelength=2.4, **options)
    drawn.set_in_layout(isinstance(holder, Figure))  # Measuring it would search for a place again.
    for text in drawn.get_texts():
        text.set_parse_math(False)


def wrapped(title: str) -> str:
    """In lines that fit the figure. Matplotlib's own wrapping would parse dollar signs."""
    letters = math.ceil(0.75 * _ems() / _LETTER_EMS)  # The rest is for margins and wide letters.
    return "\n".join(textwrap.fill(line, letters) for line in str(title).splitlines())


def drawn_entries(ax: Axes) -> dict[str, Artist]:
    handles, labels = ax.get_legend_handles_labels()
    return dict(zip(labels, handles, strict=True))


def note_figure(text: str) -> Figure:
    """What stands in for a figure that has nothing to show."""
    figure = new_figure(1)
    figure.text(0.5, 0.5, text, ha="center", parse_math=False)
    return figure


def _even_columns(count: int, most: int) -> int:
    """The fewest columns that need no more rows than the most that fit."""
    return math.ceil(count / math.ceil(count / max(most, 1)))


def _ems() -> float:
    """The figure's width in units of the type's size."""
    style = current_style()
    return 72 * style.inches / style.points
