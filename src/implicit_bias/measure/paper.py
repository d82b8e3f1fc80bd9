"""The curves of the paper's Figures 1, 3 and 4, and how they compare with the published ones."""

import numpy as np
import pandas as pd

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.repeats import Repeats
from implicit_bias.measure import quantities
from implicit_bias.problem.objective import Objective

TOLERANCE = 0.05  # Of a published value. They were read from the paper's drawings.


def plane_numbers(data: Dataset, last: dict[str, np.ndarray], w_hat: np.ndarray) -> pd.DataFrame:
    """Panel A: the points by class, and the normals: each run's last iterate, and ŵ."""
    if w_hat.shape != (2,):
        raise ValueError("the paper's figures need a dataset with two features and two classes")
    positive = np.full(len(data.X), True) if data.y is None else data.y == np.unique(data.y)[1]
    normals = last | {"max-margin": w_hat}
    x1, x2 = np.vstack([data.X, *normals.values()]).T
    return pd.DataFrame(
        {
            "curve": [*np.where(positive, "positive", "negative"), *normals],
            "quantity": ["point"] * len(data.X) + ["normal"] * len(normals),
            "x1": x1,
            "x2": x2,
        }
    )


def paper_curves(objective: Objective, runs: dict[str, Repeats], w_hat: np.ndarray) -> pd.DataFrame:
    """Panels B to E, with a row for each seed and time."""
    tables = []
    for name, run in runs.items():
        w, descended = np.concatenate(run.w), objective.with_loss(run.settings["loss"])
        norms = np.linalg.norm(run.w, axis=2)
        measured = {
            "norm_over_final": norms / norms[:, -1:],
            "mean_loss": np.exp(quantities.log_loss(w, descended)) / objective.total_weight,
            "angle_gap": quantities.direction_gap(w, w_hat) ** 2 / 2,  # 1 − cos would cancel.
            "margin_gap": quantities.margin_gap(w, w_hat, objective),
        }
        for quantity, values in measured.items():
            labels = {"curve": name, "quantity": quantity, "t": np.tile(run.epochs, len(run.w))}
            tables.append(pd.DataFrame(labels | {"value": values.ravel()}))
    return pd.concat(tables, ignore_index=True)


def over_seeds(curves: pd.DataFrame) -> pd.DataFrame:
    values = curves.groupby(["curve", "quantity", "t"], sort=False)["value"]
    return values.agg(value="mean", lowest="min", highest="max").reset_index()


def comparison(published: pd.DataFrame, curves: dict[int, pd.DataFrame]) -> pd.DataFrame:
    """Each published value beside ours, by figure number. Ours is missing where we did not run."""
    theirs = published.melt(["figure", "curve", "t"], var_name="quantity", value_name="published")
    ours = pd.concat(curves, names=["figure", None]).reset_index("figure")
    ours = ours.drop(columns=["x1", "x2"]).rename(columns={"value": "ours"})
    table = theirs.merge(ours, how="left")
    table["relative_difference"] = table["ours"] / table["published"] - 1
    within = (table["relative_difference"].abs() <= TOLERANCE).astype("boolean")
    table["within_5_percent"] = within.mask(table["ours"].isna())
    return table
