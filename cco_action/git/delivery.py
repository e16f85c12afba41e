"""Bring a tree from a private clone into the user's repository, as one commit on a new branch."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from cco_action.git import batch
from cco_action.git.clone import PrivateClone
from cco_action.git.process import Git, GitFailed, with_config
from cco_action.git.repo import Repo
from cco_action.text import encode

_HEADS = "refs/heads/"
_STAND_IN = {"NAME": "cco", "EMAIL": "cco@localhost"}  # for a user who has told git no identity
_MAX_FAILED_NAMES = 20
_PACK_TRIES = 3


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


def advance_branch(user: Repo, clone: PrivateClone, name: str, commit: str) -> bool:
    """Move a branch on from the clone's start. False if it has moved, or if the user's edits are in the way."""
    ref = _HEADS + name
    checked_out_in = user.git.text("for-each-ref", "--format=%(worktreepath)", ref)
    with _objects_held(user, clone, commit):
        try:
            if checked_out_in:  # its files must follow, or they would look like a staged revert
                without_hooks = with_config(user.git.env, [("core.hooksPath", os.devnull)])
                options = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore")
                Git(checked_out_in, without_hooks).run("merge", *options, commit)
            else:
                user.git.run("update-ref", "--no-deref", "-m", "cco run", ref, commit, clone.start)
        except GitFailed:
            return False
    return True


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
    answer, name = _store_pack(user, pack).split()
    try:
        yield
    finally:
        if answer == "keep":
            Path(user.path(f"objects/pack/pack-{name}.keep")).unlink(missing_ok=True)


def _store_pack(user: Repo, pack: bytes) -> str:
    """`git gc --prune=now` removes a pack that is still being written, so that is tried again."""
    command = ("index-pack", "--stdin", "--keep=cco run")
    for _ in range(_PACK_TRIES - 1):
        with contextlib.suppress(GitFailed):
            return user.git.text(*command, stdin=pack)
    return user.git.text(*command, stdin=pack)


def _shared_commits(user: Repo, clone: PrivateClone) -> list[str]:
    """Commits that both have. After an amend or a rebase, `git gc` may take the start commit from the user."""
    unreached = user.git.run("rev-list", "--max-count=1", "--ignore-missing", clone.start, "--not", "--all")
    if not unreached and user.commit(clone.start):
        return [clone.start]
    ancestors = clone.git.text("rev-list", clone.start).split()
    reached = set(user.git.text("rev-list", "--all").split())
    return [oid for oid in ancestors if oid in reached]
