"""cco reads policy only at a repository's root. Say so to a user who may mean a subfolder's."""

import os
from pathlib import Path

from cco_action.errors import UsageError
from cco_action.escape import shell_word
from cco_action.policy import names
from cco_action.report.warning import print_warning

_POLICY_NAMES = (names.CONFIG, ".agent-os")
# To refuse these would block every commit or write, or keep a user from undoing something.
_NEVER_REFUSED = ("hook", "recover", "uninstall")


def check_folder(command: str, project_root: str | None) -> None:
    """Refuse a --project-root whose own policy would be passed over, and warn where it is less clear."""
    if project_root is None and "GIT_DIR" in os.environ:
        return  # git does not go by the current folder
    start = Path(os.path.realpath(project_root or "."))
    root = _repository_around(start)
    if root is None or root == start:
        return

    unread = _policy_below(root, start)
    if not unread:
        if project_root is not None:
            print_warning(f"{start} is a subfolder. Policy and paths are those of the repository {root}.")
        return
    cause = f"{unread} is not read: cco takes policy and paths from the repository's root, {root}."
    if project_root is None or command in _NEVER_REFUSED:
        print_warning(cause)
        return
    raise UsageError(
        cause,
        f"To use the repository's policy, give --project-root {shell_word(str(root))}. "
        "To use the subfolder's, move it to the root, and write its paths from there.",
    )


def _repository_around(start: Path) -> Path | None:
    """Git is not asked, since `cco recover` must work where an agent has broken the repository."""
    if not os.path.isdir(start):
        return None
    for folder in (start, *start.parents):
        is_git_dir = os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")
        if is_git_dir or os.path.lexists(folder / ".git"):
            return folder
    return None


def _policy_below(root: Path, start: Path) -> Path | None:
    """The nearest policy on the way up from `start`, unless it is only a link to the root's."""
    for folder in (start, *start.parents):
        if folder == root:
            break
        for name in _POLICY_NAMES:
            path = folder / name
            if os.path.exists(path) and os.path.realpath(path) != os.path.realpath(root / name):
                return path
    return None
