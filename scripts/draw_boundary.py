from pathlib import Path
from typing import Any

from implicit_bias.datasets.dataset import Dataset
from implicit_bias.measure.plane import Plane
from implicit_bias.plots.boundary import animate, boundary_figure, boundary_numbers
from implicit_bias.plots.style import save
from scripts.stored import results


def main(outputs: list[Path], title: str, **files: Any) -> None:
    stored, features = results(**files), Dataset.load(files["dataset"]).features
    plane = Plane(stored.run, stored.objective, features, stored.theory)
    if outputs[0].suffix == ".gif":
        animate(plane, title, outputs[0])
    else:
        save(boundary_figure(plane, title), boundary_numbers(plane), outputs[0])
