"""A network's history as Table 1, and as the four effects that the paper reports."""

from functools import partial

import numpy as np
import pandas as pd

from implicit_bias.measure.claims.record import Claim, Relation, holds
from implicit_bias.network.history import MEASURES, History

SHORTEST_WINDOW = 4  # The last epoch over the first.
PARTS = 3  # Of the window. A trend has to hold in each.
LEAST_GROWTH = 0.02  # Per decade of epochs, as a share.
# Both tolerances are shares of the predicted value, and would catch an error of a tenth.
SLOPE_TOLERANCE = 0.05
ERROR_TOLERANCE = 0.08  # About three of the digits' forty misclassified images.


def history_table(history: History) -> pd.DataFrame:
    return pd.DataFrame({name: getattr(history, name) for name in ["epoch", *MEASURES]})


def table1(history: History, dataset: str, published: pd.DataFrame) -> pd.DataFrame:
    """Our rows at the published epochs and at our last one."""
    table = history_table(history)
    table.insert(0, "dataset", dataset)
    return table[table["epoch"].isin([*published["epoch"], len(table)])]


def beside_published(ours: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """Each of our rows, followed by the paper's for that epoch."""
    both = pd.concat([ours, published.assign(dataset="published")])
    return both.sort_values("epoch", kind="stable")


def fitted_from(history: History) -> int | None:
    """The epoch from which the training error stays zero, if there is one."""
    first = int(history.epoch[history.train_error_percent > 0].max(initial=0)) + 1
    return first if first <= len(history.epoch) else None


def network_claims(history: History, dataset: str) -> list[Claim]:
    """Section 4.2, over the last decade of epochs or what of it has zero training error."""
    end = len(history.epoch)
    begin = max(fitted_from(history) or end, end // 10)
    claim = partial(Claim, dataset=dataset, source="Section 4.2, Table 1")
    if end < SHORTEST_WINDOW * begin:
        reason = f"needs zero training error from a {SHORTEST_WINDOW}th of the {end} epochs on"
        effects = ["train-loss", "norm", "validation-loss", "validation-error"]
        return [claim(id=f"network-{effect}", reason=reason) for effect in effects]
    marks = np.rint(np.geomspace(begin, end, PARTS + 1)).astype(int)

    def slopes(values: np.ndarray) -> np.ndarray:
        """Against the epoch, on log-log axes. A loss that has rounded to zero has none."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.diff(np.log(values[marks - 1])) / np.diff(np.log(marks))

    def judged(
        effect: str, what: str, measured: float, relation: Relation, bound: float, tolerance: float
    ) -> Claim:
        return claim(
            id=f"network-{effect}",
            predicted=bound,
            measured=measured,
            tolerance=tolerance,
            relation=relation,
            passed=None if np.isnan(measured) else holds(measured, relation, bound, tolerance),
            reason=f"{what}, over epochs {begin} to {end}, all with zero training error",
        )

    def grows(effect: str, name: str, values: np.ndarray) -> Claim:
        what = f"the least growth per decade of {name} in {PARTS} spans, as a share"
        return judged(effect, what, 10 ** slopes(values).min() - 1, ">=", LEAST_GROWTH, 0)

    before, after = history.validation_error_percent[[begin - 1, end - 1]]
    falls = f"the flattest log-log slope of the training loss in {PARTS} spans"
    stays = "the last validation error in percent, against the first"
    return [
        judged("train-loss", falls, slopes(history.train_loss).max(), "<=", -1, SLOPE_TOLERANCE),
        grows("norm", "the last layer's norm", history.last_layer_norm),
        grows("validation-loss", "the validation loss", history.validation_loss),
        judged("validation-error", stays, after, "<=", before, ERROR_TOLERANCE * before),
    ]
