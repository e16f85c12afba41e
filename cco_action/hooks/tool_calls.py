"""The writes that an agent's tool call is about to make, from what claude, codex or opencode sends to a hook."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cco_action.engine.collect.writes import Write
from cco_action.errors import CcoError

MAX_BYTES = 64 * 1024 * 1024
_PATH_KEYS = ("file_path", "filePath", "notebook_path")
_WRITING_TOOLS = ("write", "edit", "multiedit", "notebookedit", "apply_patch", "patch")
_HARMLESS_TOOLS = ("read", "notebookread", "lsp")
_PATCH_START = "*** Begin Patch"
_PATCH_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):(.*)\n?", re.MULTILINE)
_CD_BEFORE_PATCH = re.compile(r"^[ \t]*cd[ \t]+([^&\n]+)&&\s*apply_?patch\b", re.MULTILINE)


class _Edit(NamedTuple):
    old: str
    new: str
    everywhere: bool = False


def _unreadable(problem: str) -> CcoError:
    return CcoError(
        "bad_event",
        f"cco cannot judge this tool call: {problem}.",
        "Correct the call. If it is right, a person should run `cco install claude`, codex or opencode again.",
    )


def read_call(data: bytes) -> tuple[str, list[Write]]:
    """The agent's folder, and the writes with their absolute paths. A shell command shows none, unless it holds a patch."""
    if len(data) > MAX_BYTES:
        raise _unreadable("it is larger than 64 MiB")
    try:
        call = json.loads(data)
    except (ValueError, RecursionError):
        raise _unreadable("it is not JSON") from None
    match call:
        case {"tool_name": str(name), "tool_input": dict(given)}:
            tool = name.lower()
        case _:
            raise _unreadable("it has no tool_name and tool_input")
    folder = _absolute(os.getcwd(), call.get("cwd") or ".")
    if tool in _HARMLESS_TOOLS:
        return folder, []
    paths = [_absolute(folder, given[key]) for key in _PATH_KEYS if key in given]
    writes = [Write(path, _content(path, given)) for path in paths] or _of_a_patch(folder, tool, given)
    if not writes and tool in _WRITING_TOOLS:
        raise _unreadable("it names no file")
    return folder, writes


def _absolute(folder: str, path: Any) -> str:
    if not isinstance(path, str) or not path.strip() or "\0" in path:
        raise _unreadable("its path is not a file's name")
    return os.path.join(folder, os.path.expanduser(path))


def _content(path: str, given: dict[str, Any]) -> bytes | None:
    """What the file will hold, where the call tells. append_only and the policy files need it."""
    if isinstance(content := given.get("content"), str):
        return content.encode(errors="replace")
    edits = []
    for each in given["edits"] if isinstance(given.get("edits"), list) else [given]:
        match each:
            case {"old_string": str(old), "new_string": str(new)} | {
                "oldString": str(old),
                "newString": str(new),
            }:
                edits.append(_Edit(old, new, bool(each.get("replace_all") or each.get("replaceAll"))))
            case _:
                return None
    return _edited(_on_disk(path), edits)


def _on_disk(path: str) -> bytes:
    is_readable = os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES
    return Path(path).read_bytes().replace(b"\r\n", b"\n") if is_readable else b""


def _edited(content: bytes, edits: Iterable[_Edit]) -> bytes:
    """Agents also match old text loosely, so an edit that is not found as given is taken to replace everything."""
    for edit in edits:
        old, new = (text.replace("\r\n", "\n").encode(errors="replace") for text in (edit.old, edit.new))
        content = content.replace(old, new, -1 if edit.everywhere else 1) if old and old in content else new
    return content


def _of_a_patch(folder: str, tool: str, given: dict[str, Any]) -> list[Write]:
    values = (value for each in given.values() for value in (each if isinstance(each, list) else [each]))
    text = "\n".join(value for value in values if isinstance(value, str)).replace("\r\n", "\n")
    command, start, _ = text.partition(_PATCH_START)
    if "patch" not in tool and not (start and re.search("apply_?patch", command)):
        return []
    if cd := _CD_BEFORE_PATCH.search(command):
        try:
            folder = _absolute(folder, " ".join(shlex.split(cd[1])))
        except ValueError:
            raise _unreadable("the folder after its cd is not plain") from None
    writes: list[Write] = []
    parts = _PATCH_HEADER.split(text)
    for verb, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path = source = _absolute(folder, name.strip())
        if verb == "Move to" and writes:
            source = writes.pop().path
            writes.append(Write(source, deletes=True))
        before = b"" if verb == "Add File" else _on_disk(source)
        writes.append(Write(path, _patched(before, body), deletes=verb == "Delete File"))
    return writes


def _patched(content: bytes, body: str) -> bytes:
    """A newline on each side makes a hunk match whole lines only. One with no old lines goes at the end."""
    content = b"\n" + (content.removesuffix(b"\n") + b"\n" if content else b"")
    for old, new in _hunks(body):
        if old:
            content = _edited(content, [_Edit(f"\n{old}", f"\n{new}")])
        else:
            content += new.encode(errors="replace")
    return content[1:]


def _hunks(body: str) -> Iterator[tuple[str, str]]:
    """The lines before, and the lines after."""
    for hunk in re.split(r"(?m)^@@.*\n", body.partition("*** End Patch")[0]):
        lines = [line or " " for line in hunk.rstrip("\n").split("\n")] if hunk.strip() else []
        old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] in signs) for signs in (" -", " +"))
        yield old, new
