"""The claims in the workflow: what is written, what reruns, and the gate."""

import json
import re
import runpy

import pytest

from implicit_bias.measure.claims.verdicts import CLAIMS
from tests.workflow.project import CHECKOUT, Project

CONFIG = {"select": ["two-points"], "claims": {"losses": ["exponential"]}}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project.fresh(tmp_path_factory.mktemp("claims") / "a checkout")
    project.snakemake("claims", config=CONFIG)
    return project


@pytest.fixture
def project(original, tmp_path):
    return original.copied(tmp_path / "a copy")


def claims_of(project):
    return json.loads((project.root / "figures/claims.json").read_bytes())


def test_each_claim_is_recorded_with_both_losses(original):
    own = [claim for claim in claims_of(original) if claim["dataset"] == "two-points"]
    assert [(claim["id"], claim["loss"]) for claim in own] == [
        (id, loss) for loss in ("logistic", "exponential") for id in CLAIMS
    ]
    assert all(claim["passed"] if claim["applies"] else claim["passed"] is None for claim in own)


def test_each_claim_has_a_figure_and_a_place_in_the_docs():
    rules = (CHECKOUT / "workflow/rules/claims.smk").read_text()
    page = (CHECKOUT / "docs/proof.md").read_text()
    for id, function in CLAIMS.items():
        assert f'"{id}"' in rules
        assert f"`{id}`" in page
        assert f"`{function.__module__.rpartition('.')[2]}.{function.__name__}`" in page


def test_make_pictures_knows_every_tracked_picture():
    folder = CHECKOUT / "docs/pictures"
    script = runpy.run_path(folder / "refresh.py")
    known = {*script["SOURCES"], *script["FROM_THE_NOTEBOOK"]}
    assert {picture.stem for picture in folder.glob("*.png")} == known


@pytest.mark.parametrize(
    ("module", "reruns"),
    [
        ("plots/claims.py", set()),
        ("measure/claims/energy.py", {"check_claims/two-points"}),
        ("problem/losses/exponential.py", {"check_claims/two-points"}),
    ],
)
def test_an_edit_reruns_no_descent_of_the_dataset(project, module, reruns):
    project.edit(module)
    stale = project.stale("claims", config=CONFIG)
    assert "draw_claims" in stale
    assert {job for job in stale if job.startswith(("check_claims", "descend"))} == reruns


def test_a_failed_claim_fails_the_build_and_leaves_its_evidence(project):
    source = project.root / "src/implicit_bias/measure/claims/examples.py"
    source.write_text(source.read_text().replace("np.log(2) / 3", "np.log(2) / 2"))
    before = project.figures()
    for _ in range(2):  # The second build must not take the failure for done.
        printed = project.snakemake("claims", config=CONFIG, fails=True)
        assert "tight-two-points on two-points (logistic loss)" in printed
    assert {claim["id"] for claim in claims_of(project) if claim["passed"] is False} == {
        "tight-two-points"
    }
    assert "## Failed" in (project.root / "figures/claims.md").read_text()
    after = project.figures()
    assert after.keys() == before.keys()
    assert after["figures/claims/examples.png"] != before["figures/claims/examples.png"]


def test_the_report_holds_each_figure_and_loads_nothing(project):
    project.snakemake("claims", "--report", "report.html", config=CONFIG)
    page = (project.root / "report.html").read_text()
    pictures = [*(project.root / "figures/claims").glob("*.png")]
    assert pictures
    assert all(picture.name in page for picture in pictures)
    assert not re.search(r"<(script|link|img)\b[^>]*\b(src|href)=[\"'](https?:)?//", page)
