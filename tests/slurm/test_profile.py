"""What can be checked of the Slurm profile without Slurm."""

import re

import yaml

from tests.workflow.project import CHECKOUT

PROFILE = yaml.safe_load((CHECKOUT / "profiles/slurm/config.yaml").read_text())


def submitted_rules():
    text = "".join(file.read_text() for file in (CHECKOUT / "workflow/rules").glob("*.smk"))
    rules = re.findall(r"^(?:rule|use rule \w+ as) (\w+).*\n((?: .*\n|\n)*)", text, re.MULTILINE)
    return {name for name, body in rules if "output:" in body and "localrule: True" not in body}


def test_each_rule_has_a_group_or_resources_of_its_own():
    assert {*PROFILE["groups"], *PROFILE["set-resources"]} == submitted_rules()


def test_no_gate_is_grouped_with_its_evidence():
    gates = {name for name in submitted_rules() if name.startswith("gate_")}
    assert gates
    assert not gates & PROFILE["groups"].keys()
