"""Every verdict at a glance: a row per claim, a column per dataset, a mark per loss."""

import pandas as pd
from matplotlib.figure import Figure

from implicit_bias.measure.claims.record import Claim
from implicit_bias.plots.style import GREEN, GREY, ORANGE, VERMILION, new_figure

_MARKS = {
    "passed": {"marker": "o", "color": GREEN, "markersize": 4.5},
    "FAILED": {"marker": "X", "color": VERMILION, "markersize": 7},
    "undecided": {"marker": "o", "color": ORANGE, "markersize": 4.5, "fillstyle": "none"},
    "does not apply": {"marker": ".", "color": GREY, "markersize": 1.5},
}


def verdict_table(claims: list[Claim]) -> pd.DataFrame:
    rows = [(claim.id, claim.dataset, claim.loss, claim.status) for claim in claims]
    return pd.DataFrame(rows, columns=["id", "dataset", "loss", "status"])


def overview_figure(table: pd.DataFrame) -> Figure:
    (row, ids), (column, datasets), (side, losses) = (
        pd.factorize(table[name]) for name in ("id", "dataset", "loss")
    )
    x = column + 0.66 * ((side + 0.5) / max(len(losses), 1) - 0.5)
    figure = new_figure(1.3 + 0.165 * len(ids))
    ax = figure.subplots()
    for status, mark in _MARKS.items():
        chosen = (table["status"] == status).to_numpy()
        ax.plot(x[chosen], row[chosen], linestyle="", label=status.lower(), **mark)  # type: ignore[arg-type]
    for place in range(0, len(datasets), 2):
        ax.axvspan(place - 0.5, place + 0.5, color=GREY, alpha=0.08, linewidth=0)
    ax.set_xticks(range(len(datasets)), datasets, rotation=45, ha="left", rotation_mode="anchor")
    ax.set_yticks(range(len(ids)), ids)
    ax.set(xlim=(-0.5, max(len(datasets), 1) - 0.5), ylim=(len(ids) - 0.3, -0.7))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    title = f"left to right in a column: {', '.join(losses)} loss" if len(losses) > 1 else None
    figure.legend(loc="outside lower center", ncols=len(_MARKS), title=title)
    return figure
