"""One objection to a change."""

from typing import Any, Literal, NamedTuple

# Where the objectionable content is: in the files as the change leaves them, only in commits that
# later ones take back, or only in what a merge with the base would write.
Seen = Literal["head", "history", "merge"]

_JSON_KEYS = (
    "kind", "severity", "approvable", "path", "line", "subject", "commit", "rule", "source", "message", "fix",
)  # fmt: skip


class Approvers(NamedTuple):
    """People of whom any one may give an approval that a finding needs."""

    names: tuple[str, ...] | None = None  # in lower case. None stands for the policy's general approvers.
    area: str = ""  # the pattern of the area that names them
    source: str = ""  # where that area stands, as file:line


GENERAL_APPROVERS = Approvers()


class Finding(NamedTuple):
    """One objection to a change: a refusal or a warning."""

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
    detail: str = ""  # what is this finding's alone, where several share their message
    cause: str = ""  # a sentence on what several findings have in common, such as a mark on their class
    is_about_results: bool = False  # of running the tests, so it depends on every changed file
    is_from_a_floor: bool = False  # so the repository's warn mode does not soften it
    moved_from: str | None = None  # the file that held its subject before the change
    awaits: tuple[Approvers, ...] = (GENERAL_APPROVERS,)  # it takes an approval from each to lift it

    @property
    def paths(self) -> list[str]:
        """Those whose areas decide its level and its approvers."""
        return [path for path in (self.path, self.moved_from) if path]

    @property
    def whole_message(self) -> str:
        return f"{self.message} {self.detail}".strip()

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
        return {key: getattr(self, key) for key in _JSON_KEYS} | {"message": self.whole_message}
