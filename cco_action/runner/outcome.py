"""How an attempt, and a whole run, ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from cco_action.errors import CcoError, RecoveryNeeded
from cco_action.model.finding import Finding
from cco_action.model.verdict import TestAccount
from cco_action.runner.verify import VerifyResult
from cco_action.runner.workspace.interface import Rejection

FORMAT_VERSION = 1


@dataclass
class Attempt:
    """How one agent's attempt ended: what it changed, what it cost, and why it failed if it did."""

    executor: str = ""
    model: str | None = None
    diagnostic: str | None = None  # None if the work was kept
    message: str = ""
    cost_usd: float | None = None
    seconds: float = 0.0
    violations: Sequence[Finding] = ()
    changed_files: Sequence[str] = ()
    verified: Sequence[VerifyResult] = ()
    next_command: str | None = None
    warnings: Sequence[Finding] = ()
    tests: TestAccount | None = None

    @property
    def name(self) -> str:
        if self.model:
            return f"{self.executor} {self.model}"
        return self.executor

    @property
    def state(self) -> str:
        if self.diagnostic is None:
            return "ready"
        if self.diagnostic == "rollback_failed":
            return "blocked"
        return "rolled_back"

    def fail(self, diagnostic: str, message: str) -> None:
        self.diagnostic = diagnostic
        self.message = message

    def add_rejection(self, rejection: Rejection) -> None:
        self.changed_files = rejection.changed_files or self.changed_files
        self.message = " ".join([self.message, *rejection.notes])
        if rejection.next_command:
            self.diagnostic = "rollback_failed"
            self.next_command = rejection.next_command

    def as_json(self) -> dict[str, Any]:
        return {
            "executor": self.executor,
            "model": self.model,
            "diagnostic": self.diagnostic,
            "message": self.message,
            "cost_usd": self.cost_usd,
            "seconds": self.seconds,
            **self.files_as_json(),
            "verify": [
                {key: getattr(result, key) for key in ("command", "status", "seconds", "failed_at_start")}
                for result in self.verified
            ],
        }

    def files_as_json(self) -> dict[str, Any]:
        return {
            "scope_violations": _kinds_and_paths(self.violations),
            "warnings": _kinds_and_paths(self.warnings),
            "changed_files": list(self.changed_files),
        }

    def details_as_json(self) -> list[dict[str, Any]]:
        keys = ("kind", "severity", "path", "line", "subject", "message")
        return [
            {key: getattr(finding, key) for key in keys} for finding in (*self.violations, *self.warnings)
        ]


def _kinds_and_paths(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    return [{"kind": finding.kind, "path": finding.path} for finding in findings]


def total_cost(attempts: Sequence[Attempt]) -> float | None:
    """What the attempts cost together, or None if the cost of any is unknown."""
    total = 0.0
    for attempt in attempts:
        if attempt.cost_usd is None:
            return None
        total += attempt.cost_usd
    return round(total, 9)


@dataclass
class RunOutcome:
    """How a whole run ended, for the summary, the JSON and the exit code."""

    state: str
    diagnostic: str | None
    message: str
    exit_code: int
    run_dir: str | None = None
    next_command: str | None = None
    attempts: Sequence[Attempt] = ()
    extra: dict[str, Any] = field(default_factory=dict)  # more keys for the JSON
    work_tree: str | None = None
    stop_reason: str | None = None  # None for a recovery
    push_command: str | None = None  # for work that is committed
    start_warnings: Sequence[str] = ()  # about the task
    run_warnings: Sequence[str] = ()  # about where an isolated run started from
    isolated: bool = False
    branch: str | None = None  # these two hold an isolated run's kept work
    commit: str | None = None
    sandbox: bool = False
    no_sandbox_option: bool = False  # it was given, so a retry needs it too
    sandbox_reason: str = ""  # a sentence for the summary: why an isolated run had a sandbox, or none

    @classmethod
    def blocked(cls, error: CcoError) -> "RunOutcome":
        outcome = cls("blocked", error.kind, str(error), exit_code=2)
        if isinstance(error, RecoveryNeeded):
            outcome.next_command = error.next_command
        return outcome

    @classmethod
    def of_attempts(cls, attempts: Sequence[Attempt], run_dir: str, success: str) -> "RunOutcome":
        """The outcome that the last attempt gives. `success` is the state that exits with 0."""
        last = attempts[-1]
        return cls(
            state=last.state,
            diagnostic=last.diagnostic,
            message=last.message,
            exit_code=0 if last.state == success else 1,
            run_dir=run_dir,
            next_command=last.next_command,
            attempts=attempts,
        )

    @property
    def last(self) -> Attempt:
        """The last attempt, or an empty one if none was made."""
        if not self.attempts:
            return Attempt()
        return self.attempts[-1]

    def as_json(self) -> dict[str, Any]:
        files = self.last.files_as_json()
        files["warnings"] += [
            {"kind": "task_start", "path": None, "message": text} for text in self.start_warnings
        ]
        files["warnings"] += [
            {"kind": "run_start", "path": None, "message": text} for text in self.run_warnings
        ]
        return {
            "version": FORMAT_VERSION,
            "state": self.state,
            "diagnostic": self.diagnostic,
            "message": self.message,
            **files,
            "findings": self.last.details_as_json(),
            "tests": self.last.tests.as_json() if self.last.tests else None,
            "run_dir": self.run_dir,
            "next_command": self.next_command,
            "branch": self.branch,
            "commit": self.commit,
            "sandbox": self.sandbox,
            **self.extra,
        }
