"""An open repository: where it is, its settings and its refs."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.git import parse
from cco_action.git.objects import ObjectReader
from cco_action.git.process import Git, GitFailed, checked_version, environment, with_config
from cco_action.model.diff import Diff
from cco_action.model.tree import FileTree
from cco_action.text import decode

DIFF_OPTIONS = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=none")
_FACTS = ("--is-bare-repository", "--is-shallow-repository", "--show-object-format", "--absolute-git-dir")
# What git says under safe.bareRepository=explicit, the default from git 3 on.
_IMPLICIT_BARE = r"(?s)cannot use bare repository '(.*)' \(safe\.bareRepository"


class Ref(NamedTuple):
    """What a ref names."""

    oid: str
    points_to: str = ""  # for a symbolic ref


class Repo:
    """An open repository, for use in a `with` block. What every check needs is asked of git all at once."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.objects = ObjectReader(git)
        version, facts, settings, head, refs = _first_answers(git)
        self.version = version
        bare, shallow, self.object_format, self.git_dir = _facts(facts)
        self.is_bare = bare == "true"
        self.is_shallow = shallow == "true"
        self.settings = _settings(settings)
        self.head_ref = head.removesuffix("\n") or None
        self.refs = _refs(refs)

    @classmethod
    def open(cls, root: str | None) -> "Repo":
        """The repository at `root`, or with None the one that git itself would use here."""
        if root is not None and not os.path.isdir(root):
            raise CcoError(
                "not_a_repository", f"{root} is not a folder.", "Give --project-root a git repository."
            )
        # A commit hook that names its own folder must still see the index that git handed over.
        is_own_hook = root is not None and "GIT_INDEX_FILE" in os.environ and os.path.samefile(root, ".")
        env = environment(inherit_repository=root is None or is_own_hook)
        try:
            return cls(Git(root, env))
        except GitFailed as error:
            refused = re.search(_IMPLICIT_BARE, error.stderr)
            if not refused:
                raise
        _reject_if_committed(refused[1])
        # Setting GIT_DIR would do too, but would skip git's check of who owns the repository.
        return cls(Git(root, with_config(env, [("safe.bareRepository", "all")])))

    def __enter__(self) -> "Repo":
        return self

    def __exit__(self, *error: object) -> None:
        self.objects.close()

    def setting(self, key: str) -> str | None:
        return next((value for name, value in reversed(self.settings) if name == key), None)

    def setting_values(self, key: str) -> list[str]:
        """Of a setting that may be repeated."""
        return [value for name, value in self.settings if name == key and value]

    def path(self, name: str) -> str:
        """Where git keeps `name`, which may be outside the git directory."""
        return self.git.text("rev-parse", "--path-format=absolute", "--git-path", name)

    @cached_property
    def common_dir(self) -> str:
        return self.git.text("rev-parse", "--path-format=absolute", "--git-common-dir")

    @cached_property
    def work_tree(self) -> str:
        try:
            return self.git.text("rev-parse", "--show-toplevel")
        except GitFailed:
            raise self.no_work_tree() from None

    def no_work_tree(self) -> CcoError:
        return CcoError(
            "not_a_repository",
            f"This needs a work tree, and {self.git_dir} has none here.",
            "Run it in a clone.",
        )

    @property
    def branch(self) -> str | None:
        return self.head_ref.removeprefix("refs/heads/") if self.head_ref else None

    @property
    def head(self) -> str | None:
        """None before the first commit."""
        if self.head_ref in self.refs:
            return self.refs[self.head_ref].oid
        return self.commit("HEAD")

    def commit(self, revision: str) -> str | None:
        return self.objects.find(f"{revision}^{{commit}}")

    def full_name(self, name: str) -> str | None:
        """The branch that a short name means. Git would prefer a tag of that name."""
        if name == "HEAD":
            return self.head_ref
        prefixes = ["", "refs/heads/", "refs/remotes/", "refs/remotes/origin/"]
        if name.startswith("origin/") and not self.is_bare:
            prefixes.insert(0, "refs/remotes/")  # before a local branch that is named like the remote's
        for full_name in (prefix + name for prefix in prefixes):
            if full_name in self.refs:
                return self.refs[full_name].points_to or full_name
        return None

    def resolve(self, revision: str, what: str) -> str:
        """The commit that a user's word names."""
        name, suffix = re.split(r"(?=[~^])|\Z", revision, maxsplit=1)
        if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name):
            name = self.full_name(name) or name
        found = self.commit(name + suffix) if name else None
        if not found:
            raise CcoError(
                "unknown_ref",
                f"{what} '{revision}' names no commit here.",
                "Check the spelling, or fetch it first.",
            )
        return found

    def files(self, root: str | None) -> FileTree:
        return FileTree(self.objects, root)

    def tree_of(self, commit: str) -> str:
        found = self.objects.find(f"{commit}^{{tree}}")
        if not found:
            raise parse.Garbled(f"tree of {commit}")
        return found

    @cached_property
    def empty_tree(self) -> str:
        return self.git.text("hash-object", "-t", "tree", "--stdin", stdin=b"")

    def staged(self) -> Diff:
        """The index that git handed over, against HEAD."""
        against = self.head or self.empty_tree
        output = self.git.run(
            "diff-index", "--cached", "--ita-invisible-in-index", *DIFF_OPTIONS, against, "--"
        )
        diff = parse.one_diff(output)
        if diff.has_conflicts:
            raise CcoError(
                "unmerged_index",
                "The index has unresolved conflicts.",
                "Resolve them and `git add` the files.",
            )
        return diff

    def links(self, commit: str) -> dict[str, str]:
        """Every symlink of a commit, with its blob."""
        listing = b"\0" + self.git.run("ls-tree", "-r", "-z", "--full-tree", commit)
        return {
            decode(path): decode(oid)
            for oid, path in re.findall(rb"\x00120000 blob (\w+)\t([^\0]*)", listing)
        }


def _reject_if_committed(git_dir: str) -> None:
    """Git's setting is there for a bare repository that arrives in a clone, with a stranger's config."""
    parent, name = os.path.split(git_dir)
    around = Git(parent, environment(inherit_repository=False))
    if around.run("ls-files", "--", f":(literal){name}", ok=(0, 128)):
        raise CcoError(
            "not_a_repository",
            f"git does not trust {git_dir}, a bare repository that is committed inside another.",
            "Run cco in the outer repository.",
        )


def _first_answers(git: Git) -> tuple[tuple[int, int], str, str, str, str]:
    started = [
        git.start("version"),
        git.start("rev-parse", *_FACTS),
        git.start("config", "--list", "-z"),
        git.start("symbolic-ref", "--quiet", "HEAD"),
        git.start(
            "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes"
        ),
    ]
    version, facts, settings, head, refs = started
    try:
        return (
            checked_version(version.finish()),
            decode(facts.finish()),
            decode(settings.finish()),
            decode(head.finish(ok=(0, 1))),  # 1 for a detached HEAD
            decode(refs.finish()),
        )
    except GitFailed as error:
        raise _not_opened(git, error) from None
    finally:
        for running in started:
            if running.process.returncode is None:
                running.process.communicate()


def _facts(output: str) -> list[str]:
    # The git directory comes last, since its path may hold a line break.
    facts = output.removesuffix("\n").split("\n", len(_FACTS) - 1)
    if len(facts) != len(_FACTS):
        raise parse.Garbled("description of the repository")
    return facts


def _settings(output: str) -> list[tuple[str, str]]:
    settings = []
    for item in filter(None, output.split("\0")):
        key, has_value, value = item.partition("\n")
        settings.append((key, value if has_value else "true"))
    return settings


def _refs(output: str) -> dict[str, Ref]:
    rows = (line.split(" ") for line in output.split("\n") if line)
    return {name: Ref(oid, points_to) for oid, name, points_to in rows}


def _not_opened(git: Git, error: GitFailed) -> CcoError:
    folder = os.path.abspath(git.folder or ".")
    if "not a git repository" in error.stderr:
        return CcoError(
            "not_a_repository",
            f"{folder} is not a git repository.",
            "Run cco inside one, or name one with --project-root.",
        )
    if "dubious ownership" in error.stderr:
        return CcoError(
            "not_a_repository",
            f"git does not trust {folder}, which another user owns.",
            "Run cco as its owner, or add it to git's safe.directory setting.",
        )
    return error
