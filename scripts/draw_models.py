from pathlib import Path
from typing import Any

import pandas as pd

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.run import Run
from implicit_bias.measure.plane import Plane
from implicit_bias.plots import models
from implicit_bias.plots.style import save


def main(
    outputs: list[Path],
    numbers: str,
    dataset: str,
    first_run: str,
    name: str,
    titles: dict[str, str],
    model: Any,
) -> None:
    table = pd.read_csv(numbers, converters={"run": str}, float_precision="round_trip")
    if name == "two-layer":
        data, run = Dataset.load(dataset), Run.load(first_run).with_model(model)
        plane = Plane(run, data.objective(), data.features)
        figure = models.two_layer_figure(table, titles, plane)
    else:
        draw = models.passage_figure if name == "passage" else models.deep_linear_figure
        figure = draw(table, titles)
    save(figure, table, outputs[0])
