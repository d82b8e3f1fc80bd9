"""Exact steps against a NumPy loop, and a first descent: python -m benchmarks.steps"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import implicit_bias as ib
from benchmarks.common import CHECKOUT, baseline, report, seconds

FIRST = """
import time
from sklearn.datasets import load_breast_cancer
X, y = load_breast_cancer(return_X_y=True)
started = time.perf_counter()
import implicit_bias as ib
ib.descend(X, y, log10_t=300)
print(time.perf_counter() - started)
"""


def numpy_descent(X: np.ndarray, step: float, steps: int) -> np.ndarray:
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w += step * (X.T @ (1 / (1 + np.exp(X @ w))))
    return w


def first_descent() -> None:
    def best(checkout: Path) -> float:
        command, paths = [sys.executable, "-c", FIRST], {"PYTHONPATH": str(checkout / "src")}
        return min(
            float(subprocess.check_output(command, env=os.environ | paths)) for _ in range(3)
        )

    with baseline() as old:
        before, now = best(old), best(CHECKOUT)
    note = f"{now:.2f} against {before:.2f} s"
    report(
        "first descent, breast cancer to 10^300, times before", before / now, at_least=3, note=note
    )


def against_numpy() -> None:
    """Warm, and through `descend`, so that the checks and the setting up count against us."""
    rng = np.random.default_rng(0)
    for shape, steps, target in [
        ((16, 2), 300_000, 10),
        ((100, 5000), 30_000, 10),
        ((1000, 100), 50_000, 1.5),
        ((10_000, 700), 1000, 1),
        ((12_000, 784), 1000, 1),
    ]:
        X = rng.normal(0.1, 1, shape)
        step = 1 / np.square(X).sum()
        ours = partial(ib.descend, X, log10_t=[np.log10(steps)], step_size=step, exact=True)
        theirs = partial(numpy_descent, X, step, steps)
        np.testing.assert_allclose(ours().w[0], theirs(), rtol=1e-7, atol=1e-10)
        our_time, their_time = seconds(ours, 2), seconds(theirs, 2)
        report(
            f"exact GD at {shape[0]} × {shape[1]}, times a NumPy loop",
            their_time / our_time,
            at_least=target,
            note=f"{1e6 * our_time / steps:.3g} against {1e6 * their_time / steps:.3g} µs a step",
        )


if __name__ == "__main__":
    first_descent()
    against_numpy()
