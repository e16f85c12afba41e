"""Read a repository that an agent may have changed, under none of its config or hooks.

Git runs in a shadow: a scratch directory that links to the repository's refs, index and objects.
"""

import glob
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from cco_action.git import batch
from cco_action.git.process import Git, without_user_config
from cco_action.git.repo import Repo
from cco_action.git.scratch import borrow_objects, empty_repository
from cco_action.model.diff import SUBMODULE
from cco_action.text import decode, encode

STASH = "refs/stash"
SYMBOLIC = "ref: "  # starts the value of a ref that points to another ref

Index = dict[str, str]  # by path, the text of an IndexEntry; few are ever parsed


class GitDir(NamedTuple):
    """The git directory of a repository or a submodule."""

    prefix: str  # of its files in the top work tree: "" or "libs/x/"
    own: str
    common: str  # differs from `own` in a linked work tree
    object_format: str
    is_reftable: bool

    @classmethod
    def of(cls, repo: Repo, prefix: str = "") -> "GitDir":
        return cls(
            prefix=prefix,
            own=os.path.realpath(repo.git_dir),
            common=os.path.realpath(repo.common_dir),
            object_format=repo.object_format,
            is_reftable=repo.setting("extensions.refstorage") == "reftable",
        )


class Stash(NamedTuple):
    """One entry of the stash."""

    oid: str
    message: str = ""


class RefState(NamedTuple):
    """HEAD, the refs and the stash at one moment."""

    branch: str | None  # in full; None when HEAD is detached
    head: str | None  # None before the first commit
    refs: dict[str, str]  # to an id, or to "ref: <name>"
    stashes: list[Stash]  # newest first

    @property
    def direct_refs(self) -> dict[str, str]:
        return {name: value for name, value in self.refs.items() if not value.startswith(SYMBOLIC)}

    @property
    def commits(self) -> list[str]:
        """What the refs and HEAD point to."""
        return [*self.direct_refs.values(), *filter(None, [self.head])]

    def tips_since(self, old: "RefState") -> dict[str, str]:
        """The refs that are new or have moved. A stash and a detached HEAD have no name of their own, so they get one."""
        tips = {name: oid for name, oid in self.direct_refs.items() if old.refs.get(name) != oid}
        for number, stash in enumerate(self.stashes):
            if stash not in old.stashes:
                tips[f"refs/stashes/{number}"] = stash.oid
        if self.head and not self.branch:
            tips["refs/detached"] = self.head
        return tips


class IndexEntry(NamedTuple):
    """One line of the index."""

    flag: str  # as in `git ls-files -v`
    mode: str
    oid: str
    stage: str

    @classmethod
    def parse(cls, text: str) -> "IndexEntry":
        return cls(*text.split(" "))

    @property
    def is_submodule(self) -> bool:
        return self.mode == SUBMODULE

    @property
    def is_watched(self) -> bool:
        """False with assume-unchanged or skip-worktree: git then does not notice edits of the file."""
        return self.flag == "H"


def read_refs(git: Git) -> RefState:
    refs = {}
    branch = head = None
    listing = git.text("for-each-ref", "--format=%(refname) %(objectname) %(symref) %(HEAD)")
    for line in _records(listing, "\n"):
        name, oid, target, head_mark = line.split(" ", 3)
        refs[name] = SYMBOLIC + target if target else oid
        if head_mark == "*":
            branch, head = name, oid
    if not branch:  # HEAD is detached, or its branch has no commit
        branch = git.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)) or None
        head = git.text("rev-parse", "--quiet", "--verify", "HEAD", ok=(0, 1)) or None
    stashes = read_stashes(git) if STASH in refs else []
    return RefState(branch, head, refs, stashes)


def read_stashes(git: Git) -> list[Stash]:
    log = git.text("log", "--walk-reflogs", "--format=%H %gs", STASH, "--")
    return [Stash(*line.split(" ", 1)) for line in _records(log, "\n")]


def read_index(git: Git) -> Index:
    index = {}
    for record in _records(decode(git.run("ls-files", "--stage", "-v", "-z")), "\0"):
        entry, _, path = record.partition("\t")
        index[path] = entry
    return index


def read_config(git: Git, data: bytes) -> list[str]:
    """Each setting of a config file as "<key>\\n<value>". Includes are not followed."""
    listing = git.run("config", "--file", "-", "--no-includes", "--list", "-z", stdin=data)
    return _records(decode(listing), "\0")


def config_includes(repo: Repo) -> set[str]:
    """The files that the config includes, at any level and under any condition, with what their links lead to."""
    if not any(key.startswith("include") for key, _ in repo.settings):
        return set()
    query = ("--show-origin", "--type=path", "-z", "--get-regexp", r"^include(if\..*)?\.path$")
    fields = _records(Git(repo.work_tree, repo.git.env).text("config", *query, ok=(0, 1)), "\0")
    paths = set()
    for origin, setting in zip(fields[::2], fields[1::2], strict=True):
        including = os.path.join(repo.work_tree, origin.removeprefix("file:"))
        folder, name = os.path.split(os.path.join(os.path.dirname(including), setting.partition("\n")[2]))
        path = os.path.join(os.path.realpath(folder), name)
        paths |= {path, os.path.realpath(path)}
    return paths


def config_with(scratch: Git, data: bytes, keys: Collection[str], settings: Collection[str]) -> bytes:
    """A config file without `keys`, and with `settings`, which are written as `read_config` gives them."""
    assert scratch.folder
    file = Path(scratch.folder, "edited-config")
    file.write_bytes(data)
    for key in keys:
        scratch.run("config", "--file", str(file), "--unset-all", key, ok=(0, 5))  # 5: it was not set
    for setting in settings:
        key, has_value, value = setting.partition("\n")
        scratch.run("config", "--file", str(file), "--add", key, value if has_value else "true")
    return file.read_bytes()


def ignored(scratch: Git, work_tree: str, excludes: str, paths: Collection[str]) -> set[str]:
    """The paths that the work tree's .gitignore files, as they are now, or `excludes` ignore."""
    if not paths:
        return set()
    assert scratch.folder
    Path(scratch.folder, "info").mkdir(exist_ok=True)
    Path(scratch.folder, "info/exclude").write_bytes(encode(excludes))
    names = batch.paths(f"./{path}" for path in paths)  # "./" keeps a leading colon plain
    git = Git(work_tree, {**scratch.env, "GIT_WORK_TREE": work_tree})
    output = git.run("check-ignore", "--no-index", "--stdin", "-z", stdin=names, ok=(0, 1))
    return {name.removeprefix("./") for name in _records(decode(output), "\0")}


@contextmanager
def objects_of(git_dir: GitDir) -> Iterator[Git]:
    """An empty scratch repository that can read the objects of `git_dir`."""
    with empty_repository(git_dir.object_format) as git:
        assert git.folder
        borrow_objects(git.folder, f"{git_dir.common}/objects")
        _link(git_dir.common, git.folder, "shallow")
        yield Git(git.folder, without_user_config(git.env))


@contextmanager
def shadow_of(git_dir: GitDir) -> Iterator[Git]:
    """For reading only: a write to a ref would go through to the real one."""
    with objects_of(git_dir) as git:
        assert git.folder
        _link_refs(git_dir, git.folder)
        own = git.folder
        if git_dir.own != git_dir.common:
            own = _add_linked_work_tree(git_dir, git.folder)
        Path(own, "HEAD").write_bytes(_read_head(git_dir))
        _link(git_dir.own, own, "index", *glob.glob("sharedindex.*", root_dir=git_dir.own))
        yield Git(git.folder, {**git.env, "GIT_DIR": own})


def _link_refs(git_dir: GitDir, shadow: str) -> None:
    if git_dir.is_reftable:
        with open(f"{shadow}/config", "a") as config:
            config.write("[extensions]\nrefStorage = reftable\n")
    if os.path.isdir(f"{git_dir.common}/refs"):
        os.rmdir(f"{shadow}/refs")
    _link(git_dir.common, shadow, "refs", "packed-refs", "reftable", "logs")


def _add_linked_work_tree(git_dir: GitDir, shadow: str) -> str:
    own = f"{shadow}/worktrees/shadow"
    os.makedirs(own)
    Path(own, "commondir").write_text("../..\n")
    _link(git_dir.own, own, "reftable")
    return own


def _read_head(git_dir: GitDir) -> bytes:
    """Empty if it cannot be read, so that git reports the damage."""
    head = Path(git_dir.own, "HEAD")
    if os.path.isfile(head) and os.access(head, os.R_OK):
        return head.read_bytes()
    return b""


def _link(source: str, target: str, *names: str) -> None:
    for name in names:
        path = f"{source}/{name}"
        if os.path.isfile(path) or os.path.isdir(path):  # git would hang on a pipe
            os.symlink(path, f"{target}/{name}")


def _records(output: str, separator: str) -> list[str]:
    return [record for record in output.split(separator) if record]
