"""Bring a tree from a private clone into the user's repository, as one commit on a new branch."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

from cco_action.git import batch
from cco_action.git.clone import PrivateClone
from cco_action.git.process import Git, GitFailed
from cco_action.git.repo import Repo
from cco_action.text import encode

_HEADS = "refs/heads/"
_STAND_IN = {"NAME": "cco", "EMAIL": "cco@localhost"}  # for a user who has told git no identity
_MAX_FAILED_NAMES = 20


def commit(user: Repo, clone: PrivateClone, tree: str, message: str) -> str:
    """Made under the user's identity and signing settings, and stored in the clone. No hook runs."""
    env = {**user.git.env, "GIT_OBJECT_DIRECTORY": str(clone.git_dir / "objects")}
    for role in ("AUTHOR", "COMMITTER"):
        if not user.git.run("var", f"GIT_{role}_IDENT", ok=(0, 128)):
            env |= {f"GIT_{role}_{part}": value for part, value in _STAND_IN.items()}
    options = ["-p", clone.start]
    if user.git.text("config", "--type=bool", "commit.gpgSign", ok=(0, 1)) == "true":
        options.append("--gpg-sign")
    return Git(user.git.folder, env).text("commit-tree", *options, tree, stdin=encode(message))


def create_branch(user: Repo, clone: PrivateClone, stem: str, commit: str) -> str:
    """Returns the name: `stem`, with a number if that is taken. No existing ref is ever moved."""
    with _objects_held(user, clone, commit):
        names = _free_names(user, stem)
        for name in itertools.islice(names, _MAX_FAILED_NAMES):
            try:
                user.git.run("update-ref", "--no-deref", "-m", "cco run", _HEADS + name, commit, "")
            except GitFailed as error:
                if "cannot lock ref" not in error.stderr:  # which it says if another run took the name
                    raise
                failure = error
            else:
                return name
        raise failure


def _free_names(user: Repo, stem: str) -> Iterator[str]:
    """A remote's branch takes a name too, since the push would be refused."""
    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    for name in itertools.chain([stem], numbered):
        if not any(f"/{name}/" in f"{ref}/" for ref in user.refs):
            yield name


@contextlib.contextmanager
def _objects_held(user: Repo, clone: PrivateClone, commit: str) -> Iterator[None]:
    """Copy the commit's objects. As in a fetch, a .keep file shields them from `git gc` until a ref does."""
    revisions = batch.revisions([commit], _shared_commits(user, clone))
    pack = clone.git.run("pack-objects", "--revs", "--stdout", "-q", stdin=revisions)
    answer, name = user.git.text("index-pack", "--stdin", "--keep=cco run", stdin=pack).split()
    try:
        yield
    finally:
        if answer == "keep":
            Path(user.path(f"objects/pack/pack-{name}.keep")).unlink(missing_ok=True)


def _shared_commits(user: Repo, clone: PrivateClone) -> list[str]:
    """Commits that both have. After an amend or a rebase, `git gc` may take the start commit from the user."""
    unreached = user.git.run("rev-list", "--max-count=1", "--ignore-missing", clone.start, "--not", "--all")
    if not unreached and user.commit(clone.start):
        return [clone.start]
    ancestors = clone.git.text("rev-list", clone.start).split()
    reached = set(user.git.text("rev-list", "--all").split())
    return [oid for oid in ancestors if oid in reached]
