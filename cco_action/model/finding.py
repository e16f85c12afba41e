"""One objection to a change."""

from typing import Any, Literal, NamedTuple

# Where the objectionable content is: in the files as the change leaves them, only in commits that
# later ones take back, or only in what a merge with the base would write.
Seen = Literal["head", "history", "merge"]

_JSON_KEYS = (
    "kind", "severity", "approvable", "path", "line", "subject", "commit", "rule", "source", "message", "fix",
)  # fmt: skip


class Finding(NamedTuple):
    kind: str
    path: str | None = None  # None when it is about the whole change
    rule: str = ""  # the policy's entry, such as a pattern
    source: str = ""  # where that entry stands, as file:line
    message: str = ""
    advice: str = ""  # the part of the fix that is prose
    approvable: bool = False
    commit: str | None = None
    undo: str = ""  # the part of the fix that takes this path out of the change
    severity: str = "error"
    line: int | None = None  # in the file as the change leaves it
    subject: str | None = None  # what in the file it is about, such as a test's name or a key
    seen: Seen = "head"

    @property
    def fix(self) -> str:
        return f"{self.advice} {self.undo}".strip()

    @property
    def key(self) -> tuple[str, str | None, str | None]:
        """What makes it the same finding in two verdicts."""
        return self.kind, self.path, self.subject

    def as_warning(self) -> "Finding":
        return self._replace(severity="warning")

    def as_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _JSON_KEYS}
