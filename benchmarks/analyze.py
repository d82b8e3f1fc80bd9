"""`implicit-bias analyze` from a cold start.

python -m benchmarks.analyze
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer

from benchmarks.common import fashion_pair, report, seconds

COMMAND = Path(sys.executable).with_name("implicit-bias")


def command_seconds(*arguments: str | Path) -> float:
    run = partial(subprocess.run, [COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)
    return seconds(run, repeats=1)


def analyses(folder: Path) -> None:
    load_breast_cancer(as_frame=True).frame.to_csv(folder / "cancer.csv", index=False)
    X, y = fashion_pair(1, 8)
    np.savez(folder / "fashion.npz", X=X, y=y)
    report("--help, s", command_seconds("--help"), at_most=0.5)
    for name, file, target in [
        ("breast cancer as CSV", "cancer.csv", 15),
        ("Fashion-MNIST 1 and 8 as NPZ", "fashion.npz", 90),
    ]:
        arguments = ["analyze", folder / file, "--out", folder / name]
        cold, again = command_seconds(*arguments), command_seconds(*arguments)
        report(f"analyze {name}, cold, s", cold, at_most=target, note=f"again: {again:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        analyses(Path(scratch))
