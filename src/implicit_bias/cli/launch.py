"""Start Snakemake on the packaged workflow, and boil a failure down to its cause."""

import io
import os
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from typing import Any, TextIO

from implicit_bias.spec.catalogue import ROOT

_FAILURE = re.compile(r"error: |Traceback|\w+(Error|Exception)\b")
_MORE = r"(?:\n  (?!File ).*)*"  # A message's indented lines, which are no part of a traceback.
# A job's own message; a refusal by the workflow; an argument or a file that Snakemake cannot use.
_CAUSES = [
    rf"^error: (.*{_MORE})",
    rf"^(?:Workflow|Missing|Permission)\w+.*:\n(?!The job failed|At least one job)(.*{_MORE})",
    r"^(?:ValueError: |\w+Error: \[Errno \d+\] )(.*)$",
]
_ADVICE = {
    "must start with a valid identifier.": "A nested key is written 'descent={loss: logistic}'.",
    "marked for report but does not exist.": "Build it first, or add --report-after-run.",
}


def run(arguments: list[str]) -> int:
    """Snakemake's progress passes through. After a user's error, only its cause does."""
    # With -P, no workflow/ or scripts/ of the user's stands in for ours.
    command = [sys.executable, "-P", "-m", "snakemake", f"--snakefile={ROOT / 'Snakefile'}"]
    command += [f"--workflow-profile={ROOT / 'profiles/default/config.yaml'}", *arguments]
    process = Popen(command, env=_environment(), stdout=PIPE, stderr=PIPE)
    with process, ThreadPoolExecutor() as pool:  # A dry run reports its errors on stdout.
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        rest = "".join(pool.map(_relay, [process.stdout, process.stderr], [sys.stdout, sys.stderr]))
    for pattern in _CAUSES if process.returncode else []:
        if causes := re.findall(pattern, rest, re.MULTILINE):
            for log in dict.fromkeys(re.findall(r"(?m)^ +log: (.*) \(check log file", rest)):
                print(f"A job failed; its log is {log}", file=sys.stderr)
            advice = [text for sign, text in _ADVICE.items() if causes[-1].endswith(sign)]
            raise ValueError(" ".join(["\nerror: ".join(dict.fromkeys(causes)), *advice]))
    sys.stderr.write(rest)
    return process.returncode


def _relay(source: Any, sink: TextIO) -> str:
    """Pass the lines on until one tells of a failure, and return the rest."""
    # A progress bar's lines keep their carriage return.
    with io.TextIOWrapper(source, errors="replace", newline="") as lines:
        for line in lines:
            if _FAILURE.match(line):
                return line + lines.read()
            print(line, end="", file=sink, flush=True)
    return ""


def _environment() -> dict[str, str]:
    """Snakemake stops if it cannot write to the user's cache folder, so it may get another."""
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "snakemake")
        cache.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=cache).close()
    except (OSError, RuntimeError):
        own = Path(".snakemake/cache").absolute()
        return os.environ | {"XDG_CACHE_HOME": str(own), "MPLCONFIGDIR": str(own / "matplotlib")}
    return dict(os.environ)
