"""The repository's own files that its CI runs. Whoever edits one runs code with CI's secrets."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

import yaml

from cco_action.adopt.shell_commands import ROOT, Command, commands, resolve
from cco_action.errors import InvalidFile
from cco_action.policy import yaml_tree

_CI_FILE = re.compile(
    r"(?:\.(?:github|gitea|forgejo)/(?:workflows/[^/]+|actions/.+/action)|\.(?:circleci|buildkite|woodpecker)/.+"
    r"|\.gitlab/ci/.+|\.(?:gitlab-ci|travis|drone|woodpecker|cirrus)|\.?appveyor|(?:azure|bitbucket)-pipelines)"
    r"\.ya?ml"
)
_SHELL_KEY = re.compile(r"run|commands?|(?:\w+[_-])?script|(?:before_)?install|bash|pwsh|powershell")
_FOLDER_KEYS = ("working-directory", "working_directory", "workingDirectory")
_DATA_KEYS = ("env", "variables", "on", "inputs", "outputs")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all text, and tags such as !reference are ignored

_TOOL_FOLDER = re.compile(r"\..+|scripts?|ci|tools?|hack|actions")
_SOURCE_OR_TEST_FOLDER = re.compile(
    r"src|lib|app|pkg|cmd|internal|dist|examples?|(?:.+[-_])?tests?|__tests__|spec|e2e"
)
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.\w+|.*\.(?:test|spec)\.\w+")
_SHELL_FILE = re.compile(r".*\.(?:sh|bash|ps1|bat|cmd)")

ReadFile = Callable[[str], bytes]


def ci_scripts(paths: Collection[str], read: ReadFile) -> list[str]:
    """CI's own files and what they run, without the project's source and tests."""
    search = _Search(set(paths), read)
    for path in paths:
        if _CI_FILE.fullmatch(path):
            search.add_ci_file(path)
    return sorted(search.found)


class _Search:
    def __init__(self, paths: set[str], read: ReadFile) -> None:
        self.found: set[str] = set()
        self._paths = paths
        self._read = read
        self._followed: set[tuple[str, str]] = set()  # entries of package.json

    def add_ci_file(self, path: str) -> None:
        if path not in self._paths or path in self.found:
            return
        self.found.add(path)
        for key, text, folder in _texts(_load_yaml(path, self._read(path)), "", ROOT, seen=set()):
            if _SHELL_KEY.fullmatch(key):
                self._add_commands(text, folder)
            elif key in ("include", "local", "template"):
                self.add_ci_file(resolve(ROOT, text).removeprefix(ROOT))
            elif key == "uses" and text.startswith("./"):
                self._add_action(resolve(ROOT, text).removeprefix(ROOT))

    def _add_action(self, folder: str) -> None:
        # Anywhere else, the action is the project itself, which CI is testing.
        if any(map(_TOOL_FOLDER.fullmatch, folder.split("/"))):
            self.add_ci_file(f"{folder}/action.yml")
            self.add_ci_file(f"{folder}/action.yaml")

    def _add_commands(self, script: str, folder: str) -> None:
        pending = list(commands(script, folder))
        while pending:
            command = pending.pop()
            self.found.update(filter(self._is_script, command.files()))
            pending += commands(self._package_script(command), command.folder)

    def _package_script(self, command: Command) -> str:
        """The text behind `npm run NAME`, the first time that it is met."""
        manifest = resolve(command.folder, "package.json").removeprefix(ROOT)
        name = command.package_script()
        if not name or manifest not in self._paths or (manifest, name) in self._followed:
            return ""
        self._followed.add((manifest, name))
        try:
            return str(json.loads(self._read(manifest))["scripts"][name])
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""

    def _is_script(self, path: str) -> bool:
        *folders, name = path.lower().split("/")
        if path not in self._paths or _TEST_FILE.fullmatch(name):
            return False
        if _SHELL_FILE.fullmatch(name) and folders[:1] not in (["test"], ["tests"]):
            return True
        for folder in folders:  # the outermost decides: scripts/lib/ holds tools, src/tools/ source
            if _TOOL_FOLDER.fullmatch(folder):
                return True
            if _SOURCE_OR_TEST_FOLDER.fullmatch(folder):
                return False
        return posixpath.join(posixpath.dirname(path), "__init__.py") not in self._paths


def _load_yaml(path: str, data: bytes) -> Any:
    """None for a file that CI could not read either."""
    try:
        text = yaml_tree.decode_text(path, data)
        if _is_too_deep(text):
            return None
        return list(yaml.load_all(text, Loader=_LOADER))
    except (InvalidFile, yaml.YAMLError, ValueError):
        return None


def _is_too_deep(text: str) -> bool:
    """The loader recurses in C, so deep nesting would crash it."""
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > yaml_tree.MAX_DEPTH:
            return True
    return False


def _texts(value: Any, key: str, folder: str, seen: set[tuple[int, str]]) -> Iterator[tuple[str, str, str]]:
    """Each text with its key and its working folder. What an alias repeats is visited once."""
    if isinstance(value, str):
        yield key, value, folder
        return
    if (id(value), key) in seen or key in _DATA_KEYS:
        return
    seen.add((id(value), key))
    if isinstance(value, list):
        if _SHELL_KEY.fullmatch(key):  # its lines share one shell, so a `cd` lasts
            yield key, "\n".join(item for item in value if isinstance(item, str)), folder
            value = [item for item in value if not isinstance(item, str)]
        for item in value:
            yield from _texts(item, key, folder, seen)
    elif isinstance(value, dict):
        folder = _working_folder(value) or folder
        for name, child in value.items():
            yield from _texts(child, name, folder, seen)


def _working_folder(section: dict[str, Any]) -> str | None:
    defaults = section.get("defaults")
    if isinstance(defaults, dict) and isinstance(defaults.get("run"), dict):
        section = defaults["run"]
    for key in _FOLDER_KEYS:
        folder = section.get(key)
        if isinstance(folder, str) and not folder.startswith(("~", "/")):  # those name the checkout itself
            return resolve(ROOT, folder)
    return None
