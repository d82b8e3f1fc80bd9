"""Start Snakemake on the packaged workflow, and boil a failure down to its cause."""

import io
import re
import signal
import subprocess
import sys

from implicit_bias.spec.catalogue import ROOT

_FAILURE = ("error: ", "WorkflowError", "Traceback")
# A job's bad input; a refusal by the Snakefile; a config file that cannot be opened.
_CAUSES = [
    r"^error: (.*)",
    r"^WorkflowError.*:\n(.*(?:\n  (?!File ).*)*)",
    r"(?s:in _load_configfile\n.*)^\w+Error: \[Errno \d+\] (.*)",
]


def run(arguments: list[str]) -> int:
    """Snakemake's progress passes through. After a user's error, only its cause does."""
    # With -P, no workflow/ or scripts/ of the user's stands in for ours.
    command = [sys.executable, "-P", "-m", "snakemake", f"--snakefile={ROOT / 'Snakefile'}"]
    command += [f"--workflow-profile={ROOT / 'profiles/default/config.yaml'}", *arguments]
    rest = ""
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert process.stderr
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        # A progress bar's lines keep their carriage return.
        for line in io.TextIOWrapper(process.stderr, errors="replace", newline=""):
            if rest or line.startswith(_FAILURE):
                rest += line
            else:
                sys.stderr.write(line)
    for pattern in _CAUSES if process.returncode else []:
        if causes := re.findall(pattern, rest, re.MULTILINE):
            for log in dict.fromkeys(re.findall(r"(?m)^ +log: (.*) \(check log file", rest)):
                print(f"A job failed; its log is {log}", file=sys.stderr)
            raise ValueError("\nerror: ".join(dict.fromkeys(causes)))
    sys.stderr.write(rest)
    return process.returncode
