from pathlib import Path

import pandas as pd

from implicit_bias.measure.curves import curves_of
from implicit_bias.plots.plot import joined, panels_figure
from implicit_bias.plots.style import current_style, save
from scripts.stored import results


def main(outputs: list[Path], runs: dict[str, list[dict]], models: dict, title: str | None) -> None:
    def curves(label: str) -> list[pd.DataFrame]:
        seeds = (results(**files, model=models[label]) for files in runs[label])
        return [curves_of(*stored, current_style().panels) for stored in seeds]

    table = joined({label: curves(label) for label in runs})
    save(panels_figure(table, current_style(), title), table, outputs[0])
