"""Far times for Adam and SGD: python -m benchmarks.optimizers

With --exact, each equation is instead compared with 10⁸ exact steps, which takes some minutes.
"""

import sys
from functools import partial

import numpy as np
from sklearn import datasets

import implicit_bias as ib
from benchmarks.common import report, seconds
from benchmarks.log_time import paper_rows
from implicit_bias.measure.quantities import norm

METHODS = {
    "Adam": {"optimizer": "adam"},
    "SGD": {"batch_size": 4},
    "AdaGrad": {"optimizer": "adagrad"},
    "Nesterov": {"optimizer": "nesterov"},
    "SGD with momentum": {"batch_size": 4, "optimizer": "momentum", "momentum": 0.5},
    "SGD in epochs": {"batch_size": 4, "replacement": False},
}


def speed() -> None:
    X, y = datasets.load_digits(return_X_y=True)
    pair = np.isin(y, [3, 8])
    for name, data, target in [
        ("Figure 3", (paper_rows(3),), 1),
        ("Figure 4", (paper_rows(4),), 1),
        ("digits 3 against 8", (X[pair], y[pair]), 10),
    ]:
        for method in ("Adam", "SGD"):
            run = partial(ib.descend, *data, **METHODS[method])
            run(log10_t=2)  # Compiles.
            time = seconds(partial(run, log10_t=1e6), repeats=2)
            report(f"{method} on {name} to log10_t = 10^6, seconds", time, at_most=target)


def against_exact_steps() -> None:
    rng = np.random.default_rng(16)
    rows = rng.normal(size=(30, 4)) * [0.3, 1, 3, 10]
    rows = rows * np.sign(rows[:, :1]) + [0.1, 0, 0, 0]
    y = np.arange(9) % 3
    sets = {"30 × 4": (rows,), "3 classes": (rng.normal(size=(9, 3)) + 3 * np.eye(3)[y], y)}
    times = np.linspace(6.1, 8, 20)
    for name, data in sets.items():
        for method, settings in METHODS.items():
            if len(data) == 2 and method not in ("Adam", "SGD"):  # Softmax steps are dearer.
                continue
            run = ib.descend(*data, log10_t=times, **settings)
            exact = ib.descend(*data, log10_t=times, exact=True, **settings).w
            error = (norm(run.w - exact) / norm(exact)).max()
            note = f"error {error:.1e}, hand-over at {run.handover}"
            report(
                f"{method} on {name}: error over run.error", error / run.error, at_most=1, note=note
            )
            if method == "Adam":
                report(f"{method} on {name}: error", error, at_most=1e-7)


if __name__ == "__main__":
    against_exact_steps() if "--exact" in sys.argv else speed()
