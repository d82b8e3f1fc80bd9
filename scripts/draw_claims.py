import json
from pathlib import Path

from implicit_bias.plots.claims import group_figure, line_table
from implicit_bias.plots.style import save


def main(outputs: list[Path], lines: list[str], groups: dict[str, list[str]]) -> None:
    every = [line for path in lines for line in json.loads(Path(path).read_bytes())]
    for name, ids in groups.items():
        chosen = [line for id in ids for line in every if line["id"] == id]
        save(group_figure(chosen), line_table(chosen), outputs[0].with_stem(name))
