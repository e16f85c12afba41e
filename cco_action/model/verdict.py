"""What the gate answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cco_action.errors import CcoError
from cco_action.model.finding import Finding

FORMAT_VERSION = 1
_WORST_FIRST = ("error", "fail", "warn", "pass", "skipped")


class Verdict(NamedTuple):
    reason: str | None = None  # why the change was judged, or why not
    branch: str | None = None
    task: str | None = None
    route: str | None = None
    base: str | None = None
    head: str | None = None
    base_ref: str | None = None  # the branch at `base`, if one is known
    findings: Sequence[Finding] = ()
    undo: str = ""  # one command for the first findings together
    approval_id: str | None = None
    approved_by: str | None = None
    error: CcoError | None = None
    skipped: bool = False
    stage: str = "merge"
    notes: Sequence[str] = ()
    agents: Sequence[str] = ()  # the short names of the known agents whose work it is

    @property
    def outcome(self) -> str:
        if self.error:
            return "error"
        if any(finding.severity == "error" for finding in self.findings):
            return "fail"
        if self.findings:
            return "warn"
        if self.skipped:
            return "skipped"
        return "pass"

    @property
    def exit_code(self) -> int:
        return {"error": 2, "fail": 1}.get(self.outcome, 0)

    def with_note(self, note: str) -> "Verdict":
        return self._replace(notes=[*self.notes, note])

    def as_json(self) -> dict[str, Any]:
        keys = ("reason", "branch", "task", "route", "base", "base_ref", "head", "approval_id", "approved_by")
        return {
            "version": FORMAT_VERSION,
            "verdict": self.outcome,
            **{key: getattr(self, key) for key in keys},
            "agents": list(self.agents),
            "notes": list(self.notes),
            "error": self.error.as_json() if self.error else None,
            "findings": [finding.as_json() for finding in self.findings],
        }


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict.outcome))
