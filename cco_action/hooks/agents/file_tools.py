"""The writes of a tool that names its files. Each agent has its own names for the tools and their arguments."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from cco_action.engine.collect.writes import Write
from cco_action.errors import CcoError
from cco_action.hooks.agents.edits import TextReplacement, as_written, current_content, edited, inserted

Arguments = dict[str, Any]

PATH_KEYS = ("file_path", "filePath", "notebook_path", "path", "target_file")
_PATH_LIST_KEYS = ("files", "paths", "filePaths")
_SOURCE_KEYS = ("source", "source_path", "sourcePath", "old_path", "oldPath", "from", *PATH_KEYS)
_DESTINATION_KEYS = ("destination", "destination_path", "destinationPath", "new_path", "newPath", "to")
_CONTENT_KEYS = ("content", "contents", "file_text")
_INSERTED_KEYS = ("insert_text", "new_str")
_EDIT_KEYS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("old_str", "new_str"),
    ("oldText", "newText"),
)

# VS Code sends every call to the hook, those of any extension too. So a tool is known by the verb in its name.
_READS = {"read", "view", "get", "list", "find", "grep", "glob"}
_DELETES = {"delete", "remove"}
_MOVES = {"move", "rename"}
_CHANGES = {"write", "edit", "multiedit", "notebookedit", "create", "replace", "insert", "append", "update"}


def unreadable(problem: str) -> CcoError:
    return CcoError(
        "bad_event",
        f"cco cannot judge this tool call: {problem}.",
        "Correct the call. If it is right, a person should run `cco install claude`, codex or opencode again.",
    )


def absolute(folder: str, path: Any) -> str:
    if isinstance(path, str) and path.startswith("file://"):
        from urllib.parse import unquote, urlsplit  # few calls need it

        path = unquote(urlsplit(path).path)
    if not isinstance(path, str) or not path.strip() or "\0" in path:
        raise unreadable("its path is not a file's name")
    return os.path.join(folder, os.path.expanduser(path))


def named_writes(folder: str, tool: str, arguments: Arguments) -> list[Write]:
    words = words_of(tool)
    if arguments.get("command") == "view":  # an editor tool that also reads
        return []
    if words & _MOVES and (destination := first(arguments, _DESTINATION_KEYS)):
        source = first(arguments, _SOURCE_KEYS)
        if source:
            return list(_move(absolute(folder, source), absolute(folder, destination)))
    if words & _DELETES:
        return [Write(file, deletes=True) for path in _paths(folder, arguments) for file in _files_at(path)]
    is_named_as_a_change = bool(words & (_CHANGES | _MOVES)) and not words & _READS
    if is_named_as_a_change or first(arguments, _CONTENT_KEYS) is not None or _edit(arguments):
        return _changes(folder, arguments, appends="append" in words)
    return []


def words_of(tool: str) -> set[str]:
    """The words of a tool's name, which may be in snake case or camel case."""
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", tool)}


def first(arguments: Arguments, keys: Iterable[str]) -> str | None:
    for key in keys:
        if isinstance(value := arguments.get(key), str):
            return value
    return None


def _paths(folder: str, arguments: Arguments) -> list[str]:
    paths = [arguments[key] for key in PATH_KEYS if key in arguments]
    for key in _PATH_LIST_KEYS:
        if isinstance(arguments.get(key), list):
            paths += [each for each in arguments[key] if isinstance(each, str)]
    return [absolute(folder, path) for path in paths]


def _files_at(path: str) -> list[str]:
    """The file at a path, or all files below it if it is a folder. Links are not followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        return [path]
    found = []
    for parent, folders, files in os.walk(path):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        found += [os.path.join(parent, name) for name in files + links]
    return found or [path]


def _move(source: str, destination: str) -> Iterator[Write]:
    for file in _files_at(source):
        yield Write(file, deletes=True)
        if file == source:
            yield Write(destination, current_content(file))
        else:
            yield Write(os.path.join(destination, os.path.relpath(file, source)))


def _changes(folder: str, arguments: Arguments, appends: bool) -> list[Write]:
    """The writes of a call that changes files.

    A call may hold a list of steps, each on the call's file or on one of its own.
    """
    steps = arguments.get("edits") or arguments.get("replacements")
    if not isinstance(steps, list):
        steps = [arguments]
    steps_by_path: dict[str, list[Arguments]] = {}
    for given in steps:
        step = given if isinstance(given, dict) else {}
        for path in _paths(folder, step) or _paths(folder, arguments):
            steps_by_path.setdefault(path, []).append(step)
    return [Write(path, _new_content(path, own, appends)) for path, own in steps_by_path.items()]


def _new_content(path: str, steps: list[Arguments], appends: bool) -> bytes | None:
    """What the file will hold, or None if the call does not tell. The rules that read content need it."""
    content: bytes | None = current_content(path)
    for step in steps:
        text = first(step, _CONTENT_KEYS)
        if text is not None and not appends:
            content = as_written(text)
        elif content is not None:
            content = _after_step(content, step)
    return content


def _after_step(content: bytes, step: Arguments) -> bytes | None:
    if (appended := first(step, _CONTENT_KEYS)) is not None:
        return content + as_written(appended)
    line, text = step.get("insert_line"), first(step, _INSERTED_KEYS)
    if isinstance(line, int) and 0 <= line <= len(content) and text is not None:
        return inserted(content, line, text)
    if edit := _edit(step):
        return edited(content, edit)
    return None


def _edit(step: Arguments) -> TextReplacement | None:
    everywhere = bool(step.get("replace_all") or step.get("replaceAll"))
    for old_key, new_key in _EDIT_KEYS:
        old, new = step.get(old_key), step.get(new_key)
        if isinstance(old, str) and isinstance(new, str):
            return TextReplacement(old, new, everywhere)
    return None
