"""cco doctor: each warning appears, and its fix clears it."""

import json
from importlib.resources import files

import pytest
from support import Executable
from support.approvals import Key
from support.tasks import FILES, ROUTER, TASKS

WORKFLOW = ".github/workflows/cco.yml"
TEMPLATE = files("cco_action.adopt").joinpath("workflow.yml").read_text()
SOUND = TEMPLATE.replace("OWNER/cco@REF", "example/cco@v1")
HOOK = ".git/hooks/pre-commit"
USERS_HOOK = {HOOK: Executable("#!/bin/sh\ncco hook pre-commit\n")}


def problems(repo, *options):
    result = repo.cco("doctor", "--json", *options)
    found = [each for each in json.loads(result.stdout)["results"] if each["status"] != "ok"]
    assert result.code == any(each["status"] == "fail" for each in found), result.output
    return found


def problem(repo, label, *options):
    (found,) = problems(repo, *options)
    assert found["label"] == label
    return found


def publish(repo, files=None):
    repo.commit(files)
    repo.publish("main")


@pytest.fixture
def repo(project):
    """Protected in every way. Its hook is the user's own, which doctor accepts without starting a Python."""
    project.start({WORKFLOW: SOUND}, branch="main").write(USERS_HOOK)
    return project


@pytest.mark.parametrize(
    "damage",
    [
        f"rm {HOOK}",
        f"chmod -x {HOOK}",
        f"sed -i 's|^start_cco() {{ |&/gone|' {HOOK}",
        f"mv {HOOK} {HOOK}.legacy",
        f"printf '#!/bin/sh\\n# cco hook pre-commit\\n' > {HOOK}",
        "git config core.hooksPath .githooks",
    ],
)
def test_a_hook_that_does_not_run(project, damage):
    repo = project.start({WORKFLOW: SOUND}, branch="main")
    repo.guard_commits()
    repo.run("sh", "-ec", damage).ok()
    repo.run("sh", "-ec", problem(repo, "pre_commit_hook")["fix"]).ok()
    assert problems(repo) == []
    repo.switch("-c", "agent/work")
    repo.stage({"AGENTS.md": "\n"})
    assert "protected_path" in repo.try_commit().output


def test_a_hook_of_the_users_that_calls_cco_counts(repo):
    assert problems(repo) == []


@pytest.mark.parametrize("file", [".claude/settings.json", ".claude/settings.local.json"])
def test_an_agents_hook_that_is_switched_off(repo, file):
    repo.write({file: '{"disableAllHooks": true}'})
    assert "disableAllHooks" in repo.cco("install", "claude").ok().stdout
    assert file in problem(repo, "claude_hook")["detail"]
    repo.write({file: repo.read(file).replace("true", "false")})
    assert problems(repo) == []


def test_a_policy_counts_only_once_it_is_pushed(repo):
    repo.commit({".cco.yaml": "protected: [docs/]\n"})
    assert ".cco.yaml" in problem(repo, "default_branch")["detail"]
    assert repo.cco("doctor", "--strict").code == 1
    repo.publish("main")
    repo.cco("doctor", "--strict").ok()


def test_a_broken_policy(repo):
    publish(repo, {".cco.yaml": "protected: [\n"})
    assert problem(repo, "policy_invalid")["status"] == "fail"
    repo.write({".cco.yaml": "protected: []\n"})
    assert "Every check stops" in problem(repo, "default_branch")["detail"]
    publish(repo)
    assert problems(repo) == []


@pytest.mark.parametrize(
    ("label", "file", "wrong", "right"),
    [
        ("mode", ".cco.yaml", "mode: warn\n", "mode: enforce\n"),
        ("approvers", ".cco.yaml", "approvers: {logins: ['claude[bot]']}\n", "approvers: {logins: [ana]}\n"),
        ("approvers", WORKFLOW, SOUND.replace("  issue_comment:", "  issues:"), SOUND),
        ("workflow", WORKFLOW, TEMPLATE, SOUND),
    ],
    ids=["mode", "only-a-bot", "no-comments", "placeholder"],
)
def test_a_setting_that_leaves_a_gap(repo, label, file, wrong, right):
    publish(repo, {file: wrong})
    problem(repo, label)
    publish(repo, {file: right})
    assert problems(repo) == []


@pytest.mark.parametrize("on", ["[pull_request, push]", "push", "{pull_request: , pull_request_target: }"])
def test_a_workflow_that_a_branch_can_edit(repo, on):
    publish(repo, {WORKFLOW: f"on: {on}\njobs: {{gate: {{steps: [uses: example/cco@v1]}}}}\n"})
    assert "a branch can edit" in problems(repo)[0]["detail"]
    repo.write({WORKFLOW: None})
    repo.cco("init", "--action-ref", "example/cco@v1").ok()
    assert any("the one that runs" in each["detail"] for each in problems(repo))
    publish(repo)
    assert problems(repo) == []


def test_the_documented_fallback_is_accepted(repo):
    publish(repo, {WORKFLOW: SOUND.replace("pull_request_target:", "pull_request:")})
    assert problems(repo) == []


def test_a_workflow_that_is_not_pushed(project):
    project.start(branch="main").write(USERS_HOOK)
    project.write({WORKFLOW: SOUND})
    assert "does not run" in problem(project, "workflow")["detail"]
    publish(project)
    assert problems(project) == []


def test_a_server_with_no_hook_and_no_approver(project):
    project.start(branch="main").guard_commits()
    assert [each["label"] for each in problems(project.server)] == ["pre_receive_hook", "approvers"]
    publish(project, Key(project.sandbox).policy())
    project.run("sh", "-ec", problem(project, "pre_receive_hook")["fix"]).ok()
    assert problems(project) == problems(project.server) == []
    publish(project, {".cco.yaml": project.read(".cco.yaml") + "mode: warn\n"})
    problem(project.server, "mode")


def test_a_local_hook_alone_is_not_enforcement(project):
    project.start(Key(project.sandbox).policy(), branch="main").write(USERS_HOOK)
    project.git("remote", "set-url", "origin", "git@example.org:shop.git")
    problem(project, "enforcement")
    project.commit({WORKFLOW: SOUND})
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert problems(project) == []


def test_typos_get_the_pattern_that_was_meant(project):
    meant = {"dcos/": "docs/", "src/crat.py": "src/cart.py", "*.yaml": "*.yml", "secerts": "secrets"}
    project.start({"app/secrets/key": "\n", ".cco.yaml": None})
    project.write(
        {".git/info/exclude": ".cco.yaml\n", ".cco.yaml": json.dumps({"protected": [*meant, "^src/.*$"]})}
    )
    *guesses, last = (each["fix"] for each in problems(project, "--project-only"))
    assert guesses == [f"Did you mean '{each}'?" for each in meant.values()]
    assert "regular expressions" in last
    project.write({".cco.yaml": json.dumps({"protected": [*meant.values(), "src/"]})})
    assert problems(project, "--project-only") == []


def test_a_pattern_that_only_matches_nothing_yet_is_no_typo(project):
    project.start(
        {
            **FILES,
            ".cco.yaml": "protected: [.env, secrets/, '*.pem', doc/]\ncommand_allowlist: [grep]\n",
            ".envrc": "\n",
            ".gitignore": FILES[".gitignore"] + "doc/\n",
            "doc/built.html": "\n",
            TASKS: "tasks: [{id: T1, title: A, type: feature, status: ready, allowed_files: [src/card.py]}]\n",
        }
    )
    assert problems(project, "--project-only") == []


@pytest.mark.parametrize(
    ("label", "file", "right", "wrong"),
    [
        ("eval_profile", ROUTER, "quick", "slow"),
        ("allowed_outputs", ROUTER, "[src/]", "[]"),
        ("pattern", ROUTER, "[src/]", "[scr/]"),
        ("route_order", ROUTER, "context-pack, plan-task", "plan-task, context-pack"),
        ("task_type", TASKS, "type: feature, status: backlog", "type: survey, status: backlog"),
        ("verify_commands", ".cco.yaml", "[grep]", "[]"),
        ("active_spec", ".agent-os/specs.yaml", "001", "002"),
        ("task_outputs", TASKS, "status: ready", "status: completed"),
        ("evidence_ignored", ".gitignore", "current.md\n", "current.md\nruns/\n"),
        ("latest_files", ".gitignore", "latest.md", "other.md"),
    ],
)
def test_a_fault_in_the_task_files(project, label, file, right, wrong):
    project.start({**FILES, file: FILES[file].replace(right, wrong)})
    assert problem(project, label, "--project-only")["fix"]
    project.write(FILES)
    assert problems(project, "--project-only") == []


def test_a_denied_folder_that_exists_only_further_down(repo):
    publish(repo, {"app/secrets/key": "1\n", ".cco.yaml": "protected: [secrets/]\n"})
    assert problem(repo, "pattern")["fix"] == "Did you mean '**/secrets/'?"
    publish(repo, {".cco.yaml": "protected: ['**/secrets/']\n"})
    assert problems(repo) == []


def test_a_misspelt_key_that_would_drop_a_rule(repo):
    policy = ".agent-os/write-policy.yaml"
    publish(repo, {policy: "write_policy:\n  owner: ana\n  imutable: [src/]\n"})
    assert problem(repo, "key")["fix"] == "Did you mean 'immutable'?"
    publish(repo, {policy: "write_policy:\n  owner: ana\n  immutable: [src/]\n"})
    assert problems(repo) == []


def test_a_policy_under_a_near_name_is_named_until_the_rename_is_pushed(repo):
    publish(repo, {".cco.yaml": None, ".cco.yml": "{}\n"})
    assert "rename it to .cco.yaml" in problem(repo, "ignored_file")["detail"]
    assert "status: warn\n" in repo.cco("doctor").ok().stdout
    assert json.loads(repo.cco("doctor", "--json").stdout)["status"] == "ok"
    repo.commit({".cco.yml": None, ".cco.yaml": "{}\n"})
    assert "On the default branch" in problem(repo, "ignored_file")["detail"]
    repo.publish("main")
    assert "status: ok\n" in repo.cco("doctor").ok().stdout


def test_a_waiting_task_in_a_project_with_no_routes(project):
    project.start({TASKS: "tasks: [{id: T1, type: code, status: backlog}]\n"})
    assert "task_type" in [each["label"] for each in problems(project, "--project-only")]


def test_the_share_of_agent_work_that_the_policy_skips(repo):
    def said(config):
        repo.write({".cco.yaml": config})
        results = json.loads(repo.cco("doctor", "--json").stdout)["results"]
        return next(each for each in results if each["label"] == "agent_work")

    repo.commit({"a": "\n"}, "Change\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    repo.commit({"b": "\n"}, "Change", "--author=Bot <1+claude[bot]@users.noreply.github.com>")
    repo.publish("main")
    assert "(0%)" in said("version: 2\n")["detail"]
    chosen = said("version: 2\nagents: {emails: ['!noreply@anthropic.com']}\n")
    assert chosen["status"] == "ok" and "(50%)" in chosen["detail"] and ".cco.yaml:2" in chosen["detail"]
