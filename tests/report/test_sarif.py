"""SARIF from `cco check` and the Action. tests/integration holds it to the official schema."""

import json
from urllib.parse import unquote_to_bytes, urlsplit

import pytest
from scenarios import EDIT_AGENTS, HONEST
from support import ROUTED


def sarif_run(project, code):
    result = project.cco("check", "--format", "sarif")
    assert result.code == code, result.output
    log = json.loads(result.stdout)
    assert log["version"] == "2.1.0"
    [run] = log["runs"]
    return run


def uri(result):
    return result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


def test_each_finding_is_a_result_with_a_rule_and_a_location(project):
    project.start(ROUTED).commit(EDIT_AGENTS)
    run = sarif_run(project, 1)
    results = {result["ruleId"]: result for result in run["results"]}
    assert set(results) == {"protected_path", "task_unbound"}
    assert set(results) <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert uri(results["protected_path"]) == "AGENTS.md"
    # GitHub's code scanning refuses a result that has no location.
    assert all(r["level"] == "error" and r["message"]["text"] and uri(r) for r in results.values())


def test_a_pass_has_no_results_and_a_warning_has_its_level(project):
    project.start({".cco.yaml": "mode: warn\n"}).commit(HONEST)
    assert sarif_run(project, 0)["results"] == []
    project.commit(EDIT_AGENTS)
    assert [result["level"] for result in sarif_run(project, 0)["results"]] == ["warning"]


def test_an_error_does_not_look_like_a_clean_run(project):
    project.start({".cco.yaml": "protectd: [src/]\n"}).commit(HONEST)
    [invocation] = sarif_run(project, 2)["invocations"]
    assert invocation["executionSuccessful"] is False and "protectd" in json.dumps(invocation)


def test_any_name_becomes_a_relative_uri(project):
    names = ["a b#c?d%41.pem", "c:é.pem", "new\nline.pem", "\udcff.pem"]
    project.start({".cco.yaml": "human_gated: ['*.pem']\n"}).commit(dict.fromkeys(names, "x\n"))
    paths = {unquote_to_bytes(urlsplit(uri(result)).path) for result in sarif_run(project, 1)["results"]}
    assert paths == {name.encode(errors="surrogateescape") for name in names}


@pytest.mark.parametrize(
    ("value", "names"),
    [("true", ["cco.sarif"]), ("out/gate.sarif", ["out/gate.sarif"]), ("", []), ("false", [])],
)
def test_the_input_says_where_the_action_writes_it(project, value, names):
    project.start().commit(EDIT_AGENTS)
    job = project.action(inputs={"sarif": value})
    written = {str(path.relative_to(job.workspace)) for path in job.workspace.rglob("*") if path.is_file()}
    assert written == {job.outputs["report"], *names}
    for name in names:
        [result] = json.loads((job.workspace / name).read_text())["runs"][0]["results"]
        assert uri(result) == "AGENTS.md"


def test_a_path_outside_the_workspace_is_refused(project):
    project.start().commit(HONEST)
    job = project.action(inputs={"sarif": "../out.sarif", "status": "true"})
    assert job.result.code == 2 and "workspace" in job.result.output
    assert not (job.workspace.parent / "out.sarif").exists()
    assert job.outputs["verdict"] == "error" and project.github.api.state(project.rev()) != "success"
