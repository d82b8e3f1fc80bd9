"""`snakemake sweep`, cold, against the baseline and NumPy: python -m benchmarks.sweep"""

import json
import time
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.build import CORES, build, compare
from benchmarks.common import CHECKOUT, baseline, report
from implicit_bias.datasets.dataset import Dataset

BATCH = 4
SWEEP = {
    "datasets": ["figure4"],
    "losses": ["logistic"],
    "optimizers": [{"name": "sgd", "batch_size": BATCH}],
    "step_scales": {"from": 0.01, "to": 10, "count": 100},
    "seeds": 10,
}


def numpy_sgd(X: np.ndarray, seed: int, step_size: np.ndarray, steps: int) -> np.ndarray:
    """The final norms. w has a column for each step size."""
    w = np.zeros((X.shape[1], len(step_size)))
    for rows in X[np.random.default_rng(seed).integers(len(X), size=(steps, BATCH), dtype="u4")]:
        w += step_size * rows.T.dot(1 / (1 + np.exp(rows.dot(w))))
    return np.linalg.norm(w, axis=0)


def beside_numpy(log10_t: int) -> tuple[float, float]:
    """Our seconds and NumPy's, once the two agree on every run's final norm."""
    with TemporaryDirectory() as folder:
        ours = build(CHECKOUT, folder, *_arguments(log10_t))
        table = pd.read_csv(Path(folder, "figures/sweep/runs.csv"))
        X = Dataset.load(Path(folder, "data/datasets/figure4.npz")).objective().X
    last = table[table["log10_t"] == log10_t]
    jobs = [(X, seed, s.to_numpy(), 10**log10_t) for seed, s in last.groupby("seed")["step_size"]]
    with get_context("fork").Pool(CORES) as pool:
        started = time.perf_counter()
        norms = pool.starmap(numpy_sgd, jobs, chunksize=1)
        theirs = time.perf_counter() - started
    np.testing.assert_allclose(last["norm"], np.ravel(norms), rtol=1e-9)
    return ours, theirs


def _arguments(log10_t: int) -> list[str]:
    return ["sweep", "--config", f"sweep={json.dumps(SWEEP | {'log10_t': log10_t})}"]


def main() -> None:
    with baseline() as old:
        compare("config/sweep.yaml, cold", old, "sweep")
        compare("10 seeds × 100 step sizes × 10⁵ SGD steps", old, *_arguments(5))
    ours, theirs = beside_numpy(6)
    note = f"{ours:.1f} s against {theirs:.1f} s, which has no imports, table or figures"
    report("10⁶ steps, times NumPy batched over step sizes", theirs / ours, at_least=2, note=note)


if __name__ == "__main__":
    main()
