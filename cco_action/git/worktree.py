"""What is in a work tree besides HEAD's files, whatever the status settings say."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from cco_action.git.process import Git, with_config
from cco_action.git.repo import Repo
from cco_action.git.shadow import read_index
from cco_action.text import decode

_OPERATIONS = {
    "MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply/applying": "am", "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", "sequencer": "cherry-pick",
}  # fmt: skip


def unfinished_operation(repo: Repo) -> str | None:
    return next(
        (name for file, name in _OPERATIONS.items() if os.path.lexists(os.path.join(repo.git_dir, file))),
        None,
    )


def _plain(repo: Repo) -> Git:
    return Git(
        repo.work_tree,
        with_config(repo.git.env, [("core.fsmonitor", "false"), ("core.untrackedCache", "false")]),
    )


def status(repo: Repo) -> dict[str, str]:
    """Each path that differs from HEAD, with git's two-letter code. Submodules' files are theirs to report."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    return {row[3:]: row[:2] for row in decode(_plain(repo).run("status", *options)).split("\0") if row}


def with_submodules(repo: Repo, prefix: str = "") -> Iterator[tuple[str, Repo]]:
    """The repository and each checked-out submodule, at any depth, with the prefix of its paths."""
    yield prefix, repo
    for path, entry in read_index(_plain(repo)).items():
        folder = os.path.join(repo.work_tree, path) if " 160000 " in entry else None
        if folder and os.path.exists(os.path.join(folder, ".git")):
            with Repo.open(folder) as inner:
                yield from with_submodules(inner, f"{prefix}{path}/")


def excludes(repo: Repo) -> str:
    """The ignore rules that are not in the work tree, the weakest first."""
    usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/ignore")
    texts = []
    for file in (repo.setting("core.excludesfile") or usual, os.path.join(repo.common_dir, "info/exclude")):
        with contextlib.suppress(OSError):
            texts.append(decode(Path(repo.work_tree, os.path.expanduser(file)).read_bytes()))
    return "\n".join(texts)


def visible_files(repo: Repo) -> list[str]:
    """Tracked, or at least not ignored."""
    listing = _plain(repo).run(
        "ls-files", "--cached", "--others", "--exclude-standard", "--deduplicate", "-z"
    )
    return [path.rstrip("/") for path in decode(listing).split("\0") if path]
