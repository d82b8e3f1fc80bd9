"""The workflow on a real Slurm. `make test-slurm` names this file; plain pytest passes it by."""

import ipaddress
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.network.binary import write_folder
from tests.slurm.cluster import ask, private_slurm
from tests.workflow.project import CHECKOUT, MINIATURE

ON_SLURM = [
    f"--profile={CHECKOUT / 'profiles/slurm'}",
    "--slurm-status-command=squeue",  # This cluster keeps no accounts for sacct.
    "--slurm-init-seconds-before-status-checks=8",
    "--seconds-between-status-checks=8",
]
TABLE = "figures/sweep/runs.csv"


@pytest.fixture(scope="module")
def cluster():
    with private_slurm() as environment:
        yield environment


def snakemake(folder, *arguments, environment=None, fails=False):
    folder.mkdir(exist_ok=True)
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", f"--snakefile={CHECKOUT / 'Snakefile'}", *arguments],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert (done.returncode != 0) == fails, done.stdout
    return done.stdout


def submitted(cluster, folder, fields="%T"):
    """These of squeue's fields, for each Slurm job that came from this folder."""
    jobs = ask(cluster, "squeue", "--noheader", "--states=all", f"--format={fields}|%Z")
    pairs = (job.split("|") for job in jobs.splitlines())
    return sorted(values for values, origin in pairs if Path(origin) == folder)


def written(folder, pattern):
    return {file.relative_to(folder): file.stat().st_mtime_ns for file in folder.glob(pattern)}


def test_the_daemons_listen_on_loopback_only(cluster):
    addresses = [
        connection.laddr.ip
        for daemon in psutil.Process(os.getpid()).children()
        for connection in daemon.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert len(addresses) == 2
    assert all(ipaddress.ip_address(address).is_loopback for address in addresses)


def test_the_example_sweep_equals_the_local_one_and_shares_its_cache(cluster, tmp_path):
    local, remote = tmp_path / "local", tmp_path / "on the cluster"
    snakemake(remote, "sweep", *ON_SLURM, environment=cluster)
    snakemake(local, TABLE)
    assert (remote / TABLE).read_bytes() == (local / TABLE).read_bytes()
    assert (remote / "figures/sweep/iris/step_size.pdf").is_file()

    states = submitted(cluster, remote)
    assert set(states) == {"COMPLETED"}
    assert len(states) <= len(written(remote, "logs/**/*.log")) / 4
    # Eight runs of 20 minutes take turns on one core.
    assert submitted(cluster, remote, "%C %l").count("1 2:40:00") == 2

    assert "Nothing to be done" in snakemake(remote, "sweep", *ON_SLURM, environment=cluster)
    assert "Nothing to be done" in snakemake(remote, "sweep")
    assert submitted(cluster, remote) == states


def test_only_what_changed_is_run_again(cluster, tmp_path):
    def runs_after(*changes, where=ON_SLURM):
        arguments = [TABLE, *where, "--configfile", MINIATURE, "--config", *changes]
        snakemake(tmp_path, *arguments, environment=cluster)
        assert "Nothing to be done" in snakemake(tmp_path, *arguments, environment=cluster)
        return written(tmp_path, "data/sweep/**/seed-*.npz")

    before = runs_after("sweep={seeds: 2}", where=[])
    table = (tmp_path / TABLE).read_bytes()
    after = runs_after("sweep={seeds: 3}")
    assert [path.name for path, _ in after.items() - before.items()] == ["seed-2.npz"]

    # Here outputs exist but are stale, and the group's later job has a stale input too.
    runs_after("sweep={seeds: 2}", "datasets={two-points: {rows: [[1, 3], [1, -1]]}}")
    assert (tmp_path / TABLE).read_bytes() != table
    runs_after("sweep={seeds: 2}", where=[])
    assert (tmp_path / TABLE).read_bytes() == table


def test_a_failed_job_is_reported_with_its_own_message(cluster, tmp_path):
    (tmp_path / "faulty.py").write_text(
        "def optimizer(step):\n    raise ValueError(f'gave up after {6 * 7} tries')\n"
    )
    config = ["--configfile", MINIATURE, "--config", "sweep={optimizers: [gd, 'faulty:optimizer']}"]
    printed = snakemake(tmp_path, "sweep", *ON_SLURM, *config, environment=cluster, fails=True)
    assert "gave up after 42 tries" in printed
    assert "FAILED" in submitted(cluster, tmp_path)
    assert not (tmp_path / TABLE).exists()


def test_cifar10_asks_for_a_gpu(cluster, tmp_path):
    """The node only claims to have one, so this tiny training runs on the CPU."""
    write_folder(tmp_path / "images")
    config = "cifar10={data: images, depth: 8, epochs: 1, batch_size: 8}"
    history = "data/network/cifar10/history.npz"
    snakemake(tmp_path, history, *ON_SLURM, "--config", config, environment=cluster)
    (number,) = submitted(cluster, tmp_path, "%i")
    assert submitted(cluster, tmp_path, "%C") == ["8"]  # However few cores this machine has.
    assert re.search(r"TresPerJob=gres.gpu.1\b", ask(cluster, "scontrol", "show", "job", number))
    assert (tmp_path / history).is_file()
