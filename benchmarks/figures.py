"""A dataset's panels, drawn and saved as PDF, PNG and CSV: python -m benchmarks.figures"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.datasets import load_wine

import implicit_bias as ib
from benchmarks.common import BASELINE, CHECKOUT, baseline, report

# It prints the processor time of a panel, in the best of four rounds.
DRAW = """
import pathlib, time, pandas
from implicit_bias.plots.curves import curve_figure
from implicit_bias.plots.style import journal_style, save

curves, rounds = pandas.read_csv("table").groupby("curve"), []
for _ in range(4):
    started = time.process_time()
    with journal_style():
        for name, rows in curves:
            save(curve_figure(rows, "wine"), rows, pathlib.Path(name))
    rounds.append((time.process_time() - started) / len(curves))
print(min(rounds))
"""


def panel_seconds(checkout: Path, folder: str) -> float:
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    return float(subprocess.check_output([sys.executable, "-c", DRAW], cwd=folder, env=environment))


def main() -> None:
    X, y = load_wine(return_X_y=True)
    table = ib.curves(ib.descend(X, y, log10_t=1e4), ib.predict(X, y), X, y)
    with baseline() as old, TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table"))
        before, now = panel_seconds(old, folder), panel_seconds(CHECKOUT, folder)
    note = f"{now:.3f} s against {before:.3f} s"
    report(f"a saved panel, times {BASELINE}", before / now, at_least=2, note=note)


if __name__ == "__main__":
    main()
