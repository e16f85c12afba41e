"""A blobless copy of what a check needs from a remote repository."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from cco_action.errors import CcoError
from cco_action.git import batch
from cco_action.git.process import Git, GitFailed, with_config
from cco_action.git.repo import Ref, Repo
from cco_action.git.scratch import empty_repository

T = TypeVar("T")
_RETRY_WAITS = (1, 2, 4)  # seconds
# A network fails in too many ways to list, so these are the answers that a second try would not change.
_LASTING_FAILURE = re.compile(
    "not our ref|unadvertised object|couldn't find remote ref|does not appear to be a git repository"
    "|repository (?:'.*' )?not found|authentication failed|could not read username|returned error: 40[134]",
    re.IGNORECASE,
)
_FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--filter=blob:none",
)


class Remote:
    """Fetches into `repo`. Commits and trees come when asked for, and blobs when the engine needs them."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._fetched_blobs: set[str] = set()
        repo.objects.prefetch = self._fetch_blobs

    def branches(self) -> dict[str, str]:
        """The tip of each branch on the server, by name."""
        listing = _contact_server(self.repo.git, "ls-remote", "--heads", "origin")
        rows = (line.partition("\trefs/heads/") for line in listing.split("\n") if line)
        return {name: oid for oid, _, name in rows}

    def fetch_branches(self, names: Iterable[str]) -> None:
        missing = sorted({f"refs/heads/{name}" for name in names} - self.repo.refs.keys())
        if not missing:
            return
        _fetch(self.repo.git, [f"+{ref}:{ref}" for ref in missing])
        for ref in missing:
            self.repo.refs[ref] = Ref(self.repo.resolve(ref, "The branch"))

    def fetch_commit(self, oid: str, ref: str | None = None) -> None:
        """Fetch by id, since a ref may have moved on. `ref` is the fallback for a server that serves only refs."""
        try:
            _fetch(self.repo.git, [f"+{oid}:refs/cco/{oid}"])
        except CcoError:
            if not ref:
                raise
            _fetch(self.repo.git, [f"+{ref}:refs/cco/{oid}"])
        if not self.repo.commit(oid):
            raise CcoError(
                "fetch_failed",
                f"The commit {oid} is no longer on the server.",
                "Run the check for the newest commit.",
            )

    def _fetch_blobs(self, oids: set[str]) -> None:
        missing = oids - self._fetched_blobs
        if not missing:
            return
        # Telling the server which commits are here is of no use for blobs, and takes round trips.
        env = with_config(self.repo.git.env, [("fetch.negotiationAlgorithm", "noop")])
        _fetch(Git(self.repo.git.folder, env), sorted(missing))
        self._fetched_blobs |= missing


def _fetch(git: Git, refspecs: list[str]) -> None:
    _contact_server(git, *_FETCH, "origin", "--stdin", stdin=batch.lines(refspecs))


def _contact_server(git: Git, *args: str, stdin: bytes | None = None) -> str:
    try:
        return _retry(lambda: git.text(*args, stdin=stdin), _may_be_temporary)
    except GitFailed as error:
        fix = "Give the job `contents: read` and a token for this repository, then run it again."
        if _may_be_temporary(error):
            fix = "Check that the runner can reach the server, then run the job again."
        raise CcoError("fetch_failed", error.cause, fix) from None


def retry_lazy_fetches(work: Callable[[], T]) -> T:
    """In a trial merge git fetches blobs by itself, so all of `work` is repeated when that fails."""
    return _retry(work, lambda error: "promisor remote" in error.stderr and _may_be_temporary(error))


def _may_be_temporary(error: GitFailed) -> bool:
    return not _LASTING_FAILURE.search(error.stderr)


def _retry(work: Callable[[], T], is_worth_retrying: Callable[[GitFailed], bool]) -> T:
    for seconds in _RETRY_WAITS:
        try:
            return work()
        except GitFailed as error:
            if not is_worth_retrying(error):
                raise
        time.sleep(seconds)
    return work()


@contextmanager
def blobless_copy(url: str, object_format: str, settings: list[tuple[str, str]]) -> Iterator[Remote]:
    """`settings`, which may hold a credential, reach git through its environment only."""
    config = [
        ("remote.origin.url", url),
        ("remote.origin.promisor", "true"),
        ("remote.origin.partialCloneFilter", "blob:none"),
        # Give up on a transfer that has stalled for two minutes.
        ("http.lowSpeedLimit", "1"),
        ("http.lowSpeedTime", "120"),
        *settings,
    ]
    with empty_repository(object_format) as git, Repo(Git(git.folder, with_config(git.env, config))) as repo:
        yield Remote(repo)
