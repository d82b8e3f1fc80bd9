"""`implicit-bias analyze` from a cold start, beside the baseline's.

python -m benchmarks.analyze
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.datasets import load_breast_cancer

from benchmarks.common import CHECKOUT, baseline, fashion_pair, report, seconds

COMMAND = Path(sys.executable).with_name("implicit-bias")


def cold_seconds(checkout: Path, file: Path, repeats: int) -> float:
    def analyze() -> None:
        with TemporaryDirectory() as out:
            subprocess.run(
                [COMMAND, "analyze", file, "--out", out],
                env=os.environ | {"PYTHONPATH": str(checkout / "src")},
                check=True,
                stdout=subprocess.DEVNULL,
            )

    return seconds(analyze, repeats)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, baseline() as old:
        cancer, fashion = Path(scratch, "cancer.csv"), Path(scratch, "fashion.npz")
        load_breast_cancer(as_frame=True).frame.to_csv(cancer, index=False)
        X, y = fashion_pair(1, 8)
        np.savez(fashion, X=X, y=y)
        for file, repeats in [(cancer, 3), (fashion, 1)]:
            ours, theirs = (cold_seconds(each, file, repeats) for each in (CHECKOUT, old))
            note = f"{ours:.2f} s against {theirs:.2f} s"
            report(f"analyze {file.name}, speed-up", theirs / ours, at_least=2, note=note)
