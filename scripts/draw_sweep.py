from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from implicit_bias.measure.sweep_table import by_step_size, labelled, over_time
from implicit_bias.plots.style import save
from implicit_bias.plots.sweep import step_size_figure, time_figure


def main(outputs: list[Path], runs: list[str], labels: list[dict[str, Any]], step: str) -> None:
    parts = [labelled(np.load(path), **label) for path, label in zip(runs, labels, strict=True)]
    table, dataset = pd.concat(parts, ignore_index=True), labels[0]["dataset"]
    bands = by_step_size(table, step)
    save(step_size_figure(bands, step, dataset), bands, outputs[0])
    for loss, rows in table.groupby("loss", sort=False):
        bands = over_time(rows, step)
        path = outputs[0].with_stem(f"time-{loss}")
        save(time_figure(bands, step, f"{dataset}, {loss} loss"), bands, path)
