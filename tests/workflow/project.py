"""A copy of the checkout to build in, edit and move."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

CHECKOUT = Path(__file__).parents[2]
MINIATURE = Path(__file__).with_name("miniature.yaml")
WHOLE = ["all", "paper", "network"]  # The miniature selects datasets, which leaves the rest out.


def _jobs_in(printed):
    return set(re.findall(r"^ +log: logs/(.*)\.log$", printed, re.MULTILINE))


@dataclass
class Project:
    root: Path

    @classmethod
    def fresh(cls, root):
        for folder in ["config", "data/paper", "profiles", "scripts", "src", "workflow"]:
            shutil.copytree(CHECKOUT / folder, root / folder)
        shutil.copy(CHECKOUT / "Snakefile", root)
        return cls(root)

    def copied(self, root):
        return Project(shutil.copytree(self.root, root))

    def start(self, *arguments, config=None, **options):
        """Start Snakemake on the miniature config, overridden by `config`."""
        (self.root / "test.yaml").write_text(yaml.safe_dump(config or {}))
        command = [sys.executable, "-m", "snakemake", *arguments]
        return subprocess.Popen(
            [*command, "--configfile", MINIATURE, "test.yaml"],
            cwd=self.root,
            env=os.environ | {"PYTHONPATH": str(self.root / "src")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def snakemake(self, *arguments, config=None, fails=False):
        """Run Snakemake and return what it printed."""
        process = self.start(*arguments, config=config)
        printed = process.communicate()[0]
        assert (process.returncode != 0) == fails, printed
        return printed

    def stale(self, *arguments, config=None):
        """The jobs that a build would run, named by their logs, such as "descend/iris"."""
        printed = self.snakemake("--dry-run", *(arguments or WHOLE), config=config)
        return _jobs_in(printed)

    def ran(self, *arguments, config=None):
        """Build, and return the jobs that ran, named as by `stale`."""
        return _jobs_in(self.snakemake(*arguments, config=config))

    def edit(self, module):
        with (self.root / "src/implicit_bias" / module).open("a") as file:
            file.write("# Edited.\n")

    def figures(self):
        files = filter(Path.is_file, (self.root / "figures").rglob("*"))
        return {
            str(file.relative_to(self.root)): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in files
        }
