"""What is in a work tree besides HEAD's files, whatever the status settings say."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from cco_action.git.process import Git, with_config
from cco_action.git.repo import Repo
from cco_action.git.shadow import IndexEntry, read_index
from cco_action.text import decode

UNTRACKED = "??"  # two of the codes that `status` gives
MODIFIED = " M"

# The file in the git directory that marks each operation. `git am` and `git rebase` share a folder.
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
}


def unfinished_operation(repo: Repo) -> str | None:
    """The git command, such as "merge", that has stopped half way."""
    for marker, command in _OPERATIONS.items():
        if os.path.lexists(os.path.join(repo.git_dir, marker)):
            return command
    return None


def _without_caches(repo: Repo) -> Git:
    """A git that looks at the disk itself, and starts no monitor program."""
    settings = [("core.fsmonitor", "false"), ("core.untrackedCache", "false")]
    return Git(repo.work_tree, with_config(repo.git.env, settings))


def status(repo: Repo) -> dict[str, str]:
    """Each path that differs from HEAD, with git's two-letter code. Files inside submodules are left out."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    rows = decode(_without_caches(repo).run("status", *options)).split("\0")
    return {row[3:]: row[:2] for row in rows if row}  # a row is "XY path"


def with_submodules(repo: Repo, prefix: str = "") -> Iterator[tuple[str, Repo]]:
    """The repository and each checked-out submodule, at any depth, with the prefix of its paths."""
    yield prefix, repo
    for path, entry in read_index(_without_caches(repo)).items():
        if not IndexEntry.parse(entry).is_submodule:
            continue
        folder = os.path.join(repo.work_tree, path)
        if os.path.exists(os.path.join(folder, ".git")):
            with Repo.open(folder) as submodule:
                yield from with_submodules(submodule, f"{prefix}{path}/")


def excludes(repo: Repo) -> str:
    """The ignore rules that are not in the work tree, the weakest first."""
    config_home = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    users_file = repo.setting("core.excludesfile") or os.path.join(config_home, "git/ignore")
    texts = []
    for file in (users_file, os.path.join(repo.common_dir, "info/exclude")):
        with contextlib.suppress(OSError):
            texts.append(decode(Path(repo.git.folder or ".", os.path.expanduser(file)).read_bytes()))
    return "\n".join(texts)


def visible_files(repo: Repo) -> list[str]:
    """The files that are tracked, or at least not ignored."""
    options = ("--cached", "--others", "--exclude-standard", "--deduplicate", "-z")
    paths = decode(_without_caches(repo).run("ls-files", *options)).split("\0")
    return [path.rstrip("/") for path in paths if path]


def tracked(repo: Repo, *patterns: str) -> list[str]:
    return decode(_without_caches(repo).run("ls-files", "-z", "--", *patterns)).split("\0")[:-1]


def all_work_trees(git: Git) -> list[Path]:
    """Those of the repository that git runs in, with links resolved. A bare repository's own folder is none."""
    found = []
    for record in git.text("worktree", "list", "--porcelain", "-z").split("\0\0"):
        first, *facts = record.split("\0")
        if first and "bare" not in facts:
            found.append(Path(first.removeprefix("worktree ")).resolve())
    return found
