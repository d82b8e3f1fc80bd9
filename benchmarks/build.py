"""The default build, cold and with nothing to do: python -m benchmarks.build"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import BASELINE, CHECKOUT, baseline, report, seconds

CORES = 2


def build(checkout: Path, folder: str, *arguments: str, repeats: int = 1) -> float:
    """The seconds that this checkout's workflow takes in that folder."""
    command = [sys.executable, "-m", "snakemake", f"-c{CORES}", f"-s{checkout / 'Snakefile'}"]
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(checkout / "src")}}
    return seconds(
        lambda: subprocess.run([*command, *arguments], check=True, capture_output=True, **options),
        repeats,
    )


def compare(name: str, old: Path, *arguments: str) -> None:
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        _report(name, build(old, one, *arguments), build(CHECKOUT, other, *arguments))


def _report(name: str, before: float, now: float) -> None:
    note = f"{now:.1f} s against {before:.1f} s"
    report(f"{name}, times {BASELINE}", before / now, at_least=2, note=note)


def main() -> None:
    with baseline() as old, TemporaryDirectory() as one, TemporaryDirectory() as other:
        _report("cold default build", build(old, one), build(CHECKOUT, other))
        (old / "Snakefile").write_text("")
        idle, empty = build(CHECKOUT, other, repeats=3), build(old, one, repeats=3)
        note = f"{idle:.2f} s against {empty:.2f} s"
        report("nothing to do, over an empty Snakefile", idle / empty, at_most=1.5, note=note)


if __name__ == "__main__":
    main()
