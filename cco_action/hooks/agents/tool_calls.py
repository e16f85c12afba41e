"""The writes that an agent's tool call is about to make, from what claude, codex or opencode sends to a hook."""

import json
import os
import re
import shlex
from typing import Any

from cco_action.engine.collect.writes import Write
from cco_action.errors import CcoError
from cco_action.hooks.agents import patches
from cco_action.hooks.agents.edits import MAX_BYTES, Edit, as_written, current_content, edited

_PATH_KEYS = ("file_path", "filePath", "notebook_path")
_WRITING_TOOLS = ("write", "edit", "multiedit", "notebookedit", "apply_patch", "patch")
_READING_TOOLS = ("read", "notebookread", "lsp")
_CD_BEFORE_PATCH = re.compile(r"^[ \t]*cd[ \t]+([^&\n]+)&&\s*apply_?patch\b", re.MULTILINE)


def _unreadable(problem: str) -> CcoError:
    return CcoError(
        "bad_event",
        f"cco cannot judge this tool call: {problem}.",
        "Correct the call. If it is right, a person should run `cco install claude`, codex or opencode again.",
    )


def read_call(data: bytes) -> tuple[str, list[Write]]:
    """The agent's folder, and the writes with their absolute paths.

    A shell command shows no writes, unless it holds a patch.
    """
    call = _parse(data)
    folder = _absolute(os.getcwd(), call.get("cwd") or ".")
    tool = call["tool_name"].lower()
    if tool in _READING_TOOLS:
        return folder, []
    arguments = call["tool_input"]
    writes = _named_writes(folder, arguments) or _patch_writes(folder, tool, arguments)
    if not writes and tool in _WRITING_TOOLS:
        raise _unreadable("it names no file")
    return folder, writes


def _parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise _unreadable("it is larger than 64 MiB")
    try:
        call = json.loads(data)
    except (ValueError, RecursionError):
        raise _unreadable("it is not JSON") from None
    match call:
        case {"tool_name": str(), "tool_input": dict()}:
            return dict(call)
    raise _unreadable("it has no tool_name and tool_input")


def _absolute(folder: str, path: Any) -> str:
    if not isinstance(path, str) or not path.strip() or "\0" in path:
        raise _unreadable("its path is not a file's name")
    return os.path.join(folder, os.path.expanduser(path))


def _named_writes(folder: str, arguments: dict[str, Any]) -> list[Write]:
    paths = [_absolute(folder, arguments[key]) for key in _PATH_KEYS if key in arguments]
    return [Write(path, _new_content(path, arguments)) for path in paths]


def _new_content(path: str, arguments: dict[str, Any]) -> bytes | None:
    """What the file will hold, or None if the call does not tell. append_only and the policy files need it."""
    if isinstance(arguments.get("content"), str):
        return as_written(arguments["content"])
    listed = arguments.get("edits")
    if not isinstance(listed, list):
        listed = [arguments]  # a single edit stands in the arguments themselves
    edits = []
    for given in listed:
        edit = _edit(given)
        if edit is None:
            return None
        edits.append(edit)
    return edited(current_content(path), edits)


def _edit(given: Any) -> Edit | None:
    """claude spells the keys in snake case, and opencode in camel case."""
    if not isinstance(given, dict):
        return None
    everywhere = bool(given.get("replace_all") or given.get("replaceAll"))
    match given:
        case {"old_string": str(old), "new_string": str(new)}:
            return Edit(old, new, everywhere)
        case {"oldString": str(old), "newString": str(new)}:
            return Edit(old, new, everywhere)
    return None


def _patch_writes(folder: str, tool: str, arguments: dict[str, Any]) -> list[Write]:
    text = _all_text(arguments)
    command = text.partition(patches.START)[0]
    is_patch_in_a_shell = patches.START in text and re.search("apply_?patch", command)
    if "patch" not in tool and not is_patch_in_a_shell:
        return []
    folder = _folder_after_cd(folder, command)
    writes: list[Write] = []
    for section in patches.sections(text):
        path = source = _absolute(folder, section.path)
        if section.verb == "Move to" and writes:
            # The header before this one named the file that moves.
            source = writes.pop().path
            writes.append(Write(source, deletes=True))
        before = b"" if section.verb == "Add File" else current_content(source)
        writes.append(
            Write(path, patches.patched(before, section.body), deletes=section.verb == "Delete File")
        )
    return writes


def _all_text(arguments: dict[str, Any]) -> str:
    """Every string among the arguments, since each agent puts a patch under another key."""
    values = []
    for value in arguments.values():
        if isinstance(value, list):
            values += value
        else:
            values.append(value)
    return "\n".join(value for value in values if isinstance(value, str)).replace("\r\n", "\n")


def _folder_after_cd(folder: str, command: str) -> str:
    cd = _CD_BEFORE_PATCH.search(command)
    if not cd:
        return folder
    try:
        words = shlex.split(cd[1])
    except ValueError:
        raise _unreadable("the folder after its cd is not plain") from None
    return _absolute(folder, " ".join(words))
