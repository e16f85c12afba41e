"""One objection to a change."""

from typing import Any, NamedTuple


class Finding(NamedTuple):
    kind: str
    path: str | None = None
    rule: str = ""
    source: str = ""
    message: str = ""
    advice: str = ""  # the part of the fix that is prose
    approvable: bool = False
    commit: str | None = None
    undo: str = ""  # the part of the fix that takes this path out of the change
    severity: str = "error"
    before_merge: bool = False

    @property
    def fix(self) -> str:
        return f"{self.advice} {self.undo}".strip()

    def as_json(self) -> dict[str, Any]:
        keys = ("kind", "severity", "approvable", "path", "commit", "rule", "source", "message", "fix")
        return {key: getattr(self, key) for key in keys}
