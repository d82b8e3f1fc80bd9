from pathlib import Path

import pandas as pd

from implicit_bias.plots.reach import reach_figure
from implicit_bias.plots.style import save


def main(outputs: list[Path], curve: str) -> None:
    rows = pd.read_csv(curve).query("series == 'descent'")
    if rows.empty:
        raise ValueError(f"reach draws the curve “direction”, but this run has none in {curve}")
    save(reach_figure(rows), rows, outputs[0])
