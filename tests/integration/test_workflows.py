"""The project's workflows and the one that users copy, under the linters that workflow_tools.sh installs."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools/workflows/bin"
EXAMPLE = ROOT / "cco_action/adopt/workflow.yml"
WAKE_UP = ROOT / "cco_action/adopt/review-workflow.yml"
OWN_GATE = ROOT / ".github/workflows/cco.yml"
WORKFLOWS = [*sorted((ROOT / ".github/workflows").iterdir()), EXAMPLE, WAKE_UP]
SMOKE_TEST = ROOT / ".github/smoke-test.sh"

each_workflow = pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)


def tool(name):
    assert (TOOLS / name).exists(), f"{name} is missing: run tests/integration/workflow_tools.sh"
    return TOOLS / name


def filled_in(path):
    """The workflow's text, with a commit id where a user would put one."""
    return path.read_text().replace("OWNER/cco@REF", f"example/cco@{'1' * 40}")


def actionlint(sandbox, path, text):
    # Under its real name, so that `uses: ./` is checked against action.yml.
    options = ["-shellcheck", tool("shellcheck"), "-stdin-filename", path]
    return sandbox.run(tool("actionlint"), *options, "-", cwd=ROOT, stdin=text)


def zizmor(sandbox, text):
    """The names of the audits that object to a workflow."""
    copy = sandbox.folder(".github/workflows") / "workflow.yml"
    copy.write_text(text)
    options = ["--offline", "--strict-collection", "--persona=pedantic", "--no-exit-codes", "--format=json"]
    return {
        finding["ident"] for finding in json.loads(sandbox.run(tool("zizmor"), *options, copy).ok().stdout)
    }


def load(path):
    return yaml.load(path.read_text(), yaml.BaseLoader)  # safe_load reads the key `on` as true


@each_workflow
def test_actionlint_accepts(sandbox, path):
    actionlint(sandbox, path, filled_in(path)).ok()


@each_workflow
def test_zizmor_accepts(sandbox, path):
    assert zizmor(sandbox, filled_in(path)) == set()


@pytest.mark.parametrize(
    ("step", "complaint"),
    [("- {uses: ./, with: {tokn: x}}", 'input "tokn" is not defined'), ("- run: rm $HOME/x", "SC2086")],
)
def test_actionlint_sees_the_actions_inputs_and_shell_scripts(sandbox, step, complaint):
    result = actionlint(sandbox, OWN_GATE, f"{OWN_GATE.read_text()}      {step}\n")
    assert result.code == 1
    assert complaint in result.output


def test_zizmor_objects_without_the_exception_and_the_pin(sandbox):
    text = re.sub(r"# zizmor: ignore\S+", "", EXAMPLE.read_text())
    assert zizmor(sandbox, text) == {"dangerous-triggers", "unpinned-uses"}


def test_the_example_runs_nothing_but_cco():
    assert [job["steps"] for job in load(EXAMPLE)["jobs"].values()] == [[{"uses": "OWNER/cco@REF"}]]
    assert EXAMPLE.read_text().count("OWNER/cco@REF") == 1


def test_the_project_is_gated_as_users_are_by_the_default_branchs_action():
    own, example = load(OWN_GATE), load(EXAMPLE)
    checkout, action = own["jobs"]["gate"].pop("steps")
    del example["jobs"]["gate"]["steps"]
    assert own == example
    assert checkout["with"]["ref"] == "${{ github.event.repository.default_branch }}"
    assert action == {"uses": "./"}


def test_a_review_wakes_the_gate_from_a_workflow_that_can_do_nothing():
    wake_up = load(WAKE_UP)
    assert load(EXAMPLE)["on"]["workflow_run"]["workflows"] == [wake_up["name"]]
    assert wake_up["run-name"] == "${{ github.event.pull_request.number }}"
    assert wake_up["permissions"] == {}
    assert "permissions" not in wake_up["jobs"]["wake"]
    assert load(ROOT / ".github/workflows/cco-review.yml") == wake_up


def test_the_projects_policy_gates_its_build(project):
    project.start().advance({".cco.yaml": (ROOT / ".cco.yaml").read_text()})
    project.commit({"Makefile": "all:\n", "docs/Makefile": "all:\n"})
    findings = json.loads(project.cco("check", "--json").stdout)["findings"]
    assert [(found["kind"], found["path"]) for found in findings] == [("human_gate_required", "Makefile")]


def test_the_release_smoke_test_accepts_cco(sandbox):
    result = sandbox.run("sh", stdin=SMOKE_TEST.read_text()).ok()
    assert [json.loads(line)["verdict"] for line in result.stdout.splitlines()] == ["pass", "fail"]


def test_the_release_smoke_test_rejects_a_gate_that_passes_everything(sandbox):
    lenient = sandbox.script("bin/cco", """echo '{"verdict": "pass"}'""")
    path = f"{lenient.parent}{os.pathsep}{sandbox.env['PATH']}"
    result = sandbox.run("sh", stdin=SMOKE_TEST.read_text(), env={"PATH": path})
    assert (result.code, result.stdout.count("pass")) == (1, 2)
