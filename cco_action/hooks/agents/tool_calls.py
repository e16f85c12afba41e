"""The writes that an agent's tool call is about to make, from what the agent sends to a hook."""

import json
import os
import re
import shlex
from typing import Any, NamedTuple

from cco_action.engine.collect.writes import Write
from cco_action.hooks.agents import patches
from cco_action.hooks.agents.edits import MAX_BYTES, current_content
from cco_action.hooks.agents.file_tools import Arguments, absolute, named_writes, unreadable

# A call to one of these that names no file has a form that cco does not know.
_WRITING_TOOLS = (
    "write", "edit", "multiedit", "notebookedit", "apply_patch", "patch", "delete", "create_file",
    "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "edit_notebook_file",
)  # fmt: skip
_CD_BEFORE_PATCH = re.compile(r"^[ \t]*cd[ \t]+([^&\n]+)&&\s*apply_?patch\b", re.MULTILINE)


class ToolCall(NamedTuple):
    """A call that an agent is about to make."""

    folder: str  # where the agent is
    tool: str
    arguments: Arguments

    @property
    def is_a_known_file_tool(self) -> bool:
        return self.tool.lower() in _WRITING_TOOLS

    def writes(self) -> list[Write]:
        """The call's writes, with absolute paths. A shell command shows none, unless it holds a patch."""
        folder, tool, arguments = self
        writes = named_writes(folder, tool, arguments) or _patch_writes(folder, tool.lower(), arguments)
        if not writes and self.is_a_known_file_tool:
            raise unreadable("it names no file")
        return writes


def read_call(data: bytes) -> ToolCall:
    call = _parse(data)
    return ToolCall(absolute(os.getcwd(), _folder(call)), *_tool_and_arguments(call))


def _parse(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise unreadable("it is larger than 64 MiB")
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise unreadable("it is not JSON") from None


def _folder(call: Any) -> Any:
    match call:
        case {"cwd": folder} if folder:
            return folder
        case {"workspace_roots": [folder, *_]}:  # Cursor
            return folder
    return "."


def _tool_and_arguments(call: Any) -> tuple[str, Arguments]:
    match call:
        case {"tool_name": str(tool), "tool_input": dict(arguments)}:
            return tool, arguments
        case {"tool_name": str(), "tool_input": str(text)} if text.lstrip().startswith(patches.START):
            return "apply_patch", {"input": text}  # Copilot CLI sends a bare patch, and calls it Edit
        case {"tool_name": str(tool), "tool_input": str(text)}:
            return tool, {"input": text}
    raise unreadable("it has no tool_name and tool_input")


def _patch_writes(folder: str, tool: str, arguments: Arguments) -> list[Write]:
    text = _all_text(arguments)
    command = text.partition(patches.START)[0]
    is_patch_in_a_shell = patches.START in text and re.search("apply_?patch", command)
    if "patch" not in tool and not is_patch_in_a_shell:
        return []
    folder = _folder_after_cd(folder, command)
    writes: list[Write] = []
    written: dict[str, bytes | None] = {}  # a patch may come back to a file
    for section in patches.sections(text):
        path = source = absolute(folder, section.path)
        if section.verb == "Move to" and writes:
            # The header before this one named the file that moves.
            source = writes.pop().path
            writes.append(Write(source, deletes=True))
        if section.verb == "Add File":
            written[source] = b""
        before = written[source] if source in written else current_content(source)
        written[path] = None if before is None else patches.patched(before, section.body)
        writes.append(Write(path, written[path], deletes=section.verb == "Delete File"))
    return writes


def _all_text(arguments: Arguments) -> str:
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
        raise unreadable("the folder after its cd is not plain") from None
    return absolute(folder, " ".join(words))
