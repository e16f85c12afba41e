"""Read a repository that an agent has had its hands on, under none of its config or hooks.

Git runs in a scratch directory that links to the repository's refs, index and objects.
"""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cco_action.git.process import Git, without_user_config
from cco_action.git.repo import Repo
from cco_action.git.scratch import empty_repository
from cco_action.text import decode, encode


class GitDir(NamedTuple):
    """A repository or a submodule."""

    prefix: str  # of its files in the top work tree: "" or "libs/x/"
    own: str
    common: str  # differs from `own` in a linked work tree
    object_format: str
    is_reftable: bool

    @classmethod
    def of(cls, repo: Repo, prefix: str = "") -> "GitDir":
        own, common = map(os.path.realpath, (repo.git_dir, repo.common_dir))
        return cls(
            prefix, own, common, repo.object_format, repo.setting("extensions.refstorage") == "reftable"
        )


class RefState(NamedTuple):
    branch: str | None  # in full; None when HEAD is detached
    head: str | None
    refs: dict[str, str]  # to an id, or to "ref: <name>"
    stashes: list[list[str]]  # id and message, newest first


def read_refs(git: Git) -> RefState:
    rows = (
        line.split(" ")
        for line in git.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)").split("\n")
        if line
    )
    refs = {name: f"ref: {target}" if target else oid for name, oid, target in rows}
    log = (
        git.text("log", "--walk-reflogs", "--format=%H %gs", "refs/stash", "--")
        if "refs/stash" in refs
        else ""
    )
    return RefState(
        git.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)) or None,
        git.text("rev-parse", "--quiet", "--verify", "HEAD", ok=(0, 1)) or None,
        refs,
        [line.split(" ", 1) for line in log.split("\n") if line],
    )


def read_index(git: Git) -> dict[str, str]:
    """Each path's "<flag> <mode> <id> <stage>"."""
    rows = (
        row.partition("\t") for row in decode(git.run("ls-files", "--stage", "-v", "-z")).split("\0") if row
    )
    return {path: entry for entry, _, path in rows}


def read_config(git: Git, data: bytes) -> list[str]:
    """Each "<key>\\n<value>", with no include followed."""
    return decode(git.run("config", "--file", "-", "--no-includes", "--list", "-z", stdin=data)).split("\0")[
        :-1
    ]


def ignored(git: Git, work_tree: str, excludes: str, paths: Iterable[str]) -> set[str]:
    """By the work tree's .gitignore files as they are now, and by `excludes`."""
    assert git.folder
    Path(git.folder, "info").mkdir(exist_ok=True)
    Path(git.folder, "info/exclude").write_bytes(encode(excludes))
    names = encode("".join(f"./{path}\0" for path in paths))  # "./" keeps a leading colon plain
    there = Git(work_tree, {**git.env, "GIT_WORK_TREE": work_tree})
    output = (
        there.run("check-ignore", "--no-index", "--stdin", "-z", stdin=names, ok=(0, 1)) if names else b""
    )
    return {name[2:] for name in decode(output).split("\0")[:-1]}


@contextmanager
def objects_of(at: GitDir) -> Iterator[Git]:
    """An empty repository that can read `at`'s objects."""
    with empty_repository(at.object_format) as git:
        assert git.folder
        Path(git.folder, "objects/info/alternates").write_bytes(encode(f"{at.common}/objects\n"))
        _link(at.common, git.folder, "shallow")
        yield Git(git.folder, without_user_config(git.env))


@contextmanager
def shadow_of(at: GitDir) -> Iterator[Git]:
    """For reading only: a write to a ref would go through to the real one."""
    with objects_of(at) as git:
        assert git.folder
        own = common = git.folder
        if at.is_reftable:
            with open(f"{common}/config", "a") as config:
                config.write("[extensions]\nrefStorage = reftable\n")
        if os.path.isdir(f"{at.common}/refs"):
            os.rmdir(f"{common}/refs")
        _link(at.common, common, "refs", "packed-refs", "reftable", "logs")
        if at.own != at.common:
            own = f"{common}/worktrees/shadow"
            os.makedirs(own)
            Path(own, "commondir").write_text("../..\n")
            _link(at.own, own, "reftable")
        head = Path(at.own, "HEAD")
        is_readable = os.path.isfile(head) and os.access(head, os.R_OK)
        Path(own, "HEAD").write_bytes(head.read_bytes() if is_readable else b"")
        _link(at.own, own, "index", *glob.glob("sharedindex.*", root_dir=at.own))
        yield Git(common, {**git.env, "GIT_DIR": own})


def _link(source: str, target: str, *names: str) -> None:
    for name in names:
        path = f"{source}/{name}"
        if os.path.isfile(path) or os.path.isdir(path):  # git would hang on a pipe
            os.symlink(path, f"{target}/{name}")
