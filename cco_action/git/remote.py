"""A blobless copy of what a check needs from a remote repository."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from cco_action.errors import CcoError
from cco_action.git.process import Git, GitFailed, with_config
from cco_action.git.repo import Ref, Repo
from cco_action.git.scratch import empty_repository
from cco_action.text import encode

_FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--filter=blob:none",
)


class Remote:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._blobs: set[str] = set()
        repo.objects.prefetch = self._fetch_blobs

    def branches(self) -> list[str]:
        listing = self._ask(self.repo.git, "ls-remote", "--heads", "origin")
        return [line.partition("\trefs/heads/")[2] for line in listing.split("\n") if line]

    def fetch_branches(self, names: Iterable[str]) -> None:
        refs = {f"refs/heads/{name}" for name in names} - self.repo.refs.keys()
        if refs:
            self._fetch(self.repo.git, (f"+{ref}:{ref}" for ref in sorted(refs)))
            self.repo.refs |= {ref: Ref(self.repo.resolve(ref, "The branch")) for ref in refs}

    def fetch_commit(self, oid: str, ref: str | None = None) -> None:
        """By its id, since a ref may have moved on. `ref` is for servers that give out only refs."""
        try:
            self._fetch(self.repo.git, [f"+{oid}:refs/cco/{oid}"])
        except CcoError:
            if not ref:
                raise
            self._fetch(self.repo.git, [f"+{ref}:refs/cco/{oid}"])
        if not self.repo.commit(oid):
            raise CcoError(
                "fetch_failed",
                f"The commit {oid} is no longer on the server.",
                "Run the check for the newest commit.",
            )

    def _fetch_blobs(self, oids: set[str]) -> None:
        if oids - self._blobs:
            quick = with_config(self.repo.git.env, [("fetch.negotiationAlgorithm", "noop")])
            self._fetch(Git(self.repo.git.folder, quick), sorted(oids - self._blobs))
            self._blobs |= oids

    def _fetch(self, git: Git, wanted: Iterable[str]) -> None:
        self._ask(git, *_FETCH, "origin", "--stdin", stdin=encode("".join(f"{each}\n" for each in wanted)))

    @staticmethod
    def _ask(git: Git, *args: str, stdin: bytes | None = None) -> str:
        try:
            return git.text(*args, stdin=stdin)
        except GitFailed as error:
            fix = "Give the job `contents: read` and a token for this repository, then run it again."
            raise CcoError("fetch_failed", error.cause, fix) from None


@contextmanager
def blobless_copy(url: str, object_format: str, settings: list[tuple[str, str]]) -> Iterator[Remote]:
    """`settings`, which may hold a credential, reach git through its environment only."""
    origin = [
        ("remote.origin.url", url),
        ("remote.origin.promisor", "true"),
        ("remote.origin.partialCloneFilter", "blob:none"),
    ]
    stalled = [("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "120")]
    with (
        empty_repository(object_format) as git,
        Repo(Git(git.folder, with_config(git.env, [*origin, *stalled, *settings]))) as repo,
    ):
        yield Remote(repo)
