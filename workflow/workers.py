"""Processes that run one job after another, so that imports and compiled programs are reused."""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Lock

from snakemake.exceptions import WorkflowError

RUNNER = [sys.executable, "-P", str(Path(__file__).with_name("runner.py"))]

# Snakemake sets these variables, with the suffix _THREADS, for a shell command too.
_POOLS = ["OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM"]
_JOBS_EACH = 200  # Then a new worker takes over, which bounds the memory of compiled programs.

_idle: dict[tuple, list[tuple[Popen[str], int]]] = defaultdict(list)
_idle_lock = Lock()


def run_in_worker(first_output: str, threads: int, own_code: list[str]) -> None:
    """The user's own code may change global state, so it meets only jobs that share it."""
    with _idle_lock:
        idle = _idle[threads, *own_code]
        worker, jobs = idle.pop() if idle else (None, 0)
    if worker is None or worker.poll() is not None:
        worker = _new_worker(threads)
    assert worker.stdin and worker.stdout
    print(json.dumps(first_output), file=worker.stdin, flush=True)
    status = worker.stdout.readline()
    if status == "0\n" and jobs < _JOBS_EACH:
        idle.append((worker, jobs + 1))
    else:
        worker.communicate()
    if status != "0\n":
        raise WorkflowError(
            "The job failed." if status else "The job crashed, was stopped or ran out of memory."
        )


def _new_worker(threads: int) -> Popen[str]:
    """It ends when its input does, and so with the build."""
    environment = os.environ | {f"{pool}_THREADS": str(threads) for pool in _POOLS}
    return Popen(RUNNER, stdin=PIPE, stdout=PIPE, text=True, env=environment)
