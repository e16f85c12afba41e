"""How an attempt, and a whole run, ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cco_action.errors import CcoError
from cco_action.runner.verify import Result

FORMAT_VERSION = 1


class Violation(NamedTuple):
    kind: str
    path: str
    message: str


@dataclass
class Attempt:
    executor: str
    model: str | None
    diagnostic: str | None = None
    message: str = ""
    cost_usd: float | None = None
    seconds: float = 0.0
    violations: Sequence[Violation] = ()
    changed_files: Sequence[str] = ()
    verified: Sequence[Result] = ()
    next_command: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.executor, self.model)))

    def fail(self, diagnostic: str, message: str) -> None:
        self.diagnostic, self.message = diagnostic, message

    def as_json(self) -> dict[str, Any]:
        keys = ("executor", "model", "diagnostic", "message", "cost_usd", "seconds")
        verify = [
            {"command": each.command, "status": each.status, "seconds": each.seconds}
            for each in self.verified
        ]
        return {**{key: getattr(self, key) for key in keys}, **self.files_as_json(), "verify": verify}

    def files_as_json(self) -> dict[str, Any]:
        return {
            "scope_violations": [{"kind": each.kind, "path": each.path} for each in self.violations],
            "changed_files": list(self.changed_files),
        }


def total_cost(attempts: Sequence[Attempt]) -> float | None:
    costs = [attempt.cost_usd for attempt in attempts if attempt.cost_usd is not None]
    return round(sum(costs), 9) if len(costs) == len(attempts) else None


@dataclass
class Outcome:
    state: str
    diagnostic: str | None
    message: str
    exit_code: int
    run_dir: str | None = None
    next_command: str | None = None
    attempts: Sequence[Attempt] = ()
    extra: dict[str, Any] = field(default_factory=dict)
    work_tree: str | None = None
    stop_reason: str | None = None  # None for a recovery

    @classmethod
    def blocked(cls, error: CcoError) -> "Outcome":
        next_command = "cco recover" if error.kind == "recovery_needed" else None
        return cls("blocked", error.kind, str(error), 2, next_command=next_command)

    @property
    def last(self) -> Attempt:
        return self.attempts[-1] if self.attempts else Attempt("", None)

    def as_json(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "state": self.state,
            "diagnostic": self.diagnostic,
            "message": self.message,
            **self.last.files_as_json(),
            "run_dir": self.run_dir,
            "next_command": self.next_command,
            **self.extra,
        }
