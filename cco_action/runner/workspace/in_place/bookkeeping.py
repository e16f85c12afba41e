"""What tools write by themselves. It rejects no run, but what could hide a file or run code is put back."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from cco_action.files import write_atomic
from cco_action.git.process import GitFailed
from cco_action.git.shadow import config_with, objects_of, read_config
from cco_action.model.finding import Finding
from cco_action.runner.workspace.in_place.inventory import MODE, DiskChange, is_file
from cco_action.runner.workspace.in_place.snapshot import Snapshot
from cco_action.text import decode

# A setting is "<key>\n<value>". A push, an editor or git-lfs makes these, and they may stay.
_HARMLESS_SETTING = re.compile(
    r"(branch\..+\.(remote|merge|rebase|pushremote|vscode-merge-base|gk-[\w-]+|github-pr-[\w-]+)"
    r"|remote\..+\.gh-resolved|lfs\.repositoryformatversion|lfs\..+\.(access|locksverify))(\n(?s:.*))?"
)
# git-lfs and husky make these when they set themselves up.
_SET_UP_SETTING = re.compile(
    r"filter\.lfs\.(clean|smudge|process)\ngit-lfs [\w %-]+|filter\.lfs\.required\ntrue"
    r"|core\.hookspath\n\.husky(/_)?"
)
_LFS_HOOKS = ("hooks/pre-push", "hooks/post-checkout", "hooks/post-commit", "hooks/post-merge")
_LFS_HOOK = re.compile(r'#!/bin/sh\n(command -v git-lfs .*\n)?git[ -]lfs [\w-]+ "\$@"\n?')
_AIDERS_IGNORE_RULES = re.compile(rb"\s*\.aider\*\s*(\.env\s*)?")
_SAVED = "bookkeeping"  # a folder in the attempt's


def is_background_config(snapshot: Snapshot, edit: DiskChange) -> bool:
    """Whether this is git's config file, changed only in harmless settings."""
    settings = _settings(snapshot, edit)
    return settings is not None and settings[0] == settings[1]


def is_tool_set_up(snapshot: Snapshot, edit: DiskChange) -> bool:
    """Whether an edit in a git directory is an ignore rule, or the hook or settings of a known tool."""
    git_dir = snapshot.layout.owner(edit.path)
    if not git_dir or not _can_be_put_back(snapshot, edit):
        return False
    name = os.path.relpath(edit.path, git_dir.common)
    if name == "info/exclude":
        return True
    if name in _LFS_HOOKS:
        versions = [Path(edit.path).read_bytes()]
        if edit.old:
            versions.append(snapshot.copies.read(edit.path))
        return all(_LFS_HOOK.fullmatch(decode(version)) for version in versions)
    settings = _settings(snapshot, edit)
    if not settings:
        return False
    before, after = settings
    keys = _keys(setting for setting in after if _SET_UP_SETTING.fullmatch(setting))
    added = set(after) - set(before)
    is_rest_the_same = _without(before, keys) == _without(after, keys)
    return is_rest_the_same and all(_SET_UP_SETTING.fullmatch(setting) for setting in added)


def is_aiders_ignore_rule(snapshot: Snapshot, edit: DiskChange) -> bool:
    """Whether the edit only adds the lines that aider puts in the top .gitignore when it starts."""
    if edit.path != f"{snapshot.layout.work_tree}/.gitignore" or not _can_be_put_back(snapshot, edit):
        return False
    before = snapshot.copies.read(edit.path) if edit.old else b""
    after = Path(edit.path).read_bytes()
    return after.startswith(before) and bool(_AIDERS_IGNORE_RULES.fullmatch(after, len(before)))


def warning(name: str) -> Finding:
    message = "a tool's own set-up; a kept run puts it back, and saves a copy"
    return Finding("protected_path", name, message=message).as_warning()


def put_back(snapshot: Snapshot, edit: DiskChange, attempt_folder: Path) -> None:
    name = snapshot.layout.place(edit.path).name
    write_atomic(attempt_folder / _SAVED / name, Path(edit.path).read_bytes())
    if not edit.old:
        os.unlink(edit.path)
    elif settings := _settings(snapshot, edit):
        _put_back_settings(snapshot, edit, *settings)
    else:
        snapshot.restore(edit.path, edit.old, to=edit.path)


def _put_back_settings(snapshot: Snapshot, edit: DiskChange, before: list[str], after: list[str]) -> None:
    """Undo the changes to git's config key by key, since the harmless ones may be the user's."""
    assert edit.old
    keys = _keys(set(before) ^ set(after))
    old_settings = [setting for setting in before if _key(setting) in keys]
    with objects_of(snapshot.layout.top) as git:
        config = config_with(git, Path(edit.path).read_bytes(), keys, old_settings)
    write_atomic(edit.path, config, mode=edit.old[MODE] & 0o777)


def _can_be_put_back(snapshot: Snapshot, edit: DiskChange) -> bool:
    if not edit.new or not is_file(edit.new) or not os.access(edit.path, os.R_OK):
        return False
    return not edit.old or edit.path in snapshot.copies


def _settings(snapshot: Snapshot, edit: DiskChange) -> tuple[list[str], list[str]] | None:
    """Git's settings before and after an edit, without the harmless ones.

    None unless the edit is of git's config file, and git can read it.
    """
    git_dir = snapshot.layout.owner(edit.path)
    if not git_dir or edit.path != f"{git_dir.common}/config":
        return None
    if not edit.keeps_mode or not _can_be_put_back(snapshot, edit):
        return None
    try:
        with objects_of(git_dir) as git:
            before = read_config(git, snapshot.copies.read(edit.path))
            after = read_config(git, Path(edit.path).read_bytes())
    except GitFailed:
        return None
    return _without_harmless(before), _without_harmless(after)


def _without_harmless(settings: list[str]) -> list[str]:
    return [setting for setting in settings if not _HARMLESS_SETTING.fullmatch(setting)]


def _key(setting: str) -> str:
    return setting.partition("\n")[0]


def _keys(settings: Iterable[str]) -> set[str]:
    return {_key(setting) for setting in settings}


def _without(settings: list[str], keys: set[str]) -> list[str]:
    return [setting for setting in settings if _key(setting) not in keys]
