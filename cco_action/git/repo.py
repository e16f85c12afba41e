"""An open repository: where it is, its settings and its refs."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from cco_action.errors import CcoError
from cco_action.git import parse
from cco_action.git.objects import ObjectReader
from cco_action.git.process import Git, GitFailed, checked_version, environment
from cco_action.model.tree import Diff, FileTree
from cco_action.text import decode

DIFF_OPTIONS = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=none")
_FACTS = ("--is-bare-repository", "--is-shallow-repository", "--show-object-format", "--absolute-git-dir")


class Ref(NamedTuple):
    oid: str
    points_to: str = ""  # for a symbolic ref


class Repo:
    """Use it in a `with` block. The questions that every check asks are put to git all at once."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.objects = ObjectReader(git)
        asked = [
            git.start("version"),
            git.start("rev-parse", *_FACTS),
            git.start("config", "--list", "-z"),
            git.start("symbolic-ref", "--quiet", "HEAD"),
            git.start(
                "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes"
            ),
        ]
        try:
            self.version = checked_version(asked[0].finish())
            facts = decode(asked[1].finish()).removesuffix("\n").split("\n", 3)
            settings, head, refs = asked[2].finish(), asked[3].finish(ok=(0, 1)), asked[4].finish()
        except GitFailed as error:
            raise _not_opened(git, error) from None
        finally:
            for each in asked:
                if each.process.returncode is None:
                    each.process.communicate()
        if len(facts) != 4:
            raise parse.Garbled("description of the repository")
        self.is_bare, self.is_shallow = facts[0] == "true", facts[1] == "true"
        self.object_format, self.git_dir = facts[2:]
        pairs = (item.partition("\n") for item in decode(settings).split("\0") if item)
        self.settings = [(key, value if has_value else "true") for key, has_value, value in pairs]
        self.head_ref = decode(head).removesuffix("\n") or None
        rows = (line.split(" ") for line in decode(refs).split("\n") if line)
        self.refs = {name: Ref(oid, target) for oid, name, target in rows}

    @classmethod
    def open(cls, root: str | None) -> "Repo":
        """The repository at `root`, or with None the one that git itself would use here."""
        if root is not None and not os.path.isdir(root):
            raise CcoError(
                "not_a_repository", f"{root} is not a folder.", "Give --project-root a git repository."
            )
        here = root is None or (os.path.samefile(root, ".") and "GIT_INDEX_FILE" in os.environ)
        return cls(Git(root, environment(inherit_repository=here)))

    def __enter__(self) -> "Repo":
        return self

    def __exit__(self, *error: object) -> None:
        self.objects.close()

    def setting(self, key: str) -> str | None:
        return next((value for name, value in reversed(self.settings) if name == key), None)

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
        forms = [f"refs/heads/{name}", f"refs/remotes/{name}", f"refs/remotes/origin/{name}"]
        if name.startswith("origin/") and not self.is_bare:
            forms.insert(0, forms[1])
        found = name if name in self.refs else next((form for form in forms if form in self.refs), None)
        return found and (self.refs[found].points_to or found)

    def resolve(self, revision: str, what: str) -> str:
        """The commit that a user's word names."""
        name, suffix = re.split(r"(?=[~^])|\Z", revision, maxsplit=1)
        is_id = re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name)
        found = self.commit((name if is_id else self.full_name(name) or name) + suffix) if name else None
        if not found:
            raise CcoError(
                "unknown_ref",
                f"{what} '{revision}' names no commit here.",
                "Check the spelling, or fetch it first.",
            )
        return found

    def files(self, root: str | None, overlay: Diff | None = None) -> FileTree:
        return FileTree(self.objects, root, overlay)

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
        if any(change.endswith("U") for change in diff.values()):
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
