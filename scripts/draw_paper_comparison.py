from pathlib import Path

import pandas as pd

from implicit_bias.measure.paper import comparison
from implicit_bias.plots.comparison import comparison_figure
from implicit_bias.plots.style import save


def main(outputs: list[Path], published: str, curves: dict[str, str]) -> None:
    ours = {int(name.removeprefix("figure")): pd.read_csv(path) for name, path in curves.items()}
    table = comparison(pd.read_csv(published), ours)
    save(comparison_figure(table), table, outputs[0])
