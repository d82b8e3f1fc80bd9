"""The log-time engine against its targets: python -m benchmarks.log_time [--slow]

With --slow it also runs the baseline on many classes, and the largest last layer, for minutes.
"""

import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jax
import numpy as np
from sklearn import datasets

import implicit_bias as ib
from benchmarks.common import CHECKOUT, baseline, fashion_pair, report, seconds

PAPER = Path(__file__).parents[1] / "data" / "paper"
STEPPED = 10**7  # The loops are timed on this many steps. Each step costs the same.


LAST_LAYER = """
import resource, sys, time
import numpy as np
import implicit_bias as ib

classes, each, features = map(int, sys.argv[1:])
rng, y = np.random.default_rng(0), np.arange(classes * each) % classes
X = rng.normal(size=(len(y), features)) + rng.normal(size=(classes, features))[y] / 2
started = time.perf_counter()
ib.descend(X, y, log10_t=100)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def warm_seconds(work: Callable[[], object]) -> float:
    work()
    return seconds(work)


def paper_rows(figure: int) -> np.ndarray:
    table = np.genfromtxt(PAPER / f"figure{figure}-points.csv", delimiter=",", names=True)
    return np.column_stack([table["x1"], table["x2"]]) * table["label"][:, None]


def against_compiled_loops() -> None:
    X = paper_rows(1)
    step = 1 / np.linalg.norm(X, 2) ** 2

    def update(_: int, w: jax.Array) -> jax.Array:
        return w + step * (1 / (1 + jax.numpy.exp(X @ w))) @ X

    with jax.enable_x64(True):
        loop = jax.jit(partial(jax.lax.fori_loop, 0, STEPPED, update))
        plain = warm_seconds(lambda: loop(np.zeros(2)).block_until_ready())
    exact = warm_seconds(partial(ib.descend, X, log10_t=[np.log10(STEPPED)], exact=True))
    theirs = min(plain, exact) * 10**9 / STEPPED
    ours = warm_seconds(partial(ib.descend, X, log10_t=9))
    report(
        "16 × 2 to t = 10^9, times the fastest compiled loop",
        theirs / ours,
        at_least=1000,
        note=f"{1e3 * ours:.3g} ms against {theirs:.3g} s",
    )


def small_sets() -> None:
    for figure in [1, 3, 4]:
        time = warm_seconds(partial(ib.descend, paper_rows(figure), log10_t=1e6))
        report(f"Figure {figure}'s data to log10_t = 10^6, seconds", time, at_most=1)
    for name, classes in [
        ("iris", [0, 1]),
        ("iris", [0, 1, 2]),
        ("wine", [0, 1, 2]),
        ("breast_cancer", [0, 1]),
        ("digits", [3, 8]),
        ("digits", range(10)),
    ]:
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        chosen = np.isin(y, classes)
        time = warm_seconds(partial(ib.descend, X[chosen], y[chosen], log10_t=300))
        report(f"{name}, {len(classes)} classes, to log10_t = 300, seconds", time, at_most=1)


def fashion() -> None:
    X, y = fashion_pair(1, 8)
    time = seconds(partial(ib.descend, X, y, log10_t=1e6), 1)
    report("Fashion-MNIST 12,000 × 784 to log10_t = 10^6, seconds", time, at_most=30)


def last_layer(checkout: Path, *shape: int) -> list[float]:
    """The seconds and the peak megabytes of a fresh process."""
    command = [sys.executable, "-c", LAST_LAYER, *map(str, shape)]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    return [float(word) for word in subprocess.check_output(command, env=environment).split()]


def many_classes(slow: bool) -> None:
    name, (time, megabytes) = "400 × 256, 20 classes, to 10^100", last_layer(CHECKOUT, 20, 20, 256)
    report(f"{name}, megabytes", megabytes, at_most=500, note=f"{time:.2f} s")
    if slow:
        with baseline() as old:
            before = last_layer(old, 20, 20, 256)[0]
        report(f"{name}, speed-up", before / time, at_least=10, note=f"against {before:.0f} s")
        time, megabytes = last_layer(CHECKOUT, 100, 50, 512)
        print(f"5,000 × 512, 100 classes, to 10^100: {time:.0f} s and {megabytes:.0f} MB")


def growth() -> None:
    costs = []
    for samples in [10_000, 100_000]:
        X = np.random.default_rng(0).normal(size=(samples, 50))
        work = partial(ib.descend, X, X[:, 0] > X[:, 1], log10_t=300)
        tracemalloc.start()
        work()
        memory = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        costs.append([seconds(work, 1), memory])
    for name, few, many in zip(["time", "NumPy's memory"], *costs, strict=True):
        report(f"100,000 × 50 over 10,000 × 50, {name}", many / few, at_most=11)


if __name__ == "__main__":
    many_classes(slow="--slow" in sys.argv)  # First, as a child inherits this process's peak.
    against_compiled_loops()
    small_sets()
    fashion()
    growth()
