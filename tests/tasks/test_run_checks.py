"""cco run-checks: the default branch's commands, on the branch's files."""

import json

import pytest
from support.finished import EVALS, LENIENT, SHOP, TASKS

BOTH = ["grep -q done src/T1.txt", "grep -q Shop README.md"]


def checks(repo, *options, env=None):
    result = repo.cco("run-checks", "--json", *options, env=env)
    answer = json.loads(result.stdout)
    return result.code, [each["command"] for each in answer["verify"]]


def refusal(repo, *options, env=None):
    result = repo.cco("run-checks", *options, env=env)
    assert result.code == 2, result.output
    return result.output


def test_it_runs_the_tasks_and_the_profiles_commands_and_writes_nothing(project):
    project.start(SHOP, "agent/T1").commit({"src/T1.txt": "done\n"})
    assert checks(project) == (0, BOTH)
    assert project.git("status", "--porcelain", "--ignored") == ""
    project.write({"README.md": "Empty\n"})
    assert checks(project) == (1, BOTH)


@pytest.mark.parametrize("tasks", [SHOP[TASKS].replace("grep -q done", "grep -q nearly"), "tasks: [", None])
def test_the_branch_cannot_change_its_checks(project, tasks):
    project.start(SHOP, "agent/T1").commit({"src/T1.txt": "nearly\n", TASKS: tasks})
    assert checks(project) == (1, BOTH[:1])


def test_the_task_comes_from_the_option_a_trailer_or_the_cis_branch(project):
    project.start(SHOP).commit({"src/T1.txt": "done\n"})
    assert "names no task" in refusal(project)
    assert "T9" in refusal(project, "--task-id", "T9")
    assert checks(project, "--task-id", "T2") == (0, BOTH[1:])
    project.switch("--detach")
    assert checks(project, env={"GITHUB_ACTIONS": "true", "GITHUB_HEAD_REF": "agent/T1"}) == (0, BOTH)
    project.commit({}, "Name it\n\nTask-Id: T1")
    assert checks(project) == (0, BOTH)


def test_a_persons_branch_needs_no_task_and_a_routed_one_gets_its_profile(project):
    project.start(SHOP | {".cco.yaml": LENIENT + "routes: {'agent/*': feature}\n"}, "mine")
    assert checks(project) == (0, [])
    project.switch("-c", "agent/work")
    assert checks(project) == (0, BOTH[1:])


def test_it_refuses_a_privileged_job(project):
    project.start(SHOP, "agent/T2")
    assert "secrets" in refusal(project, env={"GITHUB_EVENT_NAME": "pull_request_target"})
    assert checks(project, env={"GITHUB_EVENT_NAME": "pull_request"}) == (0, BOTH[1:])


@pytest.mark.parametrize(
    ("on_main", "words"),
    [
        ({TASKS: SHOP[TASKS].replace("feature", "survey")}, "survey"),
        ({EVALS: SHOP[EVALS].replace("basic", "other")}, "basic"),
        ({".cco.yaml": ""}, "command_allowlist"),
    ],
)
def test_it_refuses_rather_than_leave_a_check_out(project, on_main, words):
    project.start(SHOP | on_main, "agent/T2").commit({".cco.yaml": LENIENT})
    assert words in refusal(project)
    assert words in refusal(project, "--task-id", "T2")
