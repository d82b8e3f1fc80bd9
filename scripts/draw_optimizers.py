from pathlib import Path

import pandas as pd

from implicit_bias.measure.optimizers.claims import NEAR
from implicit_bias.plots.optimizers import margins_figure
from implicit_bias.plots.style import save


def main(outputs: list[Path], gaps: str, titles: dict[str, str]) -> None:
    table = pd.read_csv(gaps, converters={"run": str}, float_precision="round_trip")
    save(margins_figure(table, titles, NEAR), table, outputs[0])
