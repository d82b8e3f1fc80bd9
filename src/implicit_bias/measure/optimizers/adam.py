"""Figure 3, continued: Adam's return to ŵ, which the paper's 2·10⁶ steps are too few to show."""

import numpy as np
import pandas as pd

from implicit_bias.descent.run import Run
from implicit_bias.measure import quantities
from implicit_bias.measure.claims.check import Check, verdict
from implicit_bias.measure.claims.record import Claim, source_of
from implicit_bias.problem.objective import Objective
from implicit_bias.theory.asymptote import Asymptote
from implicit_bias.theory.prediction import Prediction


def adam_returns(run: Run, prediction: Prediction, objective: Objective, **names: str) -> Claim:
    """Section 4.3, against the caption of Figure 3: with ε > 0, Adam ends at ŵ log t + w̃.

    Once the gradient is far below ε, Adam is a heavy ball at the effective step η/ε, which
    `prediction` is for. So dw/d log t → ŵ, measured over the second half of log t, and the
    support's margins are those of ŵ log t + w̃. From the hand-over on, the residual falls as t^(−κ).
    """
    s = run.log10_t * np.log(10)
    half, w_hat = int(np.searchsorted(s, s[-1] / 2)), prediction.w_hat
    residual = np.exp(-prediction.kappa * max(s[half] - np.log(run.handover or np.inf), 0))
    numerical = run.error * np.linalg.norm(run.w[-1]) + 1e-15 * np.linalg.norm(w_hat) * s[-1]

    slope = (run.w[-1] - run.w[half]) / (s[-1] - s[half])
    length = np.linalg.norm(w_hat)
    heading = Check(
        "‖dw/d log t − ŵ‖",
        s[-1:],
        np.linalg.norm(slope - w_hat),
        "=",
        0,
        {"residual": residual * length, "numerical error": 2 * numerical / (s[-1] - s[half])},
        scale=length,
    )
    off = run.w[-1] - Asymptote(prediction, prediction.effective_step, None).w(s[-1:])[0]
    offset = Check(
        "the support's margins less those of ŵ log t + w̃, at the step η/ε",
        s[-1:],
        np.abs(objective.margins(off)[objective.per_margin(prediction.on_margin)]).max(),
        "=",
        0,
        {"residual": residual, "numerical error": numerical * objective.row_norms().max()},
        scale=1,
    )
    return verdict([heading, offset], loss="logistic", source=source_of(adam_returns), **names)


def continued_curves(
    runs: dict[str, Run], w_hat: np.ndarray, objective: Objective, published: int
) -> pd.DataFrame:
    """Panels B to E as base-10 logarithms. The norm is divided by that at step `published`."""
    tables = []
    for name, run in runs.items():
        log_norm = np.log10(quantities.norm(run.w))
        with np.errstate(divide="ignore", invalid="ignore"):  # A gap may be 0 to rounding.
            logs = {
                "norm_over_final": log_norm - np.interp(np.log10(published), run.log10_t, log_norm),
                "mean_loss": quantities.log_loss(run.w, objective) / np.log(10)
                - np.log10(objective.total_weight),
                "angle_gap": np.log10(quantities.direction_gap(run.w, w_hat) ** 2 / 2),
                "margin_gap": np.log10(quantities.margin_gap(run.w, w_hat, objective)),
            }
        table = pd.DataFrame({"curve": name, "log10_t": run.log10_t} | logs)
        tables.append(
            table.melt(["curve", "log10_t"], var_name="quantity", value_name="log10_value")
        )
    return pd.concat(tables, ignore_index=True)
