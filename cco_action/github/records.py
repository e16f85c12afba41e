"""What the Action needs to know from a forge, free of any forge's JSON. The adapters in forges/ make these."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple, Protocol


class PullRequest(NamedTuple):
    """A pull request, with its head and its base as they stand."""

    number: int
    author: str
    branch: str
    head: str
    base_branch: str
    head_repository: str | None = None  # as OWNER/NAME; None if it was a fork that is deleted
    is_closed: bool = False


class Account(NamedTuple):
    """Who wrote a comment or a review. A "job" is the login that the forge gives to every workflow's token."""

    login: str
    kind: Literal["person", "job", "app", "unknown"]


class Comment(NamedTuple):
    """A comment in a pull request's conversation."""

    id: int
    author: Account
    body: str
    may_be_edited: bool
    is_by_proxy: bool  # an app or an import posted it under the author's login


class Review(NamedTuple):
    """A review that gives a verdict. One that only comments, or is not yet submitted, is not a record."""

    author: Account
    verdict: Literal["approved", "rejected", "dismissed"]
    commit: str | None  # None if the forge names none
    submitted_at: datetime


class TimelineEvent(NamedTuple):
    """Something that happened to a pull request, and can change what an earlier review stands for."""

    kind: Literal["forced_push", "base_change"]
    time: datetime
    new_head: str | None = None  # of a forced push, if the forge names it


class WorkflowRun(NamedTuple):
    """A run of a workflow. A forge tells whose it is by the pull request's number, by its source, or by both."""

    number: int  # as in the address of its page
    event: str
    head: str
    state: Literal["unfinished", "ended", "abandoned"]  # abandoned: skipped or cancelled
    updated_at: datetime
    pull_number: int | None = None
    source: tuple[str | None, str | None] | None = None  # the head's repository and branch


class Artifact(NamedTuple):
    """A file that a run of a workflow has uploaded."""

    id: int
    size: int  # of its archive, in bytes
    created_at: datetime
    is_expired: bool


class Forge(Protocol):
    """The job's repository on its forge. A request that fails raises a CcoError."""

    def pull_request(self, number: int) -> PullRequest: ...

    def open_pull_requests(self, *, head: str) -> list[PullRequest]:
        """Those whose head is this commit."""

    def open_pull_request(self, number: str) -> PullRequest | None:
        """None unless the text is the number of an open pull request."""

    def comments(self, pull: PullRequest) -> list[Comment]: ...

    def reviews(self, pull: PullRequest) -> list[Review]: ...

    def timeline(self, pull: PullRequest) -> list[TimelineEvent]: ...

    def has_write_access(self, login: str) -> bool: ...

    @property
    def hides_write_access(self) -> bool:
        """Whether it is known beforehand that the token may not ask who has write access."""

    @property
    def token_owner(self) -> str | None:
        """The login that the token acts as, if the forge tells."""

    def runs(self, workflow: str, pull: PullRequest, head: str) -> Iterable[WorkflowRun]:
        """Newest first. They include all the pull request's runs for this head, and may include others."""

    def artifacts(self, run: WorkflowRun, name: str) -> list[Artifact]: ...

    def download(self, artifact: Artifact, size: int) -> bytes:
        """The first `size` bytes of its zip archive."""

    @property
    def upload_advice(self) -> str:
        """What to look at when a run has left no artifact."""

    def add_comment(self, pull: PullRequest, body: str) -> None: ...

    def edit_comment(self, comment: Comment, body: str) -> None: ...

    def set_status(self, commit: str, status: dict[str, str]) -> None:
        """The status gets a link to this job's run."""

    @property
    def status_advice(self) -> str:
        """What to look at when the status could not be set."""
