from pathlib import Path

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.run import Run
from implicit_bias.measure.curves import curves_of
from implicit_bias.plots.curves import save_curves
from implicit_bias.theory.prediction import Prediction


def main(outputs: list[Path], dataset: str, prediction: str, run: str, title: str) -> None:
    data, iterates = Dataset.load(dataset), Run.load(run)
    objective = data.objective(iterates.settings["loss"])
    table = curves_of(iterates, Prediction.load(prediction), objective, data.validation(objective))
    save_curves(table, outputs[0].parent, title)
