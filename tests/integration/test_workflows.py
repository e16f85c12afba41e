"""The project's workflows and the one that users copy, under the linters that workflow_tools.sh installs."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
import yaml
from support import retested

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools/workflows/bin"
EXAMPLE = ROOT / "cco_action/adopt/workflow.yml"
WAKE_UP = ROOT / "cco_action/adopt/review-workflow.yml"
RETEST = ROOT / "cco_action/adopt/retest-workflow.yml"
INSTALL = ROOT / "install/action.yml"
OWN_GATE = ROOT / ".github/workflows/cco.yml"
WORKFLOWS = [*sorted((ROOT / ".github/workflows").iterdir()), EXAMPLE, WAKE_UP, RETEST]
SMOKE_TEST = ROOT / ".github/smoke-test.sh"

each_workflow = pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)


def tool(name):
    assert (TOOLS / name).exists(), f"{name} is missing: run tests/integration/workflow_tools.sh"
    return TOOLS / name


def filled_in(path):
    """The workflow's text, with a commit id where a user would put one."""
    return path.read_text().replace("OWNER/", "example/").replace("@REF", f"@{'1' * 40}")


def actionlint(sandbox, path, text):
    # Under its real name, so that `uses: ./` is checked against action.yml.
    options = ["-shellcheck", tool("shellcheck"), "-stdin-filename", path]
    return sandbox.run(tool("actionlint"), *options, "-", cwd=ROOT, stdin=text)


def zizmor(sandbox, text, name="workflow.yml"):
    """The names of the audits that object to a workflow."""
    copy = sandbox.folder(".github/workflows" if name == "workflow.yml" else "action") / name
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
    [job] = load(EXAMPLE)["jobs"].values()
    assert job["steps"] == [{"uses": "OWNER/cco@REF", "with": {"retest": "false"}}]
    assert EXAMPLE.read_text().count("OWNER/cco@REF") == 1


def test_the_project_is_gated_as_users_are_by_the_default_branchs_action():
    own, example = load(OWN_GATE), load(EXAMPLE)
    checkout, action = own["jobs"]["gate"].pop("steps")
    del example["jobs"]["gate"]["steps"]
    assert own == example
    assert checkout["with"]["ref"] == "${{ github.event.repository.default_branch }}"
    assert action == {"uses": "./", "with": {"retest": "true"}}


def test_a_review_wakes_the_gate_from_a_workflow_that_can_do_nothing():
    wake_up = load(WAKE_UP)
    assert load(EXAMPLE)["on"]["workflow_run"]["workflows"] == [wake_up["name"], load(RETEST)["name"]]
    assert wake_up["run-name"] == "${{ github.event.pull_request.number }}"
    assert wake_up["permissions"] == {}
    assert "permissions" not in wake_up["jobs"]["wake"]
    assert load(ROOT / ".github/workflows/cco-review.yml") == wake_up


def test_the_project_is_retested_as_users_are():
    own, example = load(ROOT / ".github/workflows/cco-retest.yml"), load(RETEST)
    own_steps, steps = own["jobs"]["retest"].pop("steps"), example["jobs"]["retest"].pop("steps")
    assert own == example
    assert [step for step in steps if step not in own_steps] == [{"uses": "OWNER/cco/install@REF"}]


def test_the_job_that_runs_the_change_can_write_nothing():
    workflow = load(RETEST)
    [job] = workflow["jobs"].values()
    assert (list(workflow["on"]), job["permissions"]) == (["pull_request"], {"contents": "read"})
    assert job["steps"][0]["with"]["persist-credentials"] == "false"
    assert workflow["run-name"] == load(WAKE_UP)["run-name"]
    assert "secrets." not in RETEST.read_text()


def test_the_install_action_is_sound(sandbox):
    assert zizmor(sandbox, INSTALL.read_text(), "action.yml") == set()
    script = load(INSTALL)["runs"]["steps"][-1]["run"]
    sandbox.run(tool("shellcheck"), "--shell=bash", "-", stdin=script).ok()


def test_the_retest_step_fails_only_if_cco_could_not_judge(project, sandbox):
    """On what actions/checkout leaves: a detached head, and the remote's branches with no origin/HEAD."""
    step = load(RETEST)["jobs"]["retest"]["steps"][-2]
    project.start({**retested.START, ".cco.yaml": f"tests: {{command: {sys.executable} -m pytest}}\n"})
    head = project.commit(retested.BEND)
    project.switch("--detach")
    project.git("update-ref", "refs/remotes/origin/trunk", "main")
    for ref in ("refs/remotes/origin/main", "refs/heads/main"):
        project.git("update-ref", "-d", ref)
    values = {"AUTHOR": "ana", "BASE": "trunk", "BRANCH": "agent/$(false)", "DEFAULT_BRANCH": "trunk"}
    assert set(values) == set(step["env"])
    assert "failure_hidden" in project.run("bash", "-ec", step["run"], env=values).ok().stdout
    assert json.loads(project.read("cco-retest.json"))["head"] == head
    assert project.run("bash", "-ec", step["run"], env={**values, "BASE": "gone"}).code != 0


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
