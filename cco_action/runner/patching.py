"""Lay a run's patch over a work tree: all of it or none, and never over the user's own edits."""

import os
import shutil
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from cco_action.errors import CcoError
from cco_action.execution.folders import is_real_folder
from cco_action.git import patches
from cco_action.git.patches import FileStat
from cco_action.git.process import Git, GitFailed, environment
from cco_action.text import listed


class DoesNotFit(Exception):
    """The patch cannot be applied, and no file was changed. The argument is a sentence that says why."""


def lay_over(root: Path, patch: bytes, copies_in: Path, made_at: str | None = None) -> list[FileStat]:
    """Apply a patch, and return what was written. Replaced files are first copied to a new folder in `copies_in`.

    `made_at` is the commit that the patch started from. With it, the work follows files that were moved since.
    """
    git = Git(str(root), environment(inherit_repository=False))
    if made_at:
        patch = patches.with_new_names(patch, patches.renames_since(git, made_at))
    paths = [stat.path for stat in patches.file_stats(patch)]
    _require_room(root, set(paths))
    fitted = _fitted(git, patch, {path for path in paths if _is_file(root, path)})
    stats = patches.file_stats(fitted)
    if stats:
        copies = Path(tempfile.mkdtemp(prefix="before-apply-", dir=copies_in))
        _write(git, root, fitted, [stat.path for stat in stats], copies)
    return stats


def _fitted(git: Git, patch: bytes, files: Collection[str]) -> bytes:
    """The patch as it fits the files of today, with the user's own edits left in."""
    patch = patches.without_needless_deletions(patch, files)
    merged = patches.merged(git, patch, files)
    if merged and merged.conflicts:
        raise DoesNotFit(f"Its changes conflict with yours in {listed(merged.conflicts)}.")
    if merged:
        patch = merged.patch
    if not patch:
        return b""
    try:
        patches.check(git, patch)
    except GitFailed as error:
        if patches.is_applied(git, patch):
            return b""
        reasons = [
            line.removeprefix("error: ") for line in error.stderr.splitlines() if line.startswith("error")
        ]
        raise DoesNotFit(f"Your files have changed since: {listed(reasons) or error.cause}.") from None
    return patch


def _require_room(root: Path, paths: Collection[str]) -> None:
    """Refuse if a file stands where the patch needs a folder, or the reverse.

    Git finds these obstacles only when it has written half of the files.
    """
    for path in paths:
        for folder in map(str, PurePosixPath(path).parents[:-1]):
            if folder not in paths and _is_file(root, folder):
                raise DoesNotFit(f"It needs the folder {folder}, where you have a file or a link.")
        if is_real_folder(root / path) and not all(name in paths for name in _files_below(root, path)):
            raise DoesNotFit(f"It has a file or a link at {path}, where you have a folder.")


def _files_below(root: Path, folder: str) -> list[str]:
    entries = (root / folder).rglob("*")
    return [str(entry.relative_to(root)) for entry in entries if not is_real_folder(entry)]


def _is_file(root: Path, path: str) -> bool:
    """Whether a file or a link is at this path. One that is reached through a linked folder does not count."""
    location = root / path
    is_direct = Path(os.path.realpath(location.parent)) == location.parent
    return is_direct and os.path.lexists(location) and not is_real_folder(location)


def _write(git: Git, root: Path, patch: bytes, paths: Sequence[str], copies: Path) -> None:
    """Back up the files, then apply the patch. If git fails half way, as on a full disk, restore them."""
    existing = {path for path in paths if _is_file(root, path)}
    for path in existing:
        _copy(root / path, copies / path)
    try:
        patches.apply(git, patch)
    except (GitFailed, KeyboardInterrupt) as error:
        _put_back(root, paths, existing, copies)
        if isinstance(error, GitFailed):
            raise DoesNotFit(error.cause) from None
        raise


def _put_back(root: Path, paths: Sequence[str], existing: Collection[str], copies: Path) -> None:
    try:
        for path in paths:
            if _is_file(root, path) and os.access((root / path).parent, os.W_OK):
                (root / path).unlink()
                _remove_empty_folders(root, path)
        for path in existing:
            if not _is_file(root, path):
                _copy(copies / path, root / path)
    except OSError as error:
        cause = f"The work could not be written, and not all of your files are back: {error}."
        raise CcoError("io_error", cause, f"Put that right, then copy them from {copies}.") from None


def _remove_empty_folders(root: Path, path: str) -> None:
    for folder in PurePosixPath(path).parents[:-1]:
        try:
            (root / folder).rmdir()
        except OSError:
            return


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)
