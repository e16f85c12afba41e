"""cco init finds the test command, and cco doctor says what keeps the tests from running."""

import json

import pytest

from cco_action.adopt import starter
from cco_action.adopt.doctor.retest import command_problems, github_problems
from cco_action.adopt.suites import find_suites
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document

GATE, RETEST = starter.WORKFLOW, starter.RETEST_WORKFLOW
PYTHON = {"tests/test_cart.py": ""}
PYTEST = "python3 -m pytest -q"


def package(script):
    return {"package.json": json.dumps({"scripts": {"test": script}})}


def policy_of(text):
    return Policy({".cco.yaml": read_document(".cco.yaml", text.encode())})


def warnings(project, **options):
    results = json.loads(project.cco("doctor", "--json", **options).stdout)["results"]
    labels = ("test_command", "retest_workflow", "sandbox")
    return [each for each in results if each["label"] in labels and each["status"] != "ok"]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (PYTHON, PYTEST),
        ({"setup.cfg": "[tool:pytest]\n"}, PYTEST),
        ({**PYTHON, "uv.lock": ""}, "uv run pytest -q"),
        ({**PYTHON, "poetry.lock": ""}, "poetry run pytest -q"),
        ({**PYTHON, "manage.py": "", "pytest.ini": ""}, PYTEST),
        ({**PYTHON, **package('echo "Error: no test specified" && exit 1')}, PYTEST),
        ({"package.json": "\ufeff" + package("vitest run")["package.json"]}, "npm test"),
        ({**package("jest"), "pnpm-lock.yaml": ""}, "pnpm test"),
        ({**package("mocha"), "yarn.lock": ""}, "yarn test"),
        ({"go.mod": "", "tools/pyproject.toml": "", "tools/test_a.py": ""}, "go test ./..."),
        ({"Cargo.toml": "[workspace]\n"}, "cargo test --workspace"),
        ({"pyproject.toml": "", "package.json": "[]"}, None),
        ({**PYTHON, "manage.py": ""}, None),
        ({**PYTHON, "uv.lock": "", "poetry.lock": ""}, None),
        ({**PYTHON, **package("ava")}, None),
        (package("ava"), None),
    ],
)
def test_the_command_is_written_only_if_it_is_clear(files, command):
    assert find_suites(files, lambda path: files.get(path, "").encode()).clear == command


def test_init_sets_up_both_jobs(project):
    steps = project.start(PYTHON).cco("init", "--action-ref", "example/tools/gate@v1").ok().stdout
    assert policy_of(project.read(".cco.yaml")).tests.commands == [PYTEST]
    assert "uses: example/tools/gate/install@v1 " in project.read(RETEST)
    assert "SET-UP" in steps
    assert list(github_problems(project.path, Policy({}))) == []


def test_a_project_with_two_suites_follows_the_advice(project):
    project.start({**PYTHON, "go.mod": ""}, "main")
    assert f"{PYTEST}, go test ./..." in project.cco("init", "--action-ref", "example/cco@v1").ok().stdout
    assert not (project.path / RETEST).exists()
    assert [each["label"] for each in warnings(project)] == ["test_command"]

    project.write({".cco.yaml": project.read(".cco.yaml") + "tests: {command: go test ./...}\n"})
    assert "retest: true" in project.cco("init", "--github").ok().stdout
    project.write({GATE: project.read(GATE).replace("retest: false", "retest: true")})
    assert ["not on the default branch" in each["detail"] for each in warnings(project)] == [True]
    project.commit()
    project.publish("main")
    assert warnings(project) == []


@pytest.mark.parametrize(
    "files", [{"go.mod": ""}, {**PYTHON, ".cco.yaml": "findings: {failure_hidden: off}\n"}]
)
def test_who_is_not_asked_for_a_command(project, files):
    assert warnings(project.start(files)) == []


def test_a_sandbox_that_does_not_work(project, sandbox):
    project.start({".cco.yaml": "tests: {command: pytest}\n"})
    broken = sandbox.script("broken/bwrap", "exit 1")
    env = {"PATH": f"{broken.parent}:{sandbox.env['PATH']}"}
    project.git("config", "cco.sandbox", "required")
    [warning] = warnings(project, env=env)
    assert "cco.sandbox off" in warning["fix"]
    project.git("config", "cco.sandbox", "off")
    assert warnings(project, env=env) == []


@pytest.mark.parametrize(
    ("tests", "complaint"),
    [
        ("{command: make check}", "does not know the runner"),
        ("{command: make check, report: out/junit.xml}", None),
        ("{command: [pytest, 'pytest | tee log']}", "shell syntax"),
    ],
)
def test_a_command_that_gives_no_results(tmp_path, tests, complaint):
    details = [each.detail for each in command_problems(policy_of(f"tests: {tests}\n"), tmp_path)]
    assert [complaint in detail for detail in details] == ([True] if complaint else [])


@pytest.mark.parametrize(
    ("file", "right", "wrong", "fix"),
    [
        (GATE, "retest: true", "retest: false", "retest: true"),
        (GATE, "actions: read", "actions: none", "actions: read"),
        (GATE, ", cco retest]", "]", "add 'cco retest'"),
        (GATE, "@v1", "@v2", "use example/cco/install@v2"),
        (RETEST, "example/cco/install@v1", starter.INSTALL_PLACEHOLDER, "replace OWNER/cco/install@REF"),
        (RETEST, "  pull_request:", "  pull_request_target:", "on no other event"),
        (RETEST, "run-name:", "# run-name:", "run-name"),
        (".cco.yaml", "auto", "required", "remove --no-sandbox"),
    ],
)
def test_a_gap_between_the_two_jobs(tmp_path, file, right, wrong, fix):
    files = {
        **starter.workflows("example/cco@v1", with_retest=True),
        ".cco.yaml": "runner: {sandbox: auto}\n",
    }
    files[file] = files[file].replace(right, wrong)
    (tmp_path / GATE).parent.mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    [problem] = github_problems(tmp_path, policy_of(files[".cco.yaml"]))
    assert fix in problem.fix
