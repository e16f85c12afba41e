"""cco init"""

import json
import os
import pty
import shlex
import subprocess

import pytest
from support import CCO, Link, Repo

from cco_action.adopt import starter
from cco_action.adopt.doctor.idle_entries import idle_entries
from cco_action.adopt.init import logins
from cco_action.errors import UsageError
from cco_action.policy.model import Policy
from cco_action.policy.reader import read_document

WORKFLOW = ".github/workflows/cco.yml"
ACTION = "example/cco@" + "a" * 40


def config(paths, scripts=(), **choices):
    return starter.config(paths, [], scripts, starter.Choices(**choices))


def policy_of(text):
    return Policy({".cco.yaml": read_document(".cco.yaml", text.encode())})


def publish_and_branch(project, branch="agent/work"):
    project.commit()
    project.publish("main")
    project.switch("-c", branch)


def test_the_policy_fits_the_repository(project):
    files = {"deploy/run.sh": "go\n", "shop/migrations/1.sql": "create\n"}
    project.start(files, branch="main").git("branch", "develop")
    project.cco("init").ok()
    assert '\ntrusted_branches: ["develop"]' in project.read(".cco.yaml")
    publish_and_branch(project)
    project.commit(
        {**dict.fromkeys(files, "changed\n"), "shop/migrations/2.sql": "alter\n", "src/a.py": "\n"}
    )
    project.check().expect(
        ("human_gate_required", "deploy/run.sh"), ("immutable_path", "shop/migrations/1.sql")
    )


def test_an_editor_finds_the_schema(project):
    project.start().cco("init").ok()
    schema = project.read(".cco.yaml").splitlines()[0].partition("$schema=")[2]
    assert "protected" in json.loads(project.read(schema))["properties"]


def test_following_the_steps_leaves_doctor_nothing_to_say(project):
    project.start({"tests/test_cart.py": "\n"}, branch="main")
    steps = project.cco("init", "--tasks", "--action-ref", ACTION).ok().stdout
    assert f"uses: {ACTION}\n" in project.read(WORKFLOW)
    project.cco(
        *shlex.split(next(line for line in steps.splitlines() if "create-task" in line).split(": cco")[1])
    ).ok()
    publish_and_branch(project, "agent/T001")
    project.guard_commits()
    project.cco("doctor", "--strict").ok()
    project.commit({"src/price.py": "\n", "docs/guide.md": "Prices.\n"})
    project.check().expect(("route_output_denied", "docs/guide.md"))


@pytest.mark.parametrize("marker", ["Cargo.toml", "go.mod", "package.json"])
def test_the_test_command_is_one_that_may_run(project, marker):
    project.start({marker: '{"scripts": {"test": "jest"}}'}).cco("init", "--tasks").ok()
    assert " test" in project.read(".agent-os/evals.yaml")
    project.cco("create-task", "--title", "Add prices", "--type", "code").ok()
    project.cco("doctor", "--project-only", "--strict").ok()


def test_odd_folder_names_stay_inside_their_route(project):
    folders = ["[id]", "a b", "!x", "{a,b}", "#c", "café", 'q"uote', "a*", "end ", "back\\slash"]
    project.start({f"{name}/a.txt": "\n" for name in folders}, branch="main").cco("init", "--tasks").ok()
    project.cco("create-task", "--title", "Tidy", "--type", "code").ok()
    project.cco("doctor", "--project-only", "--strict").ok()
    publish_and_branch(project, "agent/T001")
    project.commit({f"{name}/b.txt": "\n" for name in [*folders, "other"]})
    project.check().expect(("route_output_denied", "other/b.txt"))


def test_nothing_is_overwritten(project):
    mine = {
        ".cco.yaml": "mode: warn\n",
        WORKFLOW: "mine\n",
        ".agent-os/workflows/router.yaml": "workflows: {}\n",
    }
    project.start({**mine, ".gitignore": "build/"})
    answer = json.loads(project.cco("init", "--github", "--tasks", "--json").ok().stdout)
    assert {name: project.read(name) for name in answer["kept"]} == mine
    assert project.read(".gitignore").startswith("build/\n")
    project.commit()
    assert json.loads(project.cco("init", "--github", "--tasks", "--json").ok().stdout)["written"] == []
    assert project.git("status", "--porcelain") == ""


def test_nothing_is_written_through_a_link(project):
    readme = Link("README.md")
    project.start({".cco.yaml": Link("gone.yaml"), ".gitignore": readme, ".gitattributes": readme})
    project.cco("init", "--tasks").ok()
    assert project.git("status", "--porcelain") == "?? .agent-os/"


@pytest.mark.parametrize(
    ("before", "on_github"),
    [
        pytest.param(b"", "set", id="no-file"),
        pytest.param(b"*.png binary", "set", id="no-line-end"),
        pytest.param(b"\xef\xbb\xbf# caf\xe9\r\n*.png binary\r\n", "set", id="saved-on-windows"),
        pytest.param(b".agent-os/** -linguist-generated\n", "unset", id="the-project-said-no"),
    ],
)
def test_only_the_evidence_is_marked_as_generated(project, before, on_github):
    file = project.start().path / ".gitattributes"
    if before:
        file.write_bytes(before)
    (project.path / "inner").mkdir()
    project.cco("init", "--tasks", cwd=project.path / "inner").ok()
    after = file.read_bytes()
    assert after.startswith(before)
    assert after.endswith(b"\r\n") == before.endswith(b"\r\n")

    evidence = project.git("check-attr", "--all", ".agent-os/runs/RUN-1/plan.md")
    assert f"linguist-generated: {on_github}" in evidence and "gitlab-generated: set" in evidence
    assert ": set" not in project.git("check-attr", "--all", ".agent-os/tasks.yaml")
    project.cco("init", "--tasks", cwd=project.path / "inner").ok()
    assert file.read_bytes() == after


def test_the_placeholder_is_pointed_out_while_it_is_there(project):
    assert "replace OWNER/cco@REF" in project.start().cco("init", "--github").ok().stdout
    assert "replace OWNER/cco@REF" in project.cco("init", "--action-ref", ACTION).ok().stdout


@pytest.mark.parametrize("ref", ["cco", "a/b", "a/b@c\n      - run: x"])
def test_a_bad_action_ref_writes_nothing(project, ref):
    assert project.start().cco("init", "--action-ref", ref).code == 2
    assert project.git("status", "--porcelain") == ""


def test_in_a_subfolder_of_a_repository_with_no_commit(sandbox):
    repo = Repo.create(sandbox, "new")
    repo.cco("init", "--github", "--tasks", cwd=sandbox.folder("new/src")).ok()
    assert (repo.path / ".cco.yaml").exists()
    repo.cco("doctor").ok()
    assert "0 of 0 changes" in repo.cco("audit").ok().stdout


def test_an_unusual_default_branch_is_the_first_step(sandbox):
    repo = Repo.create(sandbox, "new", "--initial-branch=trunk")
    repo.commit({"a": "\n"})
    assert "git config cco.policyRef" in repo.cco("init").ok().stdout
    repo.git("config", "cco.policyRef", "trunk")
    repo.cco("audit").ok()


def test_outside_a_repository(sandbox):
    assert sandbox.cco("init").code == 2
    assert not (sandbox.root / ".cco.yaml").exists()


@pytest.mark.parametrize(
    ("folder", "migration", "index"),
    [
        ("db/migrations", "meta/0000_snapshot.json", "meta/_journal.json"),
        ("prisma/migrations", "20240101_a/migration.sql", "migration_lock.toml"),
        ("migrations", "1_schema.sql", "atlas.sum"),
        ("shop/migrations", "0001_initial.py", "max_migration.txt"),
        ("Shop/Migrations", "20240101_A.Designer.cs", "ShopContextModelSnapshot.cs"),
        ("src/main/resources/db/changelog", "db.changelog-1.0.xml", "db.changelog-master.yaml"),
        ("src/main/resources/db/migration", "V1__a.sql", "R__views.sql"),
        ("models/migrations", "v1_2/main.go", "migrations.go"),
        ("src/migrations", "m20240101_a.rs", "mod.rs"),
        ("src/migrations", "add_index.ts", "index.ts"),
    ],
)
def test_a_migration_is_write_once_but_its_index_is_not(folder, migration, index):
    paths = [f"{folder}/{migration}", f"{folder}/{index}"]
    policy = policy_of(config(paths))
    assert [path for path in paths if policy.write_once.match(path)] == paths[:1]
    assert idle_entries(policy, paths) == []


def test_upgrade_guides_are_no_migrations():
    assert "\nwrite_once" not in config(["docs/migrations/v2.md"])


def test_every_refusal_can_be_approved_and_only_github_defers_it():
    plain, github = policy_of(config([])), policy_of(config([], github=True, approvers=["Ana", "007"]))
    assert plain.approves_by_review
    assert plain.responses == {"protected_path": "approve", "immutable_path": "approve"}
    assert (plain.approvals_at_merge, plain.approver_logins) == (False, None)
    assert (github.approvals_at_merge, github.approver_logins) == (True, ["ana", "007"])


def test_scripts_and_agent_folders_are_gated_and_their_neighbours_are_not():
    scripts = ["Makefile", "scripts/ci.sh", "scripts/a*[b].sh", *(f".github/scripts/{n}.py" for n in "abcd")]
    gated = [*scripts, ".github/scripts/helper.py", ".openhands/setup.sh", ".agents/skills/a.md"]
    free = ["docs/Makefile", "scripts/other.sh", "src/a.py"]
    text = config(gated + free, scripts)
    policy = policy_of(text)
    assert [path for path in gated + free if policy.human_gated.match(path)] == gated
    assert ".agents" not in text  # built in
    assert idle_entries(policy, gated + free) == []


def test_it_ends_with_what_would_have_happened(project):
    ci = {".github/workflows/ci.yml": "jobs: {a: {steps: [run: ./ci.sh]}}\n", "ci.sh": "\n"}
    project.start(ci, branch="main")
    for path in ("ci.sh", "src/a.py"):
        project.write({path: "changed\n"})
        project.git("add", "-A")
        project.git("commit", "-m", "Change\n\nCo-authored-by: Claude <noreply@anthropic.com>")
    project.publish("main")
    output = project.cco("init").ok().stdout
    assert "1 would pass, 1 would wait for approval, and 0 would be refused" in output
    assert "The last 3 changes on main: 2 by agents." in output and "--agents-only --last 3" in output
    assert "Most often: /ci.sh (1)" in output
    assert "approvers.ssh" in output
    assert not (project.path / ".gitignore").exists()
    assert not (project.path / ".gitattributes").exists()


def test_a_kept_policy_gets_advice_that_works(project):
    project.start({".cco.yaml": "version: 1\n"})
    output = project.cco("init", "--github", "--approver", "ana").ok().stdout
    assert project.read(".cco.yaml") == "version: 1\n"
    assert "pull_request_review" in project.read(starter.REVIEW_WORKFLOW)
    assert 'add ["ana"] to approvers.logins' in output
    (setting,) = output.split("`")[1::2]
    assert policy_of(setting).approvals_at_merge


def test_a_broken_policy_is_kept_and_named(project):
    project.start().write({".cco.yaml": "mode: [\n"})
    assert "1. Repair .cco.yaml:1" in project.cco("init").ok().stdout
    assert project.read(".cco.yaml") == "mode: [\n"


def test_logins_as_people_type_them():
    assert logins(["@ana, ben", "ana", "cy_corp"]) == ["ana", "ben", "cy_corp"]


@pytest.mark.parametrize("text", ["ana@example.org", "org/team", "claude[bot]", ",", 'a"]'])
def test_what_is_no_login(text):
    with pytest.raises(UsageError):
        logins([text])


def test_a_terminal_is_asked_until_it_gives_a_login(project, sandbox):
    project.start()
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, b"ana@example.org\n@ana, ben\n")
        subprocess.run(
            [CCO, "init"],
            cwd=project.path,
            env=sandbox.env,
            stdin=terminal,
            stdout=terminal,
            check=True,
            timeout=60,
        )
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert policy_of(project.read(".cco.yaml")).approver_logins == ["ana", "ben"]
