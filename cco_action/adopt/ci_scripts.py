"""The repository's own files that its CI runs. Whoever edits one runs code with CI's secrets."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from cco_action.content.formats import shell, yaml
from cco_action.content.formats.document import Unreadable
from cco_action.text import file_text

_CI_FILE = re.compile(
    r"(?:\.(?:github|gitea|forgejo)/(?:workflows/[^/]+|actions/.+/action)|\.(?:circleci|buildkite|woodpecker)/.+"
    r"|\.gitlab/ci/.+|\.(?:gitlab-ci|travis|drone|woodpecker|cirrus)|\.?appveyor|(?:azure|bitbucket)-pipelines)"
    r"\.ya?ml"
)
_SHELL_KEY = re.compile(r"run|commands?|(?:\w+[_-])?script|(?:before_)?install|bash|pwsh|powershell")
_FOLDER_KEYS = ("working-directory", "working_directory", "workingDirectory")
_DATA_KEYS = ("env", "variables", "on", "inputs", "outputs")

_TOOL_FOLDER = re.compile(r"\..+|scripts?|ci|tools?|hack|actions")
_SOURCE_OR_TEST_FOLDER = re.compile(
    r"src|lib|app|pkg|cmd|internal|dist|examples?|(?:.+[-_])?tests?|__tests__|spec|e2e"
)
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.\w+|.*\.(?:test|spec)\.\w+")
_SHELL_FILE = re.compile(r".*\.(?:sh|bash|ps1|bat|cmd)")

ROOT = "/"  # the repository's root; every folder here starts with it
_WORKSPACE = re.compile(
    r"\$\{\{\s*github\.workspace\s*\}\}/?|\$\{?(?:env:)?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\b\}?/?"
)
_INTERPRETER = re.compile(
    r"\.|source|(?:ba|z|da)?sh|pwsh|powershell|python[\d.]*|py|node|tsx|ts-node|ruby|perl|php|Rscript"
)
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_OPTIONS_WITH_A_VALUE = (
    "--import",
    "--require",
    "--loader",
    "-ExecutionPolicy",
    "-W",
    "-X",
    "-o",
    "-euo",
    "-eo",
)
_RECIPE_FILES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile")}

ReadFile = Callable[[str], bytes]


def ci_scripts(paths: Collection[str], read: ReadFile) -> list[str]:
    """CI's own files and what they run, without the project's source and tests."""
    search = _Search(set(paths), read)
    for path in paths:
        if _CI_FILE.fullmatch(path):
            search.add_ci_file(path)
    return sorted(search.found)


class _Search:
    """Collects the scripts that CI's commands lead to."""

    def __init__(self, paths: set[str], read: ReadFile) -> None:
        self.found: set[str] = set()
        self._paths = paths
        self._read = read
        self._followed: set[tuple[str, str]] = set()  # entries of package.json

    def add_ci_file(self, path: str) -> None:
        if path not in self._paths or path in self.found:
            return
        self.found.add(path)
        for key, text, folder in _texts(_documents(self._read(path)), "", ROOT):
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
        pending = list(_calls(script, folder))
        while pending:
            folder, program, arguments = pending.pop()
            names = _files_run_by(program, arguments)
            self.found.update(
                filter(self._is_script, (resolve(folder, name).removeprefix(ROOT) for name in names))
            )
            if program in _PACKAGE_MANAGERS and names:
                pending += _calls(self._package_script(names[0], folder), folder)

    def _package_script(self, name: str, folder: str) -> str:
        """The text behind `npm run NAME`, the first time that it is met."""
        manifest = resolve(folder, "package.json").removeprefix(ROOT)
        if manifest not in self._paths or (manifest, name) in self._followed:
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


def resolve(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, _WORKSPACE.sub(ROOT, path)))


def _calls(script: str, folder: str) -> Iterator[tuple[str, str, list[str]]]:
    """The folder, program and arguments of each."""
    script = re.sub(r"[\\`]\r?\n", " ", _WORKSPACE.sub(ROOT, script))
    with suppress(Unreadable):
        for command in shell.commands(
            script.replace("\\", "/")
        ):  # Windows paths matter here, and escapes do not
            for program, *arguments in command.calls():
                yield resolve(folder, command.folder), program, arguments


def _files_run_by(program: str, arguments: list[str]) -> list[str]:
    """For a package manager, the name may also be that of a script in package.json."""
    if program in _RECIPE_FILES:
        following = dict(pairwise(arguments))
        names = [following["-f"]] if "-f" in following else _RECIPE_FILES[program]
        return [posixpath.join(following.get("-C", ""), name) for name in names]
    if program not in _PACKAGE_MANAGERS and not _INTERPRETER.fullmatch(posixpath.basename(program)):
        return [program]
    words = (word for previous, word in pairwise(["", *arguments]) if previous not in _OPTIONS_WITH_A_VALUE)
    return [word for word in words if not word.startswith("-") and word not in ("run", "run-script")][:1]


def _documents(data: bytes) -> list[Any]:
    """Empty for a file that CI could not read either."""
    try:
        return [document.data for document in yaml.read_all(file_text(data, "replace"))]
    except Unreadable:
        return []


def _texts(value: Any, key: str, folder: str) -> Iterator[tuple[str, str, str]]:
    """Each text with its key and its working folder."""
    if isinstance(value, str):
        yield key, value, folder
        return
    if key in _DATA_KEYS:
        return
    if isinstance(value, list):
        if _SHELL_KEY.fullmatch(key):  # its lines share one shell, so a `cd` lasts
            yield key, "\n".join(item for item in value if isinstance(item, str)), folder
            value = [item for item in value if not isinstance(item, str)]
        for item in value:
            yield from _texts(item, key, folder)
    elif isinstance(value, dict):
        folder = _working_folder(value) or folder
        for name, child in value.items():
            yield from _texts(child, name, folder)


def _working_folder(section: dict[str, Any]) -> str | None:
    defaults = section.get("defaults")
    if isinstance(defaults, dict) and isinstance(defaults.get("run"), dict):
        section = defaults["run"]
    for key in _FOLDER_KEYS:
        folder = section.get(key)
        if isinstance(folder, str) and not folder.startswith(("~", "/")):  # those name the checkout itself
            return resolve(ROOT, folder)
    return None
