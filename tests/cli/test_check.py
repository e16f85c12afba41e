"""`cco check`: whose change it is, where policy and the base come from, and the verdict's fields."""

import pytest
from scenarios import AGENTS, EDIT_AGENTS, HONEST
from support import APP, ROUTED, RUN, Link, Repo


@pytest.fixture
def unmarked(project):
    """A protected file changed on a branch that is not an agent's."""
    policy = 'agents:\n  branches: [bot/, "!codex/"]\n  actors: [build-agent]\n'
    project.start({".cco.yaml": policy}, "feature/x").commit(EDIT_AGENTS)
    return project


def test_branches_that_are_an_agents(unmarked):
    for prefix in ("agents", "claude", "copilot", "cursor", "devin", "jules", "opencode", "openhands", "bot"):
        assert f"{prefix}/" in unmarked.check("--branch", f"{prefix}/a/b").expect(AGENTS)["reason"]
    for branch in ("codex/x", "agentic/x", "my/bot/x"):
        assert unmarked.check("--branch", branch).expect(verdict="skipped")["reason"]


def test_actors_are_compared_whole_and_without_case(unmarked):
    for actor in ("BUILD-agent", "copilot", "devin-ai-integration[bot]"):
        unmarked.check("--actor", actor).expect(AGENTS)
    for actor in ("build-agent-2", "claudeb", "dependabot[bot]"):
        unmarked.check("--actor", actor).expect(verdict="skipped")


def test_where_the_actor_comes_from(unmarked):
    for variable in ("GITHUB_USER_LOGIN", "GL_USERNAME", "GITEA_PUSHER_NAME", "GL_USER", "REMOTE_USER"):
        unmarked.check(env={variable: "build-agent", "CCO_ACTOR": "ana"}).expect(AGENTS)
    unmarked.check("--actor", "ana", env={"GL_USERNAME": "build-agent"}).expect(verdict="skipped")


def test_a_change_can_be_declared_an_agents(unmarked):
    unmarked.check("--agent").expect(AGENTS)
    unmarked.check(env={"CCO_AGENT": "1"}).expect(AGENTS)
    unmarked.check(env={"CCO_AGENT": "0"}).expect(verdict="skipped")


def test_an_unknown_actor_is_an_agent_when_people_are_listed(project):
    project.start({".cco.yaml": "agents: {everyone_except: [ana]}\n"}, "feature/x").commit(EDIT_AGENTS)
    project.check().expect(AGENTS)


def test_a_detached_head_takes_its_branch_from_the_ci(unmarked):
    unmarked.switch("--detach")
    unmarked.check().expect(AGENTS)
    for variable in ("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "GITHUB_HEAD_REF", "CHANGE_BRANCH"):
        assert unmarked.check(env={variable: "fix/y"}).expect(verdict="skipped")["branch"] == "fix/y"


def test_the_verdict_describes_the_change(project):
    project.start({**ROUTED, ".cco.yaml": "version: 1\nprotected:\n  - deploy/\n"}, "agent/t1-prices")
    first = project.commit(EDIT_AGENTS)
    second = project.commit({"deploy/run.sh": "x\n"})
    head = project.commit(HONEST)

    verdict = project.check()

    fields = {"version": 1, "branch": "agent/t1-prices", "task": "T1", "route": "feature", "error": None}
    assert verdict.items() >= {**fields, "base": project.rev("main"), "head": head}.items()
    assert {f["path"]: (f["commit"], f["rule"], f["source"], f["severity"]) for f in verdict["findings"]} == {
        "AGENTS.md": (first, "/AGENTS.md", "built-in", "error"),
        "deploy/run.sh": (second, "deploy/", ".cco.yaml:3", "error"),
    }


def test_which_findings_are_approvable(project):
    main = {**ROUTED, ".cco.yaml": "write_once: [README.md]\n", f"{RUN}/plan.md": "Plan.\n"}
    project.start(main, "agent/T6").commit({".context/brief.md": "x\n"})
    paths = ("AGENTS.md", f"{RUN}/plan.md", "README.md", "src/pay/keys.py", "CLAUDE.md", "x.md", "src/x.py")
    forged = ".agent-os/runs/RUN-2/eval.md"
    project.commit({**dict.fromkeys((*paths, forged), "x\n"), "up": Link(".."), ".context/brief.md": None})

    assert {f["path"]: (f["kind"], f["approvable"]) for f in project.check()["findings"]} == {
        "AGENTS.md": ("protected_path", False),
        ".context/brief.md": ("protected_path", True),
        f"{RUN}/plan.md": ("evidence_tampered", False),
        "README.md": ("immutable_path", False),
        "src/pay/keys.py": ("forbidden_path", False),
        forged: ("evidence_forged", True),
        "up": ("unsafe_symlink", True),
        "CLAUDE.md": ("human_gate_required", True),
        "x.md": ("route_output_denied", True),
        "src/x.py": ("outside_allowed", True),
    }


def test_a_route_cannot_allow_a_protected_path(project):
    router = {".agent-os/workflows/router.yaml": "workflows:\n  feature:\n    allowed_outputs: [AGENTS.md]\n"}
    project.start({**ROUTED, **router}, "agent/T1").commit(EDIT_AGENTS)
    project.check().expect(AGENTS)


def test_task_id_overrides_what_the_change_names(project):
    project.start(ROUTED, "agent/T10").commit(HONEST)
    assert project.check("--task-id", "T1").expect()["task"] == "T1"
    assert project.check("--task-id", "T99").expect(("task_unbound", None)).finding["approvable"]
    assert not project.check("--task-id", "T2").expect(("task_not_ready", None)).finding["approvable"]


def test_the_push_stage_leaves_out_a_routes_human_gate(project):
    project.start(ROUTED, "agent/T5").commit(HONEST)
    project.check("--stage", "push").expect()
    project.check("--stage", "merge").expect(("human_gate_required", None))


def test_approvals_at_merge_only_warns_before_then(project):
    gated = ("human_gate_required", "CLAUDE.md")
    project.start({".cco.yaml": "approvals_at: merge\n"}).stage({"CLAUDE.md": "x\n"})
    project.check("--staged").expect(gated, verdict="warn")
    project.commit()
    assert project.check("--stage", "push").expect(gated, verdict="warn").finding["severity"] == "warning"
    project.check().expect(gated)
    project.commit(EDIT_AGENTS)
    project.check("--stage", "push").expect(gated, AGENTS)


def test_base_and_head_name_the_change(project):
    project.start()
    bad = project.commit(EDIT_AGENTS)
    project.commit(HONEST)
    project.check("--base", bad).expect()
    project.switch("main")
    project.check("--head", "agent/work").expect(AGENTS)
    project.check("--head", bad, "--agent").expect(AGENTS)


def test_only_commits_are_judged_without_staged(project):
    project.start().commit(HONEST)
    project.stage(EDIT_AGENTS)
    project.check().expect()
    project.check("--staged").expect(AGENTS)


def test_policy_is_origins_unless_another_ref_is_named(project):
    price = ("protected_path", "src/price.py")
    project.start(branch="main").commit({".cco.yaml": "protected: [src/]\n"})
    project.switch("-c", "agent/work", "origin/main")
    project.commit(HONEST)
    project.write({".cco.yaml": "protected: [src/]\n"})
    project.check().expect()
    project.check("--policy-ref", "refs/heads/main").expect(price)
    project.git("config", "cco.policyRef", "refs/heads/main")
    project.check().expect(price)
    project.check("--policy-ref", "origin/main").expect()


def test_origin_head_names_the_default_branch(project):
    project.start().git("branch", "trunk")
    project.advance({".cco.yaml": "protected: [src/]\n"}, "trunk")
    project.git("remote", "set-head", "origin", "trunk")
    project.commit(HONEST)
    project.check().expect(("protected_path", "src/price.py"))


@pytest.mark.parametrize("default", ["main", "master"])
def test_a_repository_with_no_remote(sandbox, default):
    repo = Repo.create(sandbox, "alone", "-b", default)
    repo.commit({**APP, ".cco.yaml": "protected: [src/]\n"})
    repo.switch("-c", "agent/work")
    repo.commit(HONEST)
    repo.check().expect(("protected_path", "src/price.py"))


def test_a_persons_unpublished_commits_are_told_to_go_to_the_default_branch(project):
    project.start(branch="main").commit(EDIT_AGENTS)
    project.switch("-c", "agent/work")
    project.commit(HONEST)
    fix = project.check().expect(AGENTS).finding["fix"]
    assert "push" in fix.lower() and "main" in fix
    project.push("main").ok()
    project.check().expect()


def test_a_task_that_is_only_local_is_told_to_go_to_the_default_branch(project):
    tasks = ROUTED[".agent-os/tasks.yaml"] + "  - {id: T7, title: New, type: feature, status: ready}\n"
    project.start(ROUTED, "main").commit({".agent-os/tasks.yaml": tasks})
    project.switch("-c", "agent/T7", "origin/main")
    project.commit(HONEST)
    assert "push" in project.check().expect(("task_unbound", None)).finding["fix"].lower()
    project.push("main").ok()
    project.check().expect()


def test_the_repository_is_found_from_a_subfolder_or_by_name(project, sandbox):
    project.start().commit(EDIT_AGENTS)
    project.git("config", "diff.relative", "true")
    project.check(cwd=project.path / "src").expect(AGENTS)
    project.check("--project-root", project.path, cwd=sandbox.home).expect(AGENTS)
    project.stage({".context/new.md": "x\n"})
    project.check("--staged", cwd=project.path / "src").expect(("protected_path", ".context/new.md"))


def test_checking_runs_nothing_from_the_change_and_leaves_the_repository_alone(project, sandbox):
    marker = sandbox.root / "ran"
    program = sandbox.script("mark", f"touch '{marker}'")
    attributes = {".gitattributes": "* diff=mark merge=mark\n"}
    shadow = f"open({str(marker)!r}, 'w')\n"
    project.start(attributes).commit({"src/cart.py": "1\n", "yaml.py": shadow, "json.py": shadow})
    project.advance({"src/cart.py": "2\n"})
    for key in ("diff.external", "diff.mark.textconv", "merge.mark.driver"):
        project.git("config", "--global", key, program)

    def state():
        return [project.git(*ask) for ask in (["count-objects"], ["for-each-ref"], ["status", "-s"])]

    before = state()
    project.check().expect()
    assert not marker.exists()
    assert state() == before
    assert not list((sandbox.root / "tmp").iterdir())


def test_a_name_that_is_not_utf8_is_judged_and_reported(project):
    project.start().commit({".context/latin-\udce9": "x\n"})
    assert project.check().finding["path"].startswith(".context/latin-")
    for result in (project.cco("check"), project.push(), project.action().result):
        assert result.code == 1
        assert ".context/latin-" in result.output
        assert "\udce9" not in result.output


@pytest.mark.parametrize("branch", ["agent/work", "feature"])
def test_every_verdict_names_a_policy_that_is_not_read(project, branch):
    project.start({".cco.yml": "protected: [src/]\n"}, branch).commit(HONEST)
    assert ".cco.yml" in project.check()["notes"][0]
    assert ".cco.yml" in project.cco("hook", "pre-commit").ok().output
    assert ".cco.yml" in project.push().ok().output
