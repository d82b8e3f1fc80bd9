from pathlib import Path

import pandas as pd

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.repeats import Repeats
from implicit_bias.measure.paper import over_seeds, paper_curves, plane_numbers
from implicit_bias.plots.paper import paper_figure
from implicit_bias.plots.style import save
from implicit_bias.problem.objective import Objective
from implicit_bias.theory.predict import predict


def main(outputs: list[Path], dataset: str, runs: dict[str, str]) -> None:
    data = Dataset.load(dataset)
    w_hat = predict(data.X, data.y).w_hat
    loaded = {name: Repeats.load(path) for name, path in runs.items()}
    plane = plane_numbers(data, {name: run.w[0, -1] for name, run in loaded.items()}, w_hat)
    curves = paper_curves(Objective.of(data.X, data.y), loaded, w_hat)
    clock = "epochs" if any(run.settings["batch_size"] for run in loaded.values()) else "steps"
    save(paper_figure(plane, curves, clock), pd.concat([over_seeds(curves), plane]), outputs[0])
