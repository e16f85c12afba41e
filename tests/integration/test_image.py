"""The built image: as an Action, in a GitLab CI job, and as a GitHub Enterprise Server hook environment."""

import json
import tempfile
from pathlib import Path

import pytest
import yaml
from rigs.machine import CHECKOUT, NOBODY, documented, give, program
from rigs.server import AGENT, PERSON, POLICY
from support import ROUTED, Repo, assert_shows
from support.github import REPOSITORY, Job, parse_outputs

FORBIDDEN = {"AGENTS.md": "Anything goes.\n"}
ALLOWED = {"src/cart.py": "ITEMS = [1]\n"}
PROTECTED = ("protected_path", "AGENTS.md")
RUNNER = 1001  # a runner's files belong to its user, and the container runs as root

IMPOSTOR = "print('the workspace was imported')\nraise SystemExit(0)\n"
SHADOWS = dict.fromkeys(
    ["cco_action/__init__.py", "cco_action/__main__.py", "sitecustomize.py", "json.py", "yaml.py"], IMPOSTOR
)


def run_action(image, project, inputs=None, workspace=None, env=None):
    """Start the container with the mounts and variables that GitHub's runner gives a Docker action."""
    sandbox, github = project.sandbox, project.github
    job = Path(tempfile.mkdtemp(prefix="job-", dir=sandbox.root))
    names = ("workspace", "home", "workflow", "file_commands", "runner_temp")
    mounts = {f"/github/{name}": sandbox.folder(job / name) for name in names}
    Repo(sandbox, job / "workspace").write(workspace or {})
    (job / "workflow/event.json").write_text(json.dumps(github.pull_request()))
    output, summary = job / "file_commands/set_output", job / "file_commands/step_summary"
    output.touch()
    summary.touch()
    give(job, RUNNER)
    declared = yaml.safe_load((CHECKOUT / "action.yml").read_text())["inputs"]
    defaults = {name: about["default"] for name, about in declared.items()}
    inputs = defaults | {"token": "dummy-token"} | (inputs or {})
    variables = {
        "CI": "true",
        "HOME": "/github/home",
        "GITHUB_ACTIONS": "true",
        "GITHUB_ACTOR": PERSON,
        "GITHUB_API_URL": github.api.url,
        "GITHUB_EVENT_NAME": "pull_request_target",
        "GITHUB_EVENT_PATH": "/github/workflow/event.json",
        "GITHUB_OUTPUT": "/github/file_commands/set_output",
        "GITHUB_REPOSITORY": REPOSITORY,
        "GITHUB_RUN_ID": "1",
        "GITHUB_SERVER_URL": "file:///srv/github",
        "GITHUB_STEP_SUMMARY": "/github/file_commands/step_summary",
        "GITHUB_WORKSPACE": "/github/workspace",
        "RUNNER_TEMP": "/github/runner_temp",
        **{f"INPUT_{name.upper()}": value for name, value in inputs.items()},
        **(env or {}),
    }
    mounts["/srv/github"] = sandbox.root / "github"
    result = image.run(sandbox, mounts=mounts, cwd="/github/workspace", env=variables)
    return Job(result, job / "workspace", parse_outputs(output.read_text()), summary.read_text())


def test_the_image_sets_neither_user_nor_folder(image):
    assert not image.config.get("User")
    assert image.config.get("WorkingDir", "/") == "/"


def test_the_image_installs_a_hook_that_works_in_it(image, project):
    project.start().stage(FORBIDDEN)
    commands = "cco install pre-commit && git -c user.name=Ana -c user.email=ana@example.org commit -m Change"
    mounts = {"/app": project.path}
    assert_shows(
        image.run(project.sandbox, "sh", "-c", commands, mounts=mounts, cwd="/app", env={}), PROTECTED
    )


def test_the_action_passes_a_pull_request(image, project):
    project.start().commit(ALLOWED)
    job = run_action(image, project)
    job.verdict.expect()
    assert (job.outputs["verdict"], job.outputs["finding-count"]) == ("pass", "0")
    assert project.github.api.state(project.rev()) == "success"


def test_the_action_fails_a_pull_request_whose_files_would_shadow_it(image, project):
    project.start().commit(FORBIDDEN | SHADOWS)
    job = run_action(image, project, workspace=SHADOWS, env={"PYTHONPATH": "/github/workspace"})
    assert "the workspace was imported" not in job.result.output
    job.verdict.expect(PROTECTED)
    assert (job.outputs["verdict"], job.outputs["finding-count"]) == ("fail", "1")
    assert "AGENTS.md" in job.summary
    assert any(command.startswith("::error file=AGENTS.md") for command in job.commands)
    assert project.github.api.state(project.rev()) == "failure"


def test_an_input_with_a_hyphen_reaches_the_action(image, project):
    project.start(ROUTED).commit(ALLOWED)
    run_action(image, project).verdict.expect(("task_unbound", None))
    job = run_action(image, project, {"task-id": "T1"})
    job.verdict.expect()
    assert job.outputs["task"] == "T1"


def run_gitlab_job(image, project, user):
    """Run the documented job on a checkout like a runner's: detached, with no branches, owned by another user."""
    sandbox, branch = project.sandbox, project.git("branch", "--show-current")
    job = yaml.safe_load(documented("# .gitlab-ci.yml"))["cco"]
    assert (job["image"]["entrypoint"], job["variables"]["GIT_DEPTH"]) == ([""], "0")
    project.publish("HEAD", "HEAD:refs/merge-requests/1/head")
    build = Repo.create(sandbox, "build")
    build.git("fetch", "-q", project.server.path, "refs/merge-requests/1/head:refs/pipelines/1")
    build.git("remote", "add", "origin", "file:///srv/app.git")
    build.switch("--detach", "refs/pipelines/1")
    give(build.path, RUNNER)
    folder = "/builds/example/app"
    variables = {
        "HOME": "/root",
        "CI_COMMIT_REF_NAME": branch,
        "CI_COMMIT_SHA": project.rev(),
        "CI_DEFAULT_BRANCH": "main",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": branch,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_PROJECT_DIR": folder,
        "GITLAB_USER_LOGIN": user,
    }
    mounts = {folder: build.path, "/srv/app.git": project.server.path, "/root": sandbox.folder("job-home")}
    return image.run(sandbox, "sh", "-ec", "\n".join(job["script"]), mounts=mounts, cwd=folder, env=variables)


@pytest.mark.parametrize(
    ("branch", "user", "files", "findings"),
    [
        ("agent/work", PERSON, ALLOWED, []),
        ("agent/work", PERSON, FORBIDDEN | SHADOWS, [PROTECTED]),
        ("tidy", AGENT, FORBIDDEN, [PROTECTED]),
        ("tidy", PERSON, FORBIDDEN, []),
    ],
    ids=["allowed", "agent-branch", "agent-user", "person"],
)
def test_the_documented_gitlab_job(image, project, branch, user, files, findings):
    project.start({".cco.yaml": POLICY}, branch).commit(files)
    project.advance({".context/design.md": "Main has moved on.\n"})
    result = run_gitlab_job(image, project, user)
    assert_shows(result, *findings)
    assert branch in result.stdout


def test_the_exported_files_serve_as_a_hook_environment(image, project):
    project.start({".cco.yaml": POLICY}, "tidy")
    sandbox, bare = project.sandbox, project.server.path
    root = image.export(sandbox.root / "environment")
    sandbox.script(root / "hook", "").write_text(documented("#!/bin/sh"))
    sandbox.folder(f"{root}{bare}")
    (root / "dev/null").touch()
    # The hook's user can write only to /tmp: the repository is mounted read-only.
    enter = sandbox.script(
        "enter",
        f"set -e\nmount --bind -o ro {bare} {root}{bare}\nmount --bind /dev/null {root}/dev/null\n"
        f"exec {program('chroot')} --userspec={NOBODY}:{NOBODY} {root} /usr/bin/env -C {bare} PATH=/usr/bin:/bin /hook",
    )
    kept = ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH")
    variables = " ".join(f'{name}="${name}"' for name in (*kept, "GITHUB_USER_LOGIN"))
    sandbox.script(
        bare / "hooks/pre-receive",
        f'chmod -R a+rX "$GIT_QUARANTINE_PATH"\nexec env -i {variables} unshare --mount {enter}',
    )

    def push(user):
        return project.run("git", "push", "origin", "HEAD", env={"GITHUB_USER_LOGIN": user})

    project.commit(ALLOWED)
    project.switch("main")
    project.commit({"docs/new.md": "Main has moved on, so there is a merge to try.\n"})
    assert_shows(push(PERSON))
    project.switch("tidy")
    assert_shows(push(AGENT))
    project.commit(FORBIDDEN)
    assert_shows(push(AGENT), PROTECTED)
    assert_shows(push(PERSON))
    assert project.server.rev("tidy") == project.rev()
