"""A private clone: a work tree with two git directories.

cco reads the files through a git directory of its own, outside the work tree. The `.git` inside is for the agent and
its tools. It borrows the objects of the other, and cco never starts git in it once the agent has run.
"""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cco_action.git.process import Git, GitFailed, Running, environment, with_config, without_user_config
from cco_action.git.repo import Repo
from cco_action.model.diff import TreeEntry
from cco_action.text import decode, encode

# The user's settings that decide how files look on disk, who commits, and the default branch. None names a program.
_COPIED_SETTINGS = (
    "core.autocrlf",
    "core.eol",
    "core.attributesfile",
    "user.name",
    "user.email",
    "cco.policyref",
)
_CLONE_SETTINGS = [
    ("core.hooksPath", os.devnull),
    ("clone.defaultRemoteName", "origin"),
    ("protocol.file.allow", "always"),
]
_LOCAL_TRIES = 3


class PrivateClone:
    """A clone in which untrusted commands may run."""

    def __init__(self, folder: Path, work_tree: Path, start: str) -> None:
        self.start = start
        self.work_tree = work_tree
        self.git_dir = folder / "cco.git"
        self.fresh_dot_git = folder / "agent.git"  # the work tree's .git is a copy of this
        self._outside = Git(str(folder), without_user_config(environment(inherit_repository=False)))
        location = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.work_tree)}
        self.git = Git(str(self.work_tree), {**self._outside.env, **location})
        self._filters: set[str] = set()  # the user's, as in "filter.crypt"

    def create(self, source: Repo, branch: str | None, excludes: str, may_link_objects: bool) -> None:
        """Check out the start commit. Hard links are only for a clone whose objects nothing can write to."""
        _mirror(source, self.git_dir, may_link_objects)
        self.work_tree.mkdir(parents=True, exist_ok=True)
        self._configure(self.git_dir, source, excludes)
        self._filters = {key.rpartition(".")[0] for key, _ in source.settings if key.startswith("filter.")}
        checkout = self._start_checkout(self.start)  # the longest step, and it reads no refs
        try:
            self._set_head(branch)
            self._make_agents_git_dir(source, excludes)
        finally:
            checkout.finish()
        shutil.copy2(self.git_dir / "index", self.fresh_dot_git / "index")

    def _make_agents_git_dir(self, source: Repo, excludes: str) -> None:
        """It has no remote, but it has the remote-tracking refs, for tools that compare with origin/main."""
        self.git.run("update-ref", "-d", "refs/stash")
        _clone(str(self.git_dir), self.fresh_dot_git, "--shared")
        self._configure(self.fresh_dot_git, source, excludes)
        for name, ref in source.refs.items():
            if ref.points_to and name.startswith("refs/remotes/"):
                self._outside.run(f"--git-dir={self.fresh_dot_git}", "symbolic-ref", name, ref.points_to)

    def _configure(self, git_dir: Path, source: Repo, excludes: str) -> None:
        config = ("config", "--file", str(git_dir / "config"))
        self._outside.run(*config, "--remove-section", "remote.origin")
        self._outside.run(*config, "core.bare", "false")
        for key in _COPIED_SETTINGS:
            value = source.setting(key)
            if value:
                self._outside.run(*config, "--", key, value)
        (git_dir / "info").mkdir(exist_ok=True)
        (git_dir / "info/exclude").write_bytes(encode(excludes))
        attributes = Path(source.common_dir, "info/attributes")
        if attributes.is_file():
            shutil.copyfile(attributes, git_dir / "info/attributes")

    def _set_head(self, branch: str | None) -> None:
        """The user may have committed or switched since the start commit was chosen."""
        if branch:
            self.git.run("symbolic-ref", "HEAD", branch)
            self.git.run("update-ref", branch, self.start)
        else:
            self.git.run("update-ref", "--no-deref", "HEAD", self.start)

    def check_out(self, tree: str) -> None:
        """Make the index and the tracked files those of `tree`."""
        self._start_checkout(tree).finish()

    def _start_checkout(self, tree: str) -> Running:
        in_parallel = Git(self.git.folder, with_config(self.git.env, [("checkout.workers", "0")]))
        return in_parallel.start("read-tree", "--reset", "-u", tree)

    def modified_and_new(self) -> tuple[list[str], list[str]]:
        """The paths of the index that differ on disk or are gone, and the `new_files`. Both are looked for at once."""
        modified = self.git.start("ls-files", "-z", "--modified")
        try:
            new = self.new_files()
        finally:
            listing = modified.finish()
        return decode(listing).split("\0")[:-1], new

    def new_files(self) -> list[str]:
        """Those that are neither in the index nor ignored. A nested repository ends in a slash."""
        return self._list_files("--others", "--exclude-standard")

    def ignored(self) -> list[str]:
        """A folder that is ignored as a whole stands for its content."""
        listed = self._list_files("--others", "--ignored", "--exclude-standard", "--directory")
        return [path.rstrip("/") for path in listed]

    def untracked(self) -> list[str]:
        """All that is not in the index, ignored or not. A folder with no tracked file stands for its content."""
        return [path.rstrip("/") for path in self._list_files("--others", "--directory")]

    def _list_files(self, *options: str) -> list[str]:
        return decode(self.git.run("ls-files", "-z", *options)).split("\0")[:-1]

    def add(self, paths: Sequence[str]) -> None:
        self._update_index(paths, "--add", "--replace")

    def set_entries(self, entries: Mapping[str, TreeEntry]) -> None:
        if entries:
            rows = (f"{entry.mode} {entry.oid}\t{path}" for path, entry in entries.items())
            self.git.run("update-index", "-z", "--index-info", stdin=_nul_separated(rows))

    def remove(self, paths: Sequence[str]) -> None:
        self._update_index(paths, "--force-remove")

    def _update_index(self, paths: Sequence[str], *options: str) -> None:
        if paths:
            self.git.run("update-index", *options, "-z", "--stdin", stdin=_nul_separated(paths))

    def write_tree(self) -> str:
        return self.git.text("write-tree")

    def patch(self, tree: str, since: str | None = None) -> bytes:
        options = ("-r", "-p", "--binary", "--full-index", "--no-renames")
        return self.git.run("diff-tree", *options, since or self.start, tree)

    def apply(self, patch: Path) -> None:
        """If HEAD has moved since the patch was made, the two are merged. A conflict raises GitFailed."""
        if patch.stat().st_size:
            self.git.run("update-index", "-q", "--refresh", ok=(0, 1))
            self.git.run("apply", "--3way", "--whitespace=nowarn", os.path.abspath(patch))

    def lfs_files(self) -> list[str]:
        return self._list_files("--", ":(attr:filter=lfs)")

    def hide_from_the_agents_git(self, paths: Sequence[str]) -> None:
        """Its git has no filters, and would call these files modified."""
        if paths:
            agents = Git(self.git.folder, {**self.git.env, "GIT_DIR": str(self.fresh_dot_git)})
            agents.run("update-index", "--assume-unchanged", "-z", "--stdin", stdin=_nul_separated(paths))

    def object_folders(self) -> list[Path]:
        """All that the agent's git reads its objects from. The user's repository may borrow some too."""
        own = self.git_dir / "objects"
        if not (own / "info/alternates").exists():
            return [own]
        counts = self.git.text("-c", "core.quotePath=false", "count-objects", "--verbose")
        return [own, *map(Path, re.findall(r"^alternate: (.*)$", counts, re.MULTILINE))]

    def filters(self, paths: Sequence[str]) -> Mapping[str, str]:
        """For the paths that the user's git would store through a filter, its name."""
        if not paths:
            return {}
        output = self.git.run("check-attr", "-z", "--stdin", "filter", stdin=_nul_separated(paths))
        fields = decode(output).split("\0")  # path, attribute, value
        pairs = zip(fields[0::3], fields[2::3], strict=False)
        return {path: name for path, name in pairs if name == "lfs" or f"filter.{name}" in self._filters}


def lacks_files(repo: Repo, commit: str) -> bool:
    """Whether this is a partial clone that has yet to fetch some of the commit's files."""
    if not any(key.endswith((".promisor", ".partialclone")) for key, _ in repo.settings):
        return False
    return b"\n?" in repo.git.run("rev-list", "--objects", "--no-walk", "--missing=print", commit)


def _mirror(source: Repo, target: Path, may_link_objects: bool) -> None:
    """A local clone copies the object files one by one, so it misses some if git repacks them meanwhile."""
    options = []
    if not may_link_objects:
        options.append("--no-hardlinks")
    for _ in range(_LOCAL_TRIES):
        packs = _packs(source)
        try:
            _clone(source.git_dir, target, *options)
        except GitFailed:
            continue
        if _packs(source) == packs:
            return
        shutil.rmtree(target)
    _clone(source.git_dir, target, "--no-local")  # slower, and safe from a repack


def _clone(source: str, target: Path, *options: str) -> None:
    """With no template and no hook, whatever the user's settings say. Their safe.directory still counts."""
    git = Git(str(target.parent), with_config(environment(inherit_repository=False), _CLONE_SETTINGS))
    plain = ("--mirror", "--quiet", "--template=", "--no-reject-shallow")
    git.run("clone", *plain, *options, "--", source, str(target))


def _packs(repo: Repo) -> set[Path]:
    return set(Path(repo.common_dir, "objects/pack").glob("pack-*"))


def _nul_separated(paths: Iterable[str]) -> bytes:
    return encode("".join(f"{path}\0" for path in paths))
