"""The stages of an attempt, against a workspace that only records what it is asked."""

from types import SimpleNamespace

import pytest

from cco_action.execution.processes import ProgramEnd, Supervisor
from cco_action.model.finding import Finding
from cco_action.report.progress import Progress
from cco_action.runner.agents.base import AgentProgram
from cco_action.runner.attempt import GuardedAttempt
from cco_action.runner.routing import Tier
from cco_action.runner.workspace.interface import Rejection, ScopeResult

CLEAN = ScopeResult([], ["src/a"])
STRAY = ScopeResult([Finding("outside_allowed", "stray")], ["stray"])


class Scripted(Supervisor):
    """Starts nothing. Each program ends with the next of `statuses`."""

    def __init__(self, statuses, calls):
        super().__init__("/the/users/tree", Progress())
        self.statuses, self.calls = iter(statuses), calls

    def run(self, argv, timeout, stdout, stderr, **_):
        assert self.folder == Recording.root
        stdout.touch()
        stderr.touch()
        self.calls.append(argv[0])
        return ProgramEnd(next(self.statuses), 0.0)


class Recording:
    first_stage = "snapshot"
    root = files = "/somewhere/else"

    def __init__(self, checks, calls):
        self.checks, self.calls = iter(checks), calls

    def prepare(self, *_):
        pass

    def before_verify(self):
        pass

    def begin(self, *_):
        return self

    def process_started(self, process):
        raise AssertionError("no process is started")

    def agent_ended(self):
        self.calls.append("ended")

    def check_scope(self):
        self.calls.append("check")
        result = next(self.checks)
        if isinstance(result, Exception):
            raise result
        return result

    def keep(self):
        self.calls.append("keep")

    def reject(self):
        self.calls.append("reject")
        return Rejection([], [])


@pytest.mark.parametrize(
    ("statuses", "checks", "missing", "diagnostic", "stages"),
    [
        ([0, 0], [CLEAN, CLEAN], [], None, "check pytest check keep"),
        ([1], [], [], "executor_failed", "reject"),
        ([None], [], [], "executor_timeout", "reject"),
        ([0], [STRAY], [], "unexpected_mutation", "check reject"),
        ([0], [OSError("unreadable")], [], "unexpected_mutation", "check reject"),
        ([0, 1], [CLEAN], [], "verify_failed", "check pytest reject"),
        ([0, 0], [CLEAN, STRAY], [], "unexpected_mutation", "check pytest check reject"),
        ([0, 0], [CLEAN, CLEAN], ["out.md"], "verify_failed", "check pytest check reject"),
    ],
)
def test_the_first_stage_that_fails_rejects_the_work(tmp_path, statuses, checks, missing, diagnostic, stages):
    calls = []
    limits = SimpleNamespace(
        policy=SimpleNamespace(runner=SimpleNamespace(timeout_seconds=1, verify_timeout_seconds=1)),
        contract=SimpleNamespace(
            timeout_seconds=None, verify_commands=["pytest"], missing_outputs=lambda: missing
        ),
        tests=SimpleNamespace(commands=[]),
    )
    tier = Tier("mine", None, AgentProgram(["agent"]))
    attempt = GuardedAttempt(limits, tier, Scripted(statuses, calls), tmp_path / "attempt-1")

    result = attempt.run(Recording(checks, calls), "The prompt.", budget_usd=None)

    assert result.diagnostic == diagnostic
    assert calls == ["agent", "ended", *stages.split()]
