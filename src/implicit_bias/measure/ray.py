"""The numbers behind the figure of the ray w_finite + ŵ log t + w̃."""

import numpy as np
import pandas as pd

from implicit_bias.descent.run import Run
from implicit_bias.measure.curves import curves_of
from implicit_bias.measure.quantities import flat, unit
from implicit_bias.measure.same_data import Limit, parts_of
from implicit_bias.problem.objective import Objective
from implicit_bias.spec.descent import Descent
from implicit_bias.theory.separated import Separation

_ROWS = 40  # Of each kind, whose margins are drawn.
_DECADES = 15  # By then a distance that falls like 1/t is near the rounding of a double.


def follows_a_ray(run: Run, limit: Limit) -> bool:
    """Whether the data is partly separated, and the run is one that settles on the overlap."""
    descent = Descent.recorded(run.settings)
    return None not in parts_of(run, limit) and descent.covered and descent.settles_on_overlap


def ray_table(run: Run, separation: Separation, objective: Objective) -> pd.DataFrame:
    """Rows of `quantity`, `series`, `log10_t` and `value`, over the decades that show the turn."""
    if not follows_a_ray(run, separation):
        return pd.DataFrame(columns=["log10_t", "quantity", "series", "value"])
    assert separation.ray is not None
    transient = np.log10(separation.ray.alpha.max() / separation.effective_step)
    shown = run.log10_t <= max(_DECADES, 2 * transient)
    w, log10_t = run.w[shown], run.log10_t[shown]

    along, across = unit(np.stack([separation.w_hat, separation.w_finite]))
    columns = {("along", "descent"): flat(w) @ along, ("across", "descent"): flat(w) @ across}
    columns["across", "finite fit"] = np.full(len(w), np.linalg.norm(separation.w_finite))
    separated = objective.per_margin(separation.separated).ravel()
    by_margin = objective.margins(w[-1]).argsort(axis=None, kind="stable")
    for kind, rows in {"separated": separated, "overlap": ~separated}.items():
        ranked = by_margin[rows[by_margin]]
        for row in np.unique(ranked[np.linspace(0, len(ranked) - 1, _ROWS).astype(int)]):
            columns[kind, f"row {row}"] = flat(w) @ objective.rows.rows(np.array([row]))[0]
    table = pd.DataFrame(columns, index=pd.Index(log10_t, name="log10_t"))
    table = table.rename_axis(columns=["quantity", "series"]).melt(ignore_index=False).reset_index()
    gaps = curves_of(run, separation, objective, which=["loss", "finite"])
    gaps = gaps[gaps["log10_t"] <= log10_t.max()].rename(columns={"curve": "quantity"})
    return pd.concat([table, gaps[table.columns]], ignore_index=True)
