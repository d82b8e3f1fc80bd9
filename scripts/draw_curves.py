from pathlib import Path

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.descent.run import Run
from implicit_bias.measure.curves import curves
from implicit_bias.plots.curves import save_curves
from implicit_bias.theory.prediction import Prediction


def main(outputs: list[Path], dataset: str, prediction: str, run: str, title: str) -> None:
    data = Dataset.load(dataset)
    validation = {"X_validation": data.X_validation, "y_validation": data.y_validation}
    table = curves(Run.load(run), Prediction.load(prediction), data.X, data.y, **validation)
    save_curves(table, outputs[0].parent, title)
