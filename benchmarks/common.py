"""What the benchmarks share: timing, reporting against a target, and Fashion-MNIST."""

import gzip
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

CHECKOUT = Path(__file__).parents[1]
BASELINE = "d21846b"  # The commit that gains in speed are measured against.
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist.


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of several wall-clock times."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def report(
    name: str, value: float, *, at_least: float = 0, at_most: float = np.inf, note: str = ""
) -> None:
    target = f"≥ {at_least:g}" if at_least else f"≤ {at_most:g}"
    verdict = "met" if at_least <= value <= at_most else "MISSED"
    print(f"{name:<58} {value:>9.3g}  {target:<8} {verdict:<7}{note}", flush=True)


@contextmanager
def baseline() -> Iterator[Path]:
    """A checkout of BASELINE. To run it with these libraries, put its src/ on PYTHONPATH."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", BASELINE], cwd=CHECKOUT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", "."], cwd=folder, check=True)
        yield Path(folder)


def fashion_pair(first: int, second: int) -> tuple[np.ndarray, np.ndarray]:
    """Two classes of the training set: 12,000 × 784, pixels over 255."""

    def read(name: str, header: int) -> np.ndarray:
        content = gzip.decompress((FASHION_MNIST / name).read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    y = read("train-labels-idx1-ubyte.gz", 8)
    chosen = np.isin(y, [first, second])
    return read("train-images-idx3-ubyte.gz", 16).reshape(-1, 784)[chosen] / 255, y[chosen]
