"""The JSON settings of claude and codex: read them strictly, and change only cco's entry in them."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.errors import CcoError
from cco_action.files import write_atomic
from cco_action.text import file_text

HOOK_COMMAND = "cco hook pre-write"

# One item of hooks.PreToolUse: a matcher of tools, and the hooks to run for them.
Group = dict[str, Any]


class SettingsFile(NamedTuple):
    """A settings file as it is written, and as it is parsed."""

    text: str
    settings: dict[str, Any]


def read(path: Path) -> SettingsFile:
    """Read a settings file. A file that is missing or empty has no settings."""
    data = path.read_bytes() if path.exists() else b""
    try:
        text = file_text(data)
        settings = json.loads(text.rstrip() or "{}", object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        raise _unusable(f"{path}:{error.lineno}: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise _unusable(f"{path}: {error}") from None
    if not _has_usual_form(settings):
        raise _unusable(f"{path}: its hooks are not in the usual form")
    return SettingsFile(text, settings)


def add_hook(path: Path, matcher: str, command: str) -> None:
    """Make this cco's only hook in the file."""
    file = read(path)
    wanted = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
    groups = []
    for group in _groups(file.settings):
        if group == wanted:
            groups.append(group)  # it keeps its place, because codex trusts a hook by its position
        else:
            groups += _without_our_hooks([group])
    if wanted not in groups:
        groups.append(wanted)
    if groups != _groups(file.settings):
        _save(path, file, groups)


def remove_hook(path: Path) -> bool:
    """Take cco's hook out of the file. Returns whether it had one."""
    file = read(path)
    groups = _without_our_hooks(_groups(file.settings))
    if groups == _groups(file.settings):
        return False
    _save(path, file, groups)
    return True


def _unusable(problem: str) -> CcoError:
    return CcoError("install_failed", f"{problem}. cco left it as it is.", "Correct the file, and try again.")


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key, since writing the file back would silently drop one of the two."""
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(f"an object has the key '{key}' twice")
    return dict(pairs)


def _has_usual_form(settings: Any) -> bool:
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks") or {}, dict):
        return False
    groups = _groups(settings)
    return _is_list_of_objects(groups) and all(
        _is_list_of_objects(group.get("hooks", [])) for group in groups
    )


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _groups(settings: dict[str, Any]) -> list[Group]:
    hooks = settings.get("hooks") or {}
    return hooks.get("PreToolUse") or []


def _without_our_hooks(groups: list[Group]) -> list[Group]:
    """The groups without cco's hooks. A group that held nothing else goes too."""
    kept = []
    for group in groups:
        hooks = group.get("hooks", [])
        others = [hook for hook in hooks if HOOK_COMMAND not in str(hook.get("command"))]
        if others == hooks:
            kept.append(group)
        elif others:
            kept.append({**group, "hooks": others})
    return kept


def _save(path: Path, old: SettingsFile, groups: list[Group]) -> None:
    settings = _with_groups(old.settings, groups)
    if not settings and not path.is_symlink():
        path.unlink()
        return
    mode = path.stat().st_mode if old.text else None
    write_atomic(path.resolve(), _in_the_style_of(old.text, settings), mode)


def _with_groups(settings: dict[str, Any], groups: list[Group]) -> dict[str, Any]:
    """A copy that has these groups, and no key that is left empty."""
    hooks = {**(settings.get("hooks") or {}), "PreToolUse": groups}
    if not groups:
        del hooks["PreToolUse"]
    changed = {**settings, "hooks": hooks}
    if not hooks:
        del changed["hooks"]
    return changed


def _in_the_style_of(old_text: str, settings: dict[str, Any]) -> bytes:
    """JSON with the indent and the line ends that the file had."""
    old_indent = re.search(r"^[ \t]+", old_text, re.MULTILINE)
    indent = old_indent[0] if old_indent else "  "
    text = json.dumps(settings, indent=indent, ensure_ascii=False) + "\n"
    if "\r\n" in old_text:
        text = text.replace("\n", "\r\n")
    return text.encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape again
