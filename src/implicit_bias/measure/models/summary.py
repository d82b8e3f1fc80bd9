"""Where a model's run has ended, as numbers and in words."""

import pandas as pd

_SENTENCES = {
    "margin_growth": "smallest margin / log t: {:.6g}",
    "normalised_margin": "normalised margin: {:.6g}",
    "kkt_residual": "KKT residual: {:.2g}",
    "l2_gap": "direction gap to the ℓ2 max margin: {:.2g}",
    "l1_gap": "direction gap to the ℓ1 max margin: {:.2g}",
}


def model_summary(curves: pd.DataFrame) -> dict[str, float]:
    """The last value of each of the model's curves."""
    end = curves["log10_t"].max()
    last = curves[(curves["log10_t"] == end) & (curves["series"] == "descent")].set_index("curve")
    values = {name: float(last.at[name, "value"]) for name in _SENTENCES if name in last.index}
    return {"log10_t": float(end), "log10_loss": float(last.at["loss", "log10_value"])} | values


def model_answer(summary: dict[str, float]) -> list[str]:
    fit = "classifies every sample" if "margin_growth" in summary else "does not fit the data"
    return [
        f"At t = 10^{summary['log10_t']:.7g} the model {fit}; "
        f"its loss is 10^{summary['log10_loss']:.7g}.",
        *(
            f"  {text.format(summary[name])}"
            for name, text in _SENTENCES.items()
            if name in summary
        ),
    ]
