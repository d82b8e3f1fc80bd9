import json
import os
import shlex

import numpy as np
import pytest

# Folded, the rows are (1, 2), (1, −1), (3, 0) and (4, 1): ŵ = (1, 0), with the first two on it.
TABLE = "$a{0}$,it's,kind\n\n3,0,y$}\n1,2,y$}\n-1,1,n{\n-4,-1,n{\n"


def test_an_analysis_and_its_reruns(shell, tmp_path):
    file, out = tmp_path / """my $data^{x "1'.csv""", tmp_path / """out $HOME {x} "it's"""
    file.write_text(TABLE)
    (tmp_path / "held.csv").write_text("-1,1,y$}\n")
    (out / "data").mkdir(parents=True)
    (out / "data/notes.txt").write_text("mine")
    command = shlex.join(["implicit-bias", "analyze", file.name, "--out", out.name])
    command += " --step-size 0.1"

    printed = shell(f"{command} --validation held.csv")
    summary = json.loads((out / "summary.json").read_text())
    assert summary["w_hat"] == pytest.approx([1, 0], abs=1e-12)
    # η exp(−x·w̃) = α = (1/3, 2/3).
    w_tilde = np.linalg.solve([[1, 2], [1, -1]], -np.log(np.array([1 / 3, 2 / 3]) / 0.1))
    assert summary["w_tilde"] == pytest.approx(w_tilde)
    assert summary["margin"] == pytest.approx(1)
    assert (summary["support"], summary["support_rows"]) == ([1, 2], [4, 5])
    assert (summary["classes"], summary["features"]) == (["n{", "y$}"], ["$a{0}$", "it's"])
    assert {"offset", "validation-loss"} <= set(summary["claims"]["passed"])
    assert "FAILED" not in summary["claims"]
    assert "The support is 2 rows: 4 and 5 (lines of the file" in printed
    assert "not degenerate" in printed
    assert "The label column is 'kind'" in printed
    assert len(list(out.glob("*.pdf"))) == 5

    def written():
        return {path.name: path.read_bytes() for path in out.glob("[!.]*.*")}

    before = written()
    assert shell(f"{command} --validation held.csv") == printed
    assert written() == before

    file.write_text(TABLE.replace("1,2,", "2,4,").replace("-1,1,", "-2,2,"))
    os.utime(file, (0, 0))
    for path in out.rglob("*"):
        os.utime(path, (2**32, 2**32))
    shell(command)
    assert json.loads((out / "summary.json").read_text())["margin"] == pytest.approx(2)
    assert not list(out.glob("validation_loss.*"))

    file.write_text(TABLE + "0,n{\n")
    printed = shell(command, fails=True)
    assert "line 7" in printed
    assert len(printed.splitlines()) == 1
    assert written() == {}
    assert (out / "data/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("none.csv --out out", "there is no file none.csv"),
        ("loss.csv --out loss.csv", "--out must be a folder"),
        ("loss.csv --out .", "loss.csv is in the way"),
        ("loss.csv --out out --step-size -1", "--step-size: should be greater than 0"),
        ("loss.csv --out loss.csv/out", "Not a directory"),
        ("loss.csv --out out --momentum 0.5", "--momentum: needs"),
        ("loss.csv --out out --label sort", "loss.csv: no column is named 'sort'"),
    ],
)
def test_a_mistake_gets_one_line(shell, tmp_path, arguments, message):
    (tmp_path / "loss.csv").write_text(TABLE)
    printed = shell(f"implicit-bias analyze {arguments}", fails=True)
    assert printed.startswith(f"error: {message}")
    assert len(printed.splitlines()) == 1
    assert (tmp_path / "loss.csv").read_text() == TABLE


def test_help_loads_no_large_library(shell):
    printed = shell("PYTHONPROFILEIMPORTTIME=1 implicit-bias --help")
    assert "analyze" in printed
    assert not {"numpy", "snakemake"} & set(printed.split())


def test_a_result_that_is_now_the_input_is_kept(shell, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    shell("implicit-bias analyze a.csv --out out --loss softmax | head -0")
    before = (tmp_path / "out/loss.csv").read_bytes()
    assert "in the way" in shell("implicit-bias analyze out/loss.csv --out out", fails=True)
    assert (tmp_path / "out/loss.csv").read_bytes() == before


def test_the_support_is_counted_in_the_file_though_rows_are_held_out(shell, tmp_path):
    x = np.random.default_rng(0).permutation(np.r_[-20:0, 1:21] * 1.5)
    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{each},{each > 0}\n\n" for each in x))
    shell("implicit-bias analyze a.csv --out out --held-out 0.5")
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert np.abs(x[summary["support"]]) == pytest.approx(summary["margin"])
    assert summary["support_rows"] == [2 + 2 * index for index in summary["support"]]


def test_an_optimizer_in_the_current_folder_takes_its_options(shell, tmp_path):
    (tmp_path / "a.csv").write_text("1.5,a\n-1.5,b\n")
    source = "import optax\n\ndef rule(step, times):\n    return optax.sgd(step * times)\n"
    (tmp_path / "mine.py").write_text(source)
    options = "--optimizer mine:rule --options '{times: 4}' --step-size 1 --log10-t 1"
    shell(f"implicit-bias analyze a.csv --out out {options}")
    assert np.load(tmp_path / "out/run.npz")["w"][0] == pytest.approx([4 * -1.5])


def test_a_curve_that_the_data_lacks_costs_no_other_result(shell, tmp_path):
    (tmp_path / "data.csv").write_text(TABLE)
    printed = shell("implicit-bias analyze data.csv --out out --style '{panels: [finite, loss]}'")
    assert "give no 'finite'." in printed
    assert [path.name for path in tmp_path.glob("out/*.pdf")] == ["loss.pdf"]
