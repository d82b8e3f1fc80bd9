from pathlib import Path
from typing import Any

from implicit_bias.measure.ray import ray_table
from implicit_bias.plots.ray import ray_figure
from implicit_bias.plots.style import save
from scripts.stored import results


def main(outputs: list[Path], title: str, **files: Any) -> None:
    stored = results(**files)
    table = ray_table(stored.run, stored.theory, stored.objective)
    save(ray_figure(table, title), table, outputs[0])
