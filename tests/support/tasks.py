"""A project with tasks, at several points of a run. Each point is built once, and copied for a test."""

import json
import os
import shlex
import shutil
from unittest import mock

import pytest

from cco_action.git.repo import Repo as GitRepo
from cco_action.tasks.project import Project
from cco_action.tasks.record.recorder import open_run
from cco_action.tasks.steps import dispatch, notes, planning

from .disk import read_disk
from .repo import Repo
from .samples import APP
from .sandbox import Sandbox

TASKS = ".agent-os/tasks.yaml"
ROUTER = ".agent-os/workflows/router.yaml"
PHASES = ("route", "plan", "review", "dispatch", "execute", "report")
SPEC = ".agent-os/specs/SPEC-20260301-001/spec.md"
WORK = {"src/price.py": "PRICE = 3\n"}

FILES = {
    **APP,
    ".gitignore": ".agent-os/receipts/latest.md\n.agent-os/handoffs/current.md\n",
    ".cco.yaml": "require_completion: true\ncommand_allowlist: [grep]\n",
    TASKS: """\
# Things to do, café first
tasks:
  - id: T001
    title: Add prices
    type: feature
    status: ready  # since March
    outputs: [src/price.py]
    verify_commands: [grep -q PRICE src/price.py]
  - {id: T002, title: Add coupons, type: feature, status: backlog}
  - {id: T003, title: Explain prices, type: feature, status: in_progress, outputs: [src/cart.py]}
""",
    ROUTER: """\
workflows:
  feature:
    eval_profile: quick
    allowed_outputs: [src/]
    route_order: [run-task, context-pack, plan-task, phase-task, eval-task, verify-context,
                  verify-lifecycle, verify-effects, complete-task]
""",
    ".agent-os/evals.yaml": "evals:\n  quick: {}\n",
    ".agent-os/specs.yaml": "active_spec: SPEC-20260301-001\n",
    SPEC: "Prices are whole cents.\n",
    ".agent-os/write-policy.yaml": """\
write_policy:
  immutable: [src/vendor/**]
  controlled: [src/**, docs/**]
  forbidden_without_human_gate: ["**/*.pem"]
  require_receipt_for: [src/**]
""",
}


class Answer(dict):
    def __init__(self, result):
        super().__init__(json.loads(result.stdout))
        self.code, self.output = result.code, result.output

    @property
    def labels(self):
        return (
            {self["error"]["kind"]} if "error" in self else {each["label"] for each in self.get("errors", ())}
        )

    def ok(self):
        assert self.code == 0, self.output
        return self

    def refused(self, *labels, code=1):
        assert (self.code, self.labels) == (code, set(labels)), self.output
        return self


class Tasked(Repo):
    task_id = "T001"

    @classmethod
    def start(cls, sandbox, files=None):
        """On agent/T001, with FILES and `files` on the default branch."""
        repo = cls.create(sandbox, "work")
        repo.commit({**FILES, **(files or {})}, "Start")
        repo.git("remote", "add", "origin", ".")
        repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
        repo.switch("-c", "agent/T001")
        return repo

    def copy_to(self, sandbox):
        return type(self)(sandbox, shutil.copytree(self.path, sandbox.root / "work", symlinks=True))

    @property
    def run_id(self):
        return max(path.name for path in (self.path / ".agent-os/runs").iterdir())

    @property
    def folder(self):
        return f".agent-os/runs/{self.run_id}"

    @property
    def files(self):
        return {name: state for name, state in read_disk(self.path).items() if not name.startswith(".git/")}

    def records(self, name="command-events"):
        return [json.loads(line) for line in self.read(f"{self.folder}/{name}.ndjson").splitlines()]

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def ask(self, line, *words, **options):
        return Answer(self.cco(*shlex.split(line), *words, "--json", **options))

    def words(self, line):
        name, *rest = shlex.split(line)
        return [name, "--task-id", self.task_id, "--run-id", self.run_id, *rest]

    def step(self, line, *words):
        """A command about the latest run."""
        return Answer(self.cco(*self.words(line), *words, "--json"))

    def follow(self, advice, **options):
        """Run the command that a `next` line or a fix ends with."""
        return self.ask(advice[advice.rindex("cco ") + 4 :], **options)

    def begin(self):
        return self.ask(f"run-task --task-id {self.task_id}").ok()

    def prepare(self):
        """Do the work, and record all that completion needs."""
        self.write(WORK)
        self.begin()
        self._record_planning_and_phases()
        self.steps("eval-task")
        return self

    def _record_planning_and_phases(self):
        """In this process, which saves nine commands. Other tests take these steps on the command line."""
        with (
            mock.patch.dict(os.environ, self.sandbox.env, clear=True),
            GitRepo.open(str(self.path)) as repo,
            open_run(Project(repo), self.task_id, self.run_id) as recorder,
        ):
            dispatch.record_dispatch(recorder)
            planning.context_pack(recorder, None)
            planning.plan_task(recorder, None)
            for phase in PHASES:
                notes.phase_task(recorder, phase, "completed", "done")

    def steps(self, *lines):
        """Several commands that must pass."""
        for line in lines:
            self.step(line).ok()

    def complete(self, *words):
        return self.step("complete-task --summary Done", *words)

    def refuses_completion(self, *labels):
        before = self.files
        answer = self.complete().refused(*labels)
        assert self.files == before
        return answer


_originals = {}


def _fill_policy_cache(repo):
    """So that no copy has to parse and validate the policy again."""
    repo.ask("check-write --path src/a.py").ok()


def _copy_of(name, build, sandbox, tmp_path_factory):
    if name not in _originals:
        _originals[name] = Tasked.start(Sandbox(tmp_path_factory.mktemp(name), forks=True))
        build(_originals[name])
    return _originals[name].copy_to(sandbox)


@pytest.fixture
def fresh(sandbox, tmp_path_factory):
    """No run yet."""
    return _copy_of("fresh", _fill_policy_cache, sandbox, tmp_path_factory)


@pytest.fixture
def begun(sandbox, tmp_path_factory):
    """Only run-task has run."""
    return _copy_of("begun", Tasked.begin, sandbox, tmp_path_factory)


@pytest.fixture
def ready(sandbox, tmp_path_factory):
    """Only complete-task is left."""
    return _copy_of("ready", Tasked.prepare, sandbox, tmp_path_factory)
