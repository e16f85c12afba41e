"""A project with three tasks, and branches on which one of them is begun or done."""

import json
import shutil

from .project import Project
from .sandbox import Sandbox
from .verdict import assert_shows

TASKS, EVALS = ".agent-os/tasks.yaml", ".agent-os/evals.yaml"
SPEC = ".agent-os/specs/S1/spec.md"
LATEST, CURRENT = ".agent-os/receipts/latest.md", ".agent-os/handoffs/current.md"
LEDGER = "command-events.ndjson"
LENIENT = "command_allowlist: [grep]\n"

SHOP = {
    ".cco.yaml": LENIENT + "require_completion: true\n",
    ".agent-os/workflows/router.yaml": """\
workflows:
  feature:
    eval_profile: basic
    allowed_outputs: [src/]
""",
    EVALS: "evals:\n  basic:\n    verify_commands: [grep -q Shop README.md]\n",
    ".agent-os/specs.yaml": "active_spec: S1\nspecs:\n  - id: S1\n    title: Shop\n    status: active\n",
    SPEC: "Prices are in cents.\n",
    TASKS: """\
# What comes next.
tasks:
  - id: T1
    title: Add prices in €
    type: feature
    status: ready  # agreed
    due: 2026-04-01
    notes: {1: one, weight: 0.5, more: [a, ~]}
    acceptance: [Each item has a price]
    outputs: [src/T1.txt]
    verify_commands: [grep -q done src/T1.txt]
  - id: T2
    title: Add coupons
    type: feature
    status: ready
  - id: T3
    title: Add taxes
    type: feature
    status: in_progress
""",
}


def run_task(repo, task="T1", *options, agent=None):
    """`cco run --task-id`, with shell code as the agent."""
    agent = agent or f"echo done > src/{task}.txt"
    mode = "--no-sandbox" if "--isolated" in options else "--in-place"
    result = repo.cco("run", "--task-id", task, "--json", mode, *options, "--", "sh", "-ec", agent)
    return {**json.loads(result.stdout), "exit": result.code}


def finish(repo, task="T1", agent=None):
    """Complete and commit a task, and return its run's folder."""
    outcome = run_task(repo, task, "--commit", agent=agent)
    assert (outcome["exit"], repo.git("status", "--porcelain")) == (0, ""), outcome
    return f".agent-os/runs/{outcome['run_id']}"


def begin(repo, task="T1"):
    """Start a run with a context pack and a plan, and return its folder."""
    folder = json.loads(repo.cco("run-task", "--task-id", task, "--json").ok().stdout)["run_dir"]
    record(repo, folder, "context-pack")
    record(repo, folder, "plan-task", "--summary", "The first plan.")
    return folder


def record(repo, folder, command, *options):
    run_id = folder.rpartition("/")[2]
    repo.cco(command, "--task-id", run_id.split("-")[3], "--run-id", run_id, *options).ok()


def _fill_server_cache(project):
    """One push through the hook, so that no copy has to parse and validate the policy again."""
    project.push("origin/main:refs/heads/first").ok()
    project.publish(":refs/heads/first")


class Scene:
    """A project that is built once in each test process, and copied for each test."""

    def __init__(self, build):
        self._build = build
        self._original = None

    def _build_once(self, tmp_path_factory):
        if not self._original:
            original = Project(Sandbox(tmp_path_factory.mktemp("scene"), forks=True)).start(SHOP, "agent/T1")
            self._folder = self._build(original)
            _fill_server_cache(original)
            self._original = original

    def files(self, tmp_path_factory):
        """The run's folder, and the files of the last commit, for a test that decides in memory."""
        self._build_once(tmp_path_factory)
        paths = self._original.git("diff", "--name-only", "HEAD~").splitlines()
        return self._folder, {path: self._original.read(path) for path in paths}

    def copy_to(self, project, tmp_path_factory):
        self._build_once(tmp_path_factory)
        shutil.copytree(self._original.path, project.path, dirs_exist_ok=True)
        server = shutil.copytree(self._original.server.path, project.sandbox.root / "server.git")
        project.server = type(self._original.server)(project.sandbox, server)
        project.guard_server = lambda: None  # the copy has the hook
        project.git("remote", "set-url", "origin", server)
        project.git("update-index", "-q", "--refresh")
        project.folder = self._folder
        return project


def _begin_on_main(project):
    project.switch("main")
    folder = begin(project)
    project.commit()
    project.publish("main")
    project.switch("-C", "agent/T1")
    return folder


UNTOUCHED = Scene(lambda project: None)
FINISHED, OPEN_ON_MAIN = Scene(finish), Scene(_begin_on_main)


def merge_on_server(project):
    """A person pushes a merge of the current branch to main; the clone stays on the branch."""
    project.publish("HEAD")
    tree = project.git("merge-tree", "--write-tree", "origin/main", "HEAD")
    merge = project.git("commit-tree", "-m", "Merge", "-p", "origin/main", "-p", "HEAD", tree)
    return project.push(f"{merge}:refs/heads/main", actor="ana")


def expect_before_merge(project, *findings, verdict=None):
    """`cco check`, the Action and a merge on the server agree."""
    project.check().expect(*findings, verdict=verdict)
    project.action().verdict.expect(*findings, verdict=verdict)
    assert_shows(merge_on_server(project), *findings, refused=bool(findings) and verdict != "warn")
