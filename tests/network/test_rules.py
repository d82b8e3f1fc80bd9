import os
import signal
import time

import pandas as pd
import pytest

from implicit_bias.network.checkpoint import Checkpoint
from tests.network.binary import write_folder
from tests.workflow.project import Project

HISTORY = "data/network/digits/history.npz"


@pytest.fixture
def project(tmp_path):
    return Project.fresh(tmp_path / "a checkout")


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux to choose cores")
def test_a_killed_build_ends_with_the_bytes_of_an_unbroken_one_on_one_core(project, tmp_path):
    endless = {"network": {"epochs": 1e6}}
    process = project.start(HISTORY, config=endless, start_new_session=True)
    try:
        while not (saved := list(project.root.glob("data/network/digits/*/" + "?" * 16 + ".npz"))):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.05)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    done = len(Checkpoint.load(saved[0]).measures)
    config = {"network": {"epochs": done + 20}}
    assert f"{done} of {done + 20} epochs done" in project.snakemake(HISTORY, config=config)

    other, cores = Project.fresh(tmp_path / "other"), os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # For this thread, and so for what it starts.
    try:
        process = other.start(HISTORY, config=config)
    finally:
        os.sched_setaffinity(0, cores)
    assert f" 0 of {done + 20} epochs done" in process.communicate()[0]
    assert (other.root / HISTORY).read_bytes() == (project.root / HISTORY).read_bytes()


def test_cifar10_runs_from_a_local_copy_and_notices_a_change_in_it(project):
    folder = write_folder(project.root / "my data")
    config = {"cifar10": {"data": "my data", "depth": 8, "epochs": 2, "batch_size": 8}}
    project.snakemake("cifar10", config=config)
    table = pd.read_csv(project.root / "figures/cifar10/table1.csv")
    assert table["dataset"].tolist() == ["cifar10"] + ["published"] * 6
    assert table["epoch"].tolist()[:2] == [2, 50]
    names = ["figure2.csv", "figure2.pdf", "figure2.png", "table1.csv"]
    assert {f"figures/cifar10/{name}" for name in names} <= project.figures().keys()
    assert not (project.root / "figures/table1.csv").exists()

    assert not project.stale("cifar10", config=config)
    write_folder(folder.parent, seed=1)
    assert project.stale("cifar10", config=config) == {"train_cifar10", "draw_cifar10"}


def test_a_dry_run_needs_no_data(project):
    printed = project.snakemake("--dry-run", "cifar10")
    assert "download_cifar10" in printed
    assert "gpu=1" in printed
    absent = {"cifar10": {"data": "absent.tar.gz"}}
    assert project.stale("cifar10", config=absent) == {"train_cifar10", "draw_cifar10"}
    assert "no CIFAR-10 data at absent" in project.snakemake("cifar10", config=absent, fails=True)
