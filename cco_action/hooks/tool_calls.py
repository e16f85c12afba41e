"""The writes that an agent's tool call is about to make, from what claude, codex or opencode sends to a hook."""

import json
import os
import re
from pathlib import Path
from typing import Any

from cco_action.engine.proposed import Write
from cco_action.errors import CcoError

MAX_BYTES = 64 * 1024 * 1024
_PATH_KEYS = ("file_path", "filePath", "notebook_path")
_WRITING_TOOLS = ("write", "edit", "multiedit", "notebookedit", "apply_patch", "patch")
_HARMLESS_TOOLS = ("read", "notebookread", "lsp")
_PATCH_LINE = re.compile(
    r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):[ \t]*(.*?)\r?$", re.MULTILINE
)


def _unreadable(problem: str) -> CcoError:
    return CcoError(
        "bad_event",
        f"cco cannot judge this tool call: {problem}.",
        "Set the hook up with `cco install claude`, codex or opencode.",
    )


def read_call(data: bytes) -> tuple[str, list[Write]]:
    """The agent's folder, and the writes with their absolute paths. A shell command shows none, unless it holds a patch."""
    if len(data) > MAX_BYTES:
        raise _unreadable("it is larger than 64 MiB")
    try:
        call = json.loads(data)
    except (ValueError, RecursionError):
        raise _unreadable("it is not JSON") from None
    if (
        not isinstance(call, dict)
        or not isinstance(call.get("tool_name"), str)
        or not isinstance(call.get("tool_input"), dict)
    ):
        raise _unreadable("it has no tool_name and tool_input")
    folder = os.path.abspath(call["cwd"] if isinstance(call.get("cwd"), str) else ".")
    tool, given = call["tool_name"].lower(), call["tool_input"]
    writes = [] if tool in _HARMLESS_TOOLS else _of_a_file(folder, given) or _of_a_patch(folder, tool, given)
    if not writes and tool in _WRITING_TOOLS:
        raise _unreadable("it names no file")
    return folder, writes


def _absolute(folder: str, path: Any) -> str:
    if not isinstance(path, str) or not path.strip() or "\0" in path:
        raise _unreadable("its path is not a file's name")
    return os.path.join(folder, os.path.expanduser(path))


def _of_a_file(folder: str, given: dict[str, Any]) -> list[Write]:
    paths = [_absolute(folder, given[key]) for key in _PATH_KEYS if key in given]
    return [Write(path, _content(path, given)) for path in paths]


def _content(path: str, given: dict[str, Any]) -> bytes | None:
    """What the file will hold, where the call tells. append_only needs it."""
    if isinstance(given.get("content"), str):
        return str(given["content"]).encode(errors="replace")
    old, new = (given.get(f"{side}_string", given.get(f"{side}String")) for side in ("old", "new"))
    if (
        not isinstance(old, str)
        or not isinstance(new, str)
        or not os.path.isfile(path)
        or os.path.getsize(path) > MAX_BYTES
    ):
        return None
    times = -1 if given.get("replace_all") or given.get("replaceAll") else 1
    return Path(path).read_bytes().replace(old.encode(errors="replace"), new.encode(errors="replace"), times)


def _of_a_patch(folder: str, tool: str, given: dict[str, Any]) -> list[Write]:
    values = (value for each in given.values() for value in (each if isinstance(each, list) else [each]))
    text = "\n".join(value for value in values if isinstance(value, str))
    if "patch" not in tool and not ("apply_patch" in text and "*** Begin Patch" in text):
        return []
    writes: list[Write] = []
    for verb, path in _PATCH_LINE.findall(text):
        if verb == "Move to" and writes:
            writes[-1] = writes[-1]._replace(deletes=True)
        writes.append(Write(_absolute(folder, path.strip()), deletes=verb == "Delete File"))
    return writes
