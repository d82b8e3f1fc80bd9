"""The docs' shell examples run, and print what the docs show."""

import re
from pathlib import Path

from implicit_bias.cli.options import parser

DOCS = Path(__file__).parents[2] / "docs"


def follow(page, shell):
    printed = ""
    for language, block in re.findall(r"^```(sh|text)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "sh":
            printed = shell(block)
        else:
            assert set(block.splitlines()) <= set(printed.splitlines()), printed


def test_the_tutorial(shell, tmp_path):
    follow(DOCS / "tutorial.md", shell)
    for name in re.findall(r"`(\w+/\w+\.\w+)`", (DOCS / "tutorial.md").read_text()):
        assert (tmp_path / name).is_file()


def test_a_build_among_the_users_own_folders(shell, tmp_path):
    mine = [
        "config/config.yaml",
        "data/a.npz",
        "figures/pets/a.pdf",
        "profiles/default/config.yaml",
    ]
    mine += ["scripts/__init__.py", "workflow/__init__.py", "Snakefile"]
    for name in mine:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("not: [ours")
    follow(DOCS / "files.md", shell)
    assert (tmp_path / "figures/pets/direction.pdf").read_bytes().startswith(b"%PDF")
    assert {(tmp_path / name).read_text() for name in mine} == {"not: [ours"}


def test_the_reference_has_every_option(capsys):
    try:
        parser().parse_args(["analyze", "--help"])
    except SystemExit:
        options = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.M))
    assert len(options) > 10
    assert options <= set(re.findall(r"--[\w-]+", (DOCS / "command.md").read_text()))
