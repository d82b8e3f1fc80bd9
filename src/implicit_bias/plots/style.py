"""The look of every figure, and how it is saved. Nothing here outlives its `with` block."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler

WIDTH = 6.0  # JMLR's text width, in inches.

# Okabe and Ito's palette, which readers with any colour vision can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#777777"
COLOURS = [BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY]
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1, 1))]
THEORY: dict[str, Any] = {"color": "black", "linestyle": (0, (3, 2)), "linewidth": 0.9, "zorder": 3}

_STYLE: dict[Any, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "lines.linewidth": 1.4,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
}


def journal_style() -> AbstractContextManager[None]:
    """Matplotlib's defaults and then ours, so that a user's matplotlibrc changes no figure."""
    return mpl.style.context(["default", _STYLE])


def new_figure(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height), layout="constrained")


def line_style(index: int) -> dict[str, Any]:
    """Colour and dashes together, so that curves stay apart in grey print too."""
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


def legend_below(figure: Figure, entries: dict[str, dict[str, Any]], **options: Any) -> None:
    """One legend for all panels, from each label's line properties."""
    handles = [Line2D([], [], label=label, **line) for label, line in entries.items()]
    figure.legend(handles=handles, loc="outside lower center", columnspacing=1.2, **options)


def band(ax: Axes, x: pd.Series, rows: pd.DataFrame, middle: str, **line: Any) -> None:
    """The column `middle` as a line, in a band from "lowest" to "highest"."""
    ax.plot(x, rows[middle], **line)
    ax.fill_between(x, rows["lowest"], rows["highest"], color=line["color"], alpha=0.2, lw=0)


def save(figure: Figure, numbers: pd.DataFrame, path: Path) -> list[Path]:
    """Write the PDF, the PNG and the CSV of this name. Call it inside `journal_style`."""
    figure.savefig(path.with_suffix(".png"))
    figure.set_layout_engine(None)  # The PDF keeps that layout.
    figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
    numbers.to_csv(path.with_suffix(".csv"), index=False)
    return [path.with_suffix(suffix) for suffix in (".pdf", ".png", ".csv")]
