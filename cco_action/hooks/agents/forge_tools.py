"""The tools that commit through a forge's API, as those of the GitHub and GitLab MCP servers do.

Their paths start at the root of the repository that the call names, which may be any on the forge.
"""

import os
import re
from typing import NamedTuple

from cco_action.engine.collect.writes import Write
from cco_action.hooks.agents.file_tools import PATH_KEYS, Arguments, first, named_writes, words_of

_OWNER_KEYS = ("owner", "workspace")
_NAME_KEYS = ("repo", "repo_slug")
_FULL_NAME_KEYS = ("project_id", "projectId", "repo", "repository", "repo_full_name", "repository_full_name")
_FULL_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)+|\d+")  # a path on the forge, or GitLab's number for a project
_FILE_LIST_KEYS = ("files", "actions")
_NETWORK_URL = re.compile(r"(?!file://)[^/]+:")


class ForgeCall(NamedTuple):
    """A tool call that commits files to a repository on a forge."""

    repository: str  # such as "acme/app"
    branch: str | None
    tool: str
    files: list[Arguments]  # the arguments for each file

    @property
    def is_by_number(self) -> bool:
        return self.repository.isdigit()

    def may_mean(self, remote_url: str) -> bool:
        """Whether the call may be aimed at this remote.

        The call names no host, so the end of the URL decides. A number may be any project on a GitLab.
        """
        segments = _segments(remote_url)
        if self.is_by_number:
            is_on_github = any(segment.rpartition("@")[2] == "github.com" for segment in segments)
            return bool(_NETWORK_URL.match(remote_url)) and not is_on_github
        wanted = _segments(self.repository)
        return segments[-len(wanted) :] == wanted

    def writes(self, work_tree: str) -> list[Write]:
        """The call's writes, as if they were made in this clone."""
        writes = []
        for file in self.files:
            from_root = {key: path.lstrip("/") for key, path in _paths(file).items()}
            writes += named_writes(work_tree, first(file, ["action"]) or self.tool, file | from_root)
            if moved := first(file, ["previous_path"]):
                writes += named_writes(work_tree, "delete", {"path": moved.lstrip("/")})
        return writes


def forge_call(tool: str, arguments: Arguments, project: str) -> ForgeCall | None:
    """The call as one to a forge, or None if the tool works on this machine. `project` is the agent's folder."""
    repository = _repository(arguments)
    if not repository or os.path.isdir(os.path.join(project, repository)):
        return None
    files = _files(tool, arguments)
    if any(_is_inside(project, path) for file in files for path in _paths(file).values()):
        return None
    return ForgeCall(repository, first(arguments, ["branch", "branch_name"]), tool, files)


def _repository(arguments: Arguments) -> str | None:
    owner, name = first(arguments, _OWNER_KEYS), first(arguments, _NAME_KEYS)
    given = [f"{owner}/{name}"] if owner and name else []
    given += [str(arguments[key]) for key in _FULL_NAME_KEYS if key in arguments]
    # GitLab's API wants the slashes of a project's path escaped.
    full_names = (re.sub("%2[Ff]", "/", each) for each in given)
    return next(filter(_FULL_NAME.fullmatch, full_names), None)


def _files(tool: str, arguments: Arguments) -> list[Arguments]:
    for key in _FILE_LIST_KEYS:
        if isinstance(listed := arguments.get(key), list):
            return [each if isinstance(each, dict) else {"path": each} for each in listed]
    # A comment on a pull request has a path too, and changes no file.
    is_about_a_file = "content" in arguments or words_of(tool) & {"file", "files"}
    return [arguments] if is_about_a_file else []


def _paths(file: Arguments) -> dict[str, str]:
    return {key: file[key] for key in PATH_KEYS if isinstance(file.get(key), str)}


def _is_inside(folder: str, path: str) -> bool:
    """Whether this is the absolute path of a file in that folder."""
    return os.path.isabs(path) and os.path.normpath(path).startswith(os.path.join(folder, ""))


def _segments(address: str) -> list[str]:
    """The parts of an address as forges compare them: in lower case, and without the .git at the end."""
    return re.split("[/:]", address.lower().rstrip("/").removesuffix(".git"))
